//! The numbers that quantised blocks stand for.

use half::f16;
use lockstep_compiler::graph::{Plane, Quantization, Scaling};

use super::Array;
use crate::base::filled;
use crate::{HostData, Result, Shape};

/// As float32.
pub(super) fn dequantize(format: Quantization, bytes: Array, shape: &Shape) -> Result<Array> {
    let (bytes, mut numbers) = (bytes.into_data()?, filled(0.0_f32, shape.numel())?);
    let (planes, scaling) = (Vec::from_iter(format.planes()), format.scaling());
    let middle = (1 << (format.bits() - 1)) as f32;
    let mut codes = vec![0; format.block_len()];
    let blocks = bytes.bytes().chunks_exact(format.block_bytes());
    for (block, numbers) in blocks.zip(numbers.chunks_exact_mut(codes.len())) {
        unpack(&planes, block, &mut codes);
        if scaling == Scaling::Signed {
            codes.iter_mut().for_each(|code| *code ^= 0x80);
        }
        for (part, (codes, numbers)) in codes.chunks(16).zip(numbers.chunks_mut(16)).enumerate() {
            let [scale, zero, minimum] = factors(scaling, block, part, middle);
            for (number, &code) in numbers.iter_mut().zip(codes) {
                *number = scale * (f32::from(code) - zero) + minimum;
            }
        }
    }
    Ok(Array::new(HostData::from_vec(numbers), shape))
}

fn unpack(planes: &[Plane], block: &[u8], codes: &mut [u8]) {
    codes.fill(0);
    let mut below = 0;
    for &Plane { start, bits, run } in planes {
        let runs = block[start..].chunks(run);
        for (codes, bytes) in codes.chunks_mut(run * 8 / bits).zip(runs) {
            for (field, codes) in codes.chunks_mut(run).enumerate() {
                for (code, byte) in codes.iter_mut().zip(bytes) {
                    *code |= (byte >> (field * bits) & u8::MAX >> (8 - bits)) << below;
                }
            }
        }
        below += bits;
    }
}

/// The scale, the zero point and the minimum for one `part` of 16 codes. Adding -0 changes nothing.
fn factors(scaling: Scaling, block: &[u8], part: usize, middle: f32) -> [f32; 3] {
    let pair = |at: usize| u16::from_le_bytes([block[at], block[at + 1]]);
    let half = |at: usize| f16::from_bits(pair(at)).to_f32();
    match scaling {
        Scaling::Centred | Scaling::Signed => [half(0), middle, -0.0],
        Scaling::WithMinimum => [half(0), 0.0, half(2)],
        Scaling::NestedWithMinimum => {
            let [scales, minimums, shared] = [4, 8, 12].map(|at| block[at + part / 2 % 4]);
            let [scale, minimum] = match part {
                ..8 => [scales & 63, minimums & 63],
                _ => [
                    shared & 15 | scales >> 6 << 4,
                    shared >> 4 | minimums >> 6 << 4,
                ],
            };
            [
                half(0) * f32::from(scale),
                0.0,
                -(half(2) * f32::from(minimum)),
            ]
        }
        Scaling::Nested => {
            let end = block.len() - 2;
            [
                half(end) * f32::from(block[end - 16 + part].cast_signed()),
                middle,
                -0.0,
            ]
        }
        Scaling::ZeroPoint => {
            let scale = f32::from_bits(u32::from(pair(2)) << 16 | u32::from(pair(0)));
            [scale, pair(4).into(), -0.0]
        }
    }
}
