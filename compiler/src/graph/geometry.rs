//! Where a view's elements lie, and how views of views combine.

use smallvec::SmallVec;

use super::{Dims, Layout, Shape};

/// Element `i` is the one at `offset + Σ i[axis] · strides[axis]` of a row-major base.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the formula explains them")]
pub struct Geometry {
    pub shape: Shape,
    pub strides: Dims,
    pub offset: usize,
}

impl Geometry {
    /// All of a base of this shape.
    pub fn row_major(shape: &Shape) -> Self {
        Self {
            strides: shape.strides(),
            shape: shape.clone(),
            offset: 0,
        }
    }

    /// All of a base, with the axes in this `order`, outermost first.
    pub fn dense(shape: &Shape, order: &[usize]) -> Self {
        let mut geometry = Self::row_major(shape);
        let sorted: Shape = order.iter().map(|&axis| shape[axis]).collect();
        for (&axis, stride) in order.iter().zip(sorted.strides()) {
            geometry.strides[axis] = stride;
        }
        geometry
    }

    /// Whether no axis steps further than one before it.
    pub fn is_in_order(&self) -> bool {
        let steps = self
            .axes()
            .rev()
            .filter(|&(size, stride)| size > 1 && stride > 0);
        steps.map(|(_, stride)| stride).is_sorted()
    }

    /// A view of this `shape` in the graph's form.
    pub fn of(layout: &Layout, shape: &Shape) -> Self {
        Self {
            shape: shape.clone(),
            strides: Dims::from_slice(&layout.strides),
            offset: layout.offset,
        }
    }

    /// The graph's form. Axes of size 1 get stride 0, so that equal views look equal to the cache.
    pub fn layout(&self) -> Layout {
        let mut strides = Dims::from_slice(&self.strides);
        for (stride, &size) in strides.iter_mut().zip(self.shape.iter()) {
            *stride *= usize::from(size != 1);
        }
        Layout {
            strides,
            offset: self.offset,
        }
    }

    /// Each axis's size and stride.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    /// Whether its elements lie in row-major order without gaps.
    pub fn is_contiguous(&self) -> bool {
        let mut expected = 1;
        let packed = self.axes().rev().all(|(size, stride)| {
            let follows = size == 1 || stride == expected;
            expected *= size;
            follows
        });
        packed || self.shape.contains(&0)
    }

    /// Whether this is all `len` elements of its base, in order.
    pub fn covers(&self, len: usize) -> bool {
        self.shape.numel() == len && self.is_contiguous()
    }

    /// The axes longer than 1, by rising stride.
    pub fn axes_by_stride(&self) -> Dims {
        let long = |&axis: &usize| self.shape[axis] > 1;
        let mut axes: Dims = (0..self.shape.len()).filter(long).collect();
        axes.sort_unstable_by_key(|&axis| (self.strides[axis], axis));
        axes
    }

    /// A short axis that makes two elements share a place, if any may.
    pub fn overlapping_axis(&self) -> Option<usize> {
        let (mut reach, mut inner) = (0, None);
        for axis in self.axes_by_stride() {
            if self.strides[axis] <= reach {
                let shorter = inner.filter(|&inner| self.shape[inner] < self.shape[axis]);
                return shorter.or(Some(axis));
            }
            reach += (self.shape[axis] - 1) * self.strides[axis];
            inner = Some(axis);
        }
        None
    }

    /// Sizes and strides, innermost first, with neighbours merged wherever one stride serves both.
    fn runs(&self) -> SmallVec<[(usize, usize); 4]> {
        let mut runs = SmallVec::<[(usize, usize); 4]>::new();
        for (size, stride) in self.axes().rev().filter(|&(size, _)| size != 1) {
            match runs.last_mut() {
                Some((length, step)) if *length * *step == stride => *length *= size,
                _ => runs.push((size, stride)),
            }
        }
        runs
    }

    /// The same elements in the same order at `shape`, if strides can describe that.
    pub fn reshape(&self, shape: &Shape) -> Option<Self> {
        let mut result = Self::row_major(shape);
        result.offset = self.offset;
        if self.is_contiguous() {
            return Some(result);
        }
        let mut runs = self.runs().into_iter();
        let (mut left, mut step) = (1, 1);
        for (stride, &size) in result.strides.iter_mut().zip(shape.iter()).rev() {
            if left == 1 && size != 1 {
                (left, step) = runs.next()?;
            }
            if left % size != 0 {
                return None;
            }
            *stride = step;
            (left, step) = (left / size, step * size);
        }
        Some(result)
    }

