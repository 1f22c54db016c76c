//! The one table of tolerances: how far a back end may take each primitive's result from the exact one.
//!
//! Whatever is not listed is exact: integer arithmetic, comparisons, rounding to whole numbers,
//! remainders, extremes, casts and every move.

use crate::graph::{Binary, Combine, ConvolutionPass, Precision, Primitive, Reduction, Unary};
use crate::interpreter::Recipe;
use crate::{DType, Shape};

/// The relative error of `primitive`, whose result is of `dtype` and `shape`, and whose inputs are `of` these. For a sum it is
/// relative to the sum of the terms' magnitudes.
pub(super) fn relative(
    primitive: &Primitive,
    dtype: DType,
    shape: &Shape,
    of: &[(&Shape, DType)],
) -> f64 {
    let length = match *primitive {
        Primitive::Reduce { .. } => of[0].0.numel() / shape.numel(),
        Primitive::Scatter { .. } => of[1].0.numel(),
        Primitive::Matmul(_) | Primitive::Scan(_) => of[0].0.last().copied().unwrap_or(1),
        // Each result takes one filter of the weight, or one channel of the output's gradient.
        Primitive::Convolution(ref it) => match it.pass {
            ConvolutionPass::Forward => of[1].0[2..].iter().product(),
            ConvolutionPass::WeightGradient => of[1].0.numel() / (shape[0] * shape[1]),
        },
        Primitive::Attention { kind, scale } => {
            let recipe = Recipe::attention(0, kind, scale, of.iter().copied());
            let errors = recipe.lines.iter().map(|line| {
                let of = Vec::from_iter(
                    line.inputs
                        .iter()
                        .map(|&input| (recipe.shape(input), line.dtype)),
                );
                relative(&line.primitive, line.dtype, &line.shape, &of)
                    + line.may_round_to.map_or(0.0, ulp)
            });
            return errors.sum();
        }
        _ => 1,
    };
    let growth = (length as f64).sqrt();
    let ulps = match primitive {
        _ if !dtype.is_float() => return 0.0,
        Primitive::Binary(Binary::Add | Binary::Sub | Binary::Mul) => 1.0,
        Primitive::Binary(Binary::Div) => 3.0,
        Primitive::Binary(Binary::Pow)
        | Primitive::Unary(Unary::Exp | Unary::Expm1 | Unary::Log | Unary::Log1p | Unary::Sqrt)
        | Primitive::Unary(Unary::Log2 | Unary::Log10)
        | Primitive::Unary(Unary::Sin | Unary::Cos | Unary::Tanh | Unary::Erf) => 8.0,
        // These are trees over short runs, so their error stops growing.
        Primitive::Reduce {
            op: Reduction::Sum, ..
        }
        | Primitive::Scatter {
            combine: Combine::Add,
            ..
        } => 4.0 + growth.min(28.0),
        Primitive::Matmul(_) | Primitive::Convolution(_) | Primitive::Scan(Reduction::Sum) => {
            4.0 + growth
        }
        Primitive::Reduce {
            op: Reduction::Product,
            ..
        }
        | Primitive::Scan(Reduction::Product) => length as f64,
        _ => return 0.0,
    };
    let precision = match primitive {
        Primitive::Matmul(precision) => *precision,
        Primitive::Convolution(it) => it.precision,
        _ => Precision::Full,
    };
    // Each operand may have been cut to TF32, which has float16's significand.
    let cut = if precision == Precision::Reduced {
        2.0 * ulp(DType::F16)
    } else {
        0.0
    };
    ulps * ulp(dtype.accumulator()) + cut
}

/// The relative error of keeping an inexact half-precision result in float32, or of rounding it.
pub(super) fn narrowing(dtype: DType) -> f64 {
    if dtype == dtype.accumulator() {
        0.0
    } else {
        ulp(dtype)
    }
}

/// What an inexact result may lose near zero: a subnormal may be flushed.
pub(super) fn underflow(dtype: DType) -> f64 {
    match dtype {
        DType::F16 => half::f16::MIN_POSITIVE_SUBNORMAL.into(),
        DType::BF16 | DType::F32 => f32::MIN_POSITIVE.into(),
        DType::F64 => f64::MIN_POSITIVE,
        _ => 0.0,
    }
}

/// The spacing of a float type's numbers, relative to their size.
pub(super) fn ulp(dtype: DType) -> f64 {
    match dtype {
        DType::F16 => half::f16::EPSILON.into(),
        DType::BF16 => half::bf16::EPSILON.into(),
        DType::F32 => f32::EPSILON.into(),
        DType::F64 => f64::EPSILON,
        _ => 0.0,
    }
}
