//! The reference interpreter: evaluates primitives one by one on the CPU. It shares nothing with
//! the compiler but their definitions.

mod array;
mod attention;
mod cast;
mod convolution;
mod deferred;
mod dequantize;
mod elementwise;
mod indexing;
mod matmul;
mod number;
mod reader;
mod recipe;
mod reduce;
#[cfg(test)]
mod tests;

pub(crate) use array::Array;
pub(crate) use deferred::Term;
pub(crate) use recipe::Recipe;

use crate::{DType, HostData, Result, Scalar, Shape};
use lockstep_compiler::graph::{Geometry, Primitive};

/// A primitive's result.
pub(crate) struct Evaluated {
    pub array: Array,
    /// The first element that a `Primitive::Check` refused.
    pub refused: Option<i64>,
}

/// Applies `primitive`. No input and no result is empty. Fails only when memory runs out.
///
/// `Write` and `Scatter` change their base in place if nothing else shares its memory.
pub(crate) fn evaluate(
    primitive: &Primitive,
    inputs: Vec<Array>,
    dtype: DType,
    shape: &Shape,
) -> Result<Evaluated> {
    let mut inputs = inputs.into_iter();
    let mut input = || inputs.next().expect("a primitive has all its inputs");
    let mut refused = None;
    let array = match *primitive {
        Primitive::Input => unreachable!("an input has its elements already"),
        Primitive::Constant(value) => Array::splat(value, dtype, shape)?,
        Primitive::Parameter(value) => Array::parameter(value, dtype, shape)?,
        Primitive::Iota => indexing::count(0..shape.numel(), dtype)?.reshaped(shape),
        Primitive::Unary(op) => elementwise::unary(op, input())?,
        Primitive::Binary(op) => elementwise::binary(op, input(), input())?,
        Primitive::Select => elementwise::select(&input(), input(), input())?,
        Primitive::Cast => input().rounded()?.cast(dtype)?.detached()?,
        Primitive::Bitcast => {
            let data = input().into_data()?;
            Array::new(crate::HostData::from_bytes(dtype, data.bytes()), shape)
        }
        Primitive::Materialize => input(),
        Primitive::Check(ref check) => indexing::check(check, input(), &mut refused)?,
        Primitive::Dequantize(format) => {
            dequantize::dequantize(format, input(), shape)?.cast(dtype)?
        }
        Primitive::View(ref layout) => input().view(layout, shape)?,
        Primitive::Write(ref layout) => indexing::write(input(), layout, input())?,
        Primitive::Gather { axis } => indexing::gather(input(), axis, input(), shape)?,
        Primitive::Scatter { axis, combine } => {
            indexing::scatter(input(), axis, input(), input(), combine)?
        }
        Primitive::Reduce { op, axes } => reduce::reduce(op, input(), axes)?,
        Primitive::Scan(op) => reduce::scan(op, input())?,
        Primitive::ArgSort { descending } => reduce::argsort(input(), descending, shape)?,
        Primitive::Matmul(_) => matmul::matmul(input(), input(), shape)?.cast(dtype)?,
        Primitive::Convolution(ref it) => {
            convolution::convolution(it, input(), input(), shape)?.cast(dtype)?
        }
        Primitive::Attention { kind, scale } => {
            attention::attention(kind, scale, &Vec::from_iter(inputs), dtype, shape)?
        }
    };
    Ok(Evaluated { array, refused })
}

/// The elements that `view` picks from `data`.
pub(crate) fn viewed(data: HostData, view: &Geometry) -> Result<HostData> {
    let shape = [data.len()].into();
    Array::new(data, &shape)
        .view(&view.layout(), &view.shape)?
        .into_data()
}

/// The reverse of [`viewed`], for a view that only permutes.
pub(crate) fn unviewed(data: HostData, view: &Geometry) -> Result<HostData> {
    let base = Array::splat(Scalar::Int(0), data.dtype(), &[data.len()].into())?;
    indexing::write(base, &view.layout(), Array::new(data, &view.shape))?.into_data()
}
