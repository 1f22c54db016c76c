//! Compiling CUDA C, which needs no card.

use lockstep_cuda::{Error, TYPICAL_ARCHITECTURE, compile};

use super::{Outcome, absent};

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
    compile(source, architecture).map_err(|error| format!("{error}\n{source}"))?;
    Ok(())
}
