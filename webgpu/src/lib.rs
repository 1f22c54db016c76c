//! Lockstep's WebGPU back end, native and in a browser.
//!
//! It uses only what the WebGPU standard has, so a native run and a browser's get the same kernels
//! from adapters with the same limits and optional features.

mod adapter;
mod backend;
#[cfg(target_arch = "wasm32")]
mod backlog;
mod bind_groups;
mod edits;
mod errors;
mod features;
mod lifetime;
mod multiprocessors;
mod pipeline;
mod read_back;
mod timer;
mod unknown_limits;
mod wgsl;

pub use adapter::{Adapter, Options, adapters, backend, open, open_edited, portable_capabilities};
pub use edits::{Edits, Fate};
pub use wgsl::print;
#[cfg(not(target_arch = "wasm32"))]
pub use wgsl::{validate, validate_file, validate_with_features};
