//! Write tensor code once, and run it on CUDA, on WebGPU or in a browser.
//!
//! [`open`] gives a [`Device`], and a [`Tensor`] lives on one. Operations check shapes and types
//! at once but only describe work, which is fused and run when a result is read. A browser cannot
//! block, so whatever waits for a device is `async`; natively each such function has a `_blocking`
//! twin.
//!
//! | Feature | Adds | On wasm32 |
//! | --- | --- | --- |
//! | `cuda` | [`Backend::Cuda`]; building needs no CUDA | builds, and finds no card |
//! | `webgpu` | [`Backend::WebGpu`] | yes |
//! | `script` | the module `script`, which runs PyTorch scripts | yes |
//! | `cli` | the `lockstep` command, and all of the above | no |
//!
//! All four are on by default. The CPU interpreter is always there.

mod backend;

// BOOTSTRAP: `job` and `script` join when the interpreter has landed.

#[cfg(not(target_arch = "wasm32"))]
pub use backend::open_blocking;
pub use backend::{Backend, open};
pub use lockstep_core::{
    Axes, DType, Device, Element, Error, Generator, HostData, Operand, Operation, Result, Scalar,
    Shape, Sizes, Stats, Tensor, grad, highway, no_grad,
};
