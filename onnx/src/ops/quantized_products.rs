//! Products and convolutions of quantised operands.
//!
//! A sum that goes on as a float is made in float32, by the tiled kernels. Each product of two
//! codes is exact there, and so is a sum up to 2²⁴, past which it is rounded as its conversion
//! would be.

use lockstep_core::{DType, Result, Tensor};

use super::call::{column, ensure, lacks};
use super::convolution::{ATTRIBUTES, convolve};
use super::quantization::{centred, quantize_dynamically, rounded, spread, unpacked};
use super::{Call, Operator, op};

pub(super) static STANDARD: &[Operator] = &[
    op("ConvInteger", 4, ATTRIBUTES, |c| {
        convolution(c, [0, 2], [1, 3], DType::I32)
    }),
    op("MatMulInteger", 4, "", |c| {
        product(c, [0, 2], [1, 3], DType::I32)
    }),
    op("QLinearConv", 9, ATTRIBUTES, |c| {
        let sums = convolution(c, [0, 2], [3, 5], DType::F32)?;
        let by_channel = |x: Tensor| column(&x, sums.rank() - 2);
        let bias = c.optional(8)?.map(by_channel).transpose()?;
        let scale = by_channel(c.input(1)?.mul(c.input(4)?)?)?;
        requantized(
            c,
            &bias
                .map_or(Ok(sums.clone()), |bias| sums.add(bias))?
                .mul(scale)?,
        )
    }),
    op("QLinearMatMul", 8, "", |c| {
        requantized(
            c,
            &rescaled_product(
                c,
                Operands {
                    a: [0, 1, 2],
                    b: [3, 4, 5],
                },
            )?,
        )
    }),
];

pub(super) static MICROSOFT: &[Operator] = &[
    op("DynamicQuantizeMatMul", 5, "", |c| {
        let [codes, scale, zero_point] = quantize_dynamically(&c.input(0)?)?;
        let sums = centred(&codes, Some(zero_point), DType::F32)?.matmul(&operand(
            c,
            [1, 3],
            -1,
            DType::F32,
        )?)?;
        c.plus(sums.mul(scale.mul(c.input(2)?)?)?, 4)
    }),
    op(
        "MatMulBnb4",
        3,
        "K N block_size quant_type training_mode transB",
        bitsandbytes,
    ),
    op("MatMulIntegerToFloat", 7, "", |c| {
        let numbers = rescaled_product(
            c,
            Operands {
                a: [0, 2, 4],
                b: [1, 3, 5],
            },
        )?;
        c.plus(numbers, 6)?.to_dtype(c.input(2)?.dtype())
    }),
    // `accuracy_level` allows less precision than there is here.
    op(
        "MatMulNBits",
        6,
        "K N accuracy_level bits block_size",
        blocks,
    ),
];

static IN_FLOATS: &[Operator] = &[
    op("ConvInteger", 4, ATTRIBUTES, |c| {
        convolution(c, [0, 2], [1, 3], DType::F32)
    }),
    op("MatMulInteger", 4, "", |c| {
        product(c, [0, 2], [1, 3], DType::F32)
    }),
];

/// What can stand for the operator called `name`, if its result is only cast to float32.
pub(crate) fn summed_in_floats(name: &str) -> Option<&'static Operator> {
    IN_FLOATS.iter().find(|operator| operator.name == name)
}

/// A scale or a zero point of a matrix. A vector of them runs along `axis`.
fn parameter(c: &Call, at: usize, of: &Tensor, axis: i64) -> Result<Option<Tensor>> {
    let shaped = |it: Tensor| {
        if it.rank() > 1 {
            Ok(it)
        } else {
            spread(&it, of.shape(), axis, 0)
        }
    };
    c.optional(at)?.map(shaped).transpose()
}

/// One input's codes less another's zero points.
fn operand(c: &Call, [codes, zero_point]: [usize; 2], axis: i64, dtype: DType) -> Result<Tensor> {
    let codes = c.input(codes)?;
    centred(&codes, parameter(c, zero_point, &codes, axis)?, dtype)
}

fn product(c: &Call, a: [usize; 2], b: [usize; 2], dtype: DType) -> Result<Tensor> {
    operand(c, a, -2, dtype)?.matmul(&operand(c, b, -1, dtype)?)
}

fn convolution(c: &Call, x: [usize; 2], weight: [usize; 2], dtype: DType) -> Result<Tensor> {
    convolve(
        c,
        &operand(c, x, 1, dtype)?,
        &operand(c, weight, 0, dtype)?,
        None,
    )
}

