//! `lockstep run`.

use std::path::PathBuf;

use lockstep::job::Task;

use super::profile;
use crate::cli::engine::{self, Engine, EngineParser};
use crate::cli::host::Terminal;
use crate::cli::process::{Failure, output};

#[derive(clap::Args)]
pub struct Run {
    /// A PyTorch script
    file: PathBuf,
    /// Where tensors are computed
    #[arg(long, value_enum, value_parser = EngineParser, default_value_t)]
    backend: Engine,
    /// End standard error with a JSON line of the device's counts
    #[arg(long)]
    stats: bool,
    /// Print each kernel's device time, lines and speed to standard error
    #[arg(long)]
    profile: bool,
    /// Fill each buffer with junk before it is used, so that a test notices if the junk shows
    #[arg(long, hide = true)]
    fill_with_junk: bool,
    /// Words for the script, in sys.argv
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Run {
    pub fn execute(self) -> Result<u8, Failure> {
        let mut job = engine::load(&self.file, Task::Run, self.arguments)?;
        job.fill_with_junk = self.fill_with_junk;
        job.profile = self.profile;
        let report = self.backend.execute(&job, &Terminal::for_script())?;
        report.profile.iter().for_each(profile::show);
        if self.stats {
            output::warn(format!("{}\n", serde_json::json!(report.counts)));
        }
        Ok(report.status)
    }
}
