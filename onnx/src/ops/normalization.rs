//! Normalisation layers.

use lockstep_core::{Axes, DType, Result, Tensor};

use super::call::{axes_of, ensure, lacks};
use super::{Call, Operator, Values, multi, op, values};
use crate::value::Value;

pub(super) static STANDARD: &[Operator] = &[
    multi(
        "BatchNormalization",
        5,
        "epsilon momentum spatial training_mode",
        batch_norm,
    ),
    op(
        "GroupNormalization",
        3,
        "epsilon num_groups stash_type",
        group_norm,
    ),
    op("InstanceNormalization", 3, "epsilon", |c| {
        let (x, epsilon) = (c.input(0)?, c.float("epsilon", 1e-5)?);
        x.group_norm(x.size(1)?, Some(&c.input(1)?), Some(&c.input(2)?), epsilon)
    }),
    op("LRN", 1, "alpha beta bias size", local_response_norm),
    multi(
        "LayerNormalization",
        3,
        "axis epsilon stash_type",
        layer_norm,
    ),
    op("LpNormalization", 1, "axis p", |c| {
        let x = c.input(0)?;
        let length = x.norm(c.size_or("p", 2)? as f64, Axes::keep(c.axis(-1, x.rank())?))?;
        length.eq(0)?.if_else(0, x.div(&length)?)
    }),
    op("MeanVarianceNormalization", 1, "axes", |c| {
        let x = c.input(0)?;
        let axes = Axes::keep(&axes_of(c.ints("axes")?.unwrap_or(&[0, 2, 3]), x.rank())?[..]);
        x.sub(x.mean(axes.clone())?)?
            .div(x.std(axes, 0.0)?.add(1e-9)?)
    }),
    op("RMSNormalization", 2, "axis epsilon stash_type", rms_norm),
    // ONNX Runtime's, though it is in the standard's domain.
    op(
        "SimplifiedLayerNormalization",
        2,
        "axis epsilon stash_type",
        rms_norm,
    ),
];

pub(super) static MICROSOFT: &[Operator] = &[
    multi(
        "EmbedLayerNormalization",
        9,
        "epsilon mask_index_type",
        embed_layer_norm,
    ),
    multi("SkipLayerNormalization", 5, "epsilon", |c| {
        let sum = c.plus(c.input(0)?.add(c.input(1)?)?, 4)?;
        let normal = standardized(
            &sum,
            sum.rank().saturating_sub(1),
            &c.input(2)?,
            c.optional(3)?,
            c.float("epsilon", 1e-12)?,
        )?;
        values([normal.into(), Value::Absent, Value::Absent, sum.into()])
    }),
    multi("SkipSimplifiedLayerNormalization", 4, "epsilon", |c| {
        let sum = c.plus(c.input(0)?.add(c.input(1)?)?, 3)?;
        let normal = rms_scaled(
            &sum,
            sum.rank().saturating_sub(1),
            &c.input(2)?,
            c.float("epsilon", 1e-12)?,
        )?;
        values([normal.into(), Value::Absent, Value::Absent, sum.into()])
    }),
];

/// Layer norm over the axes from `first` on. `scale` and `bias` need only broadcast.
fn standardized(
    x: &Tensor,
    first: usize,
    scale: &Tensor,
    bias: Option<Tensor>,
    epsilon: f64,
) -> Result<Tensor> {
    let features = &x.shape()[first..];
    let fits = |it: &Tensor| it.shape()[..] == *features && it.dtype() == x.dtype();
    if fits(scale) && bias.as_ref().is_none_or(fits) {
        return x.layer_norm(features, Some(scale), bias.as_ref(), epsilon);
    }
    let scaled = x.layer_norm(features, None, None, epsilon)?.mul(scale)?;
    bias.map_or(Ok(scaled.clone()), |bias| scaled.add(bias))
}

/// The result has the type of `scale`.
fn rms_scaled(x: &Tensor, first: usize, scale: &Tensor, epsilon: f64) -> Result<Tensor> {
    let normal = x.rms_norm(&x.shape()[first..], None, epsilon)?;
    normal.mul(scale)?.to_dtype(scale.dtype())
}

