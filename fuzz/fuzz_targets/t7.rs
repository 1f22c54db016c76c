//! Files as they are on disk: t7 above all, but also npy, safetensors, GGUF and zip's own structure.

#![no_main]

use libfuzzer_sys::fuzz_target;
use lockstep_formats::Format;
use lockstep_fuzz::{convert, read, samples, seed, write};

fuzz_target!(init: seed("t7", seeds), |file: &[u8]| convert(file));

fn seeds() -> Vec<Vec<u8>> {
    let extensions = ["pt", "npy", "npz", "safetensors", "gguf"];
    let files = samples("formats/tests/fixtures", &extensions);
    let as_t7 = files
        .iter()
        .flat_map(|file| write(&read(file)?, Format::T7));
    [Vec::from_iter(as_t7), files].concat()
}
