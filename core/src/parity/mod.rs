//! Holds one device's run of a program to another's, and names the first operation that differs.
//!
//! ```text
//! calls       what the user's code calls and is given, alike in both runs
//! record      the reference: stores every result, with fusion between calls off
//! transcript  fits their digests to a budget
//! check       the candidate: runs its real kernels, and is assessed wherever it stores something
//! judge       holds a value to the interpreter, within the bounds that the table in tolerance gives
//! drift       decides whether rounding explains a result's distance from the reference's
//! diagnose    reruns a wrong kernel's operations singly
//! ```

mod assess;
mod bounds;
mod calls;
mod check;
mod diagnose;
mod digest;
mod drift;
mod fragment;
mod judge;
mod observer;
mod record;
mod recording;
mod reference;
mod report;
mod score;
mod session;
mod spread;
mod tolerance;
mod transcript;
mod version_1;

pub use calls::{Call, Gives, Keys};
pub use observer::{is_witnessing, witness};
pub use recording::{Recording, RecordingError};
pub use report::{Blame, Difference, Place, Report, Worst};
pub use session::{Checker, Progress, Recorder};
pub use transcript::{Budget, Transcript};

#[cfg(not(target_arch = "wasm32"))]
use crate::{Device, Result};

/// Runs `program` on `reference` and then on `candidate`, and reports where they first differ.
///
/// It must build the same tensors each time, on the device that it is given and on this thread.
/// What it returns is computed and compared too, and the values that it reads from the candidate
/// are the reference's, so both runs take the same branches.
///
/// ```
/// use lockstep_core::{Device, Tensor, parity};
///
/// // In practice the first would be CUDA, and the second WebGPU.
/// let report = parity::compare(&Device::cpu(), &Device::cpu(), |device| {
///     Tensor::from_vec(vec![0.5_f32, 2.0], [2], device)?.tanh()?.sum(..)
/// })?;
/// assert!(report.agrees, "{report}");
/// # Ok::<(), lockstep_core::Error>(())
/// ```
#[cfg(not(target_arch = "wasm32"))]
pub fn compare<T>(
    reference: &Device,
    candidate: &Device,
    program: impl Fn(&Device) -> Result<T>,
) -> Result<Report> {
    pollster::block_on(async {
        let recorder = Recorder::start(
            reference,
            Keys::Operations,
            Budget::LIVE,
            Progress::default(),
        )?;
        let results = program(reference)?;
        let recording = recorder.finish().await?;
        drop(results);

        let checker = Checker::start(candidate, recording, Progress::default())?;
        let results = program(candidate);
        let report = checker.finish(results.is_ok()).await?;
        // A failure that follows a difference is most likely its effect.
        match results {
            Err(error) if report.first_difference.is_none() => Err(error),
            _ => Ok(report),
        }
    })
}
