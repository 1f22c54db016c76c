//! A graph's nodes as the compiler sees them: over flat elements, with their numbers taken out.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::Tiling;
use crate::graph::{DType, Primitive};
use crate::kernels::{Matrix, Offset};

/// A position among a trace's sizes. Zero and one change what a kernel looks like, so they have
/// positions of their own, which makes them part of the structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SizeId(pub u32);

impl SizeId {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
}

/// A primitive in a trace, where a convolution is a matmul. An offset is absent only if its view starts at 0 and takes in its whole
/// base. A constant is its bits, in the type that kernels compute it in, and any other number is a
/// position among the run's scalars.
pub(crate) type Op = Primitive<SizeId, Option<Offset>, u64>;

/// One primitive of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub(crate) op: Op,
    /// Earlier steps. Those of a product are the bases of its operands.
    pub(crate) inputs: SmallVec<[usize; 3]>,
    pub(crate) dtype: DType,
    /// The number of elements.
    pub(crate) len: SizeId,
    /// The axes that `op` speaks of, merged as far as may be:
    ///
    /// | Primitive | Axes |
    /// | --- | --- |
    /// | view, write | the view's |
    /// | gather, scatter | `[outer, size, count, inner]`, for `count` slices of `[outer, size, inner]` |
    /// | reduce | the input's |
    /// | scan, sort | `[rows, length]` |
    /// | matmul, attention | the batch's |
    pub(crate) axes: SmallVec<[SizeId; 4]>,
    pub(crate) choice: Choice,
    /// As in [`Node`](crate::graph::Node).
    pub(crate) live_out: bool,
    pub(crate) isolated: bool,
}

/// What was decided from one run's actual sizes, and so is a part of the structure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    None,
    /// How to tell which element of a write's window, if any, an element of its base is.
    Window(Box<Window>),
    /// How a reduction's threads divide its work.
    Tiling(Tiling),
    /// Where a product finds each of its operands, and then where it puts its results.
    Operands(Box<[Matrix<SizeId>]>),
}

/// See [`Choice::Window`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    /// Its axes by falling stride. Dividing a position by each stride in turn gives a digit for each
    /// of them, and a last digit for what is left.
    pub order: SmallVec<[u8; 8]>,
    pub start: WindowStart,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum WindowStart {
    /// The window is a box, as a slice is: a range of each digit. These are where the ranges start,
    /// but for those that take in every value.
    Digits(SmallVec<[Option<Offset>; 4]>),
    /// Digits carry into one another. This takes the window's first element round to position 0,
    /// modulo the length of the base.
    Wrapped(Option<Offset>),
}

impl Step {
    /// Whether it does work of its own, as an input, a scalar, a view or a quantised weight does not.
    pub fn computes(&self) -> bool {
        !self.inputs.is_empty() && !matches!(self.op, Op::View(_) | Op::Dequantize(_))
    }

    /// See [`Choice::Operands`]. There are none unless it is a matmul or attention.
    pub(crate) fn operands(&self) -> &[Matrix<SizeId>] {
        match &self.choice {
            Choice::Operands(operands) => operands,
            _ => &[],
        }
    }
}

impl Hash for Step {
    /// Every run hashes all its steps, and their outline is enough to tell most traces apart.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::mem::discriminant(&self.op), self.len, self.live_out).hash(state);
    }
}
