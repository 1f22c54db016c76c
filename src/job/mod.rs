//! What the command line asks of a script, as plain data, so that the same code does it in this
//! process and in a browser. This is not part of the public API.

mod bench;
mod digest;
pub mod parity;
pub mod parts;
mod profile;
pub mod remote;

use std::rc::Rc;

use lockstep_core::binding::Seeding;
use serde::{Deserialize, Serialize};

use crate::script::{Host, Interpreter, ScriptError};
use crate::{Device, Error};

pub use bench::Timing;
pub use profile::{KernelTime, Profile};

/// A script, and what to do with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    /// What to do.
    pub task: Task,
    /// The script's name in messages, and where its imports are looked for.
    pub path: String,
    /// The script.
    pub source: String,
    /// `sys.argv`, after the path.
    pub arguments: Vec<String>,
    /// What generators start from when the script gives them no seed. With none, a run starts from
    /// entropy. A check always takes its recording's.
    pub seed: Option<u64>,
    /// See [`Device::fill_with_junk`].
    pub fill_with_junk: bool,
    /// Whether [`Task::Run`] or [`Task::Bench`] also times each kernel.
    pub profile: bool,
    /// For [`Task::Record`] and [`Task::Check`].
    pub parity: parity::Options,
}

/// What to do with a script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    /// Run it.
    #[default]
    Run,
    /// Run it, and then time its `step` function.
    Bench,
    /// Run it as parity's reference, and write the recording.
    Record,
    /// Run it as parity's candidate, against a recording.
    Check,
}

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
    pub comparison: Option<parity::Comparison>,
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
            Task::Record => (parity::record_to_file(self, device, host).await).map(|()| None),
            Task::Check => {
                let checked = parity::check_against_file(self, device, host).await;
                checked
                    .and_then(|found| comparison.insert(found).ending())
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
