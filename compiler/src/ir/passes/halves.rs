//! Converts between float32 and the bits of the half types.
//!
//! WGSL's own `pack2x16float` may round either way, flush subnormals and do anything on overflow,
//! so these work on the bits. A NaN that is widened and narrowed again keeps its payload.

use super::rewrite::{INFINITY, SIGN, word};
use crate::ir::{Builder, Expr, Number, Unary};

/// The difference between the two exponent biases, in a float32's exponent field.
const REBIAS: u32 = (127 - 15) << 23;

/// The reciprocal of float16's least subnormal.
const SUBNORMAL_SCALE: f64 = (1 << 24) as f64;

/// The float16 in the low half of the word `half`. The high half is ignored.
pub(super) fn from_f16(b: &mut Builder, half: &Expr) -> Expr {
    b.call("from_f16", [("half", half)], |b, [half]| {
        let size = b.define("size", &half & 0x7fff);
        let subnormal = (size.cast(Number::F32) * (1.0 / SUBNORMAL_SCALE)).bits();
        // Rebiasing twice takes float16's highest exponent to float32's.
        let rebias = size.lt(0x7c00).select(&word(REBIAS), 2 * REBIAS);
        let normal = b.define("normal", (&size << 13) + rebias);
        let unsigned = size.lt(0x400).select(&subnormal, normal);
        (((half << 16) & SIGN) | unsigned).bitcast(Number::F32)
    })
}

pub(super) fn to_f16(b: &mut Builder, x: &Expr) -> Expr {
    b.call("to_f16", [("x", x)], |b, [x]| {
        let size = b.define("size", x.magnitude());
        let steps = (x.unary(Unary::Abs) * SUBNORMAL_SCALE).unary(Unary::Round);
        let subnormal = b.define("subnormal", steps.cast(Number::U32));
        let rounded = b.define("rounded", shift_to_even(&size, 13) - (REBIAS >> 13));
        let is_subnormal = size.lt(f32::powi(2.0, -14).to_bits());
        let number = is_subnormal.select(&subnormal, rounded.min(0x7c00));
        let number = b.define("number", number);
        let nan = b.define("not_a_number", ((&size >> 13) & 0x7fff).max(0x7c01));
        ((x.bits() & SIGN) >> 16) | size.gt(INFINITY).select(&nan, number)
    })
}

/// The bfloat16 in the low half of the word `half`. The high half is ignored.
pub(super) fn from_bf16(half: &Expr) -> Expr {
    (half << 16).bitcast(Number::F32)
}

pub(super) fn to_bf16(b: &mut Builder, x: &Expr) -> Expr {
    b.call("to_bf16", [("x", x)], |b, [x]| {
        let size = b.define("size", x.magnitude());
        let number = b.define("number", shift_to_even(&size, 16));
        let nan = b.define("not_a_number", (&size >> 16).max(0x7f81));
        ((x.bits() & SIGN) >> 16) | size.gt(INFINITY).select(&nan, number)
    })
}

/// `bits >> count`, rounded to nearest with ties to even. A carry moves into the exponent.
fn shift_to_even(bits: &Expr, count: u32) -> Expr {
    let under_half = (1u32 << (count - 1)) - 1;
    (bits + under_half + ((bits >> count) & 1)) >> count
}
