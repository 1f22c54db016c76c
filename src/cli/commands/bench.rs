//! `lockstep bench`.

use std::path::{Path, PathBuf};

use lockstep::job::Task;
use lockstep::job::execute::{Counts, Timing};
use serde::Serialize;

use super::profile;
use crate::cli::engine::{self, Engine, EngineParser};
use crate::cli::host::Terminal;
use crate::cli::process::{Failure, interrupt, output};

#[derive(clap::Args)]
pub struct Bench {
    /// Scripts that each define step(), or ONNX models
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Where tensors are computed
    #[arg(long, value_enum, value_parser = EngineParser, default_value_t)]
    backend: Engine,
    /// Print a JSON line for each file, as benches/time_pytorch.py does
    #[arg(long)]
    json: bool,
    /// After each file, print a JSON line of the device's counts to standard error
    #[arg(long)]
    stats: bool,
    /// After each file, print each kernel's device time in a step to standard error
    #[arg(long)]
    profile: bool,
    /// Words for each script, in sys.argv, or a model's inputs
    #[arg(last = true)]
    arguments: Vec<String>,
}

/// What `--json` prints for one file.
#[derive(Serialize)]
struct Line<'a> {
    workload: &'a str,
    mode: &'a str,
    #[serde(flatten)]
    timing: Option<&'a Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

impl Bench {
    pub fn execute(self) -> Result<u8, Failure> {
        let load = |file: &PathBuf| engine::load(file, Task::Bench, self.arguments.clone());
        let mut jobs = self.files.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        for job in &mut jobs {
            // Digests are there to be compared, even for a workload that sets no seed.
            (job.profile, job.seed) = (self.profile, Some(0));
        }
        let width = self.files.iter().map(|file| workload(file).len()).max();
        let width = width.unwrap_or(0).max("workload".len());

        let mut status = 0;
        for (index, (file, job)) in self.files.iter().zip(&jobs).enumerate() {
            let report = self.backend.execute(job, &Terminal::aside())?;
            if report.status == interrupt::STATUS {
                return Ok(report.status);
            }
            if report.timing.is_none() {
                status = 1;
            }
            let line = Line {
                workload: &workload(file),
                mode: match self.backend {
                    Engine::Browser => "browser",
                    _ => &report.backend,
                },
                timing: report.timing.as_ref(),
                error: report.timing.is_none().then(|| {
                    let error = report.error.as_deref().unwrap_or_default();
                    error.lines().last().unwrap_or("the script exited")
                }),
            };
            if self.json {
                let json = serde_json::to_string(&line).expect("a line is plain data");
                output::print(json + "\n")?;
            } else {
                if index == 0 {
                    let headings = ["back end", "step µs", "first step ms", "peak MiB"];
                    output::print(row("workload", width, headings))?;
                }
                output::print(line.row(width, &report.counts))?;
            }
            report.profile.iter().for_each(profile::show);
            if self.stats {
                output::warn(format!("{}\n", serde_json::json!(report.counts)));
            }
        }
        Ok(status)
    }
}

impl Line<'_> {
    fn row(&self, width: usize, counts: &Counts) -> String {
        let Some(timing) = self.timing else {
            return row(self.workload, width, [self.mode, "failed", "-", "-"]);
        };
        let step = format!("{:.1}", timing.step_us);
        let first = timing.first_step_ms.to_string();
        let peak = format!(
            "{:.1}",
            counts.peak_device_bytes as f64 / f64::from(1 << 20)
        );
        row(self.workload, width, [self.mode, &step, &first, &peak])
    }
}

fn row(name: &str, width: usize, [backend, step, first, peak]: [&str; 4]) -> String {
    format!("{name:width$}  {backend:8}  {step:>12}  {first:>13}  {peak:>9}\n")
}

fn workload(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}
