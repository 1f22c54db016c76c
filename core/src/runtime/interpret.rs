//! Runs a batch on the CPU interpreter, one primitive at a time.

use lockstep_compiler::graph::{Binary, Primitive};

use super::error_buffer::DeviceAssert;
use super::observer::Observers;
use super::value::{Resident, State, Value};
use super::{Arriving, Batch, Stored, Want};
use crate::interpreter::{self, Array, Term};
use crate::{Error, HostData, Result};

/// Computes the batch, whose ready inputs must all be in host memory, and gives each live-out result
/// the state that `ready` makes of it. Sets `fault` on the first one, unless it is set already.
pub(super) fn run(
    batch: &Batch,
    observers: &Observers,
    ready: impl Fn(HostData) -> State,
    fault: &mut Option<Error>,
) -> Result<()> {
    let nodes = &batch.graph.nodes;
    let mut readers = vec![0_usize; nodes.len()];
    // Whether a step goes straight into a sum of its own operation, as a product does into its bias.
    let mut is_addend = vec![false; nodes.len()];
    for (position, node) in nodes.iter().enumerate().rev() {
        let adds = match node.primitive {
            Primitive::View(_) => is_addend[position] && !node.live_out,
            _ => node.primitive == Primitive::Binary(Binary::Add),
        };
        for &input in &node.inputs {
            let [own, its] = [position, input].map(|it| batch.values[it].operation.number());
            is_addend[input] = adds && own == its && readers[input] == 0;
            readers[input] += 1;
        }
    }
    let mut terms: Vec<Option<Term>> = Vec::with_capacity(nodes.len());
    for (position, (node, value)) in batch.entries().enumerate() {
        let primitive = &node.primitive;
        if node.is_input() {
            let array = in_host_memory(value).map(|data| Array::new(data, &value.shape));
            terms.push(array.map(Term::Held));
            continue;
        }
        let inputs = node.inputs.iter().map(|&input| {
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
            Primitive::Matmul(_) | Primitive::Convolution(_) if is_addend[position] => {
                value.dtype.accumulator()
            }
            _ => value.dtype,
        };
        let (mut term, refused) = Term::apply(primitive, inputs, dtype, &value.shape)?;
        if dtype != value.dtype {
            term = term.unrounded(value.dtype)?;
        }
        if let (Some(refused), None) = (refused, &fault) {
            *fault = DeviceAssert::of(batch, position).map(|it| it.error(refused));
        }
        let want = batch.wanted.as_ref().map_or(Want::No, |it| it[position]);
        let wanted = want == Want::Yes || (want == Want::IfStored && node.live_out);
        if node.live_out || wanted {
            let mut data = term.into_array()?.into_data()?;
            if wanted {
                let elements = Some(Arriving::Now(data.clone()));
                let mut stored = [Stored {
                    value,
                    elements,
                    replacement: None,
                }];
                observers.stored("the CPU interpreter", &mut stored)?;
                data = stored[0].replacement.take().unwrap_or(data);
            }
            term = Term::Held(Array::new(data.clone(), &value.shape));
            if node.live_out {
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
        State::Pending(..) | State::Chunked(_) => None,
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
            State::Pending(..) | State::Chunked(_) => return None,
        }
    }
    for (primitive, dtype, shape) in lazy.into_iter().rev() {
        match interpreter::evaluate(&primitive, base.into_iter().collect(), dtype, &shape) {
            Ok(result) => base = Some(result.array),
            Err(error) => return Some(Err(error)),
        }
    }
    base.map(Array::into_data)
}
