//! Casts to and from the 64-bit types, exact or correctly rounded, as Rust's `as` does them.

use super::integer::{abs, add, is_negative, negate, shift_left, shift_right, words};
use super::{constant, pair};
use crate::ir::passes::rewrite::{INFINITY, SIGN, word};
use crate::ir::{Builder, Expr, Number};

/// float64's exponent bias.
const BIAS: u32 = 1023;

/// The difference between the exponent biases of float64 and float32.
const REBIAS: u32 = BIAS - 127;

/// The exponent field of a float64's high word.
const EXPONENT: u32 = 0x7ff0_0000;

pub(super) fn cast(b: &mut Builder, x: &Expr, from: Number, to: Number) -> Expr {
    use Number::*;
    match (from, to) {
        (I64, I64) | (F64, F64) => x.clone(),
        (Bool | U32, I64) => pair(x.cast(U32), word(0)),
        (I32, I64) => sign_extend(b, x),
        (F32, I64) => f32_to_i64(b, x),
        (F64, I64) => f64_to_i64(b, x),
        (F32, F64) => f32_to_f64(b, x),
        (_, F64) => {
            let whole = cast(b, x, from, I64);
            i64_to_f64(b, &whole)
        }
        (I64, Bool) => b.call("i64_to_bool", [("x", x)], |_, [x]| {
            (x.lane(0) | x.lane(1)).differs(0)
        }),
        (I64, F32) => i64_to_f32(b, x),
        (I64, _) => x.lane(0).bitcast(to),
        (_, Bool) => b.call("f64_to_bool", [("x", x)], |_, [x]| {
            (x.lane(0) | (x.lane(1) << 1)).differs(0)
        }),
        (_, F32) => f64_to_f32(b, x),
        (_, _) => f64_to_word(b, x, to),
    }
}

fn sign_extend(b: &mut Builder, x: &Expr) -> Expr {
    b.call("i32_to_i64", [("x", x)], |_, [x]| {
        pair(x.bits(), (x >> 31).bits())
    })
}

fn fits_i32(x: &Expr) -> Expr {
    let (low, high) = words(x);
    (low.bitcast(Number::I32) >> 31).bits().equals(high)
}

/// `x >> count` to the nearest, ties to even. `x` has no sign, and `count` is in `1..64`.
fn shift_to_even(b: &mut Builder, x: &Expr, count: &Expr) -> Expr {
    let arguments = [("x", x), ("count", count)];
    b.call("shift_to_even", arguments, |b, [x, count]| {
        let live_out = shift_right(b, &x, &count, Number::U32);
        let live_out = b.define("live_out", live_out);
        let lost = shift_left(b, &x, &(word(64) - count));
        let lost = b.define("lost", lost);
        let breaks_tie = (lost.lane(0) | (live_out.lane(0) & 1)).differs(0);
        let up = (lost.lane(1) | breaks_tie.cast(Number::U32)).gt(SIGN);
        add(b, &live_out, &pair(up.cast(Number::U32), word(0)))
    })
}

/// The leading `digits` bits of a non-zero int64's absolute value, rounded, and the power of two
/// of its highest bit. Adding the first to an exponent field carries its leading one in.
fn leading_digits(b: &mut Builder, x: &Expr, digits: u32) -> (Expr, Expr) {
    let size = abs(b, x);
    let size = b.define("size", size);
    let (low, high) = words(&size);
    let zeros = (high.equals(0)).select(&(low.leading_zeros() + 32), high.leading_zeros());
    let zeros = b.define("zeros", zeros);
    let aligned = shift_left(b, &size, &zeros);
    let rounded = shift_to_even(b, &aligned, &word(64 - digits));
    (b.define("digits", rounded), word(63) - zeros)
}

fn i64_to_f32(b: &mut Builder, x: &Expr) -> Expr {
    b.call("i64_to_f32", [("x", x)], |b, [x]| {
        let small = x.lane(0).bitcast(Number::I32).cast(Number::F32);
        b.return_if(fits_i32(&x), small);
        let (digits, power) = leading_digits(b, &x, 24);
        let size = ((power + 126) << 23) + digits.lane(0);
        ((x.lane(1) & SIGN) | size).bitcast(Number::F32)
    })
}

