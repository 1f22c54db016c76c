//! Between floats and their codes, where a number is `scale · (code - zero_point)`.

use lockstep_core::{DType, Result, Shape, Tensor};

use super::call::{column, ensure, lacks, size_of};
use super::indexing::gather;
use super::{Call, Operator, axis_of, multi, op, values};
use crate::value::Value;

pub(super) static STANDARD: &[Operator] = &[
    op(
        "DequantizeLinear",
        3,
        "axis block_size output_dtype",
        dequantize_linear,
    ),
    multi("DynamicQuantizeLinear", 1, "", |c| {
        values(quantize_dynamically(&c.input(0)?)?)
    }),
    op(
        "QuantizeLinear",
        3,
        "axis block_size output_dtype precision saturate",
        quantize_linear,
    ),
];

pub(super) static MICROSOFT: &[Operator] = &[
    op("DequantizeLinear", 3, "axis", dequantize_linear),
    op(
        "GatherBlockQuantized",
        4,
        "bits block_size gather_axis quantize_axis",
        gather_blocks,
    ),
    op("QuantizeLinear", 3, "axis", quantize_linear),
];

/// The codes of so many `bits` in `bytes`, from each byte's low end up, along the last axis.
pub(super) fn unpacked(bytes: &Tensor, bits: usize) -> Result<Tensor> {
    ensure(bytes.dtype() == DType::U8, "packed codes must be uint8")?;
    match bits {
        8 => Ok(bytes.clone()),
        2 | 4 => {
            let shifts = Tensor::arange(0, 8, bits as i64, DType::I32, bytes.device())?;
            let shifted = bytes
                .to_dtype(DType::I32)?
                .unsqueeze(-1)?
                .bitwise_right_shift(shifts)?;
            shifted.bitwise_and((1 << bits) - 1)?.flatten(-2, -1)
        }
        _ => Err(lacks(format!("codes of {bits} bits"))),
    }
}

/// Four-bit codes as the numbers that they are in two's complement, if they are signed.
fn with_sign(codes: Tensor, is_signed: bool) -> Result<Tensor> {
    if is_signed {
        codes.bitwise_xor(8)?.sub(8)
    } else {
        Ok(codes)
    }
}

/// Input `at`, which may be of four-bit integers.
fn codes(c: &Call, at: usize) -> Result<Tensor> {
    let Value::Nibbles(weight) = c.value(at) else {
        return c.input(at);
    };
    let all = unpacked(&weight.bytes, 4)?.narrow(0, 0, weight.shape.numel())?;
    with_sign(all, weight.is_signed)?.reshape(&weight.shape)
}

/// A scale or a zero point, shaped to broadcast to `shape`. There is one for all, or one for each
/// position of `axis`, or with a `block` size one for each run of so many along it.
pub(super) fn spread(parameter: &Tensor, shape: &Shape, axis: i64, block: usize) -> Result<Tensor> {
    if parameter.numel() == 1 {
        return parameter.reshape(&Shape::default());
    }
    let axis = axis_of(axis, shape.len())?;
    let spread = match block {
        0 => column(parameter, shape.len() - 1 - axis as usize)?,
        _ => parameter
            .repeat_interleave(block, axis)?
            .narrow(axis, 0, shape[axis as usize])?,
    };
    ensure(
        spread.shape().expands_to(shape),
        "the scales or zero points do not suit the codes",
    )?;
    Ok(spread)
}

/// Input `at` of a `QuantizeLinear` or a `DequantizeLinear`, for codes of this `shape`.
fn parameter(c: &Call, at: usize, shape: &Shape) -> Result<Option<Tensor>> {
    let (axis, block) = (c.int("axis", 1)?, size_of(c.int("block_size", 0)?)?);
    c.is_given(at)
        .then(|| spread(&codes(c, at)?, shape, axis, block))
        .transpose()
}

/// `codes - zero_point`, as `dtype`.
pub(super) fn centred(codes: &Tensor, zero_point: Option<Tensor>, dtype: DType) -> Result<Tensor> {
    let codes = codes.to_dtype(dtype)?;
    zero_point.map_or(Ok(codes.clone()), |zero| codes.sub(zero.to_dtype(dtype)?))
}

