//! Lockstep's tensors, graph, compiler and runtime, with no back end.
//!
//! ```text
//! ops -> graph -> schedule -> kernel IR -> plan -> back end
//!         |  ^                              |
//!       autodiff     CPU interpreter       pool
//! ```
//!
//! Programs use the `lockstep` crate, which re-exports the stable part of this one. [`backend`]
//! and [`ir`] are for back ends.

// Tensors cross threads natively. A browser has one thread, and its devices cannot leave it.
#![cfg_attr(target_arch = "wasm32", allow(clippy::arc_with_non_send_sync))]

#[macro_use]
mod options;

pub mod backend;
#[doc(hidden)]
pub mod binding;
pub mod ir;
pub mod parity;

mod autodiff;
mod cpu;
mod dtype;
mod error;
mod graph;
mod host;
mod kernels;
mod lower;
mod ops;
mod optim;
mod parallel;
mod print;
mod random;
mod runtime;
mod schedule;
mod shape;
mod size;
mod tensor;

pub use autodiff::{GradFn, grad, is_grad_enabled, no_grad};
pub use dtype::{DType, Scalar};
pub use error::{Error, Result};
pub use graph::{Operation, Phase, Scope, Site};
pub use host::{Element, HostData};
pub use ops::{
    Attention, Border, ClassLoss, Conv, Fan, Index, Indices, Interpolation, MarginLoss, Pool,
    Reduce, Resize, highway, hinge, scaled_dot_product_attention,
};
pub use optim::{Adam, AdamOptions, Optimizer, Sgd, SgdOptions, clip_grad_norm};
pub use print::PrintOptions;
pub use random::Generator;
pub use runtime::{Device, Stats, Stream};
#[doc(hidden)]
pub use runtime::{KernelTime, Observer, Sight};
pub use shape::Shape;
pub use tensor::{Axes, Operand, Sizes, Tensor};
