//! Parity for scripts: two runs see the same world, and the second is held to the first.
//!
//! ```text
//! replay       the host of both runs, which records the world's answers or replays them
//! notes        what a recording carries about its script
//! clock, files, inputs    one kind of answer each
//! external     a reference that real PyTorch runs
//! edited       a device that runs the user's WGSL
//! comparison   the report, with what only a script can add to it
//! ```

mod clock;
mod comparison;
mod edited;
mod external;
mod files;
mod inputs;
mod notes;
mod replay;

use std::rc::Rc;

use lockstep_core::binding::Seeding;
use lockstep_core::parity::{Budget, Checker, Keys, Recorder};

use super::Job;
use crate::Device;
use crate::script::{Host, Interpreter};
use replay::ReplayHost;

pub use comparison::{Comparison, Verdict};
pub use external::{ExternalRecorder, PYTORCH};
pub use lockstep_core::parity::{Recording, RecordingError};
pub use notes::{Admitted, admit, admit_in_public, admit_unedited, has_changed};

/// The budget of a recording file, unless the user sets one.
pub const DEFAULT_BUDGET: u64 = 2_000_000;
/// The notes that can grow each get one part in this many of a budget.
const PARTS: u64 = 256;
/// The two clocks, the files, the sources and the variables.
const GROWING_NOTES: u64 = 5;
/// Enough for the file's header, the notes' names and every length.
const FIXED_BYTES: u64 = 256;

/// Where a recording is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To a file of fewer bytes than this.
    File(u64),
    /// To a candidate in this process.
    Live,
    /// To a candidate in a browser, which has less memory.
    Browser,
}

impl Destination {
    fn budget(self) -> Budget {
        match self {
            Self::File(bytes) => {
                Budget::file(bytes.saturating_sub(FIXED_BYTES + bytes / PARTS * GROWING_NOTES))
            }
            Self::Live => Budget::LIVE,
            Self::Browser => Budget::in_memory(256 << 20),
        }
    }

    /// The bytes that each growing note may take.
    fn note_bytes(self) -> usize {
        match self {
            Self::File(bytes) => usize::try_from(bytes / PARTS).unwrap_or(usize::MAX),
            Self::Live | Self::Browser => 1 << 20,
        }
    }

    /// Fails if the notes have taken a file over its budget.
    fn enforce_budget(self, recorded: Recorded) -> Result<Recorded, String> {
        if let Self::File(bytes) = self
            && recorded.error.is_none()
            && let size = recorded.recording.to_bytes().len() as u64
            && size >= bytes
        {
            return Err(format!(
                "the recording takes {size} bytes, which is over its budget of {bytes}"
            ));
        }
        Ok(recorded)
    }
}

/// A reference run.
pub struct Recorded {
    /// As far as it went.
    pub recording: Recording,
    /// How the script failed, if it did.
    pub error: Option<String>,
}

impl Recorded {
    /// The recording, or how the script failed.
    pub fn whole(self) -> Result<Recording, String> {
        self.error.map_or(Ok(self.recording), Err)
    }
}

/// Runs the script as the reference. Only a run for a file shows its output, since a live one is
/// followed by the candidate's. `device` must not be [`Device::cpu`], where numpy's arrays are.
pub async fn record(
    job: &Job,
    device: &Device,
    host: Rc<dyn Host>,
    destination: Destination,
) -> Result<Recorded, String> {
    // A live reference is this very build, so the steps inside each call can be compared too.
    let keys = match destination {
        Destination::File(_) => Keys::Calls,
        Destination::Live | Destination::Browser => Keys::Operations,
    };
    let replay = Rc::new(ReplayHost::for_reference(job, host, destination));
    let _seeding = job.seed.map(|seed| Seeding::start(Some(seed)));
    let recorder = Recorder::start(
        device,
        keys,
        destination.budget(),
        job.parity.progress.clone(),
    );
    let recorder = recorder.map_err(|error| error.to_string())?;
    let error = run(job, &job.arguments, device, replay.clone()).await;
    let mut recording = match recorder.finish().await {
        Ok(recording) => recording,
        Err(fault) => return Err(error.unwrap_or(fault.to_string())),
    };
    let seed = recording.seed().unwrap_or_default();
    replay.notes(job, seed).attach(&mut recording);
    destination.enforce_budget(Recorded { recording, error })
}

/// Runs the script as the candidate. An error means that none of it ran.
///
/// Edited kernels need a WebGPU device of their own, which then takes the place of `device`.
pub async fn check(
    job: &Job,
    device: &Device,
    host: Rc<dyn Host>,
    reference: Admitted,
) -> Result<Comparison, String> {
    let (recording, notes) = (reference.recording, reference.notes);
    let arguments = notes.arguments.as_ref().unwrap_or(&job.arguments).clone();
    let edited_script = reference.is_edited.then(|| job.path.clone());
    let replay = Rc::new(ReplayHost::for_candidate(job, host, notes));
    let edited = match &job.parity.kernels {
        Some(files) => Some(edited::open(files, job.parity.adapter_limits).await?),
        None => None,
    };
    let device = edited.as_ref().map_or(device, |edited| &edited.device);
    device.fill_with_junk(job.fill_with_junk);

    let (seed, is_external) = (
        recording.seed().unwrap_or_default(),
        recording.backend() == PYTORCH,
    );
    let has_only_landmarks = recording.has_only_landmarks();
    let checker = Checker::start(device, recording, job.parity.progress.clone());
    let checker = checker.map_err(|error| error.to_string())?;
    let seeding = is_external.then(|| Seeding::fixed(seed));
    let error = run(job, &arguments, device, replay.clone()).await;
    drop(seeding);
    // Before the reruns that trace a difference, which are to use our own kernels.
    let kernels = edited.as_ref().map(|edited| edited.retire());
    let report = checker.finish(error.is_none()).await;
    let run = comparison::Run {
        options: &job.parity,
        error,
        changed_files: edited_script
            .into_iter()
            .chain(replay.changed_files())
            .collect(),
        changed_inputs: replay.changed_inputs(job, seed),
        kernels,
        has_only_landmarks,
    };
    Ok(run.conclude(report))
}

/// Runs the script, and says how it failed.
async fn run(
    job: &Job,
    arguments: &[String],
    device: &Device,
    replay: Rc<ReplayHost>,
) -> Option<String> {
    let argv = std::iter::once(&job.path).chain(arguments).cloned();
    let mut interpreter = Interpreter::new(device.clone(), replay, argv.collect());
    let error = interpreter.run(&job.path, &job.source).await.err()?;
    // The work that led up to the failure may well show its cause.
    let _already_failed = device.synchronize().await;
    Some(match error.to_string().trim_end() {
        "" => format!("the script exited with status {}", error.exit_status()),
        message => message.to_owned(),
    })
}
