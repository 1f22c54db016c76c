//! Everything that can go wrong in this crate.

use std::sync::Arc;

use lockstep_compiler::graph::{Shape, ShapeError};

use super::Operation;

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation, or the device that ran it, failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The operands' shapes do not suit the operation.
    #[error("{op}: {problem} (shapes {shapes:?})")]
    Shape {
        op: Arc<Operation>,
        problem: String,
        shapes: Vec<Shape>,
    },
    /// A subscript does not suit the tensor's axes.
    #[error("{op}: {problem} (shapes {shapes:?})")]
    Subscript {
        op: Arc<Operation>,
        problem: String,
        shapes: Vec<Shape>,
    },
    /// An element type, a device or another argument does not suit the operation.
    #[error("{op}: {problem}")]
    Argument { op: Arc<Operation>, problem: String },
    /// An axis that the tensor does not have.
    #[error("{op}: axis {axis} is out of range for a tensor of rank {rank}")]
    Axis {
        op: Arc<Operation>,
        axis: isize,
        rank: usize,
    },
    /// An index outside its axis. One computed on the device is raised by the next read.
    #[error("{op}: index {index} is out of range for an axis of size {bound}")]
    Index {
        op: Arc<Operation>,
        index: i64,
        bound: usize,
    },
    /// An integer division by zero, raised by the next read.
    #[error("{op}: integer division by zero")]
    DivisionByZero { op: Arc<Operation> },
    /// An element for which the operation has no meaning, raised by the next read.
    #[error("{op}: {problem}")]
    Domain { op: Arc<Operation>, problem: String },
    /// A tensor is larger than one buffer of this device can be.
    #[error(
        "{op}: a tensor of {bytes} bytes is over this device's limit of {limit} bytes; split it"
    )]
    TooLarge {
        op: Arc<Operation>,
        bytes: u64,
        limit: u64,
    },
    /// A tensor has more elements than any device here could hold. A browser's limit is the lowest.
    #[error("{op}: too many elements for one tensor: the limit is {limit}")]
    TooManyElements { op: Arc<Operation>, limit: usize },
    /// Memory ran out, even after the cache was released. The device stays usable.
    #[error(
        "out of memory: asked for {requested} bytes, with {in_use} in use and {cached} cached; \
 use smaller tensors, or keep fewer alive"
    )]
    OutOfMemory {
        requested: u64,
        in_use: u64,
        cached: u64,
    },
    /// The device ran out of memory for work that was already queued, as a browser's may. That
    /// work's results are lost, and the device stays usable.
    #[error("{0}")]
    Exhausted(String),
    /// The device could not compile or launch an operation's kernel.
    #[error("{op} failed on this device, so try another back end: {message}")]
    Kernel { op: Arc<Operation>, message: String },
    /// The device could not be opened, or failed outside any one operation.
    #[error("{0}")]
    Device(String),
}

impl From<ShapeError> for Error {
    #[cold]
    fn from(error: ShapeError) -> Self {
        match error {
            ShapeError::TooManyAxes { rank, limit } => {
                Self::argument(format!("a tensor has at most {limit} axes, not {rank}"))
            }
            ShapeError::TooManyElements { limit } => {
                let op = Operation::current();
                Self::TooManyElements { op, limit }
            }
            ShapeError::NoBroadcast(both) => {
                Self::shape("the shapes do not broadcast", &both.each_ref())
            }
        }
    }
}

impl Error {
    /// The current operation cannot take operands of these shapes.
    #[cold]
    pub(crate) fn shape(problem: impl Into<String>, shapes: &[&Shape]) -> Self {
        Self::Shape {
            op: Operation::current(),
            problem: problem.into(),
            shapes: shapes.iter().map(|&shape| shape.clone()).collect(),
        }
    }

    /// The current operation cannot take one of its arguments.
    #[cold]
    pub(crate) fn argument(problem: impl Into<String>) -> Self {
        Self::Argument {
            op: Operation::current(),
            problem: problem.into(),
        }
    }

    /// The current operation's subscript does not suit these shapes.
    #[cold]
    pub(crate) fn subscript(problem: impl Into<String>, shapes: &[&Shape]) -> Self {
        Self::Subscript {
            op: Operation::current(),
            problem: problem.into(),
            shapes: shapes.iter().map(|&shape| shape.clone()).collect(),
        }
    }

    /// The current operation was given `index` for an axis of size `bound`.
    #[cold]
    pub(crate) fn index(index: i64, bound: usize) -> Self {
        let op = Operation::current();
        Self::Index { op, index, bound }
    }
}
