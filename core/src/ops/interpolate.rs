//! Reflect, replicate and circular padding, and `interpolate`, one axis at a time.

use super::antialias::{Filter, Taps};
use crate::{DType, Element, Error, Operation, Result, Shape, Tensor};

/// What [`Tensor::extend`] puts beyond an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Border {
    /// The mirror image, without repeating the edge itself.
    Reflect,
    /// The edge, again and again.
    Replicate,
    /// The other end.
    Circular,
}

/// How [`Tensor::interpolate`] fills the places between elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// With the element under a result's first corner: PyTorch's `nearest`.
    Floor,
    /// With the element under a result's centre: PyTorch's `nearest-exact`.
    Nearest,
    /// Along straight lines.
    Linear,
    /// By Keys's cubic convolution.
    Cubic,
}

options! {
    /// The settings of [`Tensor::interpolate`].
    Resize {
        /// How the places between elements are filled.
        mode: Interpolation = Interpolation::Floor,
        /// Whether the centres of the end elements stay in place, and not their outer edges.
        align_corners: bool = false,
        /// Whether shrinking averages over all that it would skip, as Pillow does. The mode must be
        /// `Linear` or `Cubic`.
        antialias: bool = false,
        /// The magnification of each axis, if it is not the ratio of its sizes.
        factors: Option<Vec<f64>> = None,
    }
}

impl Tensor {
    /// [`Tensor::pad`] with the tensor's own elements.
    #[track_caller]
    pub fn extend(&self, widths: &[(i64, i64)], border: Border) -> Result<Self> {
        let _op = Operation::enter("pad");
        let crop = |x: Self| {
            let cuts = Vec::from_iter(widths.iter().map(|&(a, b)| (a.min(0), b.min(0))));
            match cuts.iter().all(|&cut| cut == (0, 0)) {
                true => Ok(x),
                false => x.pad(&cuts, 0),
            }
        };
        let grow = |x: Self| {
            let mut axes = widths.iter().zip(1..);
            axes.try_fold(x, |x, (&widths, back)| x.extended(-back, widths, border))
        };
        match border {
            Border::Circular => grow(crop(self.clone())?),
            _ => crop(grow(self.clone())?),
        }
    }

    fn extended(&self, axis: isize, widths: (i64, i64), border: Border) -> Result<Self> {
        let size = self.size(axis)? as i64;
        let (before, after) = (widths.0.max(0), widths.1.max(0));
        let most = match border {
            Border::Reflect => size - 1,
            Border::Replicate if size > 0 => i64::MAX,
            _ => size,
        };
        if before.max(after) > most {
            let problem = format!("axis {axis} is too short to be padded by {widths:?}");
            return Err(Error::shape(problem, &[self.shape()]));
        }
        let run = |start: i64, length: i64| self.narrow(axis, start, length as usize);
        let repeated = |at, count| run(at, 1)?.repeat_interleave(count as usize, axis);
        let (first, last) = match border {
            Border::Reflect => (
                run(1, before)?.flip(axis)?,
                run(size - 1 - after, after)?.flip(axis)?,
            ),
            Border::Replicate => (repeated(0, before)?, repeated(size - 1, after)?),
            Border::Circular => (run(size - before, before)?, run(0, after)?),
        };
        Self::cat(&[&first, self, &last], axis)
    }

    /// Resizes the last axes to `sizes`.
    #[doc(alias = "upsample")]
    #[track_caller]
    pub fn interpolate(&self, sizes: &[usize], options: &Resize) -> Result<Self> {
        let _op = Operation::enter("interpolate");
        let factors = options.factors.as_deref();
        let first = self.rank().checked_sub(sizes.len()).filter(|&first| {
            let mut all = sizes.iter().chain(&self.shape()[first..]);
            all.all(|&size| size > 0) && factors.is_none_or(|all| all.len() == sizes.len())
        });
        let Some(first) = first else {
            let problem = format!("cannot resize to {sizes:?}");
            return Err(Error::shape(problem, &[self.shape()]));
        };
        Shape::from(&[&self.shape()[..first], sizes].concat()[..]).checked()?;
        let is_small_image = matches!(sizes, [height, width] if height + width <= 128);
        let mut image = self.clone();
        for (at, &size) in sizes.iter().enumerate().rev() {
            let factor = factors.map(|factors| factors[at]);
            image = image.resized((first + at, size), factor, is_small_image, options)?;
        }
        Ok(image)
    }

