//! The image codecs as a WebAssembly module of their own, fetched when a script first needs one.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::*;

/// Does what `request` asks. It and the reply are a line of JSON and then raw bytes.
#[wasm_bindgen]
pub fn answer(request: &[u8]) -> Result<Vec<u8>, JsError> {
    lockstep_picture::answer(request).map_err(|error| JsError::new(&error.to_string()))
}
