//! Turns wgpu's errors, which by default are panics, into failures.
//!
//! Natively a call fails at once, and waiting means polling the device. A browser reports errors
//! later, and waiting means yielding to it. Both kinds of `Errors` have the same methods.

use std::sync::{Arc, OnceLock};

use lockstep_core::backend::Failure;

#[cfg(target_arch = "wasm32")]
mod browser;
#[cfg(not(target_arch = "wasm32"))]
mod hush;
#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod nudge;

#[cfg(target_arch = "wasm32")]
pub(crate) use browser::Errors;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use native::Errors;

fn failure(error: wgpu::Error) -> Failure {
    match error {
        wgpu::Error::OutOfMemory { .. } => Failure::OutOfMemory,
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            Failure::Other(format!("WebGPU failed: {}", description.trim()))
        }
    }
}

/// Whether the device has been lost, after which everything fails.
#[derive(Clone, Default)]
struct Loss(Arc<OnceLock<String>>);

impl Loss {
    fn watch(device: &wgpu::Device) -> Self {
        let loss = Self::default();
        let noted = loss.clone();
        device.set_device_lost_callback(move |reason, message| {
            noted.note(match message.is_empty() {
                true => format!("{reason:?}"),
                false => message,
            });
        });
        loss
    }

    fn note(&self, cause: String) {
        self.0.get_or_init(|| cause);
    }

    fn check(&self) -> Result<(), Failure> {
        let lost = |cause: &String| Err(Failure::Lost(cause.clone()));
        self.0.get().map_or(Ok(()), lost)
    }
}
