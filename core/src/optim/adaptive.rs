//! The rarer optimisers that scale each element's step by the history of its gradient.

use super::{operands, update};
use crate::graph::Value;
use crate::{Error, Operation, Result, Tensor};

/// An update rule, with the settings that are its own. They have PyTorch's names and meanings.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is the PyTorch optimiser of that name")]
pub enum Method {
    Adadelta {
        rho: f64,
    },
    Adagrad {
        lr_decay: f64,
    },
    Adamax {
        betas: (f64, f64),
    },
    AmsGrad {
        betas: (f64, f64),
    },
    NAdam {
        betas: (f64, f64),
        decay: f64,
        /// Of the [`nesterov_momentum`] of every step so far, this one included.
        product: f64,
    },
    RAdam {
        betas: (f64, f64),
    },
    RmsProp {
        alpha: f64,
        momentum: f64,
        centered: bool,
    },
}

/// A [`Method`], with the settings that all of them have.
#[derive(Clone, Copy, Debug)]
pub struct Adaptive {
    /// The update rule.
    pub method: Method,
    /// What the step is multiplied by.
    pub learning_rate: f64,
    /// Keeps the step's divisor from zero.
    pub eps: f64,
    /// How strongly parameters are pulled towards zero.
    pub weight_decay: f64,
    /// Whether weight decay shrinks the parameter itself and stays out of the gradient.
    pub decoupled: bool,
}

/// The tensors that one parameter's updates keep, by PyTorch's names. Each starts as zeros.
struct States<'a, F> {
    parameter: &'a Tensor,
    find: F,
}

impl<E: From<Error>, F: Fn(&str) -> Result<Tensor, E>> States<'_, F> {
    /// Replaces a state by what `change` makes of it, and returns that.
    fn change(&self, name: &str, change: impl FnOnce(Value) -> Value) -> Result<Value, E> {
        let state = (self.find)(name)?;
        let (_, [old]) = operands(self.parameter, [&state])?;
        let new = change(old);
        update(&state, &new)?;
        Ok(new)
    }

    /// Moves a running mean towards `sample`, keeping the share `kept` of it.
    fn average(&self, name: &str, kept: f64, sample: &Value) -> Result<Value, E> {
        self.change(name, |old| {
            &old * old.number(kept) + sample * old.number(1.0 - kept)
        })
    }

    /// Adam's running means of the gradient and of its square.
    fn moments(&self, betas: (f64, f64), grad: &Value) -> Result<(Value, Value), E> {
        let mean = self.average("exp_avg", betas.0, grad)?;
        Ok((mean, self.average("exp_avg_sq", betas.1, &grad.square())?))
    }
}

impl Adaptive {
    /// One parameter's step, which is number `step` counting from 1. `state` gives the tensor that
    /// is kept for it under a name, which changes in place.
    pub fn update<E: From<Error>>(
        &self,
        parameter: &Tensor,
        grad: &Tensor,
        step: u64,
        state: impl Fn(&str) -> Result<Tensor, E>,
    ) -> Result<(), E> {
        let _op = Operation::enter("step");
        let (mut x, [mut grad]) = operands(parameter, [grad])?;
        match (self.weight_decay, self.decoupled) {
            (0.0, _) => {}
            (decay, true) => x = &x * x.number(1.0 - self.learning_rate * decay),
            (decay, false) => grad = grad + &x * x.number(decay),
        }
        let states = States {
            parameter,
            find: state,
        };
        let direction = self.direction(&grad, step as f64, &states)?;
        let moved = &x - direction * x.number(self.learning_rate);
        Ok(update(parameter, &moved)?)
    }

    fn direction<E: From<Error>>(
        &self,
        grad: &Value,
        step: f64,
        states: &States<impl Fn(&str) -> Result<Tensor, E>>,
    ) -> Result<Value, E> {
        let number = |number: f64| grad.number(number);
        let eps = number(self.eps);
        let correction = |beta: f64| 1.0 - beta.powf(step);
        let denominator =
            |square: Value, beta| square.sqrt() / number(correction(beta).sqrt()) + &eps;
        Ok(match self.method {
            Method::Adadelta { rho } => {
                let square = states.average("square_avg", rho, &grad.square())?;
                let past = states.change("acc_delta", |past| past)?;
                let delta = (past + &eps).sqrt() / (square + &eps).sqrt() * grad;
                states.average("acc_delta", rho, &delta.square())?;
                delta
            }
            Method::Adagrad { lr_decay } => {
                let sum = states.change("sum", |sum| sum + grad.square())?;
                grad / (sum.sqrt() + &eps) / number(1.0 + (step - 1.0) * lr_decay)
            }
            Method::Adamax { betas } => {
                let mean = states.average("exp_avg", betas.0, grad)?;
                let decayed = |max: Value| (max * number(betas.1)).max(grad.abs() + &eps);
                mean / states.change("exp_inf", decayed)? / number(correction(betas.0))
            }
            Method::AmsGrad { betas } => {
                let (mean, square) = states.moments(betas, grad)?;
                let max = states.change("max_exp_avg_sq", |max| max.max(square))?;
                mean / denominator(max, betas.1) / number(correction(betas.0))
            }
            Method::NAdam {
                betas,
                decay,
                product,
            } => {
                let (mean, square) = states.moments(betas, grad)?;
                let [now, next] =
                    [step, step + 1.0].map(|it| nesterov_momentum(betas.0, decay, it));
                let (now, ahead) = ((1.0 - now) / (1.0 - product), next / (1.0 - product * next));
                (grad * number(now) + mean * number(ahead)) / denominator(square, betas.1)
            }
            Method::RAdam { betas } => {
                let (mean, square) = states.moments(betas, grad)?;
                let mean = mean / number(correction(betas.0));
                match rectification(betas.1, step) {
                    Some(scale) => mean * number(scale) / (square.sqrt() + &eps),
                    None => mean,
                }
            }
            Method::RmsProp {
                alpha,
                momentum,
                centered,
            } => {
                let mut square = states.average("square_avg", alpha, &grad.square())?;
                if centered {
                    square = square - states.average("grad_avg", alpha, grad)?.square();
                }
                let scaled = grad / (square.sqrt() + &eps);
                match momentum {
                    0.0 => scaled,
                    _ => states.change("momentum_buffer", |old| old * number(momentum) + scaled)?,
                }
            }
        })
    }
}

/// NAdam's momentum at a step (Dozat).
pub fn nesterov_momentum(beta: f64, decay: f64, step: f64) -> f64 {
    beta * (1.0 - 0.5 * 0.96_f64.powf(step * decay))
}

/// RAdam's scale (Liu and others), once enough steps have passed for the variance to be trusted.
fn rectification(beta: f64, step: f64) -> Option<f64> {
    let (limit, beta_t) = (2.0 / (1.0 - beta) - 1.0, beta.powf(step));
    let length = limit - 2.0 * step * beta_t / (1.0 - beta_t);
    let variance = |length: f64| length / ((length - 4.0) * (length - 2.0));
    (length > 5.0).then(|| (variance(limit) / variance(length) * (1.0 - beta_t)).sqrt())
}
