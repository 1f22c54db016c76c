//! A reference run that another runtime makes, and tells us of.

use std::rc::Rc;

use lockstep_core::parity::{Keys, Recording, Transcript};

use super::replay::ReplayHost;
use super::{Destination, Recorded};
use crate::job::Job;
use crate::script::Host;

/// The back end of a recording that real PyTorch made. Every generator that its script did not seed
/// started from the recording's seed itself.
pub const PYTORCH: &str = "pytorch";

/// A recording of PyTorch that is being made.
pub struct ExternalRecorder {
    /// Takes the calls.
    pub transcript: Transcript,
    replay: Rc<ReplayHost>,
    destination: Destination,
    seed: u64,
}

impl ExternalRecorder {
    /// For a run of `job` on this device and driver.
    pub fn new(
        job: &Job,
        host: Rc<dyn Host>,
        destination: Destination,
        [device, driver]: [&str; 2],
        seed: u64,
    ) -> Self {
        Self {
            transcript: Transcript::new(
                [PYTORCH, device, driver],
                Keys::Calls,
                destination.budget(),
            ),
            replay: Rc::new(ReplayHost::for_reference(job, host, destination)),
            destination,
            seed,
        }
    }

    /// Whatever the script reads or prints through this is treated as in a run of our own.
    pub fn host(&self) -> Rc<dyn Host> {
        self.replay.clone()
    }

    /// `error` is how the script failed, if it did.
    pub fn finish(self, job: &Job, error: Option<String>) -> Result<Recorded, String> {
        let mut recording: Recording = self.transcript.finish().map_err(|it| it.to_string())?;
        recording.set_seed(self.seed);
        let mut notes = self.replay.notes(job, self.seed);
        // Native code reads files out of the recorder's sight.
        notes.files.has_gaps = true;
        notes.attach(&mut recording);
        self.destination
            .enforce_budget(Recorded { recording, error })
    }
}
