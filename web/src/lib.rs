//! Lockstep as a WebAssembly module.
