//! Resizing under a filter that widens to cover what shrinking would skip, as in Pillow.

use std::f64::consts::PI;

use super::interpolate::fraction_bits;
use crate::base::allocate;
use crate::{DType, Error, Result, Tensor};

/// How an element's weight falls with its distance from a result's centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// Not at all, up to half an element.
    Box,
    /// Linearly.
    Triangle,
    /// As sinc under a Hamming window.
    Hamming,
    /// As the Catmull-Rom spline.
    Cubic,
    /// As sinc under a sinc window of three lobes.
    Lanczos,
}

impl Filter {
    /// The distance beyond which it is zero.
    fn support(self) -> f64 {
        match self {
            Self::Box => 0.5,
            Self::Triangle | Self::Hamming => 1.0,
            Self::Cubic => 2.0,
            Self::Lanczos => 3.0,
        }
    }

    fn weight(self, offset: f64) -> f64 {
        let sinc = |x: f64| libm::sin(x * PI) / (x * PI);
        let x = offset.abs();
        match self {
            Self::Box => f64::from(offset > -0.5 && offset <= 0.5),
            _ if x == 0.0 => 1.0,
            _ if x >= self.support() => 0.0,
            Self::Triangle => 1.0 - x,
            // Pillow has these two constants in float32.
            Self::Hamming => {
                sinc(x) * (f64::from(0.54_f32) + f64::from(0.46_f32) * libm::cos(x * PI))
            }
            Self::Cubic => super::interpolate::cubic(x, -0.5),
            Self::Lanczos => sinc(x) * sinc(x / 3.0),
        }
    }
}

/// Along one axis, the neighbours that each result is a weighted sum of.
pub struct Taps {
    /// For each result, its first neighbour and how many it has.
    pub runs: Vec<(usize, usize)>,
    /// For each result `width` weights, which end in zeros if it has fewer neighbours.
    pub weights: Vec<f64>,
    /// The most neighbours that a result can have.
    pub width: usize,
}

impl Taps {
    /// For `count` results from `size` elements. Each is `step` elements wide, and the first begins
    /// at `start`.
    pub fn new(
        size: usize,
        count: usize,
        (start, step): (f64, f64),
        filter: Filter,
    ) -> Result<Self> {
        if size == 0 || !(start.is_finite() && step.is_finite()) {
            return Err(Error::argument("there is nothing to resize"));
        }
        let stretch = step.max(1.0);
        let reach = filter.support() * stretch;
        let width = ((2.0 * reach.ceil() + 1.0) as usize).min(size);
        let (mut runs, mut weights) = (allocate(count)?, allocate(count.saturating_mul(width))?);
        for at in 0..count {
            let centre = start + (at as f64 + 0.5) * step;
            let first = ((centre - reach + 0.5) as usize).min(size - 1);
            let end = ((centre + reach + 0.5) as usize).clamp(first + 1, size);
            let run = first..end.min(first + width);
            runs.push((first, run.len()));
            let offsets = run.map(|place| (place as f64 - centre + 0.5) * stretch.recip());
            weights.extend(offsets.map(|offset| filter.weight(offset)));
            let row = &mut weights[at * width..];
            let total: f64 = row.iter().sum();
            if total != 0.0 {
                row.iter_mut().for_each(|weight| *weight /= total);
            }
            weights.resize((at + 1) * width, 0.0);
        }
        Ok(Self {
            runs,
            weights,
            width,
        })
    }

    /// The weights in fixed point, with this many bits after the point.
    pub fn fixed(&self, bits: i32) -> Vec<i32> {
        let scaled = |weight: &f64| (weight * f64::from(1 << bits)).round() as i32;
        self.weights.iter().map(scaled).collect()
    }
}

/// The neighbours that are gathered at once. The CPU interpreter stores them, and a photo has many.
const MOST_GATHERED: usize = 1 << 24;

impl Tensor {
    /// Resizes one axis of floats or bytes.
    pub(super) fn filtered(&self, axis: usize, taps: &Taps) -> Result<Self> {
        let (table, device) = ([taps.runs.len(), taps.width], self.device());
        let sum = |weights: Self| self.weighted(axis, taps, &weights);
        match self.dtype() {
            DType::U8 => {
                let bits = fraction_bits(taps.weights.iter().copied().fold(0.0, f64::max));
                let total = sum(Self::from_vec(taps.fixed(bits), table, device)?)?;
                let levels = total.add(1 << (bits - 1))?.bitwise_right_shift(bits)?;
                levels.clamp(0, 255)?.to_dtype(DType::U8)
            }
            DType::F64 => sum(Self::from_vec(taps.weights.clone(), table, device)?),
            dtype => {
                self.expect_float()?;
                let weights = taps.weights.iter().map(|&weight| weight as f32);
                sum(Self::from_vec(weights.collect(), table, device)?)?.to_dtype(dtype)
            }
        }
    }

    /// Each result's neighbours times its row of `weights`, added up in the type of those.
    fn weighted(&self, axis: usize, taps: &Taps, weights: &Self) -> Result<Self> {
        let (before, after) = (&self.shape()[..axis], &self.shape()[axis + 1..]);
        let count = taps.runs.len();
        let results = (self.numel() / self.shape()[axis]).saturating_mul(count);
        let group = (MOST_GATHERED / results.max(1)).max(1);
        let mut sums = (0..taps.width).step_by(group).map(|start| {
            let width = group.min(taps.width - start);
            // A spare tap repeats the middle one, so that a NaN outside the run stays there.
            let places = taps.runs.iter().flat_map(|&(first, length)| {
                let place = move |tap| (first + if tap < length { tap } else { length / 2 }) as i64;
                (start..start + width).map(place)
            });
            let places = Self::from_vec(places.collect(), [count * width], self.device())?;
            let shape = |before, after| [before, &[count, width][..], after].concat()[..].into();
            let neighbours = self.index_select(axis as isize, &places)?;
            let ones = vec![1; after.len()];
            let factors = weights.narrow(1, start as i64, width)?;
            let terms = (neighbours.reshaped(&shape(before, after)))
                .mul(factors.reshaped(&shape(&[], &ones)))?;
            terms.sum(axis as isize + 1)?.to_dtype(weights.dtype())
        });
        let first = sums.next().unwrap_or_else(|| self.copy())?;
        sums.try_fold(first, |total, sum| total.add(sum?))
    }
}
