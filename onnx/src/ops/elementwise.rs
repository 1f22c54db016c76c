//! Arithmetic, logic, casts and activations.

use lockstep_core::binding::{celu, softsign, view_as_type};
use lockstep_core::{DType, Result, Shape, Tensor};

use super::call::{ensure, lacks};
use super::{ANY, Call, Operator, Values, multi, op, values};

pub(super) static STANDARD: &[Operator] = &[
    op("Abs", 1, "", |c| c.input(0)?.abs()),
    op("Acos", 1, "", |c| c.input(0)?.acos()),
    op("Acosh", 1, "", |c| c.input(0)?.acosh()),
    op("Add", 2, "", |c| c.input(0)?.add(c.input(1)?)),
    op("And", 2, "", |c| c.input(0)?.logical_and(c.input(1)?)),
    op("Asin", 1, "", |c| c.input(0)?.asin()),
    op("Asinh", 1, "", |c| c.input(0)?.asinh()),
    op("Atan", 1, "", |c| c.input(0)?.atan()),
    op("Atanh", 1, "", |c| c.input(0)?.atanh()),
    op("BitCast", 1, "to", bit_cast),
    op("BitShift", 2, "direction", |c| {
        match c.text("direction", "")? {
            "LEFT" => c.input(0)?.bitwise_left_shift(c.input(1)?),
            "RIGHT" => c.input(0)?.bitwise_right_shift(c.input(1)?),
            other => Err(lacks(format!("the direction {other:?}"))),
        }
    }),
    op("BitwiseAnd", 2, "", |c| {
        c.input(0)?.bitwise_and(c.input(1)?)
    }),
    op("BitwiseNot", 1, "", |c| c.input(0)?.bitwise_not()),
    op("BitwiseOr", 2, "", |c| c.input(0)?.bitwise_or(c.input(1)?)),
    op("BitwiseXor", 2, "", |c| {
        c.input(0)?.bitwise_xor(c.input(1)?)
    }),
    // `saturate` and `round_mode` bear only on floats of eight bits.
    op("Cast", 1, "to saturate round_mode", |c| {
        c.size("to")?;
        c.input(0)?.to_dtype(c.dtype("to", DType::F32)?)
    }),
    op("CastLike", 2, "saturate round_mode", |c| {
        c.input(0)?.to_dtype(c.input(1)?.dtype())
    }),
    op("Ceil", 1, "", |c| c.input(0)?.ceil()),
    op("Celu", 1, "alpha", |c| {
        celu(&c.input(0)?, c.float("alpha", 1.0)?)
    }),
    op("Clip", 3, "min max", clip),
    op("Cos", 1, "", |c| c.input(0)?.cos()),
    op("Cosh", 1, "", |c| c.input(0)?.cosh()),
    op("Div", 2, "", |c| match c.input(0)? {
        x if x.dtype().is_float() => x.div(c.input(1)?),
        x => x.trunc_divide(c.input(1)?),
    }),
    multi("Dropout", 3, "ratio seed", dropout).reading(&[1, 2]),
    op("Elu", 1, "alpha", |c| {
        c.input(0)?.elu(c.float("alpha", 1.0)?)
    }),
    op("Equal", 2, "", |c| c.input(0)?.eq(c.input(1)?)),
    op("Erf", 1, "", |c| c.input(0)?.erf()),
    op("Exp", 1, "", |c| c.input(0)?.exp()),
    op("Floor", 1, "", |c| c.input(0)?.floor()),
    op("Gelu", 1, "approximate", |c| {
        match c.text("approximate", "none")? {
            "none" => c.input(0)?.gelu(),
            "tanh" => c.input(0)?.gelu_tanh(),
            other => Err(lacks(format!("the approximation {other:?}"))),
        }
    }),
    op("Greater", 2, "", |c| c.input(0)?.gt(c.input(1)?)),
    op("GreaterOrEqual", 2, "", |c| c.input(0)?.ge(c.input(1)?)),
    op("HardSigmoid", 1, "alpha beta", |c| {
        hard_sigmoid(&c.input(0)?, c.float("alpha", 0.2)?, c.float("beta", 0.5)?)
    }),
    op("HardSwish", 1, "", |c| c.input(0)?.hard_swish()),
    op("IsInf", 1, "detect_negative detect_positive", is_infinite),
    op("IsNaN", 1, "", |c| c.input(0)?.isnan()),
    op("LeakyRelu", 1, "alpha", |c| {
        c.input(0)?.leaky_relu(c.float("alpha", 0.01)?)
    }),
    op("Less", 2, "", |c| c.input(0)?.lt(c.input(1)?)),
    op("LessOrEqual", 2, "", |c| c.input(0)?.le(c.input(1)?)),
    op("Log", 1, "", |c| c.input(0)?.log()),
    op("Max", ANY, "", |c| combined(c, |a, b| a.maximum(b))),
    op("Mean", ANY, "", |c| {
        combined(c, |a, b| a.add(b))?.div(c.inputs.len() as f64)
    }),
    op("Min", ANY, "", |c| combined(c, |a, b| a.minimum(b))),
    op("Mish", 1, "", |c| c.input(0)?.mish()),
    op("Mod", 2, "fmod", |c| match c.flag("fmod")? {
        true => c.input(0)?.fmod(c.input(1)?),
        false => c.input(0)?.remainder(c.input(1)?),
    }),
    op("Mul", 2, "", |c| c.input(0)?.mul(c.input(1)?)),
    op("Neg", 1, "", |c| c.input(0)?.neg()),
    op("Not", 1, "", |c| c.input(0)?.logical_not()),
    op("Or", 2, "", |c| c.input(0)?.logical_or(c.input(1)?)),
    op("PRelu", 2, "", |c| {
        let x = c.input(0)?;
        x.lt(0)?.if_else(x.mul(c.input(1)?)?, &x)
    }),
    op("Pow", 2, "", power),
    op("Reciprocal", 1, "", |c| c.input(0)?.reciprocal()),
    op("Relu", 1, "", |c| c.input(0)?.relu()),
    op("Round", 1, "", |c| c.input(0)?.round()),
    op("Selu", 1, "alpha gamma", |c| {
        let elu = c
            .input(0)?
            .elu(c.float("alpha", 1.673_263_192_176_818_8)?)?;
        elu.mul(c.float("gamma", 1.050_701_022_148_132_3)?)
    }),
    op("Shrink", 1, "bias lambd", shrink),
    op("Sigmoid", 1, "", |c| c.input(0)?.sigmoid()),
    op("Sign", 1, "", |c| c.input(0)?.sign()),
    op("Sin", 1, "", |c| c.input(0)?.sin()),
    op("Sinh", 1, "", |c| c.input(0)?.sinh()),
    op("Softplus", 1, "", |c| c.input(0)?.softplus(1.0, 40.0)),
    op("Softsign", 1, "", |c| softsign(&c.input(0)?)),
    op("Sqrt", 1, "", |c| c.input(0)?.sqrt()),
    op("Sub", 2, "", |c| c.input(0)?.sub(c.input(1)?)),
    op("Sum", ANY, "", |c| combined(c, |a, b| a.add(b))),
    op("Swish", 1, "alpha", |c| {
        swish(&c.input(0)?, c.float("alpha", 1.0)?)
    }),
    op("Tan", 1, "", |c| c.input(0)?.tan()),
    op("Tanh", 1, "", |c| c.input(0)?.tanh()),
    op("ThresholdedRelu", 1, "alpha", |c| {
        let x = c.input(0)?;
        x.gt(c.float("alpha", 1.0)?)?.if_else(&x, 0)
    }),
    op("Where", 3, "", |c| {
        c.input(0)?.if_else(c.input(1)?, c.input(2)?)
    }),
    op("Xor", 2, "", |c| c.input(0)?.logical_xor(c.input(1)?)),
];

