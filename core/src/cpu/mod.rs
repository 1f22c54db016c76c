//! The CPU interpreter: evaluates primitives one by one, sharing nothing with the compiler.

use crate::graph::Primitive;
use crate::{DType, HostData, Result, Shape};

/// Elements in host memory, perhaps as a strided view of them. Cloning is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Array(HostData); // BOOTSTRAP

impl Array {
    pub fn new(data: HostData, _shape: &Shape) -> Self {
        Self(data)
    }

    /// Its elements in row-major order.
    pub fn into_data(self) -> Result<HostData> {
        Ok(self.0)
    }
}

/// A primitive's result.
pub(crate) struct Evaluated {
    pub array: Array,
    /// The first element that a `Primitive::Check` refused.
    pub refused: Option<i64>,
}

/// Applies `primitive`. No input and no result is empty. Fails only when memory runs out.
pub(crate) fn evaluate(
    _primitive: &Primitive,
    _inputs: Vec<Array>,
    _dtype: DType,
    _shape: &Shape,
) -> Result<Evaluated> {
    unimplemented!() // BOOTSTRAP
}
