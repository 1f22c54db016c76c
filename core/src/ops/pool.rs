//! Pooling over the last two axes. To pool one, give the tensor a height of 1.

use super::window::Window;
use crate::{Axes, Error, Operation, Result, Scalar, Tensor};

options! {
    /// The settings of a pooling. Pairs are for height and width.
    Pool {
        /// How far the window moves between results, if not by its own size.
        stride: Option<[usize; 2]> = None,
        /// How many positions are added on each side: at most half a window.
        padding: [usize; 2] = [0; 2],
        /// How far apart the window's elements are.
        dilation: [usize; 2] = [1; 2],
        /// Whether a last window may hang over the end.
        ceil_mode: bool = false,
        /// Whether padding counts towards a mean.
        count_padding: bool = true,
    }
}

impl Pool {
    /// The window, and how far the last one hangs over each padded axis of `image`.
    fn window(&self, size: [usize; 2], image: &Tensor) -> Result<(Window, [usize; 2])> {
        let Self {
            padding, dilation, ..
        } = *self;
        let stride = self.stride.unwrap_or(size);
        let window = Window {
            size,
            stride,
            padding,
            dilation,
        }
        .checked()?;
        let Some(&sides @ [(1..), (1..)]) = image.shape().last_chunk() else {
            return Err(Error::shape(
                "expected a height and a width",
                &[image.shape()],
            ));
        };
        if (0..2).any(|side| padding[side] > size[side] / 2) {
            return Err(Error::argument(
                "the padding must be at most half the window",
            ));
        }
        let overhang = [0, 1].map(|side| {
            let (padded, span) = (sides[side] + 2 * padding[side], window.span(side));
            let last = padded.saturating_sub(span).next_multiple_of(stride[side]);
            let starts_inside = last < sides[side] + padding[side];
            match self.ceil_mode && starts_inside && padded + stride[side] > span {
                true => last + span - padded,
                false => 0,
            }
        });
        Ok((window, overhang))
    }
}

impl Tensor {
    /// The greatest element in each window of `size`. The first such receives the gradient.
    #[track_caller]
    pub fn max_pool2d(&self, size: [usize; 2], options: &Pool) -> Result<Self> {
        let _op = Operation::enter("max_pool2d");
        let (window, overhang) = options.window(size, self)?;
        if let Some(result) =
            self.pool_in_two_chunks(&window, |half| half.max_pool2d(size, options))
        {
            return Ok(result?.named("MaxPool2DWithIndicesBackward0"));
        }
        let least = match self.dtype() {
            dtype if dtype.is_float() => Scalar::Float(f64::NEG_INFINITY),
            dtype if dtype <= crate::DType::U8 => Scalar::Int(0),
            dtype => Scalar::Int(i64::MIN >> (64 - 8 * dtype.size())),
        };
        let patches = window.patches(&window.pad(self, least, overhang)?)?;
        let result = match self.is_recorded() {
            true => patches.max_with_index([-2, -1])?.0,
            false => patches.max([-2, -1])?,
        };
        Ok(result.named("MaxPool2DWithIndicesBackward0"))
    }

    /// The mean of each window of `size`.
    #[track_caller]
    pub fn avg_pool2d(&self, size: [usize; 2], options: &Pool) -> Result<Self> {
        let _op = Operation::enter("avg_pool2d");
        let (window, overhang) = options.window(size, self)?;
        if let Some(result) =
            self.pool_in_two_chunks(&window, |half| half.avg_pool2d(size, options))
        {
            return Ok(result?.named("AvgPool2DBackward0"));
        }
        let patches = window.patches(&window.pad(self, 0.into(), overhang)?)?;
        let mut result = patches.mean([-2, -1])?;
        if overhang != [0; 2] || (!options.count_padding && options.padding != [0; 2]) {
            let counted = Self::ones(
                &self.shape()[self.rank() - 2..],
                self.dtype(),
                self.device(),
            )?;
            let counted = window.pad(&counted, options.count_padding.into(), [0; 2])?;
            let counted = counted.pad(&[(0, overhang[1] as i64), (0, overhang[0] as i64)], 0)?;
            result = result.div(window.patches(&counted)?.mean([-2, -1])?)?;
        }
        Ok(result.named("AvgPool2DBackward0"))
    }

    /// What `pool` gives, if these are several images that are too large for it all at once.
    fn pool_in_two_chunks(
        &self,
        window: &Window,
        pool: impl Fn(&Self) -> Result<Self>,
    ) -> Option<Result<Self>> {
        let refusal = window.expect_countable(self.shape()).err()?;
        let axis = self.shape()[..self.rank() - 2]
            .iter()
            .position(|&size| size > 1)?;
        Some(self.in_two_chunks(axis as isize, refusal, pool))
    }

    /// The means of windows that cover the last two axes and number `size`.
    #[track_caller]
    pub fn adaptive_avg_pool2d(&self, size: [usize; 2]) -> Result<Self> {
        let _op = Operation::enter("adaptive_avg_pool2d");
        let result = self.adaptive_pool(&size, |windows, axis| windows.mean(axis))?;
        Ok(result.named("AdaptiveAvgPool2DBackward0"))
    }

    /// Cuts each of the last axes into as many windows as `counts` says, and reduces each.
    fn adaptive_pool(&self, counts: &[usize], reduce: Reducer) -> Result<Self> {
        let mut axes = counts.iter().rev().zip(1..);
        axes.try_fold(self.clone(), |x, (&count, back): (_, isize)| {
            x.adaptive_pool_along(-back, count, reduce)
        })
    }

    /// `axis` counts from the end.
    fn adaptive_pool_along(&self, axis: isize, count: usize, reduce: Reducer) -> Result<Self> {
        let length = self.size(axis)?;
        if length == 0 || !(1..=1 << 16).contains(&count) {
            let problem = format!("cannot pool to {count} positions");
            return Err(Error::shape(problem, &[self.shape()]));
        }
        if length % count == 0 {
            return reduce(&self.unflatten(axis, [count, length / count])?, axis.into());
        }
        let (length, count) = (length as u128, count as u128);
        let results = (0..count).map(|at| {
            let (start, end) = (at * length / count, ((at + 1) * length).div_ceil(count));
            let window = self.narrow(axis, start as i64, (end - start) as usize)?;
            reduce(&window, Axes::keep(axis))
        });
        Self::cat(&results.collect::<Result<Vec<_>>>()?, axis)
    }
}

type Reducer = fn(&Tensor, Axes) -> Result<Tensor>;

/// The greatest elements of windows that cover the last axes and number `counts`.
pub fn adaptive_max_pool(x: &Tensor, counts: &[usize]) -> Result<Tensor> {
    let _op = Operation::enter("adaptive_max_pool");
    let result = x.adaptive_pool(counts, |windows, axis| Ok(windows.max_with_index(axis)?.0))?;
    Ok(result.named("AdaptiveMaxPool2DBackward0"))
}
