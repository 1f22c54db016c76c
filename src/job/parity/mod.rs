//! Parity for scripts: two runs see the same world, and the second is held to the first.
//!
//! ```text
//! stage        the host of both runs, which notes the world's answers or gives them again
//! overlay      keeps what a script writes in memory
//! notes        what a recording carries about its script
//! clock, environment, files    one kind of answer each
//! edited       a device that runs the user's WGSL
//! comparison   the report, with what only a script can add to it
//! ```

mod clock;
mod comparison;
mod edited;
mod environment;
mod files;
mod notes;
mod stage;

use std::rc::Rc;

use lockstep_core::binding::Seeding;
use lockstep_core::parity::{Budget, Checker, Recorder};
use serde::{Deserialize, Serialize};

use super::{Job, Stopped};
use crate::Device;
use crate::script::{Host, Interpreter};
use notes::Notes;
use stage::Stage;

pub use comparison::Comparison;
pub use edited::KernelFile;
pub use lockstep_core::parity::{Recording, RecordingError};
pub use notes::{admit, has_changed, kept_variables};

/// The budget of a recording file, unless the user sets one.
pub const DEFAULT_BUDGET: u64 = 2_000_000;
/// The notes that can grow each get one part in this many of a budget.
const PARTS: u64 = 256;
/// The two clocks, the files, the environment and standard input.
const GROWING_NOTES: u64 = 5;
/// Enough for the file's header, the notes' names and every length.
const FIXED_BYTES: u64 = 256;

/// What recording and checking need besides the script.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The host's file that [`super::Task::Record`] writes and [`super::Task::Check`] reads.
    pub recording: String,
    /// The most that a recording file may take, in bytes.
    pub budget: Option<u64>,
    /// What the report says before the reference's back end, such as `live`.
    pub origin: String,
    /// How the script failed on the reference, if it did.
    pub reference_error: Option<String>,
    /// The user's WGSL, for the candidate to run in place of ours.
    pub kernels: Option<Vec<KernelFile>>,
    /// Whether that WGSL was written for the adapter's own limits, as the playground's is, and
    /// not for the default ones, as that of `lockstep kernels` is.
    pub adapter_limits: bool,
}

/// Where a recording is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// To a file of fewer bytes than this.
    File(u64),
    /// To a candidate in this process.
    Live,
    /// To a candidate in a browser, which has less memory.
    Browser,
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
    room: Room,
) -> Result<Recorded, String> {
    let (budget, part) = match room {
        Room::File(bytes) => {
            let arguments = job.arguments.iter().map(|word| word.len() as u64 + 4);
            let notes = FIXED_BYTES + arguments.sum::<u64>() + bytes / PARTS * GROWING_NOTES;
            (Budget::file(bytes.saturating_sub(notes)), bytes / PARTS)
        }
        Room::Live => (Budget::LIVE, 1 << 20),
        Room::Browser => (Budget::in_memory(256 << 20), 1 << 20),
    };
    let part = usize::try_from(part).unwrap_or(usize::MAX);
    let is_shown = matches!(room, Room::File(_));
    let stage = Rc::new(Stage::for_reference(job, host, part, is_shown));

    let _seeding = job.seed.map(|seed| Seeding::start(Some(seed)));
    let recorder = Recorder::start(device, budget).map_err(|error| error.to_string())?;
    let error = run(job, &job.arguments, device, stage.clone()).await;
    let mut recording = match recorder.finish().await {
        Ok(recording) => recording,
        Err(fault) => return Err(error.unwrap_or(fault.to_string())),
    };
    stage.notes().attach(&mut recording);
    if let Room::File(bytes) = room
        && error.is_none()
        && let size = recording.to_bytes().len() as u64
        && size >= bytes
    {
        return Err(format!(
            "with the script's arguments and input, the recording takes {size} bytes, \
             which is over its budget of {bytes}"
        ));
    }
    Ok(Recorded { recording, error })
}

/// Runs the script as the candidate. An error means that none of it ran.
///
/// Edited kernels need a WebGPU device of their own, which then takes the place of `device`.
pub async fn check(
    job: &Job,
    device: &Device,
    host: Rc<dyn Host>,
    recording: Recording,
) -> Result<Comparison, String> {
    let notes = Notes::accepted(&recording, job)?;
    let arguments = notes.arguments.clone();
    let stage = Rc::new(Stage::for_candidate(host, notes));
    let edited = match &job.parity.kernels {
        Some(files) => Some(edited::open(files, job.parity.adapter_limits).await?),
        None => None,
    };
    let device = edited.as_ref().map_or(device, |edited| &edited.device);
    device.fill_with_junk(job.fill_with_junk);

    let checker = Checker::start(device, recording).map_err(|error| error.to_string())?;
    let error = run(job, &arguments, device, stage.clone()).await;
    // Before the reruns that trace a difference, which are to use our own kernels.
    let kernels = edited.as_ref().map(|edited| edited.retire());
    let run = comparison::Run {
        options: &job.parity,
        error,
        changed_files: stage.changed_files(),
        kernels,
    };
    Ok(run.conclude(checker.finish().await))
}

/// [`super::Task::Record`].
pub(super) async fn record_to_file(
    job: &Job,
    device: &Device,
    host: Rc<dyn Host>,
) -> Result<(), Stopped> {
    let room = Room::File(job.parity.budget.unwrap_or(DEFAULT_BUDGET));
    let save = |recording: Recording| {
        let written = host.write(&job.parity.recording, &recording.to_bytes());
        written.map_err(|error| format!("cannot write the recording: {error}"))
    };
    let recorded = record(job, device, host.clone(), room).await;
    let saved = recorded.and_then(Recorded::whole).and_then(save);
    saved.map_err(|message| Stopped { status: 1, message })
}

/// [`super::Task::Check`].
pub(super) async fn check_against_file(
    job: &Job,
    device: &Device,
    host: Rc<dyn Host>,
) -> Result<Comparison, Stopped> {
    let refuse = |why: String| Stopped {
        status: 2,
        message: format!("cannot use the recording: {why}"),
    };
    let bytes = host.read(&job.parity.recording);
    let bytes = bytes.map_err(|error| refuse(error.to_string()))?;
    let recording = Recording::from_bytes(&bytes).map_err(|error| refuse(error.to_string()))?;
    drop(bytes);
    admit(&recording, job).map_err(refuse)?;
    let checked = check(job, device, host, recording).await;
    checked.map_err(|message| Stopped { status: 2, message })
}

/// Runs the script, and says how it failed.
async fn run(job: &Job, arguments: &[String], device: &Device, stage: Rc<Stage>) -> Option<String> {
    let argv = std::iter::once(&job.path).chain(arguments).cloned();
    let mut interpreter = Interpreter::new(device.clone(), stage, argv.collect());
    let error = interpreter.run(&job.path, &job.source).await.err()?;
    // The work that led up to the failure may well show its cause.
    let _already_failed = device.synchronize().await;
    Some(match error.to_string().trim_end() {
        "" => format!("the script exited with status {}", error.exit_status()),
        message => message.to_owned(),
    })
}
