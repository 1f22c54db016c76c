//! Adam (Kingma and Ba), and AdamW (Loshchilov and Hutter).

use super::{Optimizer, flush, handles, operands, update};
use crate::{Error, Operation, Result, Tensor};

options! {
    /// The settings of [`Adam`].
    AdamOptions {
        /// What the step is multiplied by.
        learning_rate: f64 = 1e-3,
        /// How much of the running means of the gradient and of its square is kept at each step.
        betas: (f64, f64) = (0.9, 0.999),
        /// Keeps the step's divisor from zero.
        eps: f64 = 1e-8,
        /// How strongly parameters are pulled towards zero.
        weight_decay: f64 = 0.0,
        /// Whether weight decay shrinks the parameter itself and stays out of the gradient.
        decoupled: bool = false,
    }
}

impl AdamOptions {
    /// The defaults of PyTorch's `AdamW`.
    pub fn adamw() -> Self {
        Self::default().weight_decay(0.01).decoupled(true)
    }
}

/// One parameter's step, which is number `step` counting from 1. `moments` are the running means
/// of the gradient and of its square; they start as zeros and change in place.
#[track_caller]
pub fn adam_update(
    parameter: &Tensor,
    grad: &Tensor,
    moments: [&Tensor; 2],
    step: u64,
    options: &AdamOptions,
) -> Result<()> {
    let _op = Operation::enter(if options.decoupled { "adamw" } else { "adam" });
    let (first, second) = options.betas;
    if !((0.0..1.0).contains(&first) && (0.0..1.0).contains(&second)) {
        let problem = format!("the betas must be at least 0 and below 1, not {first} and {second}");
        return Err(Error::argument(problem));
    }
    let (mut x, [mut grad, mean, square]) = operands(parameter, [grad, moments[0], moments[1]])?;
    match (options.weight_decay, options.decoupled) {
        (0.0, _) => {}
        (decay, true) => x = &x * x.number(1.0 - options.learning_rate * decay),
        (decay, false) => grad = grad + &x * x.number(decay),
    }
    let mean = &mean + (&grad - &mean) * x.number(1.0 - first);
    let square = square * x.number(second) + &grad * x.number(1.0 - second) * &grad;
    // The moments start at zero, and bias correction scales them up in the first steps.
    let correction = |beta: f64| 1.0 - beta.powf(step as f64);
    let divisor = square.sqrt() / x.number(correction(second).sqrt()) + x.number(options.eps);
    let change = &mean * x.number(options.learning_rate / correction(first)) / divisor;
    update(moments[0], &mean)?;
    update(moments[1], &square)?;
    update(parameter, &(x - change))
}

/// Adam, or with [`AdamOptions::adamw`] AdamW.
#[derive(Debug)]
pub struct Adam {
    /// Its settings, which may change between steps.
    pub options: AdamOptions,
    parameters: Vec<Tensor>,
    /// Each parameter's count of steps and its moments, from its first gradient on.
    states: Vec<Option<(u64, [Tensor; 2])>>,
}

impl Adam {
    /// An optimiser of `parameters`.
    pub fn new(parameters: impl IntoIterator<Item: AsRef<Tensor>>, options: AdamOptions) -> Self {
        let parameters = handles(parameters);
        Self {
            options,
            states: vec![None; parameters.len()],
            parameters,
        }
    }
}

impl Optimizer for Adam {
    fn parameters(&self) -> &[Tensor] {
        &self.parameters
    }

    fn step(&mut self) -> Result<()> {
        for (parameter, state) in self.parameters.iter().zip(&mut self.states) {
            let Some(grad) = parameter.grad() else {
                continue;
            };
            let (steps, moments) = match state {
                Some(state) => state,
                None => state.insert((0, [parameter.zeros_like()?, parameter.zeros_like()?])),
            };
            *steps += 1;
            adam_update(parameter, &grad, moments.each_ref(), *steps, &self.options)?;
        }
        flush(&self.parameters)
    }
}
