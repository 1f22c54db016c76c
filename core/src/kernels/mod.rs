//! Kernels that fusion cannot derive, written once in the kernel IR for every back end.
//!
//! Any [`Size`] here may be a parameter: grids and scratch are sized by its upper bound, and the
//! kernels check against its value in this run. No size is zero.

use crate::DType;
use crate::backend::Capabilities;
use crate::graph::{Combine, Reduction};
use crate::ir::{Argument, Builder, Expr, Launch, Operand};
use crate::size::Size;

/// Launches that run in order, with the scratch memory that they share.
#[derive(Debug, Default)]
pub(crate) struct Routine {
    /// The bytes of each [`Operand::Scratch`]. Their first contents are junk.
    pub scratch: Vec<u64>,
    pub launches: Vec<Launch>,
}

/// A whole row-major tensor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dense {
    pub operand: Operand,
    pub dtype: DType,
}

/// A view's offset: `scale` times a number that changes from run to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Offset {
    pub argument: Argument,
    /// 1 or 4.
    pub scale: u64,
}

/// A batch of matrices, as a strided view of a buffer. Strides count elements and may be zero.
#[derive(Clone, Debug)]
pub(crate) struct Factor {
    pub operand: Operand,
    pub offset: Option<Offset>,
    /// One for each of [`Product::batch`].
    pub batch_strides: Vec<Size>,
    pub row_stride: Size,
    pub column_stride: Size,
}

/// `[batch.., m, k] · [batch.., k, n]`, in any float type.
#[derive(Clone, Debug)]
pub(crate) struct Product {
    pub dtype: DType,
    pub batch: Vec<Size>,
    pub m: Size,
    pub n: Size,
    pub k: Size,
    pub left: Factor,
    pub right: Factor,
}

/// What becomes of a product's results: `(builder, row, group, values)`.
///
/// `row` counts through the whole batch, and `values` are that row's columns from
/// `group * values.len()` on: four of them if `n` is a multiple of 4, else one. It is called only
/// where they exist, and `row` and `group` are variables or literals.
pub(crate) type Epilogue<'a> = dyn FnMut(&mut Builder, Expr, Expr, &[Expr]) + 'a;

// BOOTSTRAP: each of these moves to a file of its own.

/// Completes `builder` as a kernel that computes `product` and hands it to `epilogue`.
pub(crate) fn matmul(
    _builder: Builder,
    _product: &Product,
    _capabilities: &Capabilities,
    _epilogue: &mut Epilogue<'_>,
) -> Launch {
    unimplemented!()
}

/// `Primitive::ArgSort` of `[rows, length]` into the int64 `out`.
pub(crate) fn argsort(
    _input: Dense,
    _out: Operand,
    [_rows, _length]: [&Size; 2],
    _descending: bool,
    _capabilities: &Capabilities,
) -> Routine {
    unimplemented!()
}

/// `Primitive::Scan` of `[rows, length]` into `out`, which has the same type.
pub(crate) fn scan(
    _input: Dense,
    _out: Operand,
    [_rows, _length]: [&Size; 2],
    _op: Reduction,
    _capabilities: &Capabilities,
) -> Routine {
    unimplemented!()
}

/// `Primitive::Scatter`, done in place.
#[derive(Clone, Debug)]
pub(crate) struct Scatter {
    /// `[outer, size, inner]`, which holds the base and receives the result. It is neither of the others.
    pub target: Dense,
    /// `[count]`.
    pub index: Dense,
    /// `[outer, count, inner]`.
    pub source: Dense,
    pub outer: Size,
    pub size: Size,
    pub count: Size,
    pub inner: Size,
    pub combine: Combine,
}

pub(crate) fn scatter(_scatter: &Scatter, _capabilities: &Capabilities) -> Routine {
    unimplemented!()
}
