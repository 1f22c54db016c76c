//! Reverse-mode differentiation, from graph to graph: a gradient is more lazy work, and fuses
//! like any other. Gradients are not themselves recorded, so there are no second derivatives.

mod backward;
#[cfg(test)]
mod tests;

pub use backward::{Backward, Progress, grad};

pub(crate) use crate::tensor::tape::{Gradients, Record};
pub use crate::tensor::tape::{Moment, Token, add_hook, record_custom};
