//! This process: its memory, its standard streams, Ctrl+C and its exit status.

mod allocator;
mod failure;
pub mod interrupt;
pub mod mesa;
pub mod output;

pub use failure::Failure;
