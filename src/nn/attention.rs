//! Attention with its projections.

use super::{Init, Linear, Result, Weights, share};
use crate::{Attention, Tensor, scaled_dot_product_attention};

/// PyTorch's `nn.MultiheadAttention`, with `batch_first=True`.
#[derive(Clone, Debug)]
pub struct MultiheadAttention {
    /// The projections of queries, keys and values, one above another.
    weight: Tensor,
    bias: Tensor,
    output: Linear,
    heads: usize,
}

impl MultiheadAttention {
    /// Takes `in_proj_weight`, `in_proj_bias`, `out_proj.weight` and `out_proj.bias`.
    pub fn new(weights: &Weights, width: usize, heads: usize) -> Result<Self> {
        share(width, heads)?;
        // The order is that of PyTorch's draws, one of which it then overwrites.
        let output = Linear::new(&weights.at("out_proj"), width, width)?;
        if let Some(bias) = output.bias.as_ref().filter(|_| weights.is_random()) {
            bias.detach().fill_(0.0)?;
        }
        let (rows, bound) = (width.saturating_mul(3), (1.5 / width as f64).sqrt());
        Ok(Self {
            weight: weights.parameter("in_proj_weight", [rows, width], Init::Uniform(bound))?,
            bias: weights.parameter("in_proj_bias", [rows], Init::Constant(0.0))?,
            output,
            heads,
        })
    }

    /// Has each position of `x` attend to those of `context`, which may be `x` again. Both have the
    /// shape `[batch, length, width]`. A mask is as [`scaled_dot_product_attention`] takes it.
    #[track_caller]
    pub fn forward(
        &self,
        x: &Tensor,
        context: &Tensor,
        options: &Attention,
    ) -> crate::Result<Tensor> {
        let query = self.projected(x, 0)?;
        let (key, value) = (self.projected(context, 1)?, self.projected(context, 2)?);
        let mixed = scaled_dot_product_attention(&query, &key, &value, options, None)?;
        (self.output).forward(&mixed.transpose(-3, -2)?.reshape(x.shape())?)
    }

    /// Of the shape `[batch, heads, length, width / heads]`.
    #[track_caller]
    fn projected(&self, x: &Tensor, part: usize) -> crate::Result<Tensor> {
        let width = self.weight.size(1)?;
        let start = (part * width) as i64;
        let bias = self.bias.narrow(0, start, width)?;
        let rows = x.linear(&self.weight.narrow(0, start, width)?, Some(&bias))?;
        let shape = [
            &x.shape()[..x.rank() - 1],
            &[self.heads, width / self.heads],
        ]
        .concat();
        rows.reshape(&crate::Shape::from(&shape[..]))?
            .transpose(-3, -2)
    }
}
