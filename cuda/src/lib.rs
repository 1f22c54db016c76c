//! Lockstep's CUDA back end.
//!
//! [`print()`] turns a kernel into CUDA C anywhere, browsers included. The `driver` feature adds
//! the rest, which loads NVIDIA's libraries when it first needs them, so building needs none.

mod capabilities;
mod printer;

#[cfg(all(feature = "driver", not(target_arch = "wasm32")))]
mod driver;

pub use capabilities::{TYPICAL_ARCHITECTURE, capabilities, capabilities_of, cublaslt};
#[cfg(all(feature = "driver", not(target_arch = "wasm32")))]
pub use driver::{Card, Cuda, Error, cards, compile, has_card, open};
pub use printer::print;
