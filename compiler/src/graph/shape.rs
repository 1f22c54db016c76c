//! The sizes of a tensor's axes.

use std::fmt;
use std::ops::Deref;

use smallvec::SmallVec;

/// Sets of axes are the bits of a `u64`.
const MAX_RANK: usize = 64;

/// Far past any memory, yet small enough that sizes in bytes and sums of offsets cannot overflow.
const MAX_ELEMENTS: usize = if usize::BITS < 64 {
    usize::MAX >> 1
} else {
    usize::MAX >> 8
};

/// One number for each axis, held inline at the usual ranks.
pub type Dims = SmallVec<[usize; 4]>;

/// The sizes of a tensor's axes, outermost first.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Shape(#[doc(hidden)] pub Dims);

/// Why there is no such shape.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's name explains its fields")]
pub enum ShapeError {
    TooManyAxes { rank: usize, limit: usize },
    TooManyElements { limit: usize },
    NoBroadcast(Box<[Shape; 2]>),
}

impl Clone for Shape {
    /// One block copy, where the derived clone would push size by size.
    fn clone(&self) -> Self {
        Self(Dims::from_slice(&self.0))
    }
}

impl Shape {
    /// The number of elements, saturating at `usize::MAX`.
    pub fn numel(&self) -> usize {
        self.iter()
            .fold(1, |count, &size| count.saturating_mul(size))
    }
}

#[doc(hidden)]
impl Shape {
    /// Refuses a shape with too many axes or elements.
    pub fn checked(self) -> Result<Self, ShapeError> {
        if self.len() > MAX_RANK {
            let (rank, limit) = (self.len(), MAX_RANK);
            return Err(ShapeError::TooManyAxes { rank, limit });
        }
        let extent = |count: usize, &size: &usize| count.saturating_mul(size.max(1));
        if self.iter().fold(1, extent) > MAX_ELEMENTS {
            let limit = MAX_ELEMENTS;
            return Err(ShapeError::TooManyElements { limit });
        }
        Ok(self)
    }

    /// The shape that both broadcast to.
    pub fn broadcast(&self, other: &Self) -> Result<Self, ShapeError> {
        if self == other || other.is_empty() {
            return Ok(self.clone());
        }
        let (mut joint, short) = match self.len() >= other.len() {
            true => (self.clone(), other),
            false => (other.clone(), self),
        };
        for (size, &wanted) in joint.0.iter_mut().rev().zip(short.iter().rev()) {
            if *size == 1 {
                *size = wanted;
            } else if wanted != 1 && wanted != *size {
                let both = Box::new([self.clone(), other.clone()]);
                return Err(ShapeError::NoBroadcast(both));
            }
        }
        joint.checked()
    }

    /// Whether broadcasting can turn this into `target`.
    pub fn expands_to(&self, target: &Self) -> bool {
        let mut pairs = self.iter().rev().zip(target.iter().rev());
        self.len() <= target.len() && pairs.all(|(&size, &wanted)| size == wanted || size == 1)
    }

    /// This shape with another size along `axis`.
    pub fn with(&self, axis: usize, size: usize) -> Self {
        let mut shape = self.clone();
        shape.0[axis] = size;
        shape
    }

    /// This shape with `sizes` in place of `axis`.
    pub fn spliced(&self, axis: usize, sizes: &[usize]) -> Self {
        let parts = [&self[..axis], sizes, &self[axis + 1..]];
        parts.into_iter().flatten().copied().collect()
    }

    /// The strides of a row-major tensor of this shape.
    pub fn strides(&self) -> Dims {
        let mut strides = Dims::from_elem(1, self.len());
        for axis in (1..self.len()).rev() {
            strides[axis - 1] = strides[axis].saturating_mul(self[axis].max(1));
        }
        strides
    }
}

impl Deref for Shape {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.0
    }
}

impl From<&[usize]> for Shape {
    fn from(sizes: &[usize]) -> Self {
        Self(Dims::from_slice(sizes))
    }
}

impl From<Vec<usize>> for Shape {
    fn from(sizes: Vec<usize>) -> Self {
        Self(sizes.into())
    }
}

impl From<&Shape> for Shape {
    fn from(shape: &Shape) -> Self {
        shape.clone()
    }
}

impl<const RANK: usize> PartialEq<[usize; RANK]> for Shape {
    fn eq(&self, sizes: &[usize; RANK]) -> bool {
        self[..] == sizes[..]
    }
}

impl<const RANK: usize> From<[usize; RANK]> for Shape {
    fn from(sizes: [usize; RANK]) -> Self {
        Self::from(&sizes[..])
    }
}

impl FromIterator<usize> for Shape {
    fn from_iter<I: IntoIterator<Item = usize>>(sizes: I) -> Self {
        Self(sizes.into_iter().collect())
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", &self.0[..])
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
