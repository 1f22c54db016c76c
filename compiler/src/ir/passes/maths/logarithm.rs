//! Logarithms and powers.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::{LOG2_E, LOG10_E};

use super::exponential::{LN_2_HIGH, LN_2_LOW, exp_of_sum};
use super::{fma, is_finite, is_nan, is_within, polynomial};
use crate::ir::passes::rewrite::{INFINITY, SIGN, real, word};
use crate::ir::{Builder, Expr, Number, Unary};

/// `(ln(1 + f) - f) / f²` for `1 + f` in `√½..√2`.
const LOG1P: &[f64] = &[
    -0.499_999_97,
    0.333_333_22,
    -0.250_007_72,
    0.200_019_69,
    -0.166_276,
    0.141_89,
    -0.131_016_34,
    0.128_217_49,
    -0.078_666_67,
];

/// `(atanh(s) - s - s³/3) / s⁵` in `s²`: Taylor's series, which is enough for `|s| ≤ 0.172`.
const ATANH: &[f64] = &[1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0];

/// Writes a positive, finite `x` as `2ᵉ · (1 + f)`, with `1 + f` in `√½..√2`. Returns `e` and `f`.
fn reduce(b: &mut Builder, x: &Expr) -> (Expr, Expr) {
    // A subnormal's bits count steps of 2⁻¹⁴⁹, and converting the count normalises it.
    // Its exponent field then goes below zero, which the signed shift allows for.
    let rescaled = x.bits().cast(Number::F32).bits() - (149 << 23);
    let bits = x.bits().lt(1 << 23).select(&rescaled, x.bits());
    let bits = b.define("bits", bits.bitcast(Number::I32));
    let e = b.define("e", (&bits - FRAC_1_SQRT_2.to_bits()) >> 23);
    let near_one = (bits - (&e << 23)).bitcast(Number::F32);
    let f = b.define("f", (near_one - 1.0).opaque());
    (b.define("exponent", e.cast(Number::F32)), f)
}

/// Returns the logarithm of any `x` that is not positive and finite.
fn return_special_logs(b: &mut Builder, x: &Expr) {
    b.return_if(x.magnitude().equals(0), real(f64::NEG_INFINITY));
    let infinite_or_nan = x.bits().equals(INFINITY).select(x, f64::NAN);
    b.return_if(x.bits().ge(INFINITY), infinite_or_nan);
}

pub(super) fn log(b: &mut Builder, x: &Expr) -> Expr {
    b.call("log_f32", [("x", x)], |b, [x]| {
        return_special_logs(b, &x);
        let (e, f) = reduce(b, &x);
        let series = polynomial(b, &f, LOG1P);
        let rest = b.define("rest", fma(&(&f * &f), &series, &f));
        fma(&e, &real(LN_2_HIGH), &fma(&e, &real(LN_2_LOW), &rest))
    })
}

pub(super) fn log1p(b: &mut Builder, x: &Expr) -> Expr {
    b.call("log1p_f32", [("x", x)], |b, [x]| {
        b.return_if(is_within(&x, f32::EPSILON / 2.0), x.clone());
        let sum = b.define("sum", (&x + 1.0).opaque());
        let rough = log(b, &sum);
        let rough = b.define("rough", rough);
        // What rounding the sum lost, times the logarithm's slope there.
        let lost = b.define("lost", &x - (&sum - 1.0).opaque());
        is_finite(&rough).select(&(&rough + lost / sum), &rough)
    })
}

/// The first `digits` bits of `x`. Products of such numbers can be exact without a fused `fma`.
fn head(x: &Expr, digits: u32) -> Expr {
    (x.bits() & (u32::MAX << (24 - digits))).bitcast(Number::F32)
}

/// `ln x` to about 32 bits, as a number of 12 bits and the rest. It is `2 atanh s`, for
/// `s = f / (2 + f)`, plus a multiple of ln 2.
fn long_log(b: &mut Builder, x: &Expr) -> (Expr, Expr) {
    let (e, f) = reduce(b, x);
    let sum = b.define("sum", (&f + 2.0).opaque());
    let sum_head = b.define("sum_head", head(&sum, 12));
    let sum_tail = b.define("sum_tail", (&f - (&sum_head - 2.0).opaque()).opaque());
    let s = b.define("s", &f / &sum);
    let s_head = b.define("s_head", head(&s, 12));
    let residual = (&f - &s_head * sum_head).opaque() - &s_head * sum_tail;
    let s_tail = b.define("s_tail", residual.opaque() / sum);

    // The series is taken at `s_head`, and its slope 1 / (1 - s²) carries it on to `s`.
    let square = b.define("square", &s_head * &s_head);
    let series = polynomial(b, &square, ATANH);
    let carried = s_tail / (real(1.0) - &s_head * s);
    let small = b.define(
        "small",
        fma(&(&square * &square * &s_head), &series, &carried),
    );
    let square_head = b.define("square_head", head(&square, 12));
    let cube = b.define("cube", (&square_head * &s_head).opaque());
    let third = b.define("third", head(&(&cube * (1.0 / 3.0)), 12));
    let cube_tail = (cube - &third * 3.0).opaque() + (square - square_head).opaque() * &s_head;
    let small = fma(&cube_tail, &real(1.0 / 3.0), &small) * 2.0 + &e * LN_2_LOW;
    let small = b.define("small", small);

    let terms = [e * LN_2_HIGH, s_head * 2.0, third * 2.0];
    let [first, second, third] = terms.map(|term| b.define("term", term));
    let high = b.define("high", head(&(&first + &second + &third + &small), 12));
    let low = (((first - &high).opaque() + second).opaque() + third).opaque() + small;
    (high, b.define("low", low))
}

