//! Gathers and scatters. A negative index counts from the end, and one that is out of range is an
//! error.

use lockstep_core::{DType, Index, Result, ScatterReduce, Shape, Tensor};

use super::call::{column, ensure, lacks};
use super::{Call, Operator, Values, multi, op, values};
use crate::value::{Value, at_once};

pub(super) static STANDARD: &[Operator] = &[
    op("Compress", 2, "axis", compress).reading(&[1]),
    op("Gather", 2, "axis", |c| {
        let x = c.input(0)?;
        let axis = c.axis(0, x.rank())?;
        match c.value(1).number() {
            Some(position) if c.value(1).shape()?.is_empty() => x.select(axis, position.to_i64()),
            _ => gather(&x, axis, &c.input(1)?),
        }
    }),
    op("GatherElements", 2, "axis", |c| {
        let x = c.input(0)?;
        let axis = c.axis(0, x.rank())?;
        x.gather(axis, &from_start(&c.input(1)?, x.size(axis)?)?)
    }),
    op("GatherND", 2, "batch_dims", |c| {
        gather_nd(c, &c.input(0)?, &c.input(1)?, c.int("batch_dims", 0)?)
    }),
    multi("NonZero", 1, "", nonzero).reading(&[0]),
    op("Scatter", 3, "axis", scatter_elements),
    op("ScatterElements", 3, "axis reduction", scatter_elements),
    op("ScatterND", 3, "reduction", scatter_nd),
    op("TensorScatter", 3, "axis mode", tensor_scatter),
];

/// The slices along `axis` that `index` names, with its axes in that one's place.
pub(super) fn gather(x: &Tensor, axis: isize, index: &Tensor) -> Result<Tensor> {
    let mut indices = vec![Index::from(..); axis as usize];
    indices.push(Index::Tensor(positions(index)?.reshape([index.numel()])?));
    x.get(indices)?
        .reshape(&x.shape().spliced(axis as usize, index.shape()))
}

/// Refuses what an index would take for a mask.
fn positions(index: &Tensor) -> Result<&Tensor> {
    let is_index = matches!(index.dtype(), DType::I32 | DType::I64);
    ensure(is_index, "an index must be int32 or int64").map(|()| index)
}

/// An index that is below `-size` stays negative, and so is refused.
fn from_start(index: &Tensor, size: usize) -> Result<Tensor> {
    positions(index)?
        .lt(0)?
        .if_else(index.add(size as i64)?, index)
}

fn gather_nd(c: &Call, x: &Tensor, index: &Tensor, batch_axes: i64) -> Result<Tensor> {
    let outer = index.rank().saturating_sub(1);
    ensure(
        (0..=outer as i64).contains(&batch_axes),
        "there are too few axes for batch_dims",
    )?;
    ensure(
        index.size(-1)? <= x.rank(),
        "an index has more coordinates than there are axes",
    )?;
    // With an axis before all others, no index is a lone position.
    let coordinates = positions(index)?.unsqueeze(0)?.unbind(-1)?;
    let batch = (0..batch_axes as usize)
        .map(|axis| column(&c.count(index.shape()[axis])?, outer - 1 - axis));
    let all = batch.chain(coordinates.into_iter().map(Ok));
    let indices = all
        .map(|it| it.map(Index::Tensor))
        .collect::<Result<Vec<_>>>()?;
    x.get(indices)?.select(0, 0)
}

/// The position of each element of input `at` that is not zero, in the rows of a matrix on the
/// host.
fn true_positions(c: &Call, at: usize) -> Result<Tensor> {
    let x = c.known(at)?.on(&c.devices.host)?;
    at_once(if x.rank() == 0 { x.unsqueeze(0)? } else { x }.nonzero())
}

fn nonzero(c: &Call) -> Result<Values> {
    values([Value::settled(&true_positions(c, 0)?.t()?)?])
}

fn compress(c: &Call) -> Result<Tensor> {
    let x = c.input(0)?;
    let x = if c.has("axis") {
        x
    } else {
        x.reshape([x.numel()])?
    };
    let kept = c.tensor(&Value::settled(&true_positions(c, 1)?.select(1, 0)?)?)?;
    x.index_select(c.axis(0, x.rank())?, &kept)
}

/// How a scatter combines an element with what is there, if it does.
fn reduction(c: &Call) -> Result<Option<ScatterReduce>> {
    match c.text("reduction", "none")? {
        "none" => Ok(None),
        "add" => Ok(Some(ScatterReduce::Sum)),
        "max" => Ok(Some(ScatterReduce::Max)),
        "min" => Ok(Some(ScatterReduce::Min)),
        other => Err(lacks(format!("the reduction {other:?}"))),
    }
}

fn scatter_elements(c: &Call) -> Result<Tensor> {
    let (x, updates) = (c.input(0)?, c.input(2)?);
    let axis = c.axis(0, x.rank())?;
    let index = from_start(&c.input(1)?, x.size(axis)?)?;
    match reduction(c)? {
        None => x.scatter(axis, &index, updates),
        Some(reduce) => x.scatter_reduce(axis, &index, &updates, reduce, true),
    }
}

fn scatter_nd(c: &Call) -> Result<Tensor> {
    let (x, index) = (c.input(0)?, c.input(1)?);
    let split = x.shape().split_at_checked(index.size(-1)?);
    ensure(
        split.is_some(),
        "an index has more coordinates than there are axes",
    )?;
    let [outer, inner] = <[_; 2]>::from(split.unwrap_or_default()).map(Shape::from);
    // Gathering each slice's number checks every coordinate against its own axis.
    let numbers = c.count(outer.numel())?.reshape(&outer)?;
    let rows = gather_nd(c, &numbers, &index, 0)?;
    let updates = c.input(2)?.reshape([rows.numel(), inner.numel()])?;
    let (slices, rows) = (
        x.reshape([outer.numel(), inner.numel()])?,
        rows.reshape([rows.numel()])?,
    );
    let result = match reduction(c)? {
        None => slices.index_copy(0, &rows, updates)?,
        Some(reduce) => slices.index_reduce(0, &rows, &updates, reduce, true)?,
    };
    result.reshape(x.shape())
}

fn tensor_scatter(c: &Call) -> Result<Tensor> {
    let (cache, update) = (c.input(0)?, c.input(1)?);
    let axis = c.axis(-2, cache.rank())?;
    let mut places = column(
        &c.count(update.size(axis)?)?,
        cache.rank() - 1 - axis as usize,
    )?;
    if let Some(starts) = c.optional(2)? {
        places = places.add(column(&starts, cache.rank() - 1)?)?;
    }
    match c.text("mode", "linear")? {
        "linear" => {}
        "circular" => places = places.remainder(cache.size(axis)? as i64)?,
        other => return Err(lacks(format!("the mode {other:?}"))),
    }
    cache.scatter(axis, &places.expand(update.shape())?, update)
}
