//! Validation of arguments that must be left as they are, such as a distribution's parameters.

use std::collections::VecDeque;

use crate::graph::{State, Value};
use crate::{Operand, Operation, Result, Scalar, Tensor};

/// The numbers that an argument's elements must be among. NaN never is.
pub struct Constraint<'a> {
    /// They are not below this.
    pub low: Operand<'a>,
    /// Nor above this.
    pub high: Operand<'a>,
    /// Whether they must also differ from `low`.
    pub is_open: bool,
    /// Whether they must be whole.
    pub is_whole: bool,
}

/// Checks that are yet to run. No result uses them, so they are held here until they have.
#[derive(Default)]
pub struct Validator(VecDeque<Value>);

impl Validator {
    /// Says whether `tensor` meets the constraint, if the host can tell. If it cannot, it says
    /// yes, and an element that does not meet it fails the next read with `problem`.
    #[track_caller]
    pub fn check(
        &mut self,
        tensor: &Tensor,
        constraint: &Constraint<'_>,
        problem: &str,
    ) -> Result<bool> {
        let _op = Operation::enter("validate_args");
        if let Some(verdict) = constraint.holds_on_host(tensor) {
            return Ok(verdict);
        }
        let has_run = |check: &mut Value| !matches!(*check.state.lock(), State::Pending(..));
        while self.0.pop_front_if(has_run).is_some() {}
        let holds = constraint.holds(&tensor.detach())?.value();
        self.0.push_back(holds.require(&holds, problem));
        Ok(true)
    }
}

impl Constraint<'_> {
    fn holds(&self, tensor: &Tensor) -> Result<Tensor> {
        let is_above = match self.is_open {
            true => tensor.gt(self.low.clone())?,
            false => tensor.ge(self.low.clone())?,
        };
        let is_within = is_above.logical_and(tensor.le(self.high.clone())?)?;
        match self.is_whole && tensor.dtype().is_float() {
            true => is_within.logical_and(tensor.floor()?.eq(tensor)?),
            false => Ok(is_within),
        }
    }

    fn holds_on_host(&self, tensor: &Tensor) -> Option<bool> {
        let (low, high) = (known_number(&self.low)?, known_number(&self.high)?);
        let allows = |x: f64| {
            let is_above = if self.is_open { x > low } else { x >= low };
            is_above && x <= high && (!self.is_whole || x.floor() == x)
        };
        let data = tensor.value().without_reshapes().host()?;
        Some(data.scalars().map(Scalar::to_f64).all(allows))
    }
}

/// A number, or the only element of a tensor that the host holds.
fn known_number(operand: &Operand<'_>) -> Option<f64> {
    let number = match operand.tensor() {
        Some(tensor) if tensor.numel() == 1 => tensor.value().without_reshapes().host()?.get(0),
        _ => operand.scalar(),
    };
    number.map(Scalar::to_f64)
}
