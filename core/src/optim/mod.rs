//! Optimisers, with PyTorch's updates.
//!
//! An update is elementwise work on a parameter and its state, so it fuses into one kernel that
//! writes in place. Its rates are kernel parameters, so a schedule compiles nothing.

mod adam;
mod adaptive;
mod named;
mod sgd;

pub use adam::{Adam, AdamOptions, adam_update};
pub use adaptive::{Adaptive, Method, nesterov_momentum};
pub use named::{
    Adadelta, AdadeltaOptions, Adagrad, AdagradOptions, Adamax, AdamaxOptions, AmsGrad, NAdam,
    NAdamOptions, RAdam, RmsProp, RmsPropOptions,
};
pub use sgd::{Sgd, SgdOptions, sgd_update};

use crate::graph::Value;
use crate::{Error, Operation, Result, Tensor, no_grad};

/// Something that moves parameters against their gradients.
///
/// ```
/// use lockstep_core::{DType, Device, Optimizer, Sgd, SgdOptions, Tensor};
///
/// let x = Tensor::zeros([], DType::F32, &Device::cpu())?.with_grad()?;
/// let mut optimizer = Sgd::new([&x], SgdOptions::default().learning_rate(0.25));
/// for _ in 0..30 {
///     optimizer.zero_grad()?;
///     (&x - 3.0)?.square()?.backward()?;
///     optimizer.step()?;
/// }
/// assert!((x.item_blocking::<f32>()? - 3.0).abs() < 1e-6);
/// # Ok::<(), lockstep_core::Error>(())
/// ```
pub trait Optimizer {
    /// The tensors that it updates.
    fn parameters(&self) -> &[Tensor];

    /// Updates each parameter that has a gradient, and starts the work that is pending.
    #[track_caller]
    fn step(&mut self) -> Result<()>;

    /// Clears the parameters' gradients.
    fn zero_grad(&self) -> Result<()> {
        self.parameters()
            .iter()
            .try_for_each(|parameter| parameter.set_grad(None))
    }
}

/// Scales the gradients of `parameters` so that their joint `p`-norm is at most `limit`, and
/// returns what it was. Nothing is read back.
#[track_caller]
pub fn clip_grad_norm(parameters: &[impl AsRef<Tensor>], limit: f64, p: f64) -> Result<Tensor> {
    let _op = Operation::enter("clip_grad_norm_");
    let Some(first) = parameters.first().map(AsRef::as_ref) else {
        return Err(Error::argument("there are no parameters"));
    };
    let grads: Vec<_> = parameters
        .iter()
        .filter_map(|each| each.as_ref().grad())
        .collect();
    no_grad(|| {
        let mut norms = grads
            .iter()
            .map(|grad| grad.to_dtype(grad.dtype().accumulator())?.norm(p, ..));
        let zero = Tensor::zeros([], first.dtype().accumulator(), first.device())?;
        let total = match p {
            _ if grads.is_empty() => zero,
            f64::INFINITY => norms.try_fold(zero, |total, norm| total.maximum(norm?))?,
            f64::NEG_INFINITY => {
                norms.try_fold(zero.add(f64::INFINITY)?, |total, norm| total.minimum(norm?))?
            }
            0.0 => norms.try_fold(zero, |total, norm| total + norm?.ne(0))?,
            _ => norms
                .try_fold(zero, |total, norm| total + norm?.pow(p))?
                .pow(1.0 / p)?,
        };
        let scale = (limit / total.add(1e-6)?)?.clamp_max(1.0)?;
        grads
            .iter()
            .try_for_each(|grad| grad.mul_(&scale).map(drop))?;
        Ok(total)
    })
}

/// An optimiser's own handles to `parameters`.
fn handles(parameters: impl IntoIterator<Item: AsRef<Tensor>>) -> Vec<Tensor> {
    let parameters = parameters.into_iter();
    parameters.map(|each| each.as_ref().clone()).collect()
}

/// The values of `parameter`, and of `others` that must be like it, in the type for arithmetic.
fn operands<const COUNT: usize>(
    parameter: &Tensor,
    others: [&Tensor; COUNT],
) -> Result<(Value, [Value; COUNT])> {
    parameter.expect_float()?;
    parameter.expect_writable()?;
    for other in others {
        other.expect_like(parameter)?;
        if other.shape() != parameter.shape() {
            let problem = "a gradient or a state must have its parameter's shape";
            return Err(Error::shape(problem, &[other.shape(), parameter.shape()]));
        }
    }
    Ok((parameter.upcast_value(), others.map(Tensor::upcast_value)))
}

fn update(tensor: &Tensor, value: &Value) -> Result<()> {
    tensor.expect_writable()?;
    tensor.store(value.cast(tensor.dtype()));
    Ok(())
}

/// Ends a step on each device that `parameters` are on.
fn flush(parameters: &[Tensor]) -> Result<()> {
    let mut runs = parameters.chunk_by(|a, b| a.device() == b.device());
    runs.try_for_each(|run| run[0].device().flush())
}