    /// This view of the non-empty view `inner` as one view of `inner`'s base, if strides can
    /// describe that: they can when no step carries from one of `inner`'s axes into the next.
    pub fn through(&self, inner: &Self) -> Option<Self> {
        let runs = inner.runs();
        let mut reach = Dims::from_elem(0, runs.len());
        let mut translate = |mut position: usize, steps: usize| {
            let mut place = 0;
            for (&(size, stride), reach) in runs.iter().zip(&mut reach) {
                let digit = position % size;
                position /= size;
                *reach += digit * steps;
                if *reach >= size {
                    return None;
                }
                place += digit * stride;
            }
            Some(place)
        };
        let mut result = self.clone();
        result.offset = inner.offset + translate(self.offset, 1)?;
        for (stride, &size) in result.strides.iter_mut().zip(self.shape.iter()) {
            *stride = translate(*stride, size - 1)?;
        }
        Some(result)
    }

    /// Broadcasts to `shape`, which the caller has checked.
    pub fn expand(&self, shape: &Shape) -> Self {
        let mut strides = Dims::from_elem(0, shape.len());
        let targets = strides.iter_mut().zip(shape.iter()).rev();
        for ((target, &wanted), (size, stride)) in targets.zip(self.axes().rev()) {
            if size == wanted {
                *target = stride;
            }
        }
        Self {
            shape: shape.clone(),
            strides,
            offset: self.offset,
        }
    }

    /// The reverse of [`Geometry::expand`], at the same rank: each axis that only repeats has size 1.
    pub fn without_repeats(mut self) -> Self {
        for (size, &stride) in self.shape.0.iter_mut().zip(&self.strides) {
            if stride == 0 {
                *size = (*size).min(1);
            }
        }
        self
    }

    /// With its axes in this `order`.
    pub fn permute(&self, order: &[usize]) -> Self {
        Self {
            shape: order.iter().map(|&axis| self.shape[axis]).collect(),
            strides: order.iter().map(|&axis| self.strides[axis]).collect(),
            offset: self.offset,
        }
    }

    /// With two axes exchanged.
    pub fn transpose(mut self, first: usize, second: usize) -> Self {
        self.shape.0.swap(first, second);
        self.strides.swap(first, second);
        self
    }

    /// `length` elements of `axis`, `step` apart, from `start`.
    pub fn slice(mut self, axis: usize, start: usize, length: usize, step: usize) -> Self {
        if length > 0 {
            self.offset += start * self.strides[axis];
        }
        if length > 1 {
            self.strides[axis] *= step;
        }
        self.shape.0[axis] = length;
        self
    }

    /// Keeps one position of `axis` and drops the axis.
    pub fn select(mut self, axis: usize, position: usize) -> Self {
        self.shape.0.remove(axis);
        self.offset += position * self.strides.remove(axis);
        self
    }

    /// With a new axis of size 1 at this position.
    pub fn unsqueeze(mut self, axis: usize) -> Self {
        let outer = |(size, stride): (usize, usize)| size * stride;
        let stride = self.axes().nth(axis).map_or(1, outer);
        self.shape.0.insert(axis, 1);
        self.strides.insert(axis, stride);
        self
    }

    /// Turns `axis` into positions `step` apart, and adds a last axis of `size` elements
    /// `dilation` apart that start there. At least one such window must fit.
    pub fn windows(self, axis: usize, size: usize, step: usize, dilation: usize) -> Self {
        let span = size.saturating_sub(1) * dilation + size.min(1);
        let count = (self.shape[axis] - span) / step + 1;
        let stride = self.strides[axis] * if size > 1 { dilation } else { 1 };
        let mut result = self.slice(axis, 0, count, step);
        result.shape.0.push(size);
        result.strides.push(stride);
        result
    }

    /// Each element's place in the base, in row-major order.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        let runs = self.runs();
        (0..self.shape.numel()).map(move |mut position| {
            runs.iter().fold(self.offset, |place, &(size, stride)| {
                let digit = position % size;
                position /= size;
                place + digit * stride
            })
        })
    }
}
