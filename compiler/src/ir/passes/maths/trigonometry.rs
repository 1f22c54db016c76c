//! Sine and cosine, with relative accuracy for every float32, near their zeros too.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::{fma, is_finite, is_within, polynomial};
use crate::ir::passes::rewrite::{SIGN, real, word};
use crate::ir::passes::wide::integer::{add, negate, widening_multiply};
use crate::ir::{Builder, Expr, Number, Unary};

/// `(sin r / r - 1) / r²` in `r²`, for `|r| ≤ 0.79`.
const SINE: &[f64] = &[-0.166_666_64, 0.008_332_725, -0.000_195_828_92];

/// `(cos r - 1) / r²` in `r²`, for `|r| ≤ 0.79`.
const COSINE: &[f64] = &[-0.5, 0.041_666_65, -0.001_388_753_8, 0.000_024_457_093];

/// Below this, a count of quarter turns has ten bits.
const MODERATE: f32 = 1024.0;

/// π/2 as a sum. The first three have 14 bits, so their products with such a count are exact.
const QUARTER_TURN: [f64; 4] = [
    12868.0 / (1u64 << 13) as f64,
    -9566.0 / (1u64 << 31) as f64,
    8553.0 / (1u64 << 47) as f64,
    -1.71512450e-15,
];

/// The binary digits of 2/π, after a word of zeros for its whole part.
const TWO_OVER_PI: [u32; 8] = [
    0,
    0xa2f9_836e,
    0x4e44_1529,
    0xfc27_57d1,
    0xf534_ddc0,
    0xdb62_9599,
    0x3c43_9041,
    0xfe51_63ab,
];

pub(super) fn sin(b: &mut Builder, x: &Expr) -> Expr {
    b.call("sin_f32", [("x", x)], |b, [x]| {
        let positive = shifted_sine(b, &x.unary(Unary::Abs), &word(0));
        (positive.bits() ^ (x.bits() & SIGN)).bitcast(Number::F32)
    })
}

pub(super) fn cos(b: &mut Builder, x: &Expr) -> Expr {
    b.call("cos_f32", [("x", x)], |b, [x]| {
        shifted_sine(b, &x.unary(Unary::Abs), &word(1))
    })
}

/// The sine of `x`, which is not negative, plus so many quarter turns.
fn shifted_sine(b: &mut Builder, x: &Expr, quarters: &Expr) -> Expr {
    let arguments = [("x", x), ("quarters", quarters)];
    b.call("shifted_sine", arguments, |b, [x, quarters]| {
        b.return_if(is_finite(&x).unary(Unary::Not), real(f64::NAN));
        let quadrant = b.mutable("quadrant", quarters);
        let r = b.mutable("r", x.clone());
        b.either(
            is_within(&x, MODERATE),
            |b| {
                let k = b.define("k", (&x * FRAC_2_PI).unary(Unary::Round));
                for part in QUARTER_TURN {
                    b.assign(&r, fma(&k, &real(-part), &r).opaque());
                }
                b.assign(&quadrant, &quadrant + k.cast(Number::U32));
            },
            |b| {
                let (turns, rest) = reduce_large(b, &x);
                b.assign(&r, rest);
                b.assign(&quadrant, &quadrant + turns);
            },
        );
        let square = b.define("square", &r * &r);
        let series = polynomial(b, &square, SINE);
        let sine = b.define("sine", fma(&(&r * &square), &series, &r));
        let series = polynomial(b, &square, COSINE);
        let cosine = b.define("cosine", fma(&square, &series, &real(1.0)));
        let value = b.define("value", (&quadrant & 1).equals(0).select(&sine, cosine));
        (value.bits() ^ ((quadrant & 2) << 30)).bitcast(Number::F32)
    })
}

/// Payne and Hanek's reduction: multiplies `x`'s digits, as an integer, by just those 96 bits of
/// 2/π that decide the quadrant and the place in it. Returns the quadrant and the angle left.
fn reduce_large(b: &mut Builder, x: &Expr) -> (Expr, Expr) {
    let digits = b.define("digits", (x.bits() & 0x7f_ffff) | (1 << 23));
    let start = b.define("start", (x.bits() >> 23) - 120);
    let [high, middle, low] = [0, 32, 64].map(|bit| digits_of_two_over_pi(b, &(&start + bit)));
    let carried = widening_multiply(b, &digits, &low).lane(1);
    let middle = widening_multiply(b, &digits, &middle);
    // In quarter turns, with two bits before the point and 62 after it.
    let turns = add(b, &middle, &Expr::vector(&[carried, digits * high]));
    let turns = b.define("turns", turns);
    let nearest = b.define("nearest", (turns.lane(1) + (1 << 29)) >> 30);
    let rest = Expr::vector(&[turns.lane(0), turns.lane(1) - (&nearest << 30)]);
    let rest = b.define("rest", rest);
    let sign = b.define("sign", rest.lane(1) & SIGN);
    let size = sign.equals(0).select(&rest, negate(b, &rest));
    let size = b.define("size", size);
    let [fine, coarse] = [0, 1].map(|lane| size.lane(lane).cast(Number::F32));
    let angle = fma(&fine, &real(f64::powi(2.0, -32)), &coarse) * (FRAC_PI_2 * f64::powi(2.0, -30));
    (nearest, (angle.bits() | sign).bitcast(Number::F32))
}

/// The 32 bits of [`TWO_OVER_PI`] from bit `start` on.
fn digits_of_two_over_pi(b: &mut Builder, start: &Expr) -> Expr {
    b.call("two_over_pi", [("start", start)], |b, [start]| {
        let words = |window: &[u32]| Expr::vector(&[word(window[0]), word(window[1])]);
        let chosen = b.mutable("words", words(&TWO_OVER_PI));
        for (at, window) in TWO_OVER_PI.windows(2).enumerate().skip(1) {
            let reached = start.ge(32 * at);
            b.assign(&chosen, reached.select(&words(window), &chosen));
        }
        let by = b.define("by", start & 31);
        (chosen.lane(0) << &by) | ((chosen.lane(1) >> 1) >> (by ^ 31))
    })
}
