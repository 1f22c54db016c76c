//! Does a [`Job`], and reports how it ended.

mod bench;
mod digest;
mod profile;

use std::rc::Rc;

use lockstep_core::binding::Seeding;
use serde::{Deserialize, Serialize};

use super::parity::{self, Comparison, DEFAULT_BUDGET, Destination, Recorded, Recording, Verdict};
use super::{Job, Task};
use crate::script::{Host, Interpreter, ScriptError};
use crate::{Device, Error};

pub use bench::Timing;
pub use profile::{KernelTime, Profile};

/// How a job ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    /// The exit status.
    pub status: u8,
    /// What went wrong, with the cause on its last line.
    pub error: Option<String>,
    /// As [`Device::backend`].
    pub backend: String,
    /// The [`Job::seed`] that repeats this run.
    pub seed: u64,
    /// What the device did.
    pub counts: Counts,
    /// What [`Task::Bench`] measured.
    pub timing: Option<Timing>,
    /// What [`Job::profile`] asked for.
    pub profile: Option<Profile>,
    /// What [`Task::Check`] found, unless it could not start.
    pub comparison: Option<Comparison>,
}

/// What `--stats` prints.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "these are the fields of `Stats`")]
pub struct Counts {
    pub driver_allocations: u64,
    pub driver_frees: u64,
    pub pool_hits: u64,
    pub peak_device_bytes: u64,
    pub kernels_compiled: u64,
    pub kernel_launches: u64,
    pub plans_built: u64,
    pub plans_run: u64,
    pub device_reads: u64,
    #[serde(flatten)]
    timed: Option<bench::Timed>,
}

/// Why a job stopped.
struct Stopped {
    status: u8,
    message: String,
}

impl From<ScriptError> for Stopped {
    fn from(error: ScriptError) -> Self {
        Self {
            // Only the low byte reaches the shell, as under Python.
            status: error.exit_status() as u8,
            message: error.to_string().trim_end().to_owned(),
        }
    }
}

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self { status: 1, message }
    }
}

impl Job {
    /// Does the job on `device`.
    pub async fn execute(&self, device: &Device, host: Rc<dyn Host>) -> Report {
        device.fill_with_junk(self.fill_with_junk);
        let seed = self.seed.unwrap_or_else(Seeding::for_new_run);
        let _seeding = Seeding::start(Some(seed));
        let argv = std::iter::once(&self.path).chain(&self.arguments).cloned();
        let mut interpreter = Interpreter::new(device.clone(), host.clone(), argv.collect());
        let (mut comparison, mut profile) = (None, None);
        let result = match self.task {
            Task::Record => record_to_file(self, device, host).await.map(|()| None),
            Task::Check => {
                let checked = check_against_file(self, device, host).await;
                checked
                    .and_then(|found| ending(comparison.insert(found)))
                    .map(|()| None)
            }
            Task::Run => {
                let run = interpreter.run(&self.path, &self.source);
                let ended = match self.profile {
                    true => Profile::take(&mut profile, device, None, run).await,
                    false => run.await,
                };
                ended.map(|()| None).map_err(Stopped::from)
            }
            Task::Bench => bench::measure(self, &mut interpreter, device, &*host, &mut profile)
                .await
                .map(Some),
        };
        interpreter.finish().await;
        let (status, error, measured) = match result {
            Ok(measured) => (0, None, measured),
            // `sys.exit(3)` has a status and nothing to say.
            Err(Stopped { status, message }) if message.is_empty() => (status, None, None),
            Err(Stopped { status, message }) => (status, Some(message), None),
        };
        let (timing, timed) = measured.unzip();
        let stats = device.stats();
        let counts = Counts {
            driver_allocations: stats.driver_allocations,
            driver_frees: stats.driver_frees,
            pool_hits: stats.pool_hits,
            peak_device_bytes: stats.peak_device_bytes,
            kernels_compiled: stats.kernels_compiled,
            kernel_launches: stats.kernel_launches,
            plans_built: stats.plans_built,
            plans_run: stats.plans_run,
            device_reads: stats.device_reads,
            timed,
        };
        Report {
            status,
            error,
            backend: device.backend().to_owned(),
            seed,
            counts,
            timing,
            profile,
            comparison,
        }
    }
}

/// [`Task::Record`].
async fn record_to_file(job: &Job, device: &Device, host: Rc<dyn Host>) -> Result<(), Stopped> {
    let destination = Destination::File(job.parity.budget.unwrap_or(DEFAULT_BUDGET));
    let save = |recording: Recording| {
        let written = host.write(&job.parity.recording, &recording.to_bytes());
        written.map_err(|error| format!("cannot write the recording: {error}"))
    };
    let recorded = parity::record(job, device, host.clone(), destination).await;
    let saved = recorded.and_then(Recorded::whole).and_then(save);
    saved.map_err(|message| Stopped { status: 1, message })
}

/// [`Task::Check`].
async fn check_against_file(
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
    let reference = parity::admit(recording, job).map_err(refuse)?;
    let checked = parity::check(job, device, host, reference).await;
    checked.map_err(|message| Stopped { status: 2, message })
}

/// A comparison fails its job if it found a difference, or if the script failed.
fn ending(comparison: &Comparison) -> Result<(), Stopped> {
    let message = comparison.error.clone().unwrap_or_default();
    (comparison.verdict <= Verdict::Incomplete)
        .then_some(())
        .ok_or(Stopped { status: 1, message })
}
