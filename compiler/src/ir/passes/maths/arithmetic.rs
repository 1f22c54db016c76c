//! Comparison, division, square roots and casts.

use super::{fma, is_finite, is_nan, is_within, with_sign_of};
use crate::ir::passes::rewrite::{INFINITY, SIGN, real, word};
use crate::ir::{Binary, Builder, Expr, Number, Unary};

/// Flips the sign bit, of a zero too.
pub(super) fn negate(b: &mut Builder, x: &Expr) -> Expr {
    b.call("negate", [("x", x)], |_, [x]| {
        (x.bits() ^ word(SIGN).opaque()).bitcast(Number::F32)
    })
}

fn either_is_nan(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    is_nan(b, x) | is_nan(b, y)
}

pub(super) fn compare(b: &mut Builder, op: Binary, x: &Expr, y: &Expr) -> Expr {
    let name = match op {
        Binary::Eq => "equal",
        Binary::Lt => "less",
        _ => "at_most",
    };
    b.call(name, [("a", x), ("b", y)], |b, [x, y]| {
        x.binary(op, &y) & either_is_nan(b, &x, &y).unary(Unary::Not)
    })
}

pub(super) fn extreme(b: &mut Builder, op: Binary, x: &Expr, y: &Expr) -> Expr {
    let name = match op {
        Binary::Max => "maximum",
        _ => "minimum",
    };
    b.call(name, [("a", x), ("b", y)], |b, [x, y]| {
        either_is_nan(b, &x, &y).select(&real(f64::NAN), x.binary(op, y))
    })
}

/// Whether `fma` rounds once here. GPUs' does, and their division and square root need a step of
/// Newton's method to round correctly. Software adapters' may not, but theirs need none.
fn fma_is_fused(b: &mut Builder) -> Expr {
    b.call("fma_is_fused", [], |b, []| {
        // The square of this needs 25 bits, and only its last one is left by the subtraction.
        let x = b.define("x", real(1.0 + 1.0 / 4096.0).opaque());
        let rounded_square = real(-(1.0 + 1.0 / 2048.0)).opaque();
        fma(&x, &x, &rounded_square).bits().differs(0)
    })
}

/// `estimate + residual · slope`, if the residual is exact and all of it is finite.
fn refine(b: &mut Builder, estimate: &Expr, residual: Expr, slope: &Expr) -> Expr {
    let residual = b.define("residual", residual);
    let refined = b.define("refined", fma(&residual, slope, estimate));
    let helps = fma_is_fused(b) & is_finite(&refined) & refined.magnitude().differs(0);
    helps.select(&refined, estimate)
}

pub(super) fn divide(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    if let Some(divisor) = y.literal().map(|bits| f32::from_bits(bits as u32))
        && divisor.to_bits() << 9 == 0
        && divisor.recip().is_normal()
    {
        return x * f64::from(divisor.recip());
    }
    b.call("divide", [("a", x), ("b", y)], |b, [x, y]| {
        // The residual of so small a dividend would be flushed to zero, and correct nothing.
        let tiny = is_within(&x, f32::powi(2.0, -96)) & is_within(&y, f32::powi(2.0, 64));
        let lift = b.define("lift", tiny.select(&real(f64::powi(2.0, 32)), 1.0));
        let [x, y] = [x, y].map(|operand| b.define("lifted", (operand * &lift).opaque()));
        // Hardware multiplies by the reciprocal, which for so large a divisor is flushed to zero.
        let huge = is_finite(&y) & is_within(&y, f32::powi(2.0, 126)).unary(Unary::Not);
        let huge = b.define("huge", huge);
        let top = b.define("top", huge.select(&(&x * 0.25), &x).opaque());
        let quarter = (y.bits() - (2 << 23)).bitcast(Number::F32);
        let bottom = b.define("bottom", huge.select(&quarter, y));
        let quotient = b.define("quotient", (&top / &bottom).opaque());
        let residual = fma(&quotient.unary(Unary::Neg), &bottom, &top);
        refine(b, &quotient, residual, &(real(1.0) / bottom))
    })
}

