//! Attention, for a band of queries at a time, so that only that band's scores are ever stored.

use lockstep_compiler::graph::{AttentionKind, AttentionPass, Binary, Layout};

use super::{Array, Recipe, elementwise, evaluate, indexing};
use crate::{DType, Result, Scalar, Shape};

/// A band has about this many scores,
const BAND_SCORES: usize = 1 << 20;
/// but rows enough for its products to be worth starting.
const FEWEST_ROWS: usize = 16;

/// See [`lockstep_compiler::graph::Primitive::Attention`].
pub(super) fn attention(
    kind: AttentionKind,
    scale: Scalar,
    inputs: &[Array],
    dtype: DType,
    shape: &Shape,
) -> Result<Array> {
    let axis = shape.len() - 2;
    let (queries, per_query) = (
        inputs[0].shape[axis],
        inputs[1].shape.with(axis + 1, 1).numel(),
    );
    let height = (BAND_SCORES / per_query).max(FEWEST_ROWS);
    let widen = |input: &Array| match input.dtype.is_half() {
        true => input.clone().rounded()?.cast(DType::F32),
        false => Ok(input.clone()),
    };
    let inputs = inputs.iter().map(widen).collect::<Result<Vec<_>>>()?;

    let mut result = Array::splat(Scalar::Int(0), DType::F32, shape)?;
    for first in (0..queries).step_by(height) {
        // All but the keys and the values have a row for each query, or one for all.
        let band = |(at, input): (usize, &Array)| match (at, input.shape[axis]) {
            (1 | 2, _) | (_, 1) => input.clone(),
            _ => input
                .clone()
                .narrowed(axis, first..queries.min(first + height)),
        };
        let inputs = Vec::from_iter(inputs.iter().enumerate().map(band));
        let given = inputs.iter().map(|it| (&it.shape, it.dtype));
        let band = Recipe::attention(first, kind, scale, given).follow(
            &Vec::from_iter(&inputs),
            |line, inputs| {
                let inputs = inputs.iter().map(|&input| input.clone()).collect();
                Ok(evaluate(&line.primitive, inputs, line.dtype, &line.shape)?.array)
            },
        )?;
        let strides = shape.strides();
        let offset = first * strides[axis];
        result = match kind.pass {
            AttentionPass::KeyValueGradient => elementwise::binary(Binary::Add, result, band)?,
            _ => indexing::write(result, &Layout { strides, offset }, band)?,
        };
    }
    result.cast(dtype)
}
