//! The tokenizers as a WebAssembly module of their own, fetched when a script first loads one.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::*;

/// The tokenizers that a script has loaded.
#[wasm_bindgen]
pub struct Tokenizers(lockstep_tokenizer::Tokenizers);

#[wasm_bindgen]
impl Tokenizers {
    /// Starts with none.
    #[wasm_bindgen(constructor)]
    #[allow(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        // Nothing can catch a panic here, and it would show only as an `unreachable` trap.
        std::panic::set_hook(Box::new(|panic| {
            let cause = panic.payload_as_str().unwrap_or_default();
            wasm_bindgen::throw_str(&format!(
                "tokenizers failed, for the rest of this run: {cause}"
            ))
        }));
        Self(Default::default())
    }

    /// Does what `request` asks. It and the reply are JSON.
    pub fn answer(&mut self, request: &str) -> Result<String, JsError> {
        (self.0.answer(request)).map_err(|error| JsError::new(&error.to_string()))
    }
}
