//! A reference run that another runtime makes, and tells us of.

use std::rc::Rc;

use lockstep_core::parity::{Keys, Recording, Transcript};

use super::stage::Stage;
use super::{Recorded, Room};
use crate::job::Job;
use crate::script::Host;

/// The back end of a recording that real PyTorch made. Every generator that its script did not seed
/// started from the recording's seed itself.
pub const PYTORCH: &str = "pytorch";

/// A recording of PyTorch that is being made.
pub struct Foreign {
    /// Takes the calls.
    pub transcript: Transcript,
    stage: Rc<Stage>,
    room: Room,
    seed: u64,
}

impl Foreign {
    /// For a run of `job` on this device and driver.
    pub fn new(
        job: &Job,
        host: Rc<dyn Host>,
        room: Room,
        [device, driver]: [&str; 2],
        seed: u64,
    ) -> Self {
        Self {
            transcript: Transcript::new([PYTORCH, device, driver], Keys::Calls, room.budget()),
            stage: Rc::new(Stage::for_reference(job, host, room)),
            room,
            seed,
        }
    }

    /// Whatever the script reads or prints through this is treated as in a run of our own.
    pub fn host(&self) -> Rc<dyn Host> {
        self.stage.clone()
    }

    /// `error` is how the script failed, if it did.
    pub fn finish(self, job: &Job, error: Option<String>) -> Result<Recorded, String> {
        let mut recording: Recording = self.transcript.finish().map_err(|it| it.to_string())?;
        recording.set_seed(self.seed);
        let mut notes = self.stage.notes(job, self.seed);
        // Native code reads files out of the recorder's sight.
        notes.files.has_gaps = true;
        notes.attach(&mut recording);
        self.room.hold(Recorded { recording, error })
    }
}
