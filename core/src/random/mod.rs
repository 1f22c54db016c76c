//! Random numbers that match PyTorch's on the CPU, draw for draw.

mod generator;
mod normal;
mod orthogonal;
mod seeds;
mod state;
#[cfg(test)]
mod tests;

pub use generator::Generator;
use lockstep_twister::Twister;
pub(crate) use orthogonal::orthogonalize;
pub(crate) use seeds::split_mix;
pub use seeds::{Seeding, fresh_seed};
