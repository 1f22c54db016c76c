//! Runs a batch on the CPU interpreter, one primitive at a time.

use super::Batch;
use super::faults::Watch;
use crate::cpu::{self, Array, Term};
use crate::graph::{Binary, Primitive, Resident, State, Value};
use crate::parity::{Arriving, Stored, hooks};
use crate::{Error, HostData, Result};

/// Computes the batch, whose ready inputs must all be in host memory, and gives each kept result
/// the state that `ready` makes of it. Sets `fault` on the first one, unless it is set already.
pub(super) fn run(
    batch: &Batch,
    ready: impl Fn(HostData) -> State,
    fault: &mut Option<Error>,
) -> Result<()> {
    let watch = hooks::watch(batch);
    let mut readers = vec![0_usize; batch.entries.len()];
    // Whether a step goes straight into a sum of its own operation, as a product does into its bias.
    let mut is_addend = vec![false; batch.entries.len()];
    for (position, entry) in batch.entries.iter().enumerate().rev() {
        let adds = match entry.primitive {
            Some(Primitive::View(_)) => is_addend[position] && !entry.kept,
            _ => entry.primitive == Some(Primitive::Binary(Binary::Add)),
        };
        for &input in &entry.inputs {
            let [own, its] = [entry, &batch.entries[input]].map(|it| it.value.operation.number());
            is_addend[input] = adds && own == its && readers[input] == 0;
            readers[input] += 1;
        }
    }
    let mut terms: Vec<Option<Term>> = Vec::with_capacity(batch.entries.len());
    for (position, entry) in batch.entries.iter().enumerate() {
        let value = &entry.value;
        let Some(primitive) = &entry.primitive else {
            let array = in_host_memory(value).map(|data| Array::new(data, &value.shape));
            terms.push(array.map(Term::Held));
            continue;
        };
        let inputs = entry.inputs.iter().map(|&input| {
            readers[input] -= 1;
            match readers[input] {
                0 => terms[input].take(),
                _ => terms[input].clone(),
            }
        });
        let Some(inputs) = inputs.collect() else {
            unreachable!("inputs are brought to the host before the interpreter runs");
        };
        let dtype = match primitive {
            Primitive::Matmul if is_addend[position] => value.dtype.wide(),
            _ => value.dtype,
        };
        let (mut term, refused) = Term::apply(primitive, inputs, dtype, &value.shape)?;
        if dtype != value.dtype {
            term = term.unrounded(value.dtype)?;
        }
        if let (Some(refused), None) = (refused, &fault) {
            *fault = Watch::of(entry).map(|watch| watch.error(refused));
        }
        // It stores nothing else, and needs no judge.
        let is_result = entry.kept || value.marks.is_shown();
        let wanted = is_result && watch.is_some_and(|watch| watch.wants(batch, position));
        if entry.kept || wanted {
            let mut data = term.into_array()?.into_data()?;
            if wanted {
                let elements = Some(Arriving::Now(data.clone()));
                let mut replacements =
                    hooks::launched("the CPU interpreter", vec![Stored { value, elements }])?;
                data = replacements.pop().flatten().unwrap_or(data);
            }
            term = Term::Held(Array::new(data.clone(), &value.shape));
            if entry.kept {
                value.finish(ready(data));
            }
        }
        terms.push((readers[position] > 0).then_some(term));
    }
    Ok(())
}

/// A ready value's elements, unless only a GPU has them.
pub(crate) fn in_host_memory(value: &Value) -> Option<HostData> {
    match &*value.state.lock() {
        State::Ready {
            device: Some(Resident::Interpreted(data)),
            ..
        } => Some(data.clone()),
        State::Ready { host, .. } => host.clone(),
        State::Pending(..) => None,
    }
}

/// The elements of host data, of a constant, or of a view of either: those that need no device.
pub(crate) fn without_device(value: &Value) -> Option<Result<HostData>> {
    let mut lazy = Vec::new();
    let mut next = Some(value.clone());
    let mut base = None;
    while let Some(value) = next.take() {
        match &*value.state.lock() {
            State::Ready { host, .. } => base = Some(Array::new(host.clone()?, &value.shape)),
            State::Pending(primitive, inputs) if primitive.stays_lazy() => {
                lazy.push((primitive.clone(), value.dtype, value.shape.clone()));
                next = inputs.first().cloned();
            }
            State::Pending(..) => return None,
        }
    }
    for (primitive, dtype, shape) in lazy.into_iter().rev() {
        match cpu::evaluate(&primitive, base.into_iter().collect(), dtype, &shape) {
            Ok(result) => base = Some(result.array),
            Err(error) => return Some(Err(error)),
        }
    }
    base.map(Array::into_data)
}
