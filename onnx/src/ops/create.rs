//! Tensors made from sizes and numbers, and a tensor's sizes as a tensor.

use lockstep_core::{DType, Generator, Result, Shape, Tensor};

use super::call::{dims, ensure, shape_of, size_of};
use super::{Call, Operator, Values, multi, op, values};
use crate::value::Value;

pub(super) static STANDARD: &[Operator] = &[
    op("ConstantOfShape", 1, "value", |c| match c.optional(1)? {
        Some(element) => element.reshape(&Shape::default())?.expand(&c.shape(0)?),
        None => Tensor::zeros(c.shape(0)?, DType::F32, c.device),
    })
    .reading(&[0]),
    op("EyeLike", 1, "dtype k", eye),
    op("OneHot", 3, "axis", one_hot).reading(&[1]),
    op("RandomNormal", 0, "dtype mean scale seed shape", normal).random(),
    op("RandomNormalLike", 1, "dtype mean scale seed", normal).random(),
    op("RandomUniform", 0, "dtype high low seed shape", uniform).random(),
    op("RandomUniformLike", 1, "dtype high low seed", uniform).random(),
    op("Range", 3, "stash_type", range).reading(&[0, 1, 2]),
    multi("Shape", 1, "start end", shape),
    multi("Size", 1, "", |c| {
        values([Value::scalar(
            c.value(0).shape()?.numel() as i64,
            DType::I64,
        )?])
    }),
];

fn shape(c: &Call) -> Result<Values> {
    let shape = c.value(0).shape()?;
    let rank = shape.len() as i64;
    let place = |at: i64| (if at < 0 { at + rank } else { at }).clamp(0, rank) as usize;
    let sizes = shape.get(place(c.int("start", 0)?)..place(c.int("end", rank)?));
    let sizes = sizes.unwrap_or_default().iter().map(|&size| size as i64);
    values([Value::ints(sizes.collect())])
}

fn eye(c: &Call) -> Result<Tensor> {
    let like = c.input(0)?;
    let [rows, columns] = dims(&like)?;
    let offsets = c.count(columns)?.sub(c.count(rows)?.unsqueeze(1)?)?;
    offsets
        .eq(c.int("k", 0)?)?
        .to_dtype(c.dtype("dtype", like.dtype())?)
}

fn one_hot(c: &Call) -> Result<Tensor> {
    let (classes, depth, choices) = (
        c.input(0)?.to_dtype(DType::I64)?,
        c.integer(1)?,
        c.input(2)?,
    );
    ensure(
        *choices.shape() == [2],
        "expected one value for off, and one for on",
    )?;
    let classes = classes.lt(0)?.if_else(classes.add(depth)?, &classes)?;
    let is_on = classes.unsqueeze(-1)?.eq(c.count(size_of(depth)?)?)?;
    let is_on = is_on.movedim(-1, c.axis(-1, is_on.rank())?)?;
    is_on.if_else(choices.select(0, 1)?, choices.select(0, 0)?)
}

fn range(c: &Call) -> Result<Tensor> {
    let dtype = c.known(0)?.data.dtype();
    let number = |at| c.number(at)?.ok_or_else(|| Value::Absent.no_tensor());
    let (start, end, step) = (number(0)?, number(1)?, number(2)?);
    let steps = (end.to_f64() - start.to_f64()) / step.to_f64();
    ensure(steps.is_finite(), "the range has no end")?;
    size_of(steps.max(0.0) as i64)?;
    match steps > 0.0 {
        true => Tensor::arange(start, end, step, dtype, c.device),
        false => Tensor::zeros([0], dtype, c.device),
    }
}

fn normal(c: &Call) -> Result<Tensor> {
    let (mean, deviation) = (c.float("mean", 0.0)?, c.float("scale", 1.0)?);
    drawn(c, &|x, generator| {
        x.normal_(mean, deviation, generator).map(drop)
    })
}

fn uniform(c: &Call) -> Result<Tensor> {
    let (low, high) = (c.float("low", 0.0)?, c.float("high", 1.0)?);
    drawn(c, &|x, generator| {
        x.uniform_(low, high, generator).map(drop)
    })
}

/// A session has one stream of numbers, which starts from the first seed that a node gives it.
fn drawn(c: &Call, fill: &dyn Fn(&Tensor, &mut Generator) -> Result<()>) -> Result<Tensor> {
    let (shape, dtype) = match c.optional(0)? {
        Some(like) => (like.shape().clone(), like.dtype()),
        None => (shape_of(c.ints("shape")?.unwrap_or_default())?, DType::F32),
    };
    let x = Tensor::zeros(shape, c.dtype("dtype", dtype)?, c.device)?;
    let seed = c.has("seed").then(|| c.float("seed", 0.0)).transpose()?;
    let fresh = || seed.map_or_else(Generator::default, |seed| Generator::new(seed as u64));
    fill(&x, c.devices.generator.lock().get_or_insert_with(fresh))?;
    Ok(x)
}
