//! What the kernels that multiply on tensor cores are made of.
//!
//! [`Loader`]s bring the operands' tiles into workgroup memory, a [`Pipeline`] keeps the next ones
//! on their way, and an [`Accumulator`] multiplies them. A [`Format`] says how an operand becomes
//! the 16-bit elements that tensor cores take.

mod accumulator;
mod format;
mod loader;
mod pipeline;

pub(super) use accumulator::{Accumulator, Fragments, Warps};
pub(crate) use format::Format;
pub(super) use loader::{Loader, TilePlan};
pub(super) use pipeline::{Pipeline, Stream};
