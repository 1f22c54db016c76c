//! Runs one operator, on the host or on the device.
//!
//! Shape arithmetic is the same operators on the CPU interpreter. Each such step remembers its last
//! inputs and results, so a run whose sizes have not changed only compares them.

use lockstep_core::binding::refusal;
use lockstep_core::{Device, Operation, Result, Site, no_grad};
use parking_lot::Mutex;

use super::{Action, Operand, Step};
use crate::ops::{Call, Devices, Operator, Run, Values};
use crate::value::Value;

/// A step whose inputs the host knows is computed there if its values have at most so many
/// elements, as shapes and scales have.
pub(super) const MAX_TINY: usize = 64;
/// The same for one whose results the host would otherwise have to read back.
pub(super) const MAX_WANTED: usize = 1 << 14;

/// A step's last inputs on the host, and its results unless they were too large to keep there.
pub(super) type Memo = Mutex<Option<(Values, Option<Values>)>>;

impl Step {
    /// Does `work` as one operation, which has the node's name.
    pub fn within<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        Site::set_current(Some(self.site.clone()));
        let _op = Operation::enter(self.name());
        Site::set_current(None);
        no_grad(work)
    }

    pub fn call<'a>(
        &'a self,
        inputs: &'a [Value],
        on: &'a Device,
        devices: &'a Devices,
    ) -> Call<'a> {
        Call {
            attributes: &self.attributes,
            inputs,
            device: on,
            devices,
        }
    }

    /// The inputs that the operator reads must be on the host.
    pub fn evaluate(
        &self,
        operator: &Operator,
        inputs: &[Value],
        is_wanted: bool,
        devices: &Devices,
    ) -> Result<Values> {
        let most = if is_wanted { MAX_WANTED } else { MAX_TINY };
        let fits = |input: &Value| {
            input.is_absent() || input.as_known().is_some_and(|it| it.data.len() <= most)
        };
        if !operator.is_random
            && inputs.iter().all(fits)
            && let Some(results) = self.on_host(operator, inputs, most, devices)?
        {
            return Ok(results);
        }
        self.within(|| self.apply(operator, &self.call(inputs, &devices.device, devices)))
    }

    fn on_host(
        &self,
        operator: &Operator,
        inputs: &[Value],
        most: usize,
        devices: &Devices,
    ) -> Result<Option<Values>> {
        let mut memo = self.memo.lock();
        if let Some((last, results)) = &*memo
            && last.iter().zip(inputs).all(|(a, b)| a.is_known_to_equal(b))
        {
            return Ok(results.clone());
        }
        let results = self.within(|| {
            // Nothing is computed until it is read, so asking for too much costs nothing.
            let results = self.apply(operator, &self.call(inputs, &devices.host, devices))?;
            let settled = |result: &Value| match result {
                Value::Tensor(tensor) if tensor.numel() <= most => Value::settled(tensor).map(Some),
                Value::Known(_) | Value::Absent => Ok(Some(result.clone())),
                _ => Ok(None),
            };
            results
                .iter()
                .map(settled)
                .collect::<Result<Option<Values>>>()
        })?;
        *memo = Some((inputs.into(), results.clone()));
        Ok(results)
    }

    fn apply(&self, operator: &Operator, call: &Call) -> Result<Values> {
        let results = match operator.run {
            Run::One(run) => Values::from_buf([run(call)?.into()]),
            Run::Many(run) => run(call)?,
            Run::Resolved => Values::new(),
        };
        let mut asked = 0..self.attributes.outputs.len();
        let lacks =
            |&at: &usize| self.attributes.wants(at) && results.get(at).is_none_or(Value::is_absent);
        match asked.find(lacks) {
            Some(at) => Err(refusal(format!("Lockstep does not give its output {at}"))),
            None => Ok(results),
        }
    }

    /// Its results, if they are the same in every run. A step that fails is left for a run to
    /// report, since it may be in a branch that is never taken.
    pub fn fold(&self, devices: &Devices) -> Option<Values> {
        let Action::Operator(operator) = self.action else {
            return None;
        };
        let constant = |operand: &Operand| match operand {
            Operand::Constant(value) => Some(value.clone()),
            Operand::Slot(_) => None,
        };
        let inputs = self
            .inputs
            .iter()
            .map(constant)
            .collect::<Option<Values>>()?;
        let is_large = || {
            inputs
                .iter()
                .any(|it| matches!(it, Value::Tensor(_) | Value::Nibbles(_)))
        };
        if operator.is_random || (operator.name == "DequantizeLinear" && is_large()) {
            return None;
        }
        self.evaluate(operator, &inputs, false, devices).ok()
    }
}
