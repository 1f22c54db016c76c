//! Scaled dot-product attention.

use super::choose::diagonal_offsets;
use crate::{DType, Error, Generator, Operation, Result, Tensor};

options! {
    /// The settings of [`scaled_dot_product_attention`].
    Attention {
        /// Bools that say which keys each query may see, or floats to add to the scores.
        mask: Option<Tensor> = None,
        /// Whether query `i` sees only keys `0..=i`.
        causal: bool = false,
        /// What scores are multiplied by, in place of one over the root of a key's size.
        scale: Option<f64> = None,
    }
}

/// `softmax(query @ keyᵀ * scale) @ value`, over the last two axes. A query that may see no key
/// gives zeros. `dropout` is applied to the weights with the given probability.
#[track_caller]
pub fn scaled_dot_product_attention(
    query: &Tensor,
    key: &Tensor,
    value: &Tensor,
    options: &Attention,
    dropout: Option<(f64, &mut Generator)>,
) -> Result<Tensor> {
    let _op = Operation::enter("scaled_dot_product_attention");
    query.expect_float()?;
    key.expect_like(query)?;
    value.expect_like(query)?;
    let shapes = [query.shape(), key.shape(), value.shape()];
    let width = match shapes.map(|shape| shape.last_chunk()) {
        [Some([_, width]), Some([keys, depth]), Some([values, _])]
            if width == depth && keys == values =>
        {
            *width
        }
        _ => {
            let problem = "expected queries [.., l, e], keys [.., s, e] and values [.., s, v]";
            return Err(Error::shape(problem, &shapes));
        }
    };
    let wide = query.dtype().wide();
    let scores = query
        .to_dtype(wide)?
        .matmul(&key.to_dtype(wide)?.transpose(-2, -1)?)?;
    let mut scores = scores.mul(options.scale.unwrap_or(1.0 / (width as f64).sqrt()))?;
    if options.causal {
        let matrix = scores.shape()[scores.rank() - 2..].into();
        let visible = diagonal_offsets(&scores.value(), &matrix).le(0.0);
        scores = Tensor::from_value(visible).if_else(&scores, f64::NEG_INFINITY)?;
    }
    scores = match &options.mask {
        None => scores,
        Some(mask) if !mask.shape().expands_to(scores.shape()) => {
            let problem = "the mask does not broadcast to the scores";
            return Err(Error::shape(problem, &[mask.shape(), scores.shape()]));
        }
        Some(mask) if mask.dtype() == DType::Bool => mask.if_else(&scores, f64::NEG_INFINITY)?,
        Some(mask) => mask.expect_float().and(scores + mask.to_dtype(wide))?,
    };
    let mut weights = scores.normalized(1 << (scores.rank() - 1), options.mask.is_some());
    if let Some((probability, generator)) = dropout {
        weights = weights.dropout(probability, generator)?;
    }
    weights
        .matmul(&value.to_dtype(wide)?)?
        .to_dtype(query.dtype())
}
