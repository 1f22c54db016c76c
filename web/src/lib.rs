//! Lockstep as a WebAssembly module. Scripts run without yielding, so load it in a worker.
#![cfg(target_arch = "wasm32")]

mod module;
mod page;
mod playground;

use std::io;
use std::rc::Rc;

use lockstep::job::Job;
use lockstep::job::remote::RemoteHost;
use lockstep::{Backend, Device};
use wasm_bindgen::prelude::*;

/// Describing a step makes and drops thousands of small nodes, at which the default one is slower.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(typescript_custom_section)]
const SURROUNDINGS: &str = "
/** What a script needs from outside the module. */
export interface Surroundings {
  /** Seconds since the Unix epoch, on a clock that never goes back. */
  now(): number;
  /** Hears of a bug in Lockstep, after which the module must not be used. */
  crash(message: string): void;
  /** Shows the output of a script in the playground. */
  print(text: string, isError: boolean): void;
  /** Takes a request to the command line, for a script that uses its files, and waits. */
  send(request: Uint8Array<ArrayBuffer>): Uint8Array;
}";

#[wasm_bindgen]
extern "C" {
    /// What a script needs from outside the module.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "Surroundings")]
    pub type Surroundings;

    #[wasm_bindgen(method)]
    fn now(this: &Surroundings) -> f64;
    #[wasm_bindgen(method)]
    fn crash(this: &Surroundings, message: &str);
    #[wasm_bindgen(method)]
    fn print(this: &Surroundings, text: &str, is_error: bool);
    #[wasm_bindgen(method, catch)]
    fn send(this: &Surroundings, request: &[u8]) -> Result<Vec<u8>, js_sys::Error>;
}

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
        report_panics(outside.clone());
        let device = lockstep::open(Backend::WebGpu).await?;
        Ok(Self { device, outside })
    }

    /// Opens the CPU interpreter.
    pub fn cpu(outside: Surroundings) -> Engine {
        report_panics(outside.clone());
        let device = Device::cpu();
        Self { device, outside }
    }

    /// Does a job with the command line's files and streams, and gives its report. Both are JSON.
    pub async fn execute(&self, job: &str) -> Result<String, JsError> {
        let job: Job = serde_json::from_str(job)?;
        let (outside, clock) = (self.outside.clone(), self.outside.clone());
        let send = move |request: &[u8]| outside.send(request).map_err(thrown);
        let host = Rc::new(RemoteHost::new(send, move || clock.now()));
        let report = job.execute(&self.device, host).await;
        Ok(serde_json::to_string(&report)?)
    }
}

fn thrown(error: js_sys::Error) -> io::Error {
    io::Error::other(String::from(error.message()))
}

/// A panic would otherwise show only as an `unreachable` trap.
fn report_panics(outside: Surroundings) {
    std::panic::set_hook(Box::new(move |panic| outside.crash(&panic.to_string())));
}
