//! Hand-built kernels, through the passes and the bare driver, against Rust's own arithmetic.
//! They run on the best adapter that there is, a software one included.
#![cfg(not(target_arch = "wasm32"))]

mod driver;
mod integers;
mod maths;
mod rig;
mod samples;
mod types;
