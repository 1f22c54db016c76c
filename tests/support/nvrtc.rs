//! Compiling CUDA C, which needs no card.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use lockstep_cuda::{Error, TYPICAL_ARCHITECTURE, compile};
use xxhash_rust::xxh3::xxh3_128;

use super::{Outcome, absent};

/// A folder with an empty file for each source that has compiled, which spares later runs minutes.
/// It is named for what NVRTC makes of one kernel, so another version of it starts anew.
static ACCEPTED: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let sample = "__global__ void sample(float* x) { *x /= 3; }";
    let sample = compile(sample, TYPICAL_ARCHITECTURE).ok()?;
    let name = format!("nvrtc-{:032x}", xxh3_128(&sample));
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    // It is not there on a machine that the tests were carried to.
    let folder = folder.is_dir().then(|| folder.join(name))?;
    fs::create_dir_all(&folder).ok().map(|()| folder)
});

/// Stops the test, as [`absent`] decides, unless NVRTC is here.
pub fn require() -> Outcome {
    match compile("", TYPICAL_ARCHITECTURE) {
        Err(error @ Error::Unavailable { .. }) => Err(absent("nvrtc", &error.to_string())),
        compiled => Ok(compiled.map(drop)?),
    }
}

/// Fails with the source, unless it compiles.
pub fn accepts(source: &str) -> Outcome {
    accepts_for(source, TYPICAL_ARCHITECTURE)
}

/// As [`accepts`], for a compute capability such as 86.
pub fn accepts_for(source: &str, architecture: u32) -> Outcome {
    let name = format!("{architecture}-{:032x}", xxh3_128(source.as_bytes()));
    let mark = ACCEPTED.as_ref().map(|folder| folder.join(name));
    if mark.as_ref().is_some_and(|mark| mark.exists()) {
        return Ok(());
    }
    compile(source, architecture).map_err(|error| format!("{error}\n{source}"))?;
    Ok(mark.map_or(Ok(()), |mark| fs::write(mark, []))?)
}
