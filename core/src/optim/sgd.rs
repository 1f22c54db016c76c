//! Stochastic gradient descent, with momentum.

use super::{Optimizer, flush, handles, operands, update};
use crate::{Operation, Result, Tensor};

options! {
    /// The settings of [`Sgd`].
    SgdOptions {
        /// What the step is multiplied by.
        learning_rate: f64 = 1e-3,
        /// How much of the last step's velocity is kept.
        momentum: f64 = 0.0,
        /// How much of the gradient is withheld from the velocity.
        dampening: f64 = 0.0,
        /// How much of the parameter is added to its gradient.
        weight_decay: f64 = 0.0,
        /// Whether the step looks one velocity ahead.
        nesterov: bool = false,
    }
}

/// One parameter's step. `velocity`, PyTorch's momentum buffer, starts as `None`, and stays so
/// without momentum.
#[track_caller]
pub fn sgd_update(
    parameter: &Tensor,
    grad: &Tensor,
    velocity: &mut Option<Tensor>,
    options: &SgdOptions,
) -> Result<()> {
    let _op = Operation::enter("sgd");
    let (x, [mut step]) = operands(parameter, [grad])?;
    if options.weight_decay != 0.0 {
        step = step + &x * x.number(options.weight_decay);
    }
    if options.momentum != 0.0 {
        let momentum = x.number(options.momentum);
        let (state, moving) = match velocity {
            Some(state) => {
                let (_, [old]) = operands(parameter, [state])?;
                (
                    state,
                    old * &momentum + &step * x.number(1.0 - options.dampening),
                )
            }
            None => (velocity.insert(parameter.zeros_like()?), step.clone()),
        };
        update(state, &moving)?;
        step = if options.nesterov {
            step + moving * momentum
        } else {
            moving
        };
    }
    update(parameter, &(&x - step * x.number(options.learning_rate)))
}

/// Stochastic gradient descent.
#[derive(Debug)]
pub struct Sgd {
    /// Its settings, which may change between steps.
    pub options: SgdOptions,
    parameters: Vec<Tensor>,
    velocities: Vec<Option<Tensor>>,
}

impl Sgd {
    /// An optimiser of `parameters`.
    pub fn new(parameters: impl IntoIterator<Item: AsRef<Tensor>>, options: SgdOptions) -> Self {
        let parameters = handles(parameters);
        Self {
            options,
            velocities: vec![None; parameters.len()],
            parameters,
        }
    }
}

impl Optimizer for Sgd {
    fn parameters(&self) -> &[Tensor] {
        &self.parameters
    }

    fn step(&mut self) -> Result<()> {
        for (parameter, velocity) in self.parameters.iter().zip(&mut self.velocities) {
            if let Some(grad) = parameter.grad() {
                sgd_update(parameter, &grad, velocity, &self.options)?;
            }
        }
        flush(&self.parameters)
    }
}
