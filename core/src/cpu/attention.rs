//! Attention, for a band of rows at a time, so that only that band's scores are ever stored.

use super::{Array, Recipe, evaluate, indexing};
use crate::graph::{Attending, Layout, Weights};
use crate::{DType, Result, Scalar, Shape};

/// A band has about this many scores,
const BAND_SCORES: usize = 1 << 20;
/// but rows enough for its products to be worth starting.
const FEWEST_ROWS: usize = 16;

/// See [`crate::graph::Primitive::Attend`].
pub(super) fn attend(
    form: Attending,
    scale: f32,
    inputs: &[Array],
    shape: &Shape,
) -> Result<Array> {
    let axis = shape.len() - 2;
    let per_row = inputs[1].shape.with(axis, 1).numel();
    let height = (BAND_SCORES / per_row).max(FEWEST_ROWS);
    // The others have a row for each row of scores, or one for all.
    let is_right_factor = |at| matches!(at, 1 | 2) || (at == 5 && form.weights == Weights::Slopes);

    let mut result = Array::splat(Scalar::Int(0), DType::F32, shape)?;
    for first in (0..shape[axis]).step_by(height) {
        let rows = first..shape[axis].min(first + height);
        let band = |(at, input): (usize, &Array)| match input.shape[axis] {
            2.. if !is_right_factor(at) => input.clone().narrowed(axis, rows.clone()),
            _ => input.clone(),
        };
        let inputs = Vec::from_iter(inputs.iter().enumerate().map(band));
        let recipe = Recipe::attend_from(first, form, scale, inputs.iter().map(|it| &it.shape));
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
