//! What a language binding needs beyond the Rust API. It may change in any release.

pub use crate::autodiff::{Backward, Progress, Token, add_hook, record_custom, set_grad_enabled};
pub use crate::ops::arithmetic::*;
pub use crate::ops::distance::*;
pub use crate::ops::logic::*;
pub use crate::ops::numeric::*;
pub use crate::ops::rectifiers::*;
pub use crate::ops::{
    adaptive_max_pool, gaussian_nll_loss, huber_loss, kl_div_of_logs, needs_unmask,
    soft_margin_loss,
};
pub use crate::optim::{Adaptive, Method, adam_update, sgd_update};
use crate::tensor::Frame;
use crate::{DType, Operand, Result, Scalar, Tensor};

/// Turns any operation into its in-place form: makes `target` the `result` that was computed from
/// it, gradient and all. Open the operation around both steps.
pub fn assign(target: &Tensor, result: &Tensor) -> Result<()> {
    target.assign(result).map(drop)
}

/// What `tensor` becomes by PyTorch's `tensor.data = data`: it shares `data`'s elements and keeps
/// its own part in gradient computations. Use the result in its place.
pub fn with_data(tensor: &Tensor, data: &Tensor) -> Result<Tensor> {
    tensor.with_data(data)
}

/// `operand` times PyTorch's `alpha`. A number stays a number.
pub fn scale(operand: &Operand<'_>, alpha: Scalar) -> Result<Operand<'static>> {
    Ok(match operand.scalar() {
        None => mul(operand, &alpha.into())?.into(),
        Some(number) if number.dtype().is_float() || alpha.dtype().is_float() => {
            (number.to_f64() * alpha.to_f64()).into()
        }
        Some(number) => number.to_i64().wrapping_mul(alpha.to_i64()).into(),
    })
}

/// Gives `result`, which a composition has just made, PyTorch's name for its `grad_fn`.
pub fn named(result: Tensor, name: impl Into<std::borrow::Cow<'static, str>>) -> Tensor {
    result.named(name)
}

/// A number that two tensors share if they start at one place of one storage.
pub fn address(tensor: &Tensor) -> usize {
    tensor.address()
}

/// A number that two tensors which are alive share if, and only if, they share a storage.
pub fn storage_id(tensor: &Tensor) -> usize {
    tensor.storage_id()
}

/// The type in which `operands` are combined.
pub fn result_type(operands: &[&Operand<'_>]) -> DType {
    Frame::promote(operands)
}