pub(super) static MICROSOFT: &[Operator] = &[
    op("BiasGelu", 2, "", |c| c.plus(c.input(0)?, 1)?.gelu()),
    op("FastGelu", 2, "", |c| c.plus(c.input(0)?, 1)?.gelu_tanh()),
    op("Gelu", 1, "", |c| c.input(0)?.gelu()),
    op("QuickGelu", 1, "alpha", |c| {
        swish(&c.input(0)?, c.float("alpha", 1.702)?)
    }),
];

fn combined(c: &Call, combine: fn(Tensor, Tensor) -> Result<Tensor>) -> Result<Tensor> {
    (1..c.inputs.len()).try_fold(c.input(0)?, |all, at| combine(all, c.input(at)?))
}

pub(super) fn hard_sigmoid(x: &Tensor, slope: f64, offset: f64) -> Result<Tensor> {
    x.mul(slope)?.add(offset)?.clamp(0, 1)
}

fn swish(x: &Tensor, sharpness: f64) -> Result<Tensor> {
    x.mul(x.mul(sharpness)?.sigmoid()?)
}

fn bit_cast(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let dtype = c.dtype("to", x.dtype())?;
    ensure(
        dtype.size() == x.dtype().size(),
        "the two types must be of one size",
    )?;
    view_as_type(&x, dtype)
}

