//! The element types' arithmetic, in the wider types that kernels compute in.

use crate::graph::{DType, Reduction};
use crate::ir::{Binary, Expr, Intrinsic, Number, Unary};
use crate::trace::Op;

pub(crate) fn unary(op: Unary, x: &Expr, dtype: DType) -> Expr {
    wrap(x.unary(op), dtype)
}

pub(crate) fn binary(op: Binary, x: &Expr, y: &Expr, dtype: DType) -> Expr {
    let result = x.binary(op, y);
    match op {
        Binary::Add | Binary::Sub | Binary::Mul | Binary::Div | Binary::Shl => wrap(result, dtype),
        _ => result,
    }
}

pub(crate) fn cast(x: &Expr, dtype: DType) -> Expr {
    round(&wrap(x.cast(dtype.into()), dtype), dtype)
}

/// Brings an `I32` back into the range of a narrower type.
pub(crate) fn wrap(x: Expr, dtype: DType) -> Expr {
    match dtype {
        DType::U8 => x & 0xFF,
        DType::I8 => (x << 24) >> 24,
        DType::I16 => (x << 16) >> 16,
        _ => x,
    }
}

/// Brings an `F32` back to the precision of a half type.
pub(crate) fn round(x: &Expr, dtype: DType) -> Expr {
    match dtype {
        DType::F16 => x.apply(Intrinsic::RoundToF16),
        DType::BF16 => x.apply(Intrinsic::RoundToBF16),
        _ => x.clone(),
    }
}

/// A reduction's operator, and the value that changes nothing under it.
pub(crate) fn monoid(op: Reduction, number: Number) -> (Binary, Expr) {
    let extreme = |sign: i64| match number {
        Number::F32 | Number::F64 => Expr::float(number, f64::INFINITY * sign as f64),
        Number::I64 => Expr::int(number, if sign < 0 { i64::MIN } else { i64::MAX }),
        _ => Expr::int(number, if sign < 0 { i32::MIN } else { i32::MAX }.into()),
    };
    match op {
        Reduction::Sum => (Binary::Add, Expr::int(number, 0)),
        Reduction::Product => (Binary::Mul, Expr::int(number, 1)),
        Reduction::Max => (Binary::Max, extreme(-1)),
        Reduction::Min => (Binary::Min, extreme(1)),
    }
}

/// What to call a step's result in the kernel's text.
pub(crate) fn name(op: &Op) -> String {
    match op {
        Op::Unary(op) => format!("{op:?}").to_lowercase(),
        Op::Binary(op) => format!("{op:?}").to_lowercase(),
        Op::Reduce { op, .. } => format!("{op:?}").to_lowercase(),
        Op::Iota => "position".into(),
        Op::Select => "chosen".into(),
        Op::Cast => "converted".into(),
        Op::Bitcast => "reinterpreted".into(),
        Op::Gather { .. } => "gathered".into(),
        Op::Write(_) => "written".into(),
        _ => "checked".into(),
    }
}
