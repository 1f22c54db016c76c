//! Moving an image's pixels into its channels and back: im2col, col2im and pixel shuffle.

use crate::{Conv, DType, Error, Operation, Result, Shape, Tensor};

impl Tensor {
    /// The patches that a convolution with a kernel of `size` sees: `[.., channels, height, width]`
    /// as `[.., channels * taps, patches]`. It is PyTorch's `F.unfold`.
    #[track_caller]
    pub fn im2col(&self, size: [usize; 2], options: &Conv) -> Result<Self> {
        let _op = Operation::enter("unfold");
        if !matches!(self.rank(), 3 | 4) {
            return Err(Error::shape("expected three or four axes", &[self.shape()]));
        }
        let window = options.window(&size)?;
        let patches = window.patches(&window.pad(self, 0.into(), &[0; 2])?)?;
        let columns = patches
            .reorder_last(&[2, 3, 0, 1])
            .copy()?
            .flatten(-5, -3)?;
        Ok(columns.flatten(-2, -1)?.named("Im2ColBackward0"))
    }

    /// Adds each element to the place, in an `image` of this height and width, from which
    /// [`Tensor::im2col`] would have taken it. It is PyTorch's `F.fold`.
    #[track_caller]
    pub fn col2im(&self, image: [usize; 2], size: [usize; 2], options: &Conv) -> Result<Self> {
        let _op = Operation::enter("fold");
        // Pixels count from 1, so that all padding falls on place 0.
        let pixels = Shape::from(image).checked()?.numel();
        let places = Self::arange(1, pixels as i64 + 1, 1, DType::I64, self.device())?;
        let places = places
            .reshape([1, image[0], image[1]])?
            .im2col(size, options)?;
        let (taps, patches) = (places.shape()[0], places.shape()[1]);
        let channels = match self.shape()[..] {
            [rows, count] | [_, rows, count] if rows % taps == 0 && count == patches => rows / taps,
            _ => {
                let problem = format!("expected {patches} patches of {taps} for each channel");
                return Err(Error::shape(problem, &[self.shape()]));
            }
        };
        let columns = self.unflatten(-2, [channels, taps])?.flatten(-2, -1)?;
        let sums = columns.shape().with(self.rank() - 1, pixels + 1);
        let sums = Self::zeros(sums, self.dtype(), self.device())?;
        let sums = sums.index_add(-1, &places.flatten(0, 1)?, &columns)?;
        let result = sums.narrow(-1, 1, pixels)?.unflatten(-1, image)?;
        Ok(result.contiguous()?.named("Col2ImBackward0"))
    }

    /// `[.., channels * factor², height, width]` as `[.., channels, height * factor, width * factor]`.
    #[doc(alias = "depth_to_space")]
    #[track_caller]
    pub fn pixel_shuffle(&self, factor: usize) -> Result<Self> {
        let _op = Operation::enter("pixel_shuffle");
        let blocks = self
            .split_off_factor(-3, factor)?
            .split_off_factor(-4, factor)?;
        let image = blocks.reorder_last(&[2, 0, 3, 1]).copy()?.flatten(-4, -3)?;
        Ok(image.flatten(-2, -1)?.named("PixelShuffleBackward0"))
    }

    /// The reverse of [`Tensor::pixel_shuffle`].
    #[doc(alias = "space_to_depth")]
    #[track_caller]
    pub fn pixel_unshuffle(&self, factor: usize) -> Result<Self> {
        let _op = Operation::enter("pixel_unshuffle");
        let blocks = self
            .split_off_factor(-1, factor)?
            .split_off_factor(-3, factor)?;
        let image = blocks.reorder_last(&[1, 3, 0, 2]).copy()?;
        Ok(image.flatten(-5, -3)?.named("PixelUnshuffleBackward0"))
    }

    /// Splits `axis` in two, of which the inner has the size `factor`.
    fn split_off_factor(&self, axis: isize, factor: usize) -> Result<Self> {
        let size = self.size(axis)?;
        if size.checked_rem(factor) != Some(0) {
            let problem = format!("a size of {size} does not divide by the factor {factor}");
            return Err(Error::shape(problem, &[self.shape()]));
        }
        self.unflatten(axis, [size / factor, factor])
    }

    /// Permutes the last axes, which `order` counts from 0.
    fn reorder_last(&self, order: &[usize]) -> Self {
        let first = self.rank() - order.len();
        self.permuted(&Vec::from_iter(
            (0..first).chain(order.iter().map(|at| first + at)),
        ))
    }
}
