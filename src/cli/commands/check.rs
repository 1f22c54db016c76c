//! `lockstep check`.

use std::path::PathBuf;
use std::rc::Rc;

use crate::cli::engine::source;
use crate::cli::host::Terminal;
use crate::cli::process::{Failure, output};

#[derive(clap::Args)]
pub struct Check {
    /// A PyTorch script, which is read and not run
    file: PathBuf,
}

impl Check {
    pub fn execute(self) -> Result<u8, Failure> {
        let (path, source) = source::read_script(&self.file)?;
        let host = Rc::new(Terminal::aside());
        let findings = pollster::block_on(lockstep_script::check(host, &path, &source));
        for finding in &findings {
            output::print(format!("{finding}\n"))?;
        }
        if findings.is_empty() {
            output::note(&format!("{path} mentions nothing that Lockstep lacks"));
        }
        Ok(u8::from(!findings.is_empty()))
    }
}