pub(super) fn log2(b: &mut Builder, x: &Expr) -> Expr {
    scaled_log(b, "log2_f32", x, LOG2_E)
}

pub(super) fn log10(b: &mut Builder, x: &Expr) -> Expr {
    scaled_log(b, "log10_f32", x, LOG10_E)
}

/// `scale · ln x`. It is rounded once, from about 32 bits, so a whole result is exact.
fn scaled_log(b: &mut Builder, name: &str, x: &Expr, scale: f64) -> Expr {
    b.call(name, [("x", x)], |b, [x]| {
        return_special_logs(b, &x);
        let (high, low) = long_log(b, &x);
        let scale_head = (scale * 2048.0).round() / 2048.0;
        (&high * scale_head).opaque() + (high * (scale - scale_head) + low * scale).opaque()
    })
}

/// `xʸ` for a positive, finite `x` and a finite `y`.
fn positive_pow(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("positive_pow", [("x", x), ("y", y)], |b, [x, y]| {
        let (high, low) = long_log(b, &x);
        let y_head = b.define("y_head", head(&y, 12));
        let product = b.define("product", (&y_head * &high).opaque());
        let extreme = product.bits().lt(SIGN).select(&real(f64::INFINITY), 0.0);
        b.return_if(is_within(&product, 127.0).unary(Unary::Not), extreme);
        let tail = b.define("tail", ((&y - y_head).opaque() * high + y * low).opaque());
        exp_of_sum(b, &product, &tail)
    })
}

pub(super) fn pow(b: &mut Builder, x: &Expr, y: &Expr) -> Expr {
    b.call("pow_f32", [("x", x), ("y", y)], |b, [x, y]| {
        let one = 1f32.to_bits();
        b.return_if(y.magnitude().equals(0) | x.bits().equals(one), real(1.0));
        let undefined = is_nan(b, &x) | is_nan(b, &y);
        b.return_if(undefined, real(f64::NAN));
        let is_whole = |x: &Expr| x.unary(Unary::Trunc).magnitude().equals(x.magnitude());
        let whole = b.define("whole", is_whole(&y));

        // Multiplying is accurate for a few factors, and exact for the powers of whole numbers
        // that a float can hold, which people expect to see as they are.
        let few = y.bits().le(4f32.to_bits());
        let countable = y.bits().le(24f32.to_bits()) & is_whole(&x);
        b.when(&whole & (&few | countable), |b| {
            let count = b.define("count", y.cast(Number::U32));
            let product = b.mutable("product", real(1.0));
            for bit in [16, 8, 4, 2, 1] {
                let factor = (&count & bit).equals(0).select(&real(1.0), &x);
                b.assign(&product, &product * &product * factor);
            }
            b.return_if(few | is_within(&product, 16_777_216.0), product);
        });

        let base = b.define("base", x.magnitude());
        let ordinary = b.define("ordinary", base.differs(0) & base.lt(INFINITY));
        let negative = b.define("negative", x.bits().ge(SIGN));
        let complex = &negative & &ordinary & whole.unary(Unary::Not);
        b.return_if(complex, real(f64::NAN));

        let grows = base.gt(one).equals(y.bits().lt(SIGN));
        let limit = grows.select(&real(f64::INFINITY), 0.0);
        let size = b.mutable("size", base.equals(one).select(&real(1.0), limit));
        b.when(ordinary & is_finite(&y), |b| {
            let power = positive_pow(b, &base.bitcast(Number::F32), &y);
            b.assign(&size, power);
        });
        let odd = whole & is_within(&y, 16_777_216.0) & (y.cast(Number::I32) & 1).equals(1);
        let sign = b.define("sign", (negative & odd).select(&word(SIGN), 0));
        (sign | size.bits()).bitcast(Number::F32)
    })
}
