//! Reverse-mode differentiation, from graph to graph: a gradient is more lazy work, and fuses
//! like any other. Gradients are not themselves recorded, so there are no second derivatives.

mod backward;
mod gradient;
mod history;
mod mode;
mod tape;
#[cfg(test)]
mod tests;

pub use backward::{Backward, Progress, grad};
pub(crate) use history::History;
pub use mode::{is_grad_enabled, no_grad, set_grad_enabled};
pub use tape::{GradFn, Moment, Token, add_hook, record_custom};
pub(crate) use tape::{Gradients, Record};
