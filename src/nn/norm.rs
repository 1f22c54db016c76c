//! The layers that normalise. Each `eps` is added to a variance; PyTorch's is usually 1e-5.

use super::{Init, Result, Weights, share};
use crate::Tensor;

fn scale(weights: &Weights, channels: usize) -> Result<Tensor> {
    weights.parameter("weight", [channels], Init::Constant(1.0))
}

fn shift(weights: &Weights, channels: usize) -> Result<Tensor> {
    weights.parameter("bias", [channels], Init::Constant(0.0))
}

/// PyTorch's `nn.LayerNorm`, over the last axis.
#[derive(Clone, Debug)]
pub struct LayerNorm {
    weight: Tensor,
    bias: Tensor,
    eps: f64,
}

impl LayerNorm {
    /// Takes `weight` and `bias`.
    pub fn new(weights: &Weights, width: usize, eps: f64) -> Result<Self> {
        let (weight, bias) = (scale(weights, width)?, shift(weights, width)?);
        Ok(Self { weight, bias, eps })
    }

    /// Normalises each row.
    #[track_caller]
    pub fn forward(&self, x: &Tensor) -> crate::Result<Tensor> {
        let Self { weight, bias, eps } = self;
        x.layer_norm(weight.shape(), Some(weight), Some(bias), *eps)
    }
}

/// PyTorch's `nn.RMSNorm`, over the last axis.
#[derive(Clone, Debug)]
pub struct RmsNorm {
    weight: Tensor,
    eps: f64,
}

impl RmsNorm {
    /// Takes `weight`.
    pub fn new(weights: &Weights, width: usize, eps: f64) -> Result<Self> {
        let weight = scale(weights, width)?;
        Ok(Self { weight, eps })
    }

    /// Normalises each row.
    #[track_caller]
    pub fn forward(&self, x: &Tensor) -> crate::Result<Tensor> {
        x.rms_norm(self.weight.shape(), Some(&self.weight), self.eps)
    }
}

/// PyTorch's `nn.GroupNorm`.
#[derive(Clone, Debug)]
pub struct GroupNorm {
    weight: Tensor,
    bias: Tensor,
    groups: usize,
    eps: f64,
}

impl GroupNorm {
    /// Takes `weight` and `bias`.
    pub fn new(weights: &Weights, groups: usize, channels: usize, eps: f64) -> Result<Self> {
        share(channels, groups)?;
        Ok(Self {
            weight: scale(weights, channels)?,
            bias: shift(weights, channels)?,
            groups,
            eps,
        })
    }

    /// Normalises an input of the shape `[batch, channels, ..]`.
    #[track_caller]
    pub fn forward(&self, x: &Tensor) -> crate::Result<Tensor> {
        x.group_norm(self.groups, Some(&self.weight), Some(&self.bias), self.eps)
    }
}

/// PyTorch's `nn.BatchNorm1d`, `2d` and `3d`.
#[derive(Clone, Debug)]
pub struct BatchNorm {
    /// How far a training batch moves the running statistics: 0.1 at first.
    pub momentum: f64,
    weight: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    batches: Tensor,
    eps: f64,
}

impl BatchNorm {
    /// Takes `weight`, `bias`, `running_mean`, `running_var` and any `num_batches_tracked`.
    pub fn new(weights: &Weights, channels: usize, eps: f64) -> Result<Self> {
        let weight = scale(weights, channels)?;
        Ok(Self {
            momentum: 0.1,
            bias: shift(weights, channels)?,
            mean: weights.buffer("running_mean", [channels], Init::Constant(0.0))?,
            variance: weights.buffer("running_var", [channels], Init::Constant(1.0))?,
            batches: weights.counter("num_batches_tracked", weight.device())?,
            weight,
            eps,
        })
    }

    /// Normalises an input of the shape `[batch, channels, ..]` by the running statistics, or in
    /// `training` by its own, towards which the running ones then move.
    #[track_caller]
    pub fn forward(&self, x: &Tensor, training: bool) -> crate::Result<Tensor> {
        let running = Some((&self.mean, &self.variance));
        let (weight, bias) = (Some(&self.weight), Some(&self.bias));
        let normal = x.batch_norm(running, weight, bias, training, self.momentum, self.eps)?;
        if training {
            self.batches.add_(1)?;
        }
        Ok(normal)
    }
}
