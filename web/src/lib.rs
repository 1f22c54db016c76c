//! Lockstep as a WebAssembly module. Scripts run without yielding, so load it in a worker.
#![cfg(target_arch = "wasm32")]

mod driven;
mod module;
mod page;
mod playground;
mod surroundings;

use std::io;

use lockstep::{Backend, Device};
use wasm_bindgen::prelude::*;

use surroundings::Surroundings;

/// Describing a step makes and drops thousands of small nodes, at which the default one is slower.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// A device to run scripts on.
#[wasm_bindgen]
pub struct Engine {
    device: Device,
    outside: Surroundings,
}

#[wasm_bindgen]
impl Engine {
    /// Opens the browser's WebGPU adapter. The error says why there is none.
    pub async fn webgpu(outside: Surroundings) -> Result<Engine, JsError> {
        outside.install();
        let device = lockstep::open(Backend::WebGpu).await?;
        Ok(Self { device, outside })
    }

    /// Opens the CPU interpreter.
    pub fn cpu(outside: Surroundings) -> Engine {
        outside.install();
        let device = Device::cpu();
        Self { device, outside }
    }
}

fn thrown(error: js_sys::Error) -> io::Error {
    io::Error::other(String::from(error.message()))
}
