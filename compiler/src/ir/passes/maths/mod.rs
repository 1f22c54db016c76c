//! Gives IEEE behaviour and accurate functions to a device that promises neither.
//!
//! A shader's compiler may assume that nothing is infinite or NaN, may reassociate, and may or may
//! not fuse an `fma`; its own elementary functions are accurate only in absolute terms. So special
//! values are told by their bits, and wherever the order of rounding matters a result goes through
//! `Intrinsic::Opaque`. Addition, multiplication and `fma` stay single instructions.
//!
//! Each polynomial is a least-squares fit at Chebyshev nodes of the interval given beside it.

mod arithmetic;
mod exponential;
mod logarithm;
mod trigonometry;

use super::rewrite::{INFINITY, Pass, SIGN, real, rewrite};
use crate::ir::{Binary, Builder, Expr, ExprKind, Intrinsic, Kernel, Number, Unary};

pub(super) fn make_accurate(kernel: Kernel) -> Kernel {
    rewrite(kernel, Maths)
}

struct Maths;

impl Pass for Maths {
    fn expression(&mut self, b: &mut Builder, _: &Expr, new: Expr) -> Expr {
        let single = |x: &Expr| x.ty() == Number::F32.into();
        let replaced = match new.kind() {
            ExprKind::Unary(op, x) if single(x) => unary(b, *op, x),
            ExprKind::Binary(op, x, y) if single(x) => binary(b, *op, x, y),
            ExprKind::Binary(Binary::Rem, x, y) if x.number() == Number::I32 => {
                Some(arithmetic::signed_remainder(b, x, y))
            }
            ExprKind::Cast(x) if single(x) => arithmetic::cast(b, x, new.number()),
            // A product with one of these would become a selection, which loses 0 × ∞.
            ExprKind::Cast(x) if single(&new) && x.number() == Number::Bool => Some(new.opaque()),
            ExprKind::Select(..) if single(&new) => Some(new.map_operands(hide_zero)),
            _ => None,
        };
        replaced.unwrap_or(new)
    }
}

fn unary(b: &mut Builder, op: Unary, x: &Expr) -> Option<Expr> {
    Some(match op {
        Unary::Neg => arithmetic::negate(b, x),
        Unary::Sqrt => arithmetic::sqrt(b, x),
        Unary::Exp => exponential::exp(b, x),
        Unary::Expm1 => exponential::expm1(b, x),
        Unary::Tanh => exponential::tanh(b, x),
        Unary::Erf => exponential::erf(b, x),
        Unary::Log => logarithm::log(b, x),
        Unary::Log1p => logarithm::log1p(b, x),
        Unary::Log2 => logarithm::log2(b, x),
        Unary::Log10 => logarithm::log10(b, x),
        Unary::Sin => trigonometry::sin(b, x),
        Unary::Cos => trigonometry::cos(b, x),
        Unary::Abs | Unary::Not | Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round => {
            return None;
        }
    })
}

fn binary(b: &mut Builder, op: Binary, x: &Expr, y: &Expr) -> Option<Expr> {
    Some(match op {
        // This keeps `x - x` from becoming 0, and `(x + y) - x` from becoming `y`.
        Binary::Sub if x.literal().is_none() => x.opaque() - y,
        Binary::Mul => hide_zero(x) * hide_zero(y),
        Binary::Div => arithmetic::divide(b, x, &hide_zero(y)),
        Binary::Rem => arithmetic::remainder(b, x, y),
        Binary::Pow => logarithm::pow(b, x, y),
        Binary::Max | Binary::Min => arithmetic::extreme(b, op, x, y),
        Binary::Eq | Binary::Lt | Binary::Le => arithmetic::compare(b, op, x, y),
        Binary::Ne => arithmetic::compare(b, Binary::Eq, x, y).unary(Unary::Not),
        _ => return None,
    })
}

/// A compiler takes a product with a known zero to be zero, and a division by one to be anything.
fn hide_zero(x: &Expr) -> Expr {
    match x.number() == Number::F32 && x.literal() == Some(0) {
        true => x.opaque(),
        false => x.clone(),
    }
}

fn is_nan(b: &mut Builder, x: &Expr) -> Expr {
    b.call("is_nan", [("x", x)], |_, [x]| x.magnitude().gt(INFINITY))
}

fn is_finite(x: &Expr) -> Expr {
    x.magnitude().lt(INFINITY)
}

/// Whether `|x| < limit`, which no NaN is.
fn is_within(x: &Expr, limit: f32) -> Expr {
    x.magnitude().lt(limit.to_bits())
}

/// `size`, which is not negative, with the sign of `x`.
fn with_sign_of(x: &Expr, size: Expr) -> Expr {
    ((x.bits() & SIGN) | size.bits()).bitcast(Number::F32)
}

fn fma(x: &Expr, y: &Expr, addend: &Expr) -> Expr {
    Expr::intrinsic(Intrinsic::Fma, &[x.clone(), y.clone(), addend.clone()])
}

/// Horner's rule, for `coefficients` from the constant term up.
fn polynomial(b: &mut Builder, x: &Expr, coefficients: &[f64]) -> Expr {
    let mut terms = coefficients.iter().rev().map(|&it| real(it));
    let sum = b.mutable("series", terms.next().unwrap_or(real(0.0)));
    for term in terms {
        b.assign(&sum, fma(&sum, x, &term));
    }
    sum
}