fn rms_norm(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    rms_scaled(
        &x,
        c.axis(-1, x.rank())? as usize,
        &c.input(1)?,
        c.float("epsilon", 1e-5)?,
    )
}

fn layer_norm(c: &Call) -> Result<Values> {
    let x = c.input(0)?;
    let (first, epsilon) = (c.axis(-1, x.rank())?, c.float("epsilon", 1e-5)?);
    let normal = standardized(&x, first as usize, &c.input(1)?, c.optional(2)?, epsilon)?;
    if !c.wants(1) && !c.wants(2) {
        return values([normal]);
    }
    let wide = x.to_dtype(c.dtype("stash_type", DType::F32)?)?;
    let axes = Axes::keep(&Vec::from_iter(first..x.rank() as isize)[..]);
    values([
        normal,
        wide.mean(axes.clone())?,
        wide.var(axes, 0.0)?.add(epsilon)?.rsqrt()?,
    ])
}

fn batch_norm(c: &Call) -> Result<Values> {
    c.only("spatial", 1)?;
    let (x, epsilon) = (c.input(0)?, c.float("epsilon", 1e-5)?);
    let [scale, bias, mean, variance] = [1, 2, 3, 4].map(|at| c.input(at));
    let (scale, bias, mean, variance) = (scale?, bias?, mean?, variance?);
    let normal = |running| {
        x.batch_norm(
            Some(running),
            Some(&scale),
            Some(&bias),
            false,
            0.0,
            epsilon,
        )
    };
    if !c.flag("training_mode")? {
        return values([normal((&mean, &variance))?]);
    }
    let axes = Vec::from_iter((0..x.rank() as isize).filter(|&axis| axis != 1));
    let (own_mean, own_variance) = (x.mean(&axes[..])?, x.var(&axes[..], 0.0)?);
    let momentum = c.float("momentum", 0.9)?;
    let running = [
        own_mean.lerp(&mean, momentum)?,
        own_variance.lerp(&variance, momentum)?,
    ];
    values(
        [normal((&own_mean, &own_variance))?]
            .into_iter()
            .chain(running),
    )
}

fn group_norm(c: &Call) -> Result<Tensor> {
    let (x, groups) = (c.input(0)?, c.size("num_groups")?);
    // Before opset 21 there is a scale for each group, and not for each channel.
    let by_channel = |at| match c.opset < 21 {
        true => c.input(at)?.repeat_interleave(x.size(1)? / groups, 0),
        false => c.input(at),
    };
    x.group_norm(
        groups,
        Some(&by_channel(1)?),
        Some(&by_channel(2)?),
        c.float("epsilon", 1e-5)?,
    )
}

fn local_response_norm(c: &Call) -> Result<Tensor> {
    let size = c.size("size")?;
    if size.is_multiple_of(2) {
        return Err(lacks("windows of an even size"));
    }
    let (alpha, beta, bias) = (
        c.float("alpha", 1e-4)?,
        c.float("beta", 0.75)?,
        c.float("bias", 1.0)?,
    );
    c.input(0)?.local_response_norm(size, alpha, beta, bias)
}

/// BERT's embeddings, the length of each sequence, and the embeddings before their norm.
fn embed_layer_norm(c: &Call) -> Result<Values> {
    let ids = c.input(0)?;
    ensure(ids.rank() == 2, "expected ids of the shape [batch, tokens]")?;
    let positions = c.optional(8)?.map_or_else(|| c.count(ids.size(1)?), Ok)?;
    let mut sum =
        (c.input(2)?.embedding(&ids, None)?).add(c.input(3)?.embedding(&positions, None)?)?;
    if let Some(segments) = c.optional(1)? {
        sum = sum.add(c.input(4)?.embedding(&segments, None)?)?;
    }
    let lengths = match c.optional(7)? {
        Some(mask) => mask.eq(1)?.sum(1)?.to_dtype(DType::I32)?,
        None => Tensor::zeros([ids.size(0)?], DType::I32, c.device)?,
    };
    let normal = standardized(
        &sum,
        2,
        &c.input(5)?,
        c.optional(6)?,
        c.float("epsilon", 1e-12)?,
    )?;
    values([normal, lengths, sum])
}
