//! What every script needs from outside the module.

use lockstep::script::{MemoryHost, Stream};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const SURROUNDINGS: &str = "
/** What every script needs from outside the module. */
export interface Surroundings {
  print(text: string, isError: boolean): void;
  /** The Python of a module that comes with Lockstep, and is not in the first load. */
  source(module: string): string;
  /** Hears of a bug in Lockstep, after which the module must not be used. */
  crash(message: string): void;
}";

#[wasm_bindgen]
extern "C" {
    /// What every script needs from outside the module.
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "Surroundings")]
    pub type Surroundings;

    #[wasm_bindgen(method)]
    fn print(this: &Surroundings, text: &str, is_error: bool);
    #[wasm_bindgen(method, catch)]
    fn source(this: &Surroundings, module: &str) -> Result<String, js_sys::Error>;
    #[wasm_bindgen(method)]
    fn crash(this: &Surroundings, message: &str);

    #[wasm_bindgen(thread_local_v2, js_namespace = performance, js_name = timeOrigin)]
    static TIME_ORIGIN: f64;
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds_since_origin() -> f64;
}

impl Surroundings {
    /// Has them give modules' Python, and hear of a panic, which would otherwise show only as an
    /// `unreachable` trap.
    pub(crate) fn install(&self) {
        let outside = self.clone();
        std::panic::set_hook(Box::new(move |panic| outside.crash(&panic.to_string())));
        let outside = self.clone();
        let fetch = move |module: &str| outside.source(module).map_err(|it| it.message().into());
        lockstep_python::native::fetch_sources_with(Box::new(fetch));
    }

    /// A host that prints here, and has no files yet.
    pub(crate) fn host(&self) -> MemoryHost {
        let outside = self.clone();
        let print = move |stream, text: &str| outside.print(text, stream == Stream::Error);
        MemoryHost::new(print, now)
    }
}

/// Seconds since the Unix epoch, on a clock that never goes back.
pub(crate) fn now() -> f64 {
    (TIME_ORIGIN.with(|origin| *origin) + milliseconds_since_origin()) / 1000.0
}
