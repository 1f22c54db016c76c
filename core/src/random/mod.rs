//! Random numbers that match PyTorch's on the CPU, draw for draw.

mod generator;
mod normal;
#[cfg(test)]
mod tests;

pub use generator::Generator;
