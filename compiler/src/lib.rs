//! Lockstep's compiler: from a [`Graph`](graph::Graph) and a device's [`Capabilities`] to a
//! [`Plan`] and its kernels. It is pure: it knows no device, tensor, lock or thread-local.
//!
//! ```text
//! graph     the input: primitives, with their types and shapes
//! rewrite   graph to graph, for what a device does better another way: layouts, top-k, alignment
//! trace     the graph's structure apart from its sizes and scalars, which is a plan cache's key
//! stages    which steps are realised, and the expressions of those that are inlined into them
//! schedule  fusion: which stages share a kernel
//! lower     the kernel IR for each fused group
//! kernels   the kernels that fusion cannot derive: GEMM, flash attention, sort, scan and scatter
//! ir        the kernel IR, and the passes that fit it to a device
//! plan      the output: launches in order, with a buffer for each result
//! ```
//!
//! A caller that runs a graph many times makes a [`Trace`] each time, and a plan only for a trace
//! whose steps and [`Sizes`] it has not met.

pub mod graph;
pub mod ir;
pub mod library;
pub mod plan;

mod capabilities;
mod kernels;
mod lower;
mod rewrite;
mod schedule;
mod size;
mod stages;
#[cfg(test)]
mod tests;
mod trace;

pub use capabilities::{Capabilities, TensorCores};
pub use plan::Plan;
pub use stages::check::{ERROR_SLOT_WORDS, ERROR_SLOTS};
pub use trace::{Sizes, Step, Trace};
