//! The sizes of a tensor's axes.

use std::fmt;
use std::ops::Deref;

use smallvec::SmallVec;

/// One number for each axis, held inline at the usual ranks.
pub(crate) type Dims = SmallVec<[usize; 4]>;

/// The sizes of a tensor's axes, outermost first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape(pub(crate) Dims);

impl Shape {
    /// The number of elements, saturating at `usize::MAX`.
    pub fn numel(&self) -> usize {
        self.iter()
            .fold(1, |count, &size| count.saturating_mul(size))
    }

    /// The strides of a row-major tensor of this shape.
    pub(crate) fn strides(&self) -> Dims {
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
        Self(sizes.into())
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
