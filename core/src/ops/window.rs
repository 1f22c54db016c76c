//! A window that slides over the last two axes, as convolution and pooling have it.

use crate::graph::Geometry;
use crate::{Error, Result, Scalar, Shape, Tensor};

/// Keeps the sums and products of a window's sizes far from overflow.
const MAX_SIZE: usize = 1 << (usize::BITS / 2 - 2);

#[derive(Clone, Copy)]
pub(super) struct Window {
    pub size: [usize; 2],
    pub stride: [usize; 2],
    pub padding: [usize; 2],
    pub dilation: [usize; 2],
}

impl Window {
    pub fn checked(self) -> Result<Self> {
        let mut steps = [self.size, self.stride, self.dilation]
            .into_iter()
            .flatten();
        if steps.all(|size| (1..MAX_SIZE).contains(&size))
            && self.padding.iter().all(|&width| width < MAX_SIZE)
        {
            return Ok(self);
        }
        Err(Error::argument(format!(
            "the kernel {:?}, stride {:?} and dilation {:?} must be positive \
             and, like the padding {:?}, below {MAX_SIZE}",
            self.size, self.stride, self.dilation, self.padding
        )))
    }

    /// How many positions it covers along `side`.
    pub fn span(&self, side: usize) -> usize {
        (self.size[side] - 1) * self.dilation[side] + 1
    }

    /// How many positions `count` windows in a row cover along `side`, saturating.
    pub fn reach(&self, side: usize, count: usize) -> usize {
        let starts = (count - 1).saturating_mul(self.stride[side]);
        starts.saturating_add(self.span(side))
    }

    /// `image` with `border` on both sides, and `extra` more of it after each axis.
    pub fn pad(&self, image: &Tensor, border: Scalar, extra: [usize; 2]) -> Result<Tensor> {
        let widths = [1, 0].map(|side| {
            let before = self.padding[side] as i64;
            (before, before + extra[side] as i64)
        });
        match widths == [(0, 0); 2] {
            true => Ok(image.clone()),
            false => image.pad(&widths, border),
        }
    }

    /// `[.., height, width]` as `[.., rows, columns, window's height, window's width]`.
    pub fn slide(&self, image: Geometry) -> Geometry {
        let first = image.shape.len() - 2;
        (0..2).fold(image, |image, side| {
            image.windows(
                first + side,
                self.size[side],
                self.stride[side],
                self.dilation[side],
            )
        })
    }

    /// [`Window::slide`] over a padded image, which must have room for it.
    pub fn patches(&self, image: &Tensor) -> Result<Tensor> {
        self.expect_room(image.shape())?;
        image
            .viewed("UnfoldBackward0", |all| self.slide(all))
            .checked()
    }

    /// Refuses an `image` whose patches, or whose gradient's planes of them, are too many to count.
    pub fn expect_countable(&self, image: &Shape) -> Result<()> {
        let (outer, sides) = image.split_at(image.len() - 2);
        let padded = [0, 1].map(|side| sides[side].saturating_add(2 * self.padding[side]));
        let overlaps = (0..2).filter(|&side| self.stride[side] < self.span(side));
        let planes = overlaps.map(|side| self.size[side]);
        Shape::from_iter(outer.iter().copied().chain(padded).chain(planes)).checked()?;
        Ok(())
    }

    pub fn expect_room(&self, padded: &Shape) -> Result<()> {
        let span = [self.span(0), self.span(1)];
        match padded.last_chunk() {
            Some(&[height, width]) if height >= span[0] && width >= span[1] => Ok(()),
            _ => {
                let problem =
                    format!("the padded input is smaller than the kernel, which spans {span:?}");
                Err(Error::shape(problem, &[padded]))
            }
        }
    }
}
