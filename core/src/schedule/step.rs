//! Primitives as the compiler sees them: over flat elements, with their numbers taken out.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::domain::Tiling;
use crate::DType;
use crate::graph::{Attending, Binary, Combine, Reduction, Unary};
use crate::kernels::Offset;

/// A position among a trace's sizes. Zero and one change what a kernel looks like, so they have
/// positions of their own, which makes them part of the structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SizeId(pub u32);

impl SizeId {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub op: Op,
    /// Earlier steps.
    pub inputs: SmallVec<[usize; 3]>,
    pub dtype: DType,
    /// The number of elements.
    pub len: SizeId,
    /// Whether it must be in memory, intact, after the plan has run.
    pub kept: bool,
    /// Whether it must be stored, by a kernel that stores no other such step. Parity's reference
    /// runs each of the user's operations by itself this way.
    pub isolated: bool,
}

impl Step {
    /// Whether it does work of its own, as an input, a scalar or a view does not.
    pub fn computes(&self) -> bool {
        !self.inputs.is_empty() && !matches!(self.op, Op::View(_))
    }
}

impl Hash for Step {
    /// Every run hashes all its steps, and their outline is enough to tell most traces apart.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::mem::discriminant(&self.op), self.len, self.kept).hash(state);
    }
}

/// See [`crate::graph::Primitive`] for what each means.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// A value that has its elements already.
    Input,
    /// By its bits in the type that kernels compute it in.
    Constant(u64),
    /// By its position among the run's scalars.
    Parameter(usize),
    Iota,
    Unary(Unary),
    Binary(Binary),
    Select,
    Cast,
    Bitcast,
    Settle,
    CheckIndex {
        ticket: usize,
        bound: SizeId,
        from_end: bool,
    },
    CheckDivisor {
        ticket: usize,
    },
    View(Window),
    Write {
        window: Window,
        /// The window's axes by falling stride.
        order: SmallVec<[u8; 8]>,
        /// What takes the window's start round to position 0, modulo the base's length.
        rewind: Option<Offset>,
    },
    Gather(Slices),
    Scatter(Slices, Combine),
    Reduce {
        op: Reduction,
        /// The input's axes, each with whether it is reduced.
        axes: SmallVec<[(SizeId, bool); 3]>,
        tiling: Tiling,
    },
    /// Over `[rows, length]`.
    Scan(Reduction, [SizeId; 2]),
    /// Over `[rows, length]`, descending or not.
    ArgSort(bool, [SizeId; 2]),
    /// Its inputs are the bases of its factors.
    Matmul(Box<Factors>),
    /// Likewise. The scale is at this position among the run's scalars.
    Attend(Box<Factors>, Attending, usize),
}

/// A strided part of a base. Axes of size 1 are left out, and those that run on are merged.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Window {
    /// Each axis's size and stride.
    pub axes: SmallVec<[(SizeId, SizeId); 3]>,
    /// Absent only if the window starts at 0 and takes in its whole base.
    pub offset: Option<Offset>,
}

/// A table as `[outer, size, inner]`, and `count` slices of it as `[outer, count, inner]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slices {
    pub outer: SizeId,
    pub size: SizeId,
    pub count: SizeId,
    pub inner: SizeId,
}

/// Batches of matrices, one for each of a step's inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Factors {
    pub batch: SmallVec<[SizeId; 2]>,
    pub each: SmallVec<[Matrices; 2]>,
}

/// See [`crate::kernels::Factor`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Matrices {
    pub offset: Option<Offset>,
    pub batch_strides: SmallVec<[SizeId; 2]>,
    pub axes: [Side; 2],
}

/// See [`crate::kernels::Axis`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Side {
    pub len: SizeId,
    pub runs: SmallVec<[(SizeId, SizeId); 2]>,
}
