//! Fourier transforms, as products with a matrix, and the windows that go with them.
//!
//! A complex tensor has a last axis of size 2, and a real one here has a last axis of size 1.

use std::f64::consts::TAU;

use lockstep_core::{DType, Result, Tensor};

use super::call::{dims, ensure, lacks, size_of};
use super::movement::padded;
use super::{Call, Operator, axis_of, op};

/// The matrix of a longer transform would take over a gigabyte.
const MAX_LENGTH: usize = 1 << 13;
/// Where a frequency cancels, an FFT leaves rounding, and a product may leave exact zeros.
/// Vocoders divide its two parts for the phase, and one 0 / 0 would spoil all their sound.
const RESIDUE: f64 = 1e-30;
const WINDOW_ATTRIBUTES: &str = "output_datatype periodic";

pub(super) static STANDARD: &[Operator] = &[
    op("BlackmanWindow", 1, WINDOW_ATTRIBUTES, |c| {
        window(c, &[0.42, -0.5, 0.08])
    })
    .reading(&[0]),
    op("DFT", 3, "axis inverse onesided", dft).reading(&[1, 2]),
    op("HammingWindow", 1, WINDOW_ATTRIBUTES, |c| {
        window(c, &[25.0 / 46.0, -21.0 / 46.0])
    })
    .reading(&[0]),
    op("HannWindow", 1, WINDOW_ATTRIBUTES, |c| {
        window(c, &[0.5, -0.5])
    })
    .reading(&[0]),
    op("STFT", 4, "onesided", stft).reading(&[1, 3]),
];

/// A sum of cosines, with these `weights`.
fn window(c: &Call, weights: &[f64]) -> Result<Tensor> {
    let size = size_of(c.integer(0)?)?;
    ensure(size <= MAX_LENGTH << 7, "the window is too long")?;
    let period = size as f64 - f64::from(c.int("periodic", 1)? == 0);
    let element = |at: usize| {
        let terms = weights.iter().zip(0..);
        terms
            .map(|(weight, k)| weight * (TAU * f64::from(k) * at as f64 / period).cos())
            .sum::<f64>()
    };
    let exact = Tensor::from_vec((0..size).map(element).collect(), [size], c.device)?;
    exact.to_dtype(c.dtype("output_datatype", DType::F32)?)
}

/// The cosine and the sine of `turn` parts in `length` of a circle, exact at its quarters.
fn root_of_unity(turn: usize, length: usize) -> [f64; 2] {
    let (quarter, rest) = (4 * turn / length, 4 * turn % length);
    let (sine, cosine) = (TAU / 4.0 * rest as f64 / length as f64).sin_cos();
    [
        [cosine, sine],
        [-sine, cosine],
        [-cosine, -sine],
        [sine, -cosine],
    ][quarter]
}

/// The first `count` frequencies of `[.., length, parts]`. `sign` is the exponent's.
fn transform(c: &Call, x: &Tensor, count: usize, sign: f64) -> Result<Tensor> {
    let (length, parts) = (x.size(-2)?, x.size(-1)?);
    ensure(
        matches!(parts, 1 | 2),
        "the last axis must be of size 1 or 2",
    )?;
    if !(1..=MAX_LENGTH).contains(&length) {
        return Err(lacks(format!("a transform of length {length}")));
    }
    // For each turn, the matrix that takes a number's two parts to those of its product.
    let rotations = (0..length).flat_map(|turn| {
        let [cosine, sine] = root_of_unity(turn, length);
        [cosine, sign * sine, -sign * sine, cosine]
    });
    let wide = x.dtype().promote(DType::F32);
    let rotations =
        Tensor::from_vec(rotations.collect(), [length, 2, 2], c.device)?.to_dtype(wide)?;
    let turns = c
        .count(length)?
        .unsqueeze(1)?
        .mul(c.count(count)?)?
        .remainder(length as i64)?;
    let matrix = rotations
        .narrow(1, 0, parts)?
        .get(&turns)?
        .transpose(1, 2)?;
    let product = x
        .to_dtype(wide)?
        .flatten(-2, -1)?
        .matmul(&matrix.reshape([length * parts, 2 * count])?)?;
    product.unflatten(-1, [count, 2])?.to_dtype(x.dtype())
}

fn dft(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let default = c.int("axis", if c.opset < 20 { 1 } else { -2 })?;
    let axis = axis_of(c.number(2)?.map_or(default, |it| it.to_i64()), x.rank())?;
    let (signal, is_inverse, is_half) = (
        x.movedim(axis, -2)?,
        c.flag("inverse")?,
        c.flag("onesided")?,
    );
    if is_inverse && is_half {
        return Err(lacks("the inverse of a one-sided transform"));
    }
    let size = signal.size(-2)? as i64;
    let length = size_of(c.number(1)?.map_or(size, |it| it.to_i64()))?;
    let signal = padded(&signal, &[(0, 0), (0, length as i64 - size)], 0)?;
    let result = match is_inverse {
        true => transform(c, &signal, length, 1.0)?.div(length as f64)?,
        false => transform(
            c,
            &signal,
            if is_half { length / 2 + 1 } else { length },
            -1.0,
        )?,
    };
    result.movedim(-2, axis)
}

fn stft(c: &Call) -> Result<Tensor> {
    let (signal, window) = (c.input(0)?, c.optional(2)?);
    let signal = if signal.rank() == 2 {
        signal.unsqueeze(2)?
    } else {
        signal
    };
    dims::<3>(&signal)?;
    let length = window
        .as_ref()
        .map_or_else(|| size_of(c.integer(3)?), |it| Ok(it.numel()))?;
    let mut frames = signal.unfold(1, length, size_of(c.integer(1)?)?)?;
    if let Some(window) = window {
        frames = frames.mul(window)?;
    }
    let count = if c.int("onesided", 1)? == 0 {
        length
    } else {
        length / 2 + 1
    };
    transform(c, &frames.transpose(2, 3)?, count, -1.0)?.add(RESIDUE)
}