fn dequantize_linear(c: &Call) -> Result<Tensor> {
    let x = codes(c, 0)?;
    let scale = parameter(c, 1, x.shape())?.ok_or_else(|| Value::Absent.no_tensor())?;
    let numbers = centred(&x, parameter(c, 2, x.shape())?, DType::F32)?.mul(&scale)?;
    numbers.to_dtype(c.dtype("output_dtype", scale.dtype())?)
}

/// The codes of `dtype` that are nearest to these numbers of `steps` from the zero point.
pub(super) fn rounded(steps: &Tensor, zero_point: Option<Tensor>, dtype: DType) -> Result<Tensor> {
    let (least, greatest) = match dtype {
        DType::U8 => (0, 255),
        DType::I8 => (-128, 127),
        DType::I16 => (-32_768, 32_767),
        _ => return Err(lacks(format!("codes of {dtype}"))),
    };
    let steps = steps.round()?.to_dtype(DType::F32)?;
    let codes = zero_point.map_or(Ok(steps.clone()), |zero| steps.add(zero))?;
    codes.clamp(least, greatest)?.to_dtype(dtype)
}

fn quantize_linear(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let dtype = c.dtype(
        "output_dtype",
        c.optional(2)?.map_or(DType::U8, |it| it.dtype()),
    )?;
    let scale = parameter(c, 1, x.shape())?.ok_or_else(|| Value::Absent.no_tensor())?;
    let precision = c.dtype("precision", scale.dtype())?;
    let steps = x.to_dtype(precision)?.div(scale.to_dtype(precision)?)?;
    rounded(&steps, parameter(c, 2, x.shape())?, dtype)
}

/// Bytes that span the range of `x` and zero, with their scale and their zero point.
pub(super) fn quantize_dynamically(x: &Tensor) -> Result<[Tensor; 3]> {
    let (least, greatest) = (x.min(..)?.clamp_max(0)?, x.max(..)?.clamp_min(0)?);
    let scale = greatest
        .eq(&least)?
        .if_else(1, greatest.sub(&least)?.div(255)?)?;
    let zero_point = rounded(&least.neg()?.div(&scale)?, None, DType::U8)?;
    Ok([
        rounded(&x.div(&scale)?, Some(zero_point.clone()), DType::U8)?,
        scale,
        zero_point,
    ])
}

/// Rows of a quantised table. Only those are expanded.
fn gather_blocks(c: &Call) -> Result<Tensor> {
    let (index, rank) = (c.input(1)?, c.value(0).shape()?.len());
    let along = |name, default| axis_of(c.int(name, default)?, rank);
    if along("gather_axis", 0)? != 0 || along("quantize_axis", 1)? as usize != (rank - 1).max(1) {
        return Err(lacks(
            "a table that is not gathered by rows and quantised along its last axis",
        ));
    }
    let bits = c.size_or("bits", 4)?;
    let rows = |at| match c.value(at) {
        Value::Nibbles(table) if table.shape.last().is_some_and(|size| size % 2 == 0) => {
            let last = table.shape.len() - 1;
            let bytes = table
                .bytes
                .reshape(&table.shape.with(last, table.shape[last] / 2))?;
            with_sign(unpacked(&gather(&bytes, 0, &index)?, 4)?, table.is_signed)
        }
        Value::Nibbles(_) => gather(&codes(c, at)?, 0, &index),
        _ => unpacked(&gather(&c.input(at)?, 0, &index)?, bits),
    };
    let (codes, scales) = (rows(0)?, gather(&c.input(2)?, 0, &index)?);
    let block = c.size_or("block_size", 128)?;
    let by_code = |blocks: &Tensor| spread(blocks, codes.shape(), -1, block);
    let zero_point = match c.value(0) {
        _ if c.is_given(3) => Some(by_code(&rows(3)?)?),
        Value::Nibbles(_) => None,
        _ => Some(Tensor::full([], 1 << (bits - 1), DType::F32, c.device)?),
    };
    centred(&codes, zero_point, DType::F32)?
        .mul(by_code(&scales)?)?
        .to_dtype(scales.dtype())
}
