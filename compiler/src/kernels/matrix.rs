//! The operands of matrix products, as kernels find them in memory.

use smallvec::SmallVec;

use crate::graph::DType;
use crate::ir::{Access, Argument, Builder, Expr, Memory, Operand};
use crate::size::Size;

/// A view's offset: `scale` times a number that changes from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Offset {
    /// The number's position among the run's scalars.
    pub scalar: usize,
    /// 1 or 4.
    pub scale: u64,
}

impl Offset {
    pub fn argument(self) -> Argument {
        Argument::Scalar(self.scalar)
    }

    /// For a write's offset: what takes it round to 0, modulo the length of the base.
    pub fn complement(self) -> Self {
        let scalar = self.scalar + 1;
        Self { scalar, ..self }
    }
}

/// A batch of matrices, as a view of a buffer. Strides count elements and may be zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Matrix<S = Size> {
    pub operand: Operand,
    pub dtype: DType,
    pub offset: Option<Offset>,
    pub batch_strides: SmallVec<[S; 2]>,
    /// Down the rows, and across the columns.
    pub axes: [Axis<S>; 2],
}

/// One side of a matrix, which may run through several axes of its buffer. That is how an implicit
/// GEMM reads a convolution's im2col view without its being written out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Axis<S = Size> {
    pub len: S,
    /// The size and stride of each, outermost first. There is at least one.
    pub runs: SmallVec<[(S, S); 2]>,
}

impl<S> Matrix<S> {
    /// With each size and stride replaced.
    pub fn map<T>(&self, size: impl Fn(&S) -> T) -> Matrix<T> {
        let axis = |axis: &Axis<S>| Axis {
            len: size(&axis.len),
            runs: (axis.runs.iter().map(|run| (size(&run.0), size(&run.1)))).collect(),
        };
        Matrix {
            operand: self.operand,
            dtype: self.dtype,
            offset: self.offset,
            batch_strides: self.batch_strides.iter().map(&size).collect(),
            axes: self.axes.each_ref().map(axis),
        }
    }
}

impl Matrix {
    pub(super) fn bind(&self, b: &mut Builder, name: &str) -> Memory {
        b.buffer(name, self.operand, self.dtype, Access::Read)
    }

    /// Where the matrix at this position in the batch starts, in loads of `lanes`.
    pub(super) fn start(&self, b: &mut Builder, batch: &[Expr], lanes: u32) -> Expr {
        let mut start = match self.offset {
            Some(offset) => {
                b.parameter(offset.argument(), b.index_type()) * (offset.scale / u64::from(lanes))
            }
            None => b.index(0),
        };
        for (position, stride) in batch.iter().zip(&self.batch_strides) {
            start = start + position * in_loads(b, stride, lanes);
        }
        start
    }

    /// The most elements along `axis` that one aligned load can bring.
    ///
    /// A load may run past the end of that axis: a vector that starts in a buffer ends in it.
    pub(super) fn widest_load(&self, axis: usize) -> u32 {
        let ((length, step), outer) = self.axes[axis].split_innermost();
        let others = outer.iter().chain(&self.axes[1 - axis].runs);
        let strides = others.map(|run| &run.1).chain(&self.batch_strides);
        let aligned = |&lanes: &u32| {
            let lanes = u64::from(lanes);
            strides.clone().all(|stride| stride.is_multiple_of(lanes))
                && (outer.is_empty() || length.is_multiple_of(lanes))
                && (self.offset).is_none_or(|offset| offset.scale.is_multiple_of(lanes))
        };
        let widest = [4, 2].into_iter().find(aligned);
        widest.filter(|_| step.is(1)).unwrap_or(1)
    }
}

impl Axis {
    /// Its stride, if one serves for all of it.
    pub fn stride(&self) -> Option<&Size> {
        let ((_, stride), outer) = self.split_innermost();
        outer.is_empty().then_some(stride)
    }

    /// About how many successive elements share a line of the cache.
    pub(super) fn locality(&self) -> u64 {
        let ((length, stride), _) = self.split_innermost();
        let in_line = 32_u64.checked_div(stride.upper()).unwrap_or(0);
        in_line.min(length.upper())
    }

    /// How far `position` is from the first, in loads of `lanes`, of which `own` lie along this axis.
    pub(super) fn distance(&self, b: &mut Builder, position: Expr, own: u32, lanes: u32) -> Expr {
        let (mut rest, mut unit, mut distance) = (position / own, own, b.index(0));
        for (size, stride) in self.runs[1..].iter().rev() {
            let (whole, size) = (b.define("rest", rest), in_loads(b, size, unit));
            distance = distance + &whole % &size * in_loads(b, stride, lanes);
            (rest, unit) = (whole / size, 1);
        }
        distance + rest * in_loads(b, &self.runs[0].1, lanes)
    }

    fn split_innermost(&self) -> (&(Size, Size), &[(Size, Size)]) {
        let (outer, innermost) = self.runs.split_at(self.runs.len() - 1);
        (&innermost[0], outer)
    }
}

/// [`Matrix::widest_load`] sees to it that every distance but the contiguous one is whole loads.
fn in_loads(b: &mut Builder, distance: &Size, lanes: u32) -> Expr {
    match distance.exact_div(&u64::from(lanes).into()) {
        Some(distance) => b.size(&distance),
        None => b.index(1),
    }
}
