//! A vendor's GEMM library, such as cuBLASLt: what it can do, and how it is called.

use crate::graph::{DType, Precision};
use crate::ir::Expr;

/// What a library offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Library {
    /// The scratch memory that each call needs.
    pub workspace_bytes: u64,
    /// A product of half types is several times slower unless its sizes are multiples of this.
    pub half_alignment: usize,
    /// The functions that it can apply to each result after a bias, as float32 formulas in which
    /// the only variable is that result. A graph must spell one out in the same way to use it.
    pub activations: Vec<Expr>,
}

/// `out[i] = a[i] · b[i]` for each `i` in `0..batch`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LibraryGemm {
    /// The float type of all three. Half types accumulate in float32.
    pub dtype: DType,
    /// Whether float32 may be multiplied as TF32.
    pub precision: Precision,
    /// The number of products.
    pub batch: u64,
    /// Rows of `a`.
    pub m: u64,
    /// Columns of `b`.
    pub n: u64,
    /// Columns of `a`, and rows of `b`.
    pub k: u64,
    /// The `m × k` operand.
    pub a: LibraryMatrix,
    /// The `k × n` operand.
    pub b: LibraryMatrix,
    /// What is done to each result before it is stored. Only for half types, and a batch of one.
    pub epilogue: Option<LibraryEpilogue>,
}

/// What follows a [`LibraryGemm`]: a bias of `n` numbers is added to each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LibraryEpilogue {
    /// Which of [`Library::activations`] is applied after that, if any.
    pub activation: Option<usize>,
}

/// An operand of a [`LibraryGemm`]. Distances count elements, and all sizes fit in an `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LibraryMatrix {
    /// Where its first element is in its buffer.
    pub offset: u64,
    /// Whether columns are contiguous, rather than rows.
    pub transposed: bool,
    /// From one contiguous row (or column) to the next. At least the length of one.
    pub leading: u64,
    /// From one matrix of the batch to the next. May be zero.
    pub batch_stride: u64,
}