    fn resized(
        &self,
        (axis, count): (usize, usize),
        factor: Option<f64>,
        is_small_image: bool,
        options: &Resize,
    ) -> Result<Self> {
        let size = self.shape()[axis];
        if options.antialias {
            let filter = match options.mode {
                Interpolation::Linear => Filter::Triangle,
                Interpolation::Cubic => Filter::Cubic,
                _ => return Err(Error::argument("antialias needs a linear or cubic mode")),
            };
            let step = match options.align_corners {
                true if count == 1 => 0.0,
                true => (size - 1) as f64 / (count - 1) as f64,
                false => factor.map_or(size as f64 / count as f64, f64::recip),
            };
            return match count == size {
                true => self.copy(),
                false => self.filtered(axis, &Taps::new(size, count, (0.0, step), filter)?),
            };
        }
        // PyTorch disregards a factor that leaves the size alone, or for `Floor` doubles it.
        let plain = match options.mode {
            Interpolation::Floor => count == size || count == 2 * size,
            mode => count == size && mode == Interpolation::Linear,
        };
        let factor = factor.filter(|_| !plain);
        let step = factor.map_or(size as f64 / count as f64, f64::recip);
        let pick = |position: &dyn Fn(f64) -> f64| {
            let within = |at| (position(at) as i64).clamp(0, size as i64 - 1);
            self.index_select(axis as isize, &self.tabulate(count, within)?)
        };
        // PyTorch finds the nearest element in float32, which decides ties. Its kernel for small
        // images rounds once, and its other kernel twice.
        let nearest =
            |centre: f32| match step * count as f64 == size as f64 && count.is_multiple_of(size) {
                true => self.repeat_interleave(count / size, axis as isize),
                false if is_small_image => pick(&|at| ((at as f32 + centre) * step as f32).into()),
                false => pick(&|at| {
                    let source = (at as f32 + centre).mul_add(step as f32, -centre);
                    (source + centre).into()
                }),
            };
        let (taps, kernel): (std::ops::Range<i32>, fn(f64) -> f64) = match options.mode {
            Interpolation::Floor => return nearest(0.0),
            Interpolation::Nearest => return nearest(0.5),
            Interpolation::Linear => (0..2, |distance| 1.0 - distance),
            Interpolation::Cubic => (-1..3, |distance| cubic(distance, -0.75)),
        };
        let source = |at: f64| match options.align_corners {
            true => at * (size - 1) as f64 / (count.max(2) - 1) as f64,
            false => (at + 0.5) * step - 0.5,
        };
        let column = Shape::from(&vec![1; self.rank()][..]).with(axis, count);
        let position = |at, tap| source(at).floor() + f64::from(tap);
        let weight = |at, tap| kernel((source(at) - position(at, tap)).abs());
        if self.dtype() == DType::U8 {
            // Taps that fall on one edge element are one weight, which the first of them has.
            let place = |at, tap| position(at, tap).clamp(0.0, size as f64 - 1.0);
            let merged = |at, tap| match tap > taps.start && place(at, tap - 1) == place(at, tap) {
                true => 0.0,
                false => {
                    let alike = taps.clone().filter(|&it| place(at, it) == place(at, tap));
                    alike.map(|it| weight(at, it)).sum()
                }
            };
            let all = (0..count).flat_map(|at| taps.clone().map(move |tap| (at as f64, tap)));
            let bits = fraction_bits(all.map(|(at, tap)| merged(at, tap)).fold(0.0, f64::max));
            let half = Self::full([], 1 << (bits - 1), DType::I32, self.device())?;
            let sum = taps.clone().try_fold(half, |sum, tap| {
                let fixed = |at| (merged(at, tap) * f64::from(1 << bits)).round() as i32;
                let weights = self.tabulate(count, fixed)?.reshaped(&column);
                sum.add(pick(&|at| position(at, tap))?.mul(weights)?)
            })?;
            return sum
                .bitwise_right_shift(bits)?
                .clamp(0, 255)?
                .to_dtype(DType::U8);
        }
        self.expect_float()?;
        let mut terms = taps.map(|tap| {
            let (position, weight) = (|at| position(at, tap), |at| weight(at, tap));
            let weights = match self.dtype() {
                DType::F64 => self.tabulate(count, weight)?,
                _ => self.tabulate(count, |at| weight(at) as f32)?,
            };
            pick(&position)?.mul(weights.reshaped(&column))
        });
        let first = terms.next().unwrap_or_else(|| self.copy())?;
        let sum = terms.try_fold(first, |sum, term| sum.add(term?))?;
        sum.to_dtype(self.dtype())
    }

    /// A vector on this tensor's device, computed on the host.
    fn tabulate<T: Element>(&self, count: usize, element: impl Fn(f64) -> T) -> Result<Self> {
        let mut elements = crate::base::allocate(count)?;
        elements.extend((0..count).map(|at| element(at as f64)));
        Self::from_vec(elements, [count], self.device())
    }
}

/// Bytes are resized in fixed point, as in PyTorch and Pillow: with as many bits after the point
/// as leave the `greatest` weight room in an int16.
pub(super) fn fraction_bits(greatest: f64) -> i32 {
    let overflows = |bits: &i32| (greatest * f64::from(2 << bits)).round() > f64::from(i16::MAX);
    (1..22).find(overflows).unwrap_or(22)
}

/// The weight of an element at this `distance`, which is at most 2, under Keys's kernel with that
/// `slope` at 1.
pub(super) fn cubic(distance: f64, slope: f64) -> f64 {
    match distance <= 1.0 {
        true => ((slope + 2.0) * distance - (slope + 3.0)) * distance * distance + 1.0,
        false => (((distance - 5.0) * distance + 8.0) * distance - 4.0) * slope,
    }
}
