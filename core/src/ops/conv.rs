//! Convolution and its transpose.

use super::implicit_gemm::ConvProblem;
use super::window::Window;
use crate::autodiff::Record;
use crate::{DType, Error, Operation, Result, Shape, Tensor};

const NAME: &str = "ConvolutionBackward0";

options! {
    /// The settings of a convolution. Pairs are for height and width; a convolution along one axis
    /// uses the second of each.
    Conv {
        /// How far the kernel moves between results.
        stride: [usize; 2] = [1; 2],
        /// How many zeros are added on each side.
        padding: [usize; 2] = [0; 2],
        /// How far apart the kernel's taps are.
        dilation: [usize; 2] = [1; 2],
        /// Into how many independent runs the channels are divided.
        groups: usize = 1,
        /// How many more results a transposed convolution gives after the last.
        output_padding: [usize; 2] = [0; 2],
    }
}

impl Conv {
    fn window(&self, size: [usize; 2]) -> Result<Window> {
        let Self {
            stride,
            padding,
            dilation,
            ..
        } = *self;
        Window {
            size,
            stride,
            padding,
            dilation,
        }
        .checked()
    }
}

impl Tensor {
    /// Correlates `[batch, channels, length]` with `weight`, `[outputs, channels / groups, taps]`.
    /// The batch axis may be left out.
    #[track_caller]
    pub fn conv1d(&self, weight: &Self, bias: Option<&Self>, options: &Conv) -> Result<Self> {
        let _op = Operation::enter("conv1d");
        if !matches!(self.rank(), 2 | 3) || weight.rank() != 3 {
            let problem = "expected an input of two or three axes and a weight of three";
            return Err(Error::shape(problem, &[self.shape(), weight.shape()]));
        }
        let mut options = options.clone();
        (options.stride[0], options.padding[0], options.dilation[0]) = (1, 0, 1);
        let result = self
            .unsqueeze(-2)?
            .conv2d(&weight.unsqueeze(-2)?, bias, &options)?;
        Ok(result.squeeze(-2)?.named(NAME))
    }

    /// Correlates `[batch, channels, height, width]` with `weight`,
    /// `[outputs, channels / groups, height, width]`. The batch axis may be left out.
    #[track_caller]
    pub fn conv2d(&self, weight: &Self, bias: Option<&Self>, options: &Conv) -> Result<Self> {
        let _op = Operation::enter("conv2d");
        if self.rank() == 3 {
            return self.unsqueeze(0)?.conv2d(weight, bias, options)?.squeeze(0);
        }
        let ([batch, channels, rows, columns], [outputs, depth, height, width]) =
            self.with_kernel(weight)?;
        let groups = options.groups;
        if outputs.checked_rem(groups) != Some(0) || depth.checked_mul(groups) != Some(channels) {
            return Err(self.channel_mismatch(weight, groups));
        }
        let window = options.window([height, width])?;
        let image = [rows, columns];
        let padded = [0, 1].map(|axis| image[axis] + 2 * window.padding[axis]);
        window.expect_room(&[batch, channels, padded[0], padded[1]].into())?;
        let count = |axis: usize| (padded[axis] - window.span(axis)) / window.stride[axis] + 1;
        let conv = ConvProblem {
            window,
            groups,
            image,
            results: [count(0), count(1)],
        };
        Shape::from([batch, outputs, count(0), count(1)]).checked()?;
        if let Err(refusal) = conv.expect_countable([batch, channels, outputs], self.dtype()) {
            let result = self.in_two_chunks(0, refusal, |half| half.conv2d(weight, bias, options));
            return Ok(result?.named(NAME));
        }
        let (x, w) = (self.value(), weight.value());
        let result = conv.forward(&x, &w);
        Record::new(NAME)
            .saving(self, move |grad| conv.input_gradient(grad, &w))
            .saving(weight, move |grad| conv.weight_gradient(&x, grad))
            .finish(result)
            .with_channel_bias(bias)
    }

    /// The gradient of [`Tensor::conv2d`] for its input, as a layer. `weight` is
    /// `[channels, outputs / groups, height, width]`.
    #[track_caller]
    pub fn conv_transpose2d(
        &self,
        weight: &Self,
        bias: Option<&Self>,
        options: &Conv,
    ) -> Result<Self> {
        let _op = Operation::enter("conv_transpose2d");
        if self.rank() == 3 {
            return self
                .unsqueeze(0)?
                .conv_transpose2d(weight, bias, options)?
                .squeeze(0);
        }
        let ([batch, channels, rows, columns], [inputs, depth, height, width]) =
            self.with_kernel(weight)?;
        let groups = options.groups;
        if inputs != channels || channels.checked_rem(groups) != Some(0) || channels == 0 {
            return Err(self.channel_mismatch(weight, groups));
        }
        let window = options.window([height, width])?;
        let extra = options.output_padding;
        let fits = |axis: usize| extra[axis] < window.stride[axis].max(window.dilation[axis]);
        if !(fits(0) && fits(1)) || rows == 0 || columns == 0 {
            let problem = "expected a non-empty input, and output padding below stride or dilation";
            return Err(Error::shape(problem, &[self.shape()]));
        }
        let results = [rows, columns];
        let [Some(height), Some(width)] = [0, 1].map(|axis| {
            let padded = window
                .reach(axis, results[axis])
                .saturating_add(extra[axis]);
            padded.checked_sub(2 * window.padding[axis])
        }) else {
            let problem = format!("padding by {:?} leaves no result", window.padding);
            return Err(Error::shape(problem, &[self.shape(), weight.shape()]));
        };
        let conv = ConvProblem {
            window,
            groups,
            image: [height, width],
            results,
        };
        let outputs = groups.saturating_mul(depth);
        Shape::from([batch, outputs, height, width]).checked()?;
        if let Err(refusal) = conv.expect_countable([batch, outputs, channels], self.dtype()) {
            let transposed = |half: &Self| half.conv_transpose2d(weight, bias, options);
            return Ok(self.in_two_chunks(0, refusal, transposed)?.named(NAME));
        }
        let (x, w) = (self.value(), weight.value());
        let result = conv.input_gradient(&x, &w);
        Record::new(NAME)
            .saving(self, move |grad| conv.forward(grad, &w))
            .saving(weight, move |grad| conv.weight_gradient(grad, &x))
            .finish(result)
            .with_channel_bias(bias)
    }

    fn with_kernel(&self, weight: &Self) -> Result<([usize; 4], [usize; 4])> {
        weight.expect_like(self)?;
        if self.dtype() == DType::Bool {
            return Err(Error::argument("bools cannot be convolved"));
        }
        match (self.shape()[..].try_into(), weight.shape()[..].try_into()) {
            (Ok(input), Ok(kernel)) => Ok((input, kernel)),
            _ => Err(Error::shape(
                "expected an input of three or four axes and a weight of four",
                &[self.shape(), weight.shape()],
            )),
        }
    }

    fn channel_mismatch(&self, weight: &Self, groups: usize) -> Error {
        let problem = format!("the input's channels do not suit the weight with groups={groups}");
        Error::shape(problem, &[self.shape(), weight.shape()])
    }

    fn with_channel_bias(self, bias: Option<&Self>) -> Result<Self> {
        let Some(bias) = bias else {
            return Ok(self.named(NAME));
        };
        bias.expect_like(&self)?;
        if *bias.shape() != [self.shape()[1]] {
            let problem = "there must be one bias for each channel of the result";
            return Err(Error::shape(problem, &[self.shape(), bias.shape()]));
        }
        Ok(self.add(bias.reshape([bias.numel(), 1, 1])?)?.named(NAME))
    }
}
