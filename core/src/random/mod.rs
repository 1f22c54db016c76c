//! Random numbers that match PyTorch's on the CPU, draw for draw.

mod generator;
mod normal;
mod orthogonal;
mod seeds;
mod state;
#[cfg(test)]
mod tests;
mod twister;

pub use generator::Generator;
pub(crate) use orthogonal::orthogonalize;
pub use seeds::{Seeding, fresh_seed};
pub use twister::Twister;
