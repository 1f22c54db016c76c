//! Reductions, scans, softmax, top-k and the two losses.

use lockstep_core::{Axes, ClassLoss, DType, Reduce, Result, Scalar, Tensor};

use super::call::{axes_of, column, lacks, size_of};
use super::movement::{as_matrix, padded};
use super::{Call, Operator, Values, axis_of, multi, op, values};

const fn reduction(name: &'static str, run: fn(&Call) -> Result<Tensor>) -> Operator {
    op(name, 2, "axes keepdims noop_with_empty_axes", run).reading(&[1])
}

pub(super) static STANDARD: &[Operator] = &[
    op("ArgMax", 1, "axis keepdims select_last_index", |c| {
        position(c, |x, axis| x.argmax(axis))
    }),
    op("ArgMin", 1, "axis keepdims select_last_index", |c| {
        position(c, |x, axis| x.argmin(axis))
    }),
    op("CumProd", 2, "exclusive reverse", |c| {
        running(c, 1, Tensor::cumprod)
    })
    .reading(&[1]),
    op("CumSum", 2, "exclusive reverse", |c| {
        running(c, 0, Tensor::cumsum)
    })
    .reading(&[1]),
    op("Hardmax", 1, "axis", |c| {
        along(c, &|x, axis| {
            let places = column(&c.count(x.size(axis)?)?, x.rank() - 1 - axis as usize)?;
            x.argmax(Axes::keep(axis))?.eq(places)?.to_dtype(x.dtype())
        })
    }),
    op("LogSoftmax", 1, "axis", |c| along(c, &Tensor::log_softmax)),
    op(
        "NegativeLogLikelihoodLoss",
        3,
        "ignore_index reduction",
        |c| likelihood_loss(c, &c.input(0)?),
    ),
    reduction("ReduceL1", |c| reduce(c, |x, axes| x.abs()?.sum(axes))),
    reduction("ReduceL2", |c| {
        reduce(c, |x, axes| x.square()?.sum(axes)?.sqrt())
    }),
    reduction("ReduceLogSum", |c| reduce(c, |x, axes| x.sum(axes)?.log())),
    reduction("ReduceLogSumExp", |c| {
        reduce(c, |x, axes| match x.numel() {
            0 => x.sum(axes)?.log(),
            _ => x.logsumexp(axes),
        })
    }),
    reduction("ReduceMax", |c| {
        reduce(c, |x, axes| match x.numel() {
            0 => of_nothing(x, axes, f64::NEG_INFINITY),
            _ => x.max(axes),
        })
    }),
    reduction("ReduceMean", |c| reduce(c, mean)),
    reduction("ReduceMin", |c| {
        reduce(c, |x, axes| match x.numel() {
            0 => of_nothing(x, axes, f64::INFINITY),
            _ => x.min(axes),
        })
    }),
    reduction("ReduceProd", |c| reduce(c, |x, axes| x.prod(axes))),
    reduction("ReduceSum", |c| reduce(c, |x, axes| x.sum(axes))),
    reduction("ReduceSumSquare", |c| {
        reduce(c, |x, axes| x.square()?.sum(axes))
    }),
    op("Softmax", 1, "axis", |c| along(c, &Tensor::softmax)),
    multi(
        "SoftmaxCrossEntropyLoss",
        3,
        "ignore_index reduction",
        |c| {
            let logs = c.input(0)?.log_softmax(1)?;
            values([likelihood_loss(c, &logs)?, logs])
        },
    ),
    multi("TopK", 2, "axis k largest sorted", top_k).reading(&[1]),
];

/// The result has the input's type.
fn reduce(c: &Call, reduce: fn(&Tensor, Axes) -> Result<Tensor>) -> Result<Tensor> {
    let x = c.input(0)?;
    let axes = axes_of(&c.list(1, "axes")?.unwrap_or_default(), x.rank())?;
    let result = match c.int("keepdims", 1)? {
        // Each element is reduced by itself.
        _ if axes.is_empty() && c.flag("noop_with_empty_axes")? => {
            reduce(&x.unsqueeze(-1)?, (-1).into())
        }
        0 => reduce(&x, axes[..].into()),
        _ => reduce(&x, Axes::keep(&axes[..])),
    };
    result?.to_dtype(x.dtype())
}

