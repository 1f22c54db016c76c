//! Resizing and sampling images.
//!
//! ONNX has more ways to place and weigh the samples than PyTorch, so the host works out each
//! axis's taps, and the device gathers and adds them.

use lockstep_core::{Border, DType, GridSample, Interpolation, Result, Shape, Tensor};

use super::call::{axes_of, column, ensure, lacks, size_of};
use super::{Call, Operator, op};

/// The most taps that the results along one axis may have, together.
const MAX_TAPS: usize = 1 << 25;

pub(super) static STANDARD: &[Operator] = &[
    op("AffineGrid", 2, "align_corners", |c| {
        c.input(0)?.affine_grid(
            c.shape(1)?.get(2..).unwrap_or_default(),
            c.flag("align_corners")?,
        )
    })
    .reading(&[1]),
    op(
        "GridSample",
        2,
        "align_corners mode padding_mode",
        grid_sample,
    ),
    op(
        "Resize",
        4,
        "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside \
         extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
        resize,
    )
    .reading(&[1, 2, 3]),
    op("Upsample", 2, "mode scales", resize).reading(&[1]),
];

fn grid_sample(c: &Call) -> Result<Tensor> {
    let mode = match c.text("mode", "linear")? {
        "linear" | "bilinear" => Interpolation::Linear,
        "nearest" => Interpolation::Nearest,
        other => return Err(lacks(format!("the mode {other:?}"))),
    };
    let border = match c.text("padding_mode", "zeros")? {
        "zeros" => None,
        "border" => Some(Border::Replicate),
        "reflection" => Some(Border::Reflect),
        other => return Err(lacks(format!("the padding {other:?}"))),
    };
    let options = GridSample::default().mode(mode).border(border);
    c.input(0)?.grid_sample(
        &c.input(1)?,
        &options.align_corners(c.flag("align_corners")?),
    )
}

/// One axis's change. Places are worked out in float32, as ONNX Runtime does, which decides ties.
struct Stretch {
    axis: isize,
    size: usize,
    count: usize,
    scale: f32,
    /// The part of the axis that is sampled, as fractions of it.
    region: [f32; 2],
}

fn resize(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let is_nearest = c.text("mode", "nearest")? == "nearest";
    if !is_nearest && !x.dtype().is_float() {
        return Err(lacks("interpolation between integers"));
    }
    let stretches = stretches(c, &x)?;
    let shape = stretches.iter().fold(x.shape().clone(), |shape, it| {
        shape.with(it.axis as usize, it.count)
    });
    ensure(
        x.numel() > 0 || shape.numel() == 0,
        "an empty tensor cannot be enlarged",
    )?;
    if shape.clone().checked()?.numel() == 0 {
        return Tensor::zeros(shape, x.dtype(), c.device);
    }
    let changes = |it: &&Stretch| it.count != it.size || it.scale != 1.0 || it.region != [0.0, 1.0];
    let resized = stretches
        .iter()
        .rev()
        .filter(changes)
        .try_fold(x.clone(), |x, it| it.apply(c, &x, is_nearest));
    resized?.to_dtype(x.dtype())
}

