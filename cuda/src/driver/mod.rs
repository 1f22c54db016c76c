//! Everything that calls NVIDIA's libraries.
#![allow(unsafe_code, reason = "this module is the driver boundary")]

mod backend;
mod cache;
mod card;
mod context;
mod cublaslt;
mod libraries;
mod module;
mod nvrtc;
mod postponed;
mod replay;
mod timer;
mod transfer;

use lockstep_core::Device;

pub use backend::Cuda;
pub use card::{Card, cards, has_card};
pub use nvrtc::compile;

/// Why CUDA cannot be used, or a source cannot be compiled.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The driver, the card or NVRTC is missing or unusable.
    #[error("{reason}; {remedy}")]
    Unavailable {
        /// What is wrong.
        reason: String,
        /// What the user can do about it.
        remedy: String,
    },
    /// NVRTC's report on a source that it refused.
    #[error("NVRTC could not compile the kernel: {0}")]
    Compile(String),
}

impl Error {
    fn unavailable(reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Unavailable {
            reason: reason.into(),
            remedy: remedy.into(),
        }
    }
}

/// Opens the card at this position in [`cards`].
///
/// NVRTC, which is required, and cuBLASLt, which is not, are looked for on the loader's path, in
/// CUDA toolkits, and in conda and pip environments. These variables change that:
///
/// | Variable | Meaning |
/// | --- | --- |
/// | `LOCKSTEP_NVRTC` | NVRTC's file or folder |
/// | `LOCKSTEP_CUBLASLT` | cuBLASLt's file or folder, or `none` for Lockstep's own matmul |
/// | `LOCKSTEP_CACHE` | where compiled kernels are kept, in place of the user's cache folder |
pub fn open(ordinal: usize) -> Result<Device, Error> {
    Cuda::open(ordinal).map(Device::new)
}