fn mean(x: &Tensor, axes: Axes) -> Result<Tensor> {
    if x.dtype().is_float() {
        return x.mean(axes);
    }
    let sum = x.sum(axes)?;
    sum.trunc_divide((x.numel() / sum.numel().max(1)) as i64)
}

/// The extreme of no elements: `limit`, or the nearest that their type has.
fn of_nothing(x: &Tensor, axes: Axes, limit: f64) -> Result<Tensor> {
    Tensor::full(
        x.sum(axes)?.shape(),
        nearest(limit, x.dtype()),
        x.dtype(),
        x.device(),
    )
}

/// What stands for an `infinity` in `dtype`.
pub(super) fn nearest(infinity: f64, dtype: DType) -> Scalar {
    let is_high = infinity > 0.0;
    match dtype {
        _ if dtype.is_float() => infinity.into(),
        DType::Bool => is_high.into(),
        DType::U8 => (255 * i64::from(is_high)).into(),
        _ => (infinity as i64 >> (64 - 8 * dtype.size())).into(),
    }
}

fn position(c: &Call, find: fn(&Tensor, Axes) -> Result<Tensor>) -> Result<Tensor> {
    let x = c.input(0)?;
    let axis = c.axis(0, x.rank())?;
    let axes = if c.int("keepdims", 1)? == 0 {
        axis.into()
    } else {
        Axes::keep(axis)
    };
    match c.flag("select_last_index")? {
        true => find(&x.flip(axis)?, axes)?
            .neg()?
            .add(x.size(axis)? as i64 - 1),
        false => find(&x, axes),
    }
}

fn running(c: &Call, identity: i64, scan: fn(&Tensor, isize) -> Result<Tensor>) -> Result<Tensor> {
    let x = c.input(0)?;
    let (axis, is_reversed) = (axis_of(c.integer(1)?, x.rank())?, c.flag("reverse")?);
    let oriented = |x: Tensor| if is_reversed { x.flip(axis) } else { Ok(x) };
    let mut terms = oriented(x.clone())?;
    if c.flag("exclusive")? && x.numel() > 0 {
        let mut widths = vec![(0, 0); x.rank() - 1 - axis as usize];
        widths.push((1, -1));
        terms = padded(&terms, &widths, identity)?;
    }
    oriented(scan(&terms, axis)?)?.to_dtype(x.dtype())
}

/// Before opset 13, the axis and all after it count as one.
fn along(c: &Call, apply: &dyn Fn(&Tensor, isize) -> Result<Tensor>) -> Result<Tensor> {
    let x = c.input(0)?;
    let axis = c.axis(if c.opset < 13 { 1 } else { -1 }, x.rank())?;
    match c.opset < 13 && axis as usize + 1 < x.rank() {
        true => apply(&as_matrix(&x, axis)?, 1)?.reshape(x.shape()),
        false => apply(&x, axis),
    }
}

fn top_k(c: &Call) -> Result<Values> {
    let x = c.input(0)?;
    let count = if c.has("k") {
        c.size("k")?
    } else {
        size_of(c.integer(1)?)?
    };
    let best = x.topk(count, c.axis(-1, x.rank())?, c.int("largest", 1)? != 0)?;
    values(<[Tensor; 2]>::from(best))
}

fn likelihood_loss(c: &Call, logs: &Tensor) -> Result<Tensor> {
    let reduce = match c.text("reduction", "mean")? {
        "none" => Reduce::None,
        "sum" => Reduce::Sum,
        "mean" => Reduce::Mean,
        other => return Err(lacks(format!("the reduction {other:?}"))),
    };
    let ignored = c
        .has("ignore_index")
        .then(|| c.int("ignore_index", 0))
        .transpose()?;
    let options = ClassLoss::from(reduce)
        .weight(c.optional(2)?)
        .ignore_index(ignored);
    logs.nll_loss(&c.input(1)?, options)
}
