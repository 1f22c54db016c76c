//! An [`Optimizer`] for each [`Method`], with PyTorch's settings and defaults.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{AdamOptions, Adaptive, Method, Optimizer, flush, handles, nesterov_momentum};
use crate::{Error, Result, Tensor};

/// What is kept for one parameter.
#[derive(Debug)]
struct State {
    steps: u64,
    /// NAdam's, of its momenta so far.
    product: f64,
    tensors: RefCell<HashMap<String, Tensor>>,
}

impl State {
    fn new() -> Self {
        Self {
            steps: 0,
            product: 1.0,
            tensors: RefCell::default(),
        }
    }

    fn step(&self, rule: &Adaptive, parameter: &Tensor, grad: &Tensor) -> Result<()> {
        if let Method::Adamax { betas }
        | Method::AmsGrad { betas }
        | Method::NAdam { betas, .. }
        | Method::RAdam { betas } = rule.method
            && !((0.0..1.0).contains(&betas.0) && (0.0..1.0).contains(&betas.1))
        {
            let problem = format!("the betas must be at least 0 and below 1, not {betas:?}");
            return Err(Error::argument(problem));
        }
        rule.update(parameter, grad, self.steps, |name| {
            let tensors = &mut *self.tensors.borrow_mut();
            if !tensors.contains_key(name) {
                tensors.insert(name.into(), parameter.zeros_like()?);
            }
            Ok(tensors[name].clone())
        })
    }
}

/// Defines an optimiser. The expression gives its method, and whether weight decay is decoupled.
macro_rules! optimizer {
    ($(#[$doc:meta])* $name:ident($settings:ident) = |$options:ident, $state:pat_param| $rule:expr) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name {
            /// Its settings, which may change between steps.
            pub options: $settings,
            parameters: Vec<Tensor>,
            states: Vec<State>,
        }

        impl $name {
            /// An optimiser of `parameters`.
            pub fn new(parameters: impl IntoIterator<Item: AsRef<Tensor>>, options: $settings) -> Self {
                let parameters = handles(parameters);
                let states = parameters.iter().map(|_| State::new()).collect();
                Self { options, parameters, states }
            }
        }

        impl Optimizer for $name {
            fn parameters(&self) -> &[Tensor] {
                &self.parameters
            }

            fn step(&mut self) -> Result<()> {
                let $options = &self.options;
                for (parameter, state) in self.parameters.iter().zip(&mut self.states) {
                    let Some(grad) = parameter.grad() else {
                        continue;
                    };
                    state.steps += 1;
                    let $state = &mut *state;
                    let (method, decoupled) = $rule;
                    let (learning_rate, eps) = ($options.learning_rate, $options.eps);
                    let weight_decay = $options.weight_decay;
                    let rule = Adaptive { method, learning_rate, eps, weight_decay, decoupled };
                    state.step(&rule, parameter, &grad)?;
                }
                flush(&self.parameters)
            }
        }
    };
}

/// Defines the settings that all have, with these defaults, and then an optimiser's own.
macro_rules! settings {
    ($(#[$doc:meta])* $name:ident($rate:literal, $eps:literal) { $($own:tt)* }) => {
        options! {
            $(#[$doc])*
            $name {
                /// What the step is multiplied by.
                learning_rate: f64 = $rate,
                /// Keeps the step's divisor from zero.
                eps: f64 = $eps,
                /// How strongly parameters are pulled towards zero.
                weight_decay: f64 = 0.0,
                $($own)*
            }
        }
    };
}

settings! {
    /// The settings of [`Adadelta`].
    AdadeltaOptions(1.0, 1e-6) {
        /// How much of the running means is kept at each step.
        rho: f64 = 0.9,
    }
}
optimizer! {
    /// Adadelta (Zeiler).
    Adadelta(AdadeltaOptions) = |it, _| (Method::Adadelta { rho: it.rho }, false)
}

settings! {
    /// The settings of [`Adagrad`].
    AdagradOptions(1e-2, 1e-10) {
        /// How fast the learning rate falls with the count of steps.
        lr_decay: f64 = 0.0,
    }
}
optimizer! {
    /// Adagrad (Duchi, Hazan and Singer).
    Adagrad(AdagradOptions) = |it, _| (Method::Adagrad { lr_decay: it.lr_decay }, false)
}

settings! {
    /// The settings of [`Adamax`].
    AdamaxOptions(2e-3, 1e-8) {
        /// How much of the gradient's running mean, and of its peak, is kept at each step.
        betas: (f64, f64) = (0.9, 0.999),
    }
}
optimizer! {
    /// Adam under the infinity norm (Kingma and Ba).
    Adamax(AdamaxOptions) = |it, _| (Method::Adamax { betas: it.betas }, false)
}

optimizer! {
    /// PyTorch's Adam with `amsgrad=True` (Reddi, Kale and Kumar).
    AmsGrad(AdamOptions) = |it, _| (Method::AmsGrad { betas: it.betas }, it.decoupled)
}

settings! {
    /// The settings of [`NAdam`].
    NAdamOptions(2e-3, 1e-8) {
        /// How much of the running means of the gradient and of its square is kept at each step.
        betas: (f64, f64) = (0.9, 0.999),
        /// How fast the momentum warms up.
        momentum_decay: f64 = 4e-3,
        /// Whether weight decay shrinks the parameter itself and stays out of the gradient.
        decoupled: bool = false,
    }
}
optimizer! {
    /// Adam with Nesterov's momentum (Dozat).
    NAdam(NAdamOptions) = |it, state| {
        let (betas, decay) = (it.betas, it.momentum_decay);
        state.product *= nesterov_momentum(betas.0, decay, state.steps as f64);
        (Method::NAdam { betas, decay, product: state.product }, it.decoupled)
    }
}

optimizer! {
    /// Rectified Adam (Liu and others).
    RAdam(AdamOptions) = |it, _| (Method::RAdam { betas: it.betas }, it.decoupled)
}

settings! {
    /// The settings of [`RmsProp`].
    RmsPropOptions(1e-2, 1e-8) {
        /// How much of the running mean of the gradient's square is kept at each step.
        alpha: f64 = 0.99,
        /// How much of the last step's velocity is kept.
        momentum: f64 = 0.0,
        /// Whether the divisor is the gradient's deviation, and not its root mean square.
        centered: bool = false,
    }
}
optimizer! {
    /// RMSprop (Hinton).
    RmsProp(RmsPropOptions) = |it, _| {
        let (alpha, momentum, centered) = (it.alpha, it.momentum, it.centered);
        (Method::RmsProp { alpha, momentum, centered }, false)
    }
}