/// Which inputs are the codes, the scales and the zero points of two matrices.
pub(super) struct Operands {
    pub a: [usize; 3],
    pub b: [usize; 3],
}

/// The product of the numbers that two matrices of codes stand for, in float32.
pub(super) fn rescaled_product(c: &Call, Operands { a, b }: Operands) -> Result<Tensor> {
    let sums = product(c, [a[0], a[2]], [b[0], b[2]], DType::F32)?;
    let scale = |at, axis| {
        parameter(c, at, &sums, axis)?.map_or_else(|| c.input(at), |it| it.to_dtype(DType::F32))
    };
    sums.mul(scale(a[1], -2)?.mul(scale(b[1], -1)?)?)
}

/// `numbers` as codes, whose scale and zero point are inputs 6 and 7.
fn requantized(c: &Call, numbers: &Tensor) -> Result<Tensor> {
    let zero_point = c.input(7)?;
    rounded(
        &numbers.div(c.input(6)?)?,
        Some(zero_point.clone()),
        zero_point.dtype(),
    )
}

/// `MatMulNBits`: a product with the transpose of `[N, K]`, whose rows are quantised in blocks.
fn blocks(c: &Call) -> Result<Tensor> {
    if c.is_given(4) {
        return Err(lacks("its input g_idx"));
    }
    let (x, weight) = (c.input(0)?, c.input(1)?);
    let weight = if weight.dtype().is_float() {
        weight
    } else {
        expanded(c, &weight)?
    };
    x.linear(
        &weight.narrow(1, 0, c.size("K")?)?.to_dtype(x.dtype())?,
        c.optional(5)?.as_ref(),
    )
}

fn expanded(c: &Call, bytes: &Tensor) -> Result<Tensor> {
    let (rows, block, bits) = (c.size("N")?, c.size("block_size")?, c.size_or("bits", 4)?);
    let count = c.size("K")?.div_ceil(block);
    let codes = unpacked(bytes, bits)?.reshape([rows, count, block])?;
    let zero_points = match c.optional(3)? {
        None => Tensor::full([rows, count], 1 << (bits - 1), DType::F32, c.device)?,
        Some(given) if given.dtype().is_float() => given.reshape([rows, count])?,
        Some(given) => unpacked(&given.reshape([rows as i64, -1])?, bits)?.narrow(1, 0, count)?,
    };
    let scales = c.input(2)?.reshape([rows, count, 1])?;
    centred(&codes, Some(zero_points.unsqueeze(2)?), DType::F32)?
        .mul(scales)?
        .flatten(1, 2)
}

/// The numbers that the codes of bitsandbytes' FP4 stand for, in twelfths. The next eight are their
/// negatives.
const FP4: [f32; 8] = [0.0, 0.0625, 8.0, 12.0, 4.0, 6.0, 2.0, 3.0];
/// Those of NF4, which are quantiles of a normal distribution (Dettmers and others, 2023).
const NF4: [f32; 16] = [
    -1.0,
    -0.696_192_8,
    -0.525_073_05,
    -0.394_917_5,
    -0.284_441_38,
    -0.184_773_43,
    -0.091_050_036,
    0.0,
    0.079_580_3,
    0.160_930_2,
    0.246_112_3,
    0.337_915_24,
    0.440_709_83,
    0.562_617,
    0.722_956_84,
    1.0,
];

fn bitsandbytes(c: &Call) -> Result<Tensor> {
    c.only("transB", 1)?;
    let levels = match c.int("quant_type", -1)? {
        0 => [FP4.map(|it| it / 12.0), FP4.map(|it| it / -12.0)].concat(),
        1 => NF4.to_vec(),
        other => return Err(lacks(format!("quant_type={other}"))),
    };
    let (x, bytes, shape) = (c.input(0)?, c.input(1)?, [c.size("N")?, c.size("K")?]);
    ensure(bytes.rank() == 1, "expected a vector of packed codes")?;
    // The first of a byte's two codes is in its high half.
    let codes = unpacked(&bytes.unsqueeze(1)?, 4)?.flip(1)?.flatten(0, 1)?;
    let codes = codes.narrow(0, 0, shape[0].saturating_mul(shape[1]))?;
    let numbers = Tensor::from_vec(levels, [16], c.device)?.index_select(0, &codes)?;
    let weight = numbers.mul(spread(
        &c.input(2)?,
        codes.shape(),
        0,
        c.size("block_size")?,
    )?)?;
    x.linear(&weight.reshape(shape)?.to_dtype(x.dtype())?, None)
}
