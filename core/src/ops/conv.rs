//! Convolution: a matrix product with a view of the input's patches.

use super::window::Window;
use crate::autodiff::Record;
use crate::tensor::Geometry;
use crate::{Error, Operation, Result, Shape, Tensor};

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
        let ([batch, channels, ..], [outputs, depth, height, width]) = self.with_kernel(weight)?;
        let groups = options.groups;
        if outputs.checked_rem(groups) != Some(0) || depth.checked_mul(groups) != Some(channels) {
            return Err(self.channel_mismatch(weight, groups));
        }
        let window = options.window([height, width])?;
        let patches = window.patches(&window.pad(self, 0.into(), [0; 2])?)?;
        let (rows, columns) = (patches.shape()[2], patches.shape()[3]);
        let taps = depth * height * width;
        let patches = patches.permuted(&[0, 1, 4, 5, 2, 3]);
        let patches = patches.reshape([batch, groups, taps, rows * columns])?;
        let result = weight
            .reshape([groups, outputs / groups, taps])?
            .matmul(&patches)?;
        result
            .reshape([batch, outputs, rows, columns])?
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
        let fits = |side: usize| extra[side] < window.stride[side].max(window.dilation[side]);
        if !(fits(0) && fits(1)) || rows == 0 || columns == 0 {
            let problem = "expected a non-empty input, and output padding below stride or dilation";
            return Err(Error::shape(problem, &[self.shape()]));
        }
        let kernels = weight.reshape([groups, channels / groups, depth * height * width])?;
        let pixels = self.reshape([batch, groups, channels / groups, rows * columns])?;
        let patches = kernels.transpose(1, 2)?.matmul(&pixels)?;
        let patches = patches.reshape([batch, groups * depth, height, width, rows, columns])?;
        let patches = patches.permuted(&[0, 1, 4, 5, 2, 3]);

        let reach = |side: usize, count: usize| {
            (count - 1)
                .saturating_mul(window.stride[side])
                .saturating_add(window.span(side))
        };
        let canvas = [batch, groups * depth, reach(0, rows), reach(1, columns)];
        let canvas = Shape::from(canvas).checked()?;
        let places = window.slide(Geometry::row_major(&canvas));
        let image = patches.value().unview(&places, &canvas);
        let record = Record::new(NAME).plain(&patches, move |grad| grad.view(&places));
        let crop = [1, 0].map(|side| {
            let before = -(window.padding[side] as i64);
            (before, before + extra[side] as i64)
        });
        record.finish(image).pad(&crop, 0)?.with_channel_bias(bias)
    }

    fn with_kernel(&self, weight: &Self) -> Result<([usize; 4], [usize; 4])> {
        weight.expect_like(self)?;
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
