//! Sequences of tensors, and optional values. Both exist only inside a graph.

use lockstep_core::binding::refusal;
use lockstep_core::{DType, Result, Tensor};

use super::call::size_of;
use super::movement::concat;
use super::{ANY, Call, Operator, Values, multi, op, values};
use crate::value::Value;

pub(super) static STANDARD: &[Operator] = &[
    op("ConcatFromSequence", 1, "axis new_axis", |c| {
        let parts = items(c)?
            .iter()
            .map(|it| c.tensor(it))
            .collect::<Result<Vec<_>>>()?;
        match c.flag("new_axis")? {
            true => Tensor::stack(
                &parts,
                c.axis(0, parts.first().map_or(0, Tensor::rank) + 1)?,
            ),
            false => concat(parts, c.int("axis", 0)?),
        }
    }),
    multi("OptionalGetElement", 1, "", |c| {
        values([c.value(0).clone()])
    }),
    multi("OptionalHasElement", 1, "", |c| {
        values([Value::scalar(c.is_given(0), DType::Bool)?])
    }),
    multi("SequenceAt", 2, "", |c| {
        values([items(c)?[position(c, 1, 0)?].clone()])
    })
    .reading(&[1]),
    multi("SequenceConstruct", ANY, "", |c| {
        sequence(c.inputs.to_vec())
    }),
    multi("SequenceEmpty", 0, "dtype", |_| sequence(Vec::new())),
    multi("SequenceErase", 2, "", |c| {
        let mut all = items(c)?.to_vec();
        all.remove(position(c, 1, 0)?);
        sequence(all)
    })
    .reading(&[1]),
    multi("SequenceInsert", 3, "", |c| {
        let mut all = items(c)?.to_vec();
        all.insert(position(c, 2, 1)?, c.value(1).clone());
        sequence(all)
    })
    .reading(&[2]),
    multi("SequenceLength", 1, "", |c| {
        values([Value::scalar(items(c)?.len() as i64, DType::I64)?])
    }),
    multi("SplitToSequence", 2, "axis keepdims", split).reading(&[1]),
];

fn items<'a>(c: &'a Call) -> Result<&'a [Value]> {
    match c.value(0) {
        Value::Sequence(items) => Ok(items),
        _ => Err(refusal("expected a sequence")),
    }
}

fn sequence(items: Vec<Value>) -> Result<Values> {
    items.iter().try_for_each(|item| item.shape().map(drop))?;
    values([Value::Sequence(items.into())])
}

/// The position that input `at` names, or else the last. It may be `beyond` the last item.
fn position(c: &Call, at: usize, beyond: i64) -> Result<usize> {
    let len = items(c)?.len() as i64;
    let given = c.number(at)?.map_or(len + beyond - 1, |it| it.to_i64());
    match if given < 0 { given + len } else { given } {
        position if (0..len + beyond).contains(&position) => Ok(position as usize),
        _ => Err(refusal(format!(
            "position {given} is out of range for a sequence of {len}"
        ))),
    }
}

fn split(c: &Call) -> Result<Values> {
    let x = c.input(0)?;
    let axis = c.axis(0, x.rank())?;
    let parts = match c.list(1, "split")? {
        None if c.int("keepdims", 1)? == 0 => x.unbind(axis)?,
        None => x.split(1, axis)?,
        Some(_) if c.known(1)?.shape.is_empty() => x.split(size_of(c.integer(1)?)?, axis)?,
        Some(sizes) => x.split_with_sizes(
            &sizes.into_iter().map(size_of).collect::<Result<Vec<_>>>()?,
            axis,
        )?,
    };
    sequence(parts.into_iter().map(Value::from).collect())
}
