//! The exponential, and the functions that are built on it.

use std::f64::consts::{LN_2, LOG2_E};

use super::{fma, is_nan, is_within, polynomial, with_sign_of};
use crate::ir::passes::rewrite::real;
use crate::ir::{Builder, Expr, Number, Unary};

/// The first 15 bits of ln 2, so that its product with any exponent is exact.
pub(super) const LN_2_HIGH: f64 = 22713.0 / 32768.0;
pub(super) const LN_2_LOW: f64 = LN_2 - LN_2_HIGH;

/// `(eʳ - 1 - r) / r²` for `|r| ≤ 0.35`.
const EXPM1: &[f64] = &[
    0.5,
    0.166_666_67,
    0.041_666_456,
    0.008_333_297,
    0.001_393_454_5,
    0.000_199_004_44,
];

/// `erf(x) / x` in `x²`, for `|x| ≤ 1`.
const ERF: &[f64] = &[
    std::f64::consts::FRAC_2_SQRT_PI,
    -0.376_126_26,
    0.112_835_97,
    -0.026_854_329,
    0.005_189_312,
    -0.000_801_885_5,
    0.000_078_824_974,
];

/// `ln erfc(1 + t)` for `t` in `0..3`.
const LOG_ERFC: &[f64] = &[
    -1.849_605_8,
    -2.638_953_7,
    -0.843_202_95,
    -0.041_314_1,
    0.009_735_4,
    -0.001_810_932_6,
    0.000_224_406_3,
    -0.000_013_309_391,
];

/// Writes `eˣ` as `2ᵏ · (1 + excess)`, and returns `k` and `excess`.
fn reduce(b: &mut Builder, x: &Expr) -> (Expr, Expr) {
    let k = b.define("k", (x * LOG2_E).unary(Unary::Round));
    let exact = fma(&k, &real(-LN_2_HIGH), x).opaque();
    let r = b.define("r", fma(&k, &real(-LN_2_LOW), &exact));
    let series = polynomial(b, &r, EXPM1);
    let excess = b.define("excess", fma(&(&r * &r), &series, &r));
    (b.define("power", k.cast(Number::I32)), excess)
}

fn power_of_two(power: Expr) -> Expr {
    ((power + 127) << 23).bitcast(Number::F32)
}

/// In two steps, each a normal number, so that only the last overflows or underflows.
fn times_power_of_two(b: &mut Builder, x: Expr, power: Expr) -> Expr {
    let half = b.define("half", &power >> 1);
    (x * power_of_two(half.clone())).opaque() * power_of_two(power - half)
}

/// The exponential of `x + tail`, where `|x| ≤ 128` and `tail` is small. What the larger sums lose
/// to rounding is put back, so a result that a float can hold is exact.
pub(super) fn exp_of_sum(b: &mut Builder, x: &Expr, tail: &Expr) -> Expr {
    let k = b.define("k", ((x + tail) * LOG2_E).unary(Unary::Round));
    let exact = b.define("exact", fma(&k, &real(-LN_2_HIGH), x).opaque());
    let rest = b.define("rest", fma(&k, &real(-LN_2_LOW), tail).opaque());
    let r = b.define("r", (&exact + &rest).opaque());
    let r_lost = b.define("r_lost", (rest - (&r - exact).opaque()).opaque());
    let linear = b.define("linear", (&r + 1.0).opaque());
    let linear_lost = (&r - (&linear - 1.0).opaque()).opaque();
    let series = polynomial(b, &r, EXPM1);
    let small = fma(&(&r * &r), &series, &fma(&r_lost, &linear, &linear_lost));
    let power = b.define("power", k.cast(Number::I32));
    times_power_of_two(b, (linear + small.opaque()).opaque(), power)
}

pub(super) fn exp(b: &mut Builder, x: &Expr) -> Expr {
    b.call("exp_f32", [("x", x)], |b, [x]| {
        let clamped = b.define("clamped", x.max(-128.0).min(128.0));
        let (power, excess) = reduce(b, &clamped);
        let result = times_power_of_two(b, excess + 1.0, power);
        is_nan(b, &x).select(&x, result)
    })
}

/// `eˣ - 1` for `|x| ≤ 32`.
fn moderate_expm1(b: &mut Builder, x: &Expr) -> Expr {
    let (power, excess) = reduce(b, x);
    let scale = b.define("scale", power_of_two(power));
    fma(&scale, &excess, &(&scale - 1.0).opaque())
}

pub(super) fn expm1(b: &mut Builder, x: &Expr) -> Expr {
    b.call("expm1_f32", [("x", x)], |b, [x]| {
        let extreme = exp(b, &x) - 1.0;
        b.return_if(is_within(&x, 32.0).unary(Unary::Not), extreme);
        with_sign_of(&x, moderate_expm1(b, &x).magnitude())
    })
}

pub(super) fn tanh(b: &mut Builder, x: &Expr) -> Expr {
    b.call("tanh_f32", [("x", x)], |b, [x]| {
        let twice = b.define("twice", x.unary(Unary::Abs).min(10.0) * 2.0);
        let t = moderate_expm1(b, &twice);
        let t = b.define("t", t.opaque());
        let ratio = b.define("ratio", (&t / (&t + 2.0)).min(1.0));
        // From here on the nearest float is 1, which an approximate division might miss.
        let size = b.define("size", is_within(&x, 9.02).select(&ratio, 1.0));
        is_nan(b, &x).select(&x, with_sign_of(&x, size))
    })
}

pub(super) fn erf(b: &mut Builder, x: &Expr) -> Expr {
    b.call("erf_f32", [("x", x)], |b, [x]| {
        b.return_with(is_within(&x, 1.0), |b| {
            let square = b.define("square", &x * &x);
            &x * polynomial(b, &square, ERF)
        });
        let t = b.define("t", x.unary(Unary::Abs).min(4.0) - 1.0);
        // The device's own exponential will do, since it gives at most a sixth of the result.
        let complement = polynomial(b, &t, LOG_ERFC).unary(Unary::Exp);
        is_nan(b, &x).select(&x, with_sign_of(&x, real(1.0) - complement))
    })
}
