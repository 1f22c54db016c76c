//! Whether this thread's float32 products may trade accuracy for speed.

use std::cell::Cell;

use lockstep_compiler::graph::{DType, Precision};

thread_local! {
    static ALLOWED: Cell<Tf32> = const { Cell::new(Tf32 { matmul: false, convolution: false }) };
}

/// Which products of float32 may first cut their operands to TF32's 11 significant bits. By default
/// none may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(
    missing_docs,
    reason = "each is the operation of that name, with its gradients"
)]
pub struct Tf32 {
    pub matmul: bool,
    pub convolution: bool,
}

impl Tf32 {
    /// This thread's.
    pub fn current() -> Self {
        ALLOWED.get()
    }

    /// Makes it this thread's.
    pub fn set(self) {
        ALLOWED.set(self);
    }

    /// The precision of a product of `dtype`, for which TF32 is `allowed` or not.
    pub(crate) fn precision(allowed: bool, dtype: DType) -> Precision {
        match allowed && dtype == DType::F32 {
            true => Precision::Reduced,
            false => Precision::Full,
        }
    }
}
