//! Convolution and its transpose.

use std::array::from_fn;

use lockstep_core::{Conv, Result, Tensor};

use super::call::{column, dims, ensure, lacks};
use super::elementwise::hard_sigmoid;
use super::movement::padded;
use super::window::{Window, for_spatial_axes, last_first, padding, per_axis};
use super::{Call, Operator, Values, multi, op, values};

pub(super) const ATTRIBUTES: &str = "auto_pad dilations group kernel_shape pads strides";

pub(super) static STANDARD: &[Operator] = &[
    multi("CausalConvWithState", 4, "activation", causal),
    op("Conv", 3, ATTRIBUTES, |c| {
        convolve(c, &c.input(0)?, &c.input(1)?, c.optional(2)?.as_ref())
    }),
    op(
        "ConvTranspose",
        3,
        "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
        |c| {
            let x = c.input(0)?;
            for_spatial_axes!(x, transposed(c, &x))
        },
    ),
];

pub(super) static MICROSOFT: &[Operator] = &[op(
    "FusedConv",
    4,
    "activation activation_params auto_pad dilations group kernel_shape pads strides",
    fused,
)];

pub(super) fn convolve(
    c: &Call,
    x: &Tensor,
    weight: &Tensor,
    bias: Option<&Tensor>,
) -> Result<Tensor> {
    for_spatial_axes!(x, forward(c, x, weight, bias))
}

fn window_of<const N: usize>(c: &Call, weight: &Tensor) -> Result<(Window<N>, Conv<N>)> {
    ensure(
        weight.rank() == N + 2,
        "the weight must have as many axes as the input",
    )?;
    let window = Window::of(c, from_fn(|axis| weight.shape()[axis + 2]))?;
    let options = Conv::default()
        .stride(window.stride)
        .dilation(window.dilation);
    Ok((window, options.groups(c.size_or("group", 1)?)))
}

fn forward<const N: usize>(
    c: &Call,
    x: &Tensor,
    weight: &Tensor,
    bias: Option<&Tensor>,
) -> Result<Tensor> {
    let (window, options) = window_of::<N>(c, weight)?;
    let widths = window.padding(c, &x.shape()[2..])?;
    // The convolution reads what both sides have as zeros, with no copy.
    let shared = widths.map(|(before, after)| before.min(after));
    let rest: [_; N] =
        from_fn(|axis| (widths[axis].0 - shared[axis], widths[axis].1 - shared[axis]));
    let options = options.padding(shared.map(|width| width as usize));
    padded(x, &last_first(rest), 0)?.conv(weight, bias, &options)
}

fn transposed<const N: usize>(c: &Call, x: &Tensor) -> Result<Tensor> {
    let weight = c.input(1)?;
    let (window, options) = window_of::<N>(c, &weight)?;
    let whole = x.conv_transpose(&weight, None, &options)?;
    let extra = per_axis::<N>(c, "output_padding", 0)?;
    let excess = |sizes: [i64; N]| {
        from_fn(|axis| (whole.shape()[axis + 2] + extra[axis]) as i64 - sizes[axis])
    };
    let cuts: [_; N] = if c.has("output_shape") {
        let is_upper = c.text("auto_pad", "")? == "SAME_UPPER";
        let halves = |all: i64| match (all.max(0) / 2, is_upper || all < 0) {
            (half, true) => (half, all - half),
            (half, false) => (all - half, half),
        };
        excess(per_axis(c, "output_shape", 0)?.map(|size| size as i64)).map(halves)
    } else {
        let sizes = from_fn(|axis| x.shape()[axis + 2] as i64 * window.stride[axis] as i64);
        padding(c, excess(sizes).map(|all| all.max(0)))?
    };
    let widths: [_; N] = from_fn(|axis| (-cuts[axis].0, extra[axis] as i64 - cuts[axis].1));
    let result = padded(&whole, &last_first(widths), 0)?;
    c.optional(2)?
        .map_or(Ok(result.clone()), |bias| result.add(column(&bias, N)?))
}

fn fused(c: &Call) -> Result<Tensor> {
    let x = convolve(c, &c.input(0)?, &c.input(1)?, c.optional(2)?.as_ref())?;
    let x = c.plus(x, 3)?;
    match (
        c.text("activation", "")?,
        &c.floats("activation_params")?[..],
    ) {
        ("", _) => Ok(x),
        ("Relu", _) => x.relu(),
        ("Sigmoid", _) => x.sigmoid(),
        ("Tanh", _) => x.tanh(),
        ("LeakyRelu", &[slope]) => x.leaky_relu(slope),
        ("Clip", &[low, high]) => x.clamp(low, high),
        ("HardSigmoid", &[slope, offset]) => hard_sigmoid(&x, slope, offset),
        (other, _) => Err(lacks(format!("the activation {other:?}"))),
    }
}

/// A depthwise convolution over a sequence that follows on from a state, and the next state.
fn causal(c: &Call) -> Result<Values> {
    let (x, weight) = (c.input(0)?, c.input(1)?);
    let ([_, channels, steps], [_, _, taps]) = (dims(&x)?, dims(&weight)?);
    let kept = taps.saturating_sub(1);
    let all = match c.optional(3)? {
        Some(state) => Tensor::cat(&[state, x], 2)?,
        None => x.pad(&[(kept as i64, 0)], 0)?,
    };
    let result = all.conv(
        &weight,
        c.optional(2)?.as_ref(),
        &Conv::<1>::default().groups(channels),
    )?;
    let result = match c.text("activation", "none")? {
        "none" => result,
        "silu" | "swish" => result.silu()?,
        other => return Err(lacks(format!("the activation {other:?}"))),
    };
    values([result, all.narrow(2, steps as i64, kept)?])
}