pub(super) fn sqrt(b: &mut Builder, x: &Expr) -> Expr {
    b.call("sqrt_f32", [("x", x)], |b, [x]| {
        b.return_if(
            x.magnitude().equals(0) | x.bits().equals(INFINITY),
            x.clone(),
        );
        b.return_if(x.bits().gt(INFINITY), real(f64::NAN));
        let root = b.define("root", x.unary(Unary::Sqrt).opaque());
        let residual = fma(&root.unary(Unary::Neg), &root, &x);
        refine(b, &root, residual, &(real(0.5) / &root))
    })
}

/// `x · y` modulo `divisor`, where all three have at most 24 bits.
fn modular_product(b: &mut Builder, x: &Expr, y: &Expr, divisor: &Expr) -> Expr {
    let arguments = [("a", x), ("b", y), ("divisor", divisor)];
    b.call("modular_product", arguments, |b, [x, y, divisor]| {
        [18, 12, 6, 0].into_iter().fold(word(0), |rest, shift| {
            b.define("rest", (rest * 64 + &x * ((&y >> shift) & 63)) % &divisor)
        })
    })
}

/// C's `fmod`, by modular arithmetic on the digits as integers, so that it is exact.
pub(super) fn remainder(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("fmod", [("a", x), ("b", y)], |b, [x, y]| {
        let undefined = is_finite(&x).unary(Unary::Not) | y.magnitude().equals(0) | is_nan(b, &y);
        b.return_if(undefined, real(f64::NAN));
        b.return_if(x.magnitude().lt(y.magnitude()), x.clone());
        // Each number is `digits` times 2 to the power `scale - 149`, a subnormal one too.
        let mut unpack = |x: &Expr| {
            let scale = b.define("scale", (x.magnitude() >> 23).max(1) - 1);
            (b.define("digits", x.magnitude() - (&scale << 23)), scale)
        };
        let ((dividend, high), (divisor, low)) = (unpack(&x), unpack(&y));
        let rest = b.mutable("rest", dividend % &divisor);
        // The digits are short of a factor of 2 to the power `gap`, which is below 256.
        let gap = b.define("gap", high - &low);
        b.when(gap.ge(8), |b| {
            let mut factor = b.define("factor", (word(1) << (&gap >> 3)) % &divisor);
            for _ in 0..3 {
                let square = modular_product(b, &factor, &factor, &divisor);
                factor = b.define("factor", square);
            }
            let product = modular_product(b, &rest, &factor, &divisor);
            b.assign(&rest, product);
        });
        b.assign(&rest, (&rest << (gap & 7)) % divisor);
        let shift = b.define("shift", (rest.leading_zeros() - 8).min(&low));
        let size = ((low - &shift) << 23) + (&rest << shift);
        with_sign_of(&x, rest.equals(0).select(&word(0), size))
    })
}

/// NVIDIA's Vulkan driver computes `%` as if the operands had no signs.
pub(super) fn signed_remainder(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("remainder_i32", [("a", x), ("b", y)], |_, [x, y]| {
        // Hidden, or the compiler would recognise the remainder and use its own.
        &x - (&x / &y).opaque() * y
    })
}

/// A float32 as a word or a bool. The 64-bit types have their own pass.
pub(super) fn cast(b: &mut Builder, x: &Expr, to: Number) -> Option<Expr> {
    let (limit, least, most) = match to {
        Number::Bool => return Some(x.magnitude().differs(0)),
        Number::I32 => (f32::powi(2.0, 31), i32::MIN.into(), i32::MAX.into()),
        Number::U32 => (f32::powi(2.0, 32), 0, u32::MAX.into()),
        _ => return None,
    };
    let name = format!("f32_to_{to:?}").to_lowercase();
    Some(b.call(&name, [("x", x)], |b, [x]| {
        let negative = x.bits().ge(SIGN);
        let extreme = negative.select(&Expr::int(to, least), Expr::int(to, most));
        let outside = is_nan(b, &x).select(&Expr::int(to, 0), extreme);
        let outside = b.define("outside", outside);
        let inside = x.max(least as f64).cast(to);
        is_within(&x, limit).select(&inside, outside)
    }))
}