/// Where the limits cross, the upper one wins.
fn clip(c: &Call) -> Result<Tensor> {
    let mut x = c.input(0)?;
    if c.has("min") || c.has("max") {
        return x.clamp(
            c.float("min", f64::NEG_INFINITY)?,
            c.float("max", f64::INFINITY)?,
        );
    }
    if let Some(low) = c.optional(1)? {
        x = x.maximum(low.reshape(&Shape::default())?)?;
    }
    if let Some(high) = c.optional(2)? {
        x = x.minimum(high.reshape(&Shape::default())?)?;
    }
    Ok(x)
}

fn dropout(c: &Call) -> Result<Values> {
    let is_training = c.number(2)?.is_some_and(|it| it.to_i64() != 0);
    if is_training && c.number(1)?.is_none_or(|ratio| ratio.to_f64() != 0.0) {
        return Err(lacks("its training mode"));
    }
    let x = c.input(0)?;
    let kept = Tensor::ones(
        x.shape(),
        if c.opset < 10 { x.dtype() } else { DType::Bool },
        c.device,
    )?;
    values([x, kept])
}

fn is_infinite(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let counts = |name| c.int(name, 1).map(|it| it != 0);
    let is_sought = x
        .gt(0)?
        .if_else(counts("detect_positive")?, counts("detect_negative")?)?;
    x.isinf()?.logical_and(is_sought)
}

/// The result has the base's type, whatever the exponent's is.
fn power(c: &Call) -> Result<Tensor> {
    let base = c.input(0)?;
    let is_plain = base.dtype().is_float() && c.value(1).shape()?.len() <= base.rank();
    let power = match (c.value(1).number(), c.input(1)?) {
        (Some(exponent), _) if is_plain => base.pow(exponent)?,
        (_, exponent) if exponent.dtype().is_float() && !base.dtype().is_float() => {
            base.to_dtype(DType::F64)?.pow(exponent)?
        }
        (_, exponent) => base.pow(exponent)?,
    };
    power.to_dtype(base.dtype())
}

fn shrink(c: &Call) -> Result<Tensor> {
    let (x, bias, limit) = (c.input(0)?, c.float("bias", 0.0)?, c.float("lambd", 0.5)?);
    let above = x.gt(limit)?.if_else(x.sub(bias)?, 0)?;
    x.lt(-limit)?
        .if_else(x.add(bias)?, above)?
        .to_dtype(x.dtype())
}
