//! Attention, for a band of rows at a time, so that only that band's scores are ever stored.

use super::{Array, Recipe, evaluate, indexing};
use crate::{DType, Result, Scalar, Shape};
use lockstep_compiler::graph::{AttentionKind, AttentionPass, Layout};

/// A band has about this many scores,
const BAND_SCORES: usize = 1 << 20;
/// but rows enough for its products to be worth starting.
const FEWEST_ROWS: usize = 16;

/// See [`lockstep_compiler::graph::Primitive::Attention`].
pub(super) fn attention(
    kind: AttentionKind,
    scale: Scalar,
    inputs: &[Array],
    shape: &Shape,
) -> Result<Array> {
    let axis = shape.len() - 2;
    let per_row = inputs[1].shape.with(axis, 1).numel();
    let height = (BAND_SCORES / per_row).max(FEWEST_ROWS);
    // The others have a row for each row of scores, or one for all.
    let is_b_operand =
        |at| matches!(at, 1 | 2) || (at == 5 && kind.pass == AttentionPass::BackwardDqDk);

    let mut result = Array::splat(Scalar::Int(0), DType::F32, shape)?;
    for first in (0..shape[axis]).step_by(height) {
        let rows = first..shape[axis].min(first + height);
        let band = |(at, input): (usize, &Array)| match input.shape[axis] {
            2.. if !is_b_operand(at) => input.clone().narrowed(axis, rows.clone()),
            _ => input.clone(),
        };
        let inputs = Vec::from_iter(inputs.iter().enumerate().map(band));
        let recipe = Recipe::attention_from(first, kind, scale, inputs.iter().map(|it| &it.shape));
        let band = recipe.follow(&Vec::from_iter(&inputs), |line, inputs| {
            let inputs = inputs.iter().map(|&input| input.clone()).collect();
            Ok(evaluate(&line.primitive, inputs, line.dtype, &line.shape)?.array)
        })?;
        let strides = shape.strides();
        let offset = first * strides[axis];
        result = indexing::write(result, &Layout { strides, offset }, band)?;
    }
    Ok(result)
}