fn i64_to_f64(b: &mut Builder, x: &Expr) -> Expr {
    b.call("i64_to_f64", [("x", x)], |b, [x]| {
        b.return_if((x.lane(0) | x.lane(1)).equals(0), constant(0));
        let (digits, power) = leading_digits(b, &x, 53);
        let size = ((power + (BIAS - 1)) << 20) + digits.lane(1);
        pair(digits.lane(0), (x.lane(1) & SIGN) | size)
    })
}

fn f32_to_f64(b: &mut Builder, x: &Expr) -> Expr {
    b.call("f32_to_f64", [("x", x)], |b, [x]| {
        let sign = b.define("sign", x.bits() & SIGN);
        let size = b.mutable("size", x.magnitude());
        b.return_if(size.equals(0), pair(word(0), sign.clone()));
        // Rebiasing twice takes float32's highest exponent to float64's.
        let rebias = size.lt(INFINITY).select(&word(REBIAS), 2 * REBIAS);
        let rebias = b.mutable("rebias", rebias);
        // A subnormal's bits count steps of 2⁻¹⁴⁹, and converting the count normalises it.
        b.when(size.lt(1 << 23), |b| {
            b.assign(&size, size.cast(Number::F32).bits());
            b.assign(&rebias, word(REBIAS - 149));
        });
        pair(&size << 29, sign | ((size >> 3) + (rebias << 20)))
    })
}

fn is_nan(x: &Expr) -> Expr {
    ((x.lane(1) & !SIGN) | x.lane(0).min(1)).gt(EXPONENT)
}

/// A float64's biased exponent, and its 53 digits as if it were normal.
fn unpack(b: &mut Builder, x: &Expr) -> (Expr, Expr) {
    let (low, high) = words(x);
    let exponent = b.define("exponent", (&high & EXPONENT) >> 20);
    let digits = pair(low, (high & 0xf_ffff) | (1 << 20));
    (exponent, b.define("digits", digits))
}

fn f64_to_f32(b: &mut Builder, x: &Expr) -> Expr {
    b.call("f64_to_f32", [("x", x)], |b, [x]| {
        let (exponent, digits) = unpack(b, &x);
        // Below float32's least normal exponent, the digits shift instead.
        let normal = b.define("normal", exponent.max(REBIAS + 1));
        let count = ((&normal - exponent) + 29).min(63);
        let rounded = shift_to_even(b, &digits, &count).lane(0);
        let field = (normal - (REBIAS + 1)).min(254) << 23;
        let size = b.define("size", (field + rounded).min(INFINITY));
        let size = is_nan(&x).select(&word(f32::NAN.to_bits()), size);
        ((x.lane(1) & SIGN) | size).bitcast(Number::F32)
    })
}

fn f64_to_i64(b: &mut Builder, x: &Expr) -> Expr {
    b.call("f64_to_i64", [("x", x)], |b, [x]| {
        let (exponent, digits) = unpack(b, &x);
        b.return_if(exponent.lt(BIAS) | is_nan(&x), constant(0));
        let limit = is_negative(&x).select(&constant(1 << 63), constant(u64::MAX >> 1));
        b.return_if(exponent.ge(BIAS + 63), limit);
        let aligned = shift_left(b, &digits, &word(11));
        let size = shift_right(b, &aligned, &(word(BIAS + 63) - exponent), Number::U32);
        let size = b.define("size", size);
        is_negative(&x).select(&negate(b, &size), &size)
    })
}

fn f32_to_i64(b: &mut Builder, x: &Expr) -> Expr {
    b.call("f32_to_i64", [("x", x)], |b, [x]| {
        let small = sign_extend(b, &x.cast(Number::I32));
        b.return_if(x.magnitude().lt(f32::powi(2.0, 31).to_bits()), small);
        let wide = f32_to_f64(b, &x);
        f64_to_i64(b, &wide)
    })
}

fn f64_to_word(b: &mut Builder, x: &Expr, to: Number) -> Expr {
    let name = format!("f64_to_{to:?}").to_lowercase();
    b.call(&name, [("x", x)], |b, [x]| {
        let whole = f64_to_i64(b, &x);
        let whole = b.define("whole", whole);
        let (fits, least, most) = match to {
            Number::I32 => (fits_i32(&whole), SIGN, !SIGN),
            _ => (whole.lane(1).equals(0), 0, u32::MAX),
        };
        let limit = is_negative(&whole).select(&word(least), most);
        fits.select(&whole.lane(0), limit).bitcast(to)
    })
}
