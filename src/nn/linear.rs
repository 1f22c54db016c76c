//! The layers that multiply by a weight, or look rows up in one.

use super::{Init, Result, Weights, share};
use crate::{Conv, Tensor};

/// The `weight` and `bias` of a layer whose first axis is its outputs.
fn weight_and_bias(
    weights: &Weights,
    shape: &[usize],
    has_bias: bool,
) -> Result<(Tensor, Option<Tensor>)> {
    let fan_in: f64 = shape[1..].iter().map(|&size| size as f64).product();
    let init = Init::Uniform(fan_in.max(1.0).sqrt().recip());
    let weight = weights.parameter("weight", shape, init)?;
    let bias = has_bias.then(|| weights.parameter("bias", [shape[0]], init));
    Ok((weight, bias.transpose()?))
}

/// PyTorch's `nn.Linear`.
#[derive(Clone, Debug)]
pub struct Linear {
    /// Of the shape `[outputs, inputs]`.
    pub weight: Tensor,
    /// Of the shape `[outputs]`.
    pub bias: Option<Tensor>,
}

impl Linear {
    /// Takes `weight` and `bias`.
    pub fn new(weights: &Weights, inputs: usize, outputs: usize) -> Result<Self> {
        let (weight, bias) = weight_and_bias(weights, &[outputs, inputs], true)?;
        Ok(Self { weight, bias })
    }

    /// Takes only `weight`.
    pub fn without_bias(weights: &Weights, inputs: usize, outputs: usize) -> Result<Self> {
        let (weight, bias) = weight_and_bias(weights, &[outputs, inputs], false)?;
        Ok(Self { weight, bias })
    }

    /// Transforms the last axis.
    #[track_caller]
    pub fn forward(&self, x: &Tensor) -> crate::Result<Tensor> {
        x.linear(&self.weight, self.bias.as_ref())
    }
}

/// PyTorch's `nn.Embedding`.
#[derive(Clone, Debug)]
pub struct Embedding {
    /// Of the shape `[rows, width]`.
    pub weight: Tensor,
}

impl Embedding {
    /// Takes `weight`.
    pub fn new(weights: &Weights, rows: usize, width: usize) -> Result<Self> {
        let weight = weights.parameter("weight", [rows, width], Init::Normal(1.0))?;
        Ok(Self { weight })
    }

    /// The row for each of `indices`.
    #[track_caller]
    pub fn forward(&self, indices: &Tensor) -> crate::Result<Tensor> {
        self.weight.embedding(indices, None)
    }
}

/// A convolution over `N` spatial axes.
#[derive(Clone, Debug)]
pub struct Convolution<const N: usize> {
    /// Of the shape `[outputs, inputs / groups, kernel..]`.
    pub weight: Tensor,
    /// Of the shape `[outputs]`.
    pub bias: Option<Tensor>,
    /// Its stride, padding, dilation and groups.
    pub options: Conv<N>,
}

/// PyTorch's `nn.Conv1d`.
pub type Conv1d = Convolution<1>;
/// PyTorch's `nn.Conv2d`.
pub type Conv2d = Convolution<2>;
/// PyTorch's `nn.Conv3d`.
pub type Conv3d = Convolution<3>;

impl<const N: usize> Convolution<N> {
    /// Takes `weight` and `bias`.
    pub fn new(
        weights: &Weights,
        inputs: usize,
        outputs: usize,
        kernel: [usize; N],
        options: Conv<N>,
    ) -> Result<Self> {
        Self::with(weights, [inputs, outputs], kernel, options, true)
    }

    /// Takes only `weight`.
    pub fn without_bias(
        weights: &Weights,
        inputs: usize,
        outputs: usize,
        kernel: [usize; N],
        options: Conv<N>,
    ) -> Result<Self> {
        Self::with(weights, [inputs, outputs], kernel, options, false)
    }

    fn with(
        weights: &Weights,
        [inputs, outputs]: [usize; 2],
        kernel: [usize; N],
        options: Conv<N>,
        has_bias: bool,
    ) -> Result<Self> {
        share(outputs, options.groups)?;
        let shape = [&[outputs, share(inputs, options.groups)?][..], &kernel].concat();
        let (weight, bias) = weight_and_bias(weights, &shape, has_bias)?;
        Ok(Self {
            weight,
            bias,
            options,
        })
    }

    /// Convolves an input of the shape `[batch, inputs, space..]`.
    #[track_caller]
    pub fn forward(&self, x: &Tensor) -> crate::Result<Tensor> {
        x.conv(&self.weight, self.bias.as_ref(), &self.options)
    }
}