fn stretches(c: &Call, x: &Tensor) -> Result<Vec<Stretch>> {
    let listed = |at| c.value(at).as_known().map_or(Vec::new(), |it| it.floats());
    let (region, scales, sizes) = match c.opset {
        ..9 => (Vec::new(), c.floats("scales")?, Vec::new()),
        9 | 10 => (Vec::new(), listed(1), Vec::new()),
        _ => (listed(1), listed(2), listed(3)),
    };
    let all = Vec::from_iter(0..x.rank() as i64);
    let axes = axes_of(c.ints("axes")?.unwrap_or(&all), x.rank())?;
    let mut lengths = [scales.len(), sizes.len()];
    lengths.sort_unstable();
    ensure(
        lengths == [0, axes.len()],
        "expected either a scale or a size for each axis",
    )?;
    let crops = c.text("coordinate_transformation_mode", "")? == "tf_crop_and_resize";
    ensure(
        !crops || region.len() == 2 * axes.len(),
        "expected a start and an end for each axis",
    )?;

    let size = |at: usize| x.shape()[axes[at] as usize];
    let ratios = || (0..sizes.len()).map(|at| sizes[at] as f32 / size(at) as f32);
    let common = match c.text("keep_aspect_ratio_policy", "stretch")? {
        "stretch" => None,
        "not_larger" => ratios().reduce(f32::min),
        "not_smaller" => ratios().reduce(f32::max),
        other => return Err(lacks(format!("the policy {other:?}"))),
    };
    let stretch = |at: usize| {
        let length = size(at) as f32;
        let (scale, count) = match (scales.get(at), common) {
            (Some(&scale), _) => (scale as f32, (length * scale as f32) as i64),
            (None, Some(scale)) => (scale, (length * scale).round() as i64),
            (None, None) => (sizes[at] as f32 / length, sizes[at] as i64),
        };
        Ok(Stretch {
            axis: axes[at],
            size: size(at),
            count: size_of(count)?,
            scale,
            region: if crops {
                [region[at], region[at + axes.len()]].map(|it| it as f32)
            } else {
                [0.0, 1.0]
            },
        })
    };
    (0..axes.len()).map(stretch).collect()
}

impl Stretch {
    /// Where in the input each result lies.
    fn places(&self, c: &Call) -> Result<Vec<f32>> {
        let default = if c.opset < 11 {
            "asymmetric"
        } else {
            "half_pixel"
        };
        let mode = c.text("coordinate_transformation_mode", default)?;
        let (size, count, scale) = (self.size as f32, self.count as f32, self.scale);
        let [start, end] = self.region;
        if matches!(mode, "align_corners" | "tf_crop_and_resize")
            && (size * scale - count).abs() > 1e-3 * count.min(100.0)
        {
            // The standard's tests take that length as it is, and ONNX Runtime rounds it down.
            return Err(lacks(format!(
                "{mode} with a scale that gives no whole size"
            )));
        }
        let place = |at: f32| {
            Ok(match mode {
                "pytorch_half_pixel" | "align_corners" if self.count == 1 => 0.0,
                "half_pixel" | "pytorch_half_pixel" => (at + 0.5) / scale - 0.5,
                "half_pixel_symmetric" => {
                    size / 2.0 * (1.0 - count / (size * scale)) + (at + 0.5) / scale - 0.5
                }
                "align_corners" => at * (size - 1.0) / (count - 1.0),
                "asymmetric" => at / scale,
                "tf_half_pixel_for_nn" => (at + 0.5) / scale,
                "tf_crop_and_resize" if self.count == 1 => (start + end) / 2.0 * (size - 1.0),
                "tf_crop_and_resize" => {
                    start * (size - 1.0) + at * (end - start) * (size - 1.0) / (count - 1.0)
                }
                other => return Err(lacks(format!("the transformation {other:?}"))),
            })
        };
        ensure(self.count <= MAX_TAPS, "the result is too long")?;
        (0..self.count).map(|at| place(at as f32)).collect()
    }

    fn apply(&self, c: &Call, x: &Tensor, is_nearest: bool) -> Result<Tensor> {
        let places = self.places(c)?;
        let result = match is_nearest {
            true => self.nearest(c, x, &places)?,
            false => self.blended(c, x, &places)?,
        };
        if self.region == [0.0, 1.0] {
            return Ok(result);
        }
        let is_inside = places
            .iter()
            .map(|place| u8::from((0.0..=self.size as f32 - 1.0).contains(place)));
        let is_inside =
            Tensor::from_vec(is_inside.collect(), [self.count], c.device)?.to_dtype(DType::Bool)?;
        self.along(x, &is_inside)?
            .if_else(result, c.float("extrapolation_value", 0.0)?)
    }

