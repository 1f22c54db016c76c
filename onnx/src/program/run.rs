//! Runs a program's steps. That only describes the device's work, unless a size depends on it.

use lockstep_core::binding::refusal;
use lockstep_core::{DType, Result, Scalar, Tensor};

use super::evaluate::MAX_WANTED;
use super::{Action, Block, Operand, Program, Step};
use crate::ops::{self, Devices, Values, axis_of};
use crate::value::Value;

/// `inputs` are on the device, in the graph's order.
pub(crate) async fn run(
    program: &Program,
    inputs: Vec<Tensor>,
    devices: &Devices,
) -> Result<Values> {
    let mut values = Values::new();
    for (tensor, &slot) in inputs.into_iter().zip(&program.main.inputs) {
        // Sizes are worked out from it, as a cache's length is from a mask.
        let is_read =
            program.wanted[slot] && !tensor.dtype().is_float() && tensor.numel() <= MAX_WANTED;
        values.push(match is_read {
            true => Value::read(&tensor).await?,
            false => tensor.into(),
        });
    }
    let mut frame = Frame {
        slots: vec![Value::Absent; program.wanted.len()],
        wanted: &program.wanted,
        devices,
    };
    frame.block(&program.main, values).await
}

/// The state of one run.
struct Frame<'a> {
    slots: Vec<Value>,
    wanted: &'a [bool],
    devices: &'a Devices,
}

