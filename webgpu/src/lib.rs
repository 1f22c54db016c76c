//! Lockstep's WebGPU back end, native and in a browser.
