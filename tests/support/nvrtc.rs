//! Compiling CUDA C, which needs no card.

use lockstep_cuda::{Error, compile};

use super::{Outcome, absent};

/// Stops the test, as [`absent`] decides, unless NVRTC is here.
pub fn require() -> Outcome {
    match compile("") {
        Err(error @ Error::Unavailable { .. }) => Err(absent("nvrtc", &error.to_string())),
        compiled => Ok(compiled.map(drop)?),
    }
}

/// Fails with the source, unless it compiles.
pub fn accepts(source: &str) -> Outcome {
    compile(source).map_err(|error| format!("{error}\n{source}"))?;
    Ok(())
}
