//! Pools. ONNX's may be padded unevenly and by any width, so the padding is done here.

use std::array::from_fn;

use lockstep_core::{Axes, DType, Pool, Result, Scalar, Tensor};

use super::call::ensure;
use super::movement::padded;
use super::reductions::nearest;
use super::window::{Window, for_spatial_axes, last_first, per_axis};
use super::{Call, Operator, Values, multi, op, values};

pub(super) static STANDARD: &[Operator] = &[
    op(
        "AveragePool",
        1,
        "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
        |c| {
            let x = c.input(0)?;
            for_spatial_axes!(x, average(c, &x))
        },
    ),
    op("GlobalAveragePool", 1, "", |c| {
        global(c, |x, axes| x.mean(axes))
    }),
    op("GlobalMaxPool", 1, "", |c| global(c, |x, axes| x.max(axes))),
    op(
        "LpPool",
        1,
        "auto_pad ceil_mode dilations kernel_shape p pads strides",
        |c| {
            let x = c.input(0)?;
            for_spatial_axes!(x, norm(c, &x))
        },
    ),
    multi(
        "MaxPool",
        1,
        "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
        |c| {
            let x = c.input(0)?;
            for_spatial_axes!(x, maximum(c, &x))
        },
    ),
];

fn global(c: &Call, reduce: fn(&Tensor, Axes) -> Result<Tensor>) -> Result<Tensor> {
    let x = c.input(0)?;
    ensure(x.rank() > 2, "expected a batch, channels and spatial axes")?;
    reduce(&x, Axes::keep(&Vec::from_iter(2..x.rank() as isize)[..]))
}

/// A window, fitted to an input.
struct Pooling<const N: usize> {
    size: [usize; N],
    options: Pool<N>,
    padding: [(i64, i64); N],
    /// How far the last window hangs over the padding.
    overhang: [i64; N],
}

impl<const N: usize> Pooling<N> {
    fn of(c: &Call, x: &Tensor) -> Result<Self> {
        let window = Window::<N>::of(c, per_axis(c, "kernel_shape", 0)?)?;
        let (padding, rounds_up) = (window.padding(c, &x.shape()[2..])?, c.flag("ceil_mode")?);
        let overhang = |axis: usize| {
            let (stride, (before, after)) = (window.stride[axis] as i64, padding[axis]);
            let end = before + x.shape()[axis + 2] as i64;
            let room = end + after - window.span(axis);
            let last = (room + stride - 1).div_euclid(stride) * stride;
            // No window starts in the padding at the end.
            if rounds_up && last < end {
                last - room
            } else {
                0
            }
        };
        Ok(Self {
            size: window.size,
            options: Pool::default()
                .stride(window.stride)
                .dilation(window.dilation),
            padding,
            overhang: from_fn(overhang),
        })
    }

    fn pad(&self, x: &Tensor, number: impl Into<Scalar>) -> Result<Tensor> {
        let widths: [_; N] = from_fn(|axis| {
            (
                self.padding[axis].0,
                self.padding[axis].1 + self.overhang[axis],
            )
        });
        padded(x, &last_first(widths), number)
    }

    /// Over all of each window, with zeros outside `x`.
    fn mean(&self, x: &Tensor) -> Result<Tensor> {
        self.pad(x, 0)?.avg_pool(self.size, &self.options)
    }
}

fn average<const N: usize>(c: &Call, x: &Tensor) -> Result<Tensor> {
    let mut pooling = Pooling::<N>::of(c, x)?;
    let mean = pooling.mean(x)?;
    let mut counted = Tensor::ones(x.shape().with(0, 1).with(1, 1), x.dtype(), c.device)?;
    if c.flag("count_include_pad")? {
        let padding = std::mem::replace(&mut pooling.padding, [(0, 0); N]);
        counted = padded(&counted, &last_first(padding), 1)?;
    }
    match pooling.padding == [(0, 0); N] && pooling.overhang == [0; N] {
        true => Ok(mean),
        false => mean.div(pooling.mean(&counted)?),
    }
}

fn norm<const N: usize>(c: &Call, x: &Tensor) -> Result<Tensor> {
    let (pooling, p) = (Pooling::<N>::of(c, x)?, c.size_or("p", 2)? as f64);
    let count: f64 = pooling.size.iter().map(|&size| size as f64).product();
    pooling.mean(&x.abs()?.pow(p)?)?.mul(count)?.pow(p.recip())
}

fn maximum<const N: usize>(c: &Call, x: &Tensor) -> Result<Values> {
    let pooling = Pooling::<N>::of(c, x)?;
    if !c.wants(1) {
        let all = pooling.pad(x, nearest(f64::NEG_INFINITY, x.dtype()))?;
        return values([all.max_pool(pooling.size, &pooling.options)?]);
    }
    // As floats, no element can tie with the padding.
    let all = pooling.pad(
        &x.to_dtype(x.dtype().promote(DType::F16))?,
        f64::NEG_INFINITY,
    )?;
    let (maxima, winners) = all.max_pool_with_indices(pooling.size, &pooling.options)?;
    let mut order = Vec::from_iter(0..x.rank() as isize);
    if c.flag("storage_order")? {
        order[2..].reverse();
    }
    let places = c
        .count(x.numel())?
        .reshape(x.permute(&order)?.shape())?
        .permute(&order)?;
    let places = pooling
        .pad(&places, -1)?
        .flatten(2, -1)?
        .gather(2, &winners.flatten(2, -1)?)?;
    values([maxima.to_dtype(x.dtype())?, places.reshape(maxima.shape())?])
}