impl Frame<'_> {
    fn get(&self, operand: &Operand) -> Value {
        match operand {
            Operand::Slot(slot) => self.slots[*slot].clone(),
            Operand::Constant(value) => value.clone(),
        }
    }

    async fn block(&mut self, block: &Block, inputs: Values) -> Result<Values> {
        for (&slot, value) in block.inputs.iter().zip(inputs) {
            self.slots[slot] = value;
        }
        for step in &block.steps {
            let results = self.step(step).await?;
            for (slot, value) in step.outputs.iter().zip(results) {
                if let Some(slot) = slot {
                    self.slots[*slot] = value;
                }
            }
            for &slot in &step.dropped {
                self.slots[slot] = Value::Absent;
            }
            // The device can start on the first layers. Nothing fuses across attention anyway.
            if step.name().ends_with("Attention") {
                self.devices.device.keep_pace().await?;
            }
        }
        Ok(block
            .outputs
            .iter()
            .map(|output| self.get(output))
            .collect())
    }

    async fn step(&mut self, step: &Step) -> Result<Values> {
        let mut inputs = Values::from_iter(step.inputs.iter().map(|input| self.get(input)));
        let devices = self.devices;
        match &step.action {
            Action::Operator(operator) => {
                for &at in operator.reads {
                    if let Some(Value::Tensor(tensor)) = inputs.get(at) {
                        inputs[at] = Value::read(tensor).await?;
                        if let Some(slot) = step.inputs[at].slot() {
                            self.slots[slot] = inputs[at].clone();
                        }
                    }
                }
                let is_wanted = step.outputs.iter().flatten().any(|&slot| self.wanted[slot]);
                step.evaluate(operator, &inputs, is_wanted, devices)
            }
            Action::Attention(links) => step.within(|| {
                let result =
                    ops::exported_attention(&step.call(&inputs, &devices.device, devices), links)?;
                Ok(Values::from_buf([result.into()]))
            }),
            Action::If([then, otherwise]) => {
                let condition = number(step, inputs.first()).await?;
                let branch = if condition == Some(0) {
                    otherwise
                } else {
                    then
                };
                expect(
                    step,
                    condition.is_some()
                        && branch.inputs.is_empty()
                        && branch.outputs.len() == step.outputs.len(),
                )?;
                Box::pin(self.block(branch, Values::new())).await
            }
            Action::Loop([body]) => Box::pin(self.repeat(step, body, inputs)).await,
            Action::Scan([body]) => Box::pin(self.scan(step, body, inputs)).await,
        }
    }

    /// `Loop`: the body takes a count, a condition and the carried values, and gives the next
    /// condition, the next carried values and a row of each result that is collected.
    async fn repeat(&mut self, step: &Step, body: &Block, inputs: Values) -> Result<Values> {
        let most = number(step, inputs.first()).await?.unwrap_or(i64::MAX);
        let mut condition = number(step, inputs.get(1)).await?;
        let mut carried = Values::from_iter(inputs.into_iter().skip(2));
        let count = carried.len();
        expect(
            step,
            body.inputs.len() == count + 2 && body.outputs.len() > count,
        )?;
        expect(step, step.outputs.len() < body.outputs.len())?;
        let mut rows = vec![Vec::new(); body.outputs.len() - count - 1];
        for turn in 0..most {
            if condition == Some(0) {
                break;
            }
            let first = [
                Value::scalar(turn, DType::I64)?,
                Value::scalar(true, DType::Bool)?,
            ];
            let inputs = first.into_iter().chain(carried).collect();
            let mut results = self.block(body, inputs).await?.into_iter();
            let goes_on = results.next();
            carried = results.by_ref().take(count).collect();
            rows.iter_mut()
                .zip(results)
                .for_each(|(all, row)| all.push(row));
            if condition.is_some() {
                condition = number(step, goes_on.as_ref()).await?;
            }
            self.devices.device.keep_pace().await?;
        }
        for rows in rows {
            carried.push(step.within(|| self.stack(&rows, 0))?);
        }
        Ok(carried)
    }

    /// `Scan`: the body takes the carried values and a row of each of the other inputs.
    async fn scan(&mut self, step: &Step, body: &Block, mut carried: Values) -> Result<Values> {
        let setting = |name: &str, at: usize| -> Result<i64> {
            let all = step.attributes.ints(name)?.unwrap_or_default();
            Ok(all.get(at).copied().unwrap_or(0))
        };
        let scanned = step.within(|| step.attributes.size("num_scan_inputs"))?;
        expect(
            step,
            (1..=carried.len()).contains(&scanned) && body.inputs.len() == carried.len(),
        )?;
        let count = carried.len() - scanned;
        expect(step, body.outputs.len() >= count.max(step.outputs.len()))?;
        let sequences = step.within(|| {
            let sequence = |(at, value): (usize, Value)| {
                let tensor = value.tensor(&self.devices.device)?;
                let axis = axis_of(setting("scan_input_axes", at)?, tensor.rank())?;
                let mut rows = tensor.unbind(axis)?;
                if setting("scan_input_directions", at)? != 0 {
                    rows.reverse();
                }
                Ok(rows)
            };
            carried
                .drain(count..)
                .enumerate()
                .map(sequence)
                .collect::<Result<Vec<_>>>()
        })?;
        expect(
            step,
            sequences
                .iter()
                .all(|rows| rows.len() == sequences[0].len()),
        )?;
        let mut rows = vec![Vec::new(); body.outputs.len() - count];
        for turn in 0..sequences[0].len() {
            carried.extend(sequences.iter().map(|rows| rows[turn].clone().into()));
            let mut results = self.block(body, carried).await?.into_iter();
            carried = results.by_ref().take(count).collect();
            rows.iter_mut()
                .zip(results)
                .for_each(|(all, row)| all.push(row));
            self.devices.device.keep_pace().await?;
        }
        for (at, mut rows) in rows.into_iter().enumerate() {
            carried.push(step.within(|| {
                if setting("scan_output_directions", at)? != 0 {
                    rows.reverse();
                }
                self.stack(&rows, setting("scan_output_axes", at)?)
            })?);
        }
        Ok(carried)
    }

    fn stack(&self, rows: &[Value], axis: i64) -> Result<Value> {
        let rows = rows.iter().map(|row| row.tensor(&self.devices.device));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let Some(first) = rows.first() else {
            return Err(refusal(
                "Lockstep cannot collect the results of a loop that never ran",
            ));
        };
        Ok(Tensor::stack(&rows, axis_of(axis, first.rank() + 1)?)?.into())
    }
}

/// The one element of a count or a condition, unless it is left out.
async fn number(step: &Step, value: Option<&Value>) -> Result<Option<i64>> {
    let number = match value {
        None | Some(Value::Absent) => return Ok(None),
        Some(Value::Tensor(tensor)) => Value::read(tensor).await?.number(),
        Some(value) => value.number(),
    };
    let refuse = || refusal("a count or a condition must have one element");
    step.within(|| number.map(Scalar::to_i64).map(Some).ok_or_else(refuse))
}

fn expect(step: &Step, holds: bool) -> Result<()> {
    match holds {
        true => Ok(()),
        false => step.within(|| {
            Err(refusal(
                "its inputs and outputs do not match its subgraph's",
            ))
        }),
    }
}