    /// A vector, shaped to broadcast along this axis of `x`.
    fn along(&self, x: &Tensor, vector: &Tensor) -> Result<Tensor> {
        column(vector, x.rank() - 1 - self.axis as usize)
    }

    /// The slices of `x` at whole `places`, of which those outside it stand for its ends.
    fn pick(&self, x: &Tensor, places: impl Iterator<Item = f32>) -> Result<Tensor> {
        let index =
            Vec::from_iter(places.map(|place| (place as i32).clamp(0, self.size as i32 - 1)));
        let times = self.count / self.size;
        match times * self.size == self.count
            && (0..).zip(&index).all(|(at, &it)| at / times == it as usize)
        {
            true => x.repeat_interleave(times, self.axis),
            false => x.index_select(
                self.axis,
                &Tensor::from_vec(index, Shape::from([self.count]), x.device())?,
            ),
        }
    }

    fn nearest(&self, c: &Call, x: &Tensor, places: &[f32]) -> Result<Tensor> {
        let default = match c.opset {
            11.. => "round_prefer_floor",
            _ if self.scale < 1.0 => "ceil",
            _ => "floor",
        };
        let round: fn(f32) -> f32 = match c.text("nearest_mode", default)? {
            "round_prefer_floor" => |place| (place - 0.5).ceil(),
            "round_prefer_ceil" => |place| (place + 0.5).floor(),
            "floor" => f32::floor,
            "ceil" => f32::ceil,
            other => return Err(lacks(format!("the rounding {other:?}"))),
        };
        self.pick(x, places.iter().copied().map(round))
    }

    fn blended(&self, c: &Call, x: &Tensor, places: &[f32]) -> Result<Tensor> {
        let sharpness = c.float("cubic_coeff_a", -0.75)?;
        let (radius, kernel): (f64, &dyn Fn(f64) -> f64) = match c.text("mode", "")? {
            "linear" | "bilinear" => (1.0, &|distance| (1.0 - distance).max(0.0)),
            "cubic" => (2.0, &|distance| cubic(distance, sharpness)),
            other => return Err(lacks(format!("the mode {other:?}"))),
        };
        // Against aliasing, the kernel is as much wider as the result is shorter.
        let narrowing = if c.flag("antialias")? {
            f64::from(self.scale.min(1.0))
        } else {
            1.0
        };
        let reach = (radius / narrowing).ceil() as usize;
        ensure(
            reach.saturating_mul(2 * self.count) <= MAX_TAPS,
            "the result is too long",
        )?;
        let taps = || (0..2 * reach).map(|tap| tap as f32 + 1.0 - reach as f32);
        let excludes = c.flag("exclude_outside")?;
        let weight = |place: f32, tap: f32| match place.floor() + tap {
            at if excludes && !(0.0..self.size as f32).contains(&at) => 0.0,
            at => kernel((f64::from(at) - f64::from(place)).abs() * narrowing),
        };
        let totals = Vec::from_iter(
            places
                .iter()
                .map(|&place| taps().map(|tap| weight(place, tap)).sum::<f64>()),
        );
        let term = |tap: f32| {
            let weights = places
                .iter()
                .zip(&totals)
                .map(|(&place, total)| (weight(place, tap) / total) as f32);
            let weights = Tensor::from_vec(weights.collect(), [self.count], c.device)?;
            self.pick(x, places.iter().map(|place| place.floor() + tap))?
                .mul(self.along(x, &weights)?)
        };
        taps()
            .skip(1)
            .try_fold(term(1.0 - reach as f32)?, |sum, tap| sum.add(term(tap)?))
    }
}

/// Keys's cubic convolution.
fn cubic(distance: f64, sharpness: f64) -> f64 {
    match distance {
        ..=1.0 => ((sharpness + 2.0) * distance - (sharpness + 3.0)) * distance * distance + 1.0,
        ..2.0 => (((distance - 5.0) * distance + 8.0) * distance - 4.0) * sharpness,
        _ => 0.0,
    }
}
