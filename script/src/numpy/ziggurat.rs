//! Normal and exponential numbers by Marsaglia and Tsang's ziggurat, with numpy's use of the bits.
//!
//! The density is covered by 256 layers of equal area. A draw picks a layer and a point across it.
//! Nearly always the point is under the layer above, and so under the curve.

use super::draws::Bits;
use super::pcg::Pcg;
use super::ziggurat_widths::{EXPONENTIAL, NORMAL};

/// Each layer's width. Layer 0 is the base with the tail, and the others go from the top down.
type Widths = [f64; 256];

/// The width that is wholly under the curve.
fn inner(widths: &Widths, layer: usize) -> f64 {
    match layer {
        0 => tail(widths),
        1 => 0.0,
        _ => widths[layer - 1],
    }
}

/// Where the tail starts.
fn tail(widths: &Widths) -> f64 {
    widths[255]
}

/// Whether the point at `x`, this `share` of the way up a layer, is under the curve.
fn is_under(density: fn(f64) -> f64, widths: &Widths, layer: usize, x: f64, share: f64) -> bool {
    let (bottom, top) = (density(widths[layer]), density(inner(widths, layer)));
    (top - bottom) * share + bottom < density(x)
}

fn bell(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

/// `bits` as a fraction of `2^digits`.
fn fraction(bits: u64, digits: u32) -> f64 {
    bits as f64 / (1_u64 << digits) as f64
}

pub(super) fn normal(stream: &mut Pcg) -> f64 {
    loop {
        let bits = stream.next_u64();
        let (layer, across) = (usize::from(bits as u8), bits >> 9 & ((1 << 52) - 1));
        let sign = |bit: u32| if bits >> bit & 1 == 1 { -1.0 } else { 1.0 };
        let x = fraction(across, 52) * NORMAL[layer];
        if x < inner(&NORMAL, layer) {
            return x * sign(8);
        }
        if layer == 0 {
            return normal_tail(|| stream.next_f64()) * sign(17);
        }
        if is_under(bell, &NORMAL, layer, x, stream.next_f64()) {
            return x * sign(8);
        }
    }
}

/// [`normal`] from 32 bits at a time, whose coarser steps are rounded as numpy rounds them.
pub(super) fn normal_f32(stream: &mut Pcg) -> f32 {
    const STEPS: f64 = (1 << 23) as f64;
    loop {
        let bits = stream.next_u32();
        let (layer, across) = (usize::from(bits as u8), bits >> 9);
        let sign = |bit: u32| if bits >> bit & 1 == 1 { -1.0 } else { 1.0 };
        let x = across as f32 * (NORMAL[layer] / STEPS) as f32;
        if f64::from(across) + 0.5 <= inner(&NORMAL, layer) / NORMAL[layer] * STEPS {
            return x * sign(8);
        }
        if layer == 0 {
            return normal_tail_f32(|| stream.next_f32()) * sign(17);
        }
        if is_under(bell, &NORMAL, layer, x.into(), stream.next_f32().into()) {
            return x * sign(8);
        }
    }
}

/// Marsaglia's method for the tail: an exponential number, kept at the odds of another.
fn normal_tail(mut unit: impl FnMut() -> f64) -> f64 {
    loop {
        let beyond = -tail(&NORMAL).recip() * libm::log1p(-unit());
        if -2.0 * libm::log1p(-unit()) > beyond * beyond {
            return tail(&NORMAL) + beyond;
        }
    }
}

fn normal_tail_f32(mut unit: impl FnMut() -> f32) -> f32 {
    loop {
        let beyond = -(tail(&NORMAL).recip() as f32) * libm::log1pf(-unit());
        if -2.0 * libm::log1pf(-unit()) > beyond * beyond {
            return tail(&NORMAL) as f32 + beyond;
        }
    }
}

pub(super) fn exponential(stream: &mut Pcg) -> f64 {
    loop {
        let bits = stream.next_u64() >> 3;
        let layer = usize::from(bits as u8);
        let x = fraction(bits >> 8, 53) * EXPONENTIAL[layer];
        if x < inner(&EXPONENTIAL, layer) {
            return x;
        }
        if layer == 0 {
            return tail(&EXPONENTIAL) - libm::log1p(-stream.next_f64());
        }
        if is_under(|x| libm::exp(-x), &EXPONENTIAL, layer, x, stream.next_f64()) {
            return x;
        }
    }
}
