//! Finds the run that a candidate is held to.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lockstep::job::Job;
use lockstep::job::parity::{self, Admitted, Destination, Recording, RecordingError};
use lockstep::{Backend, Device};
use tempfile::NamedTempFile;

use super::{Engine, browser, card_number, pytorch, ticker::Ticker};
use crate::cli::host::Terminal;
use crate::cli::process::Failure;

pub enum Reference {
    Live(Device),
    PyTorch,
    File(PathBuf),
}

impl Reference {
    /// What `--reference` names. With none: CUDA, else a recording beside the script, else the CPU.
    pub fn choose(named: Option<&Path>, script: &Path) -> Result<Self, Failure> {
        let beside = script.with_extension("lockstep");
        let live = |backend| super::open(backend).map(Self::Live);
        Ok(match named {
            Some(name) if name.as_os_str() == "cuda" => live(Backend::Cuda)?,
            Some(name) if let Some(number) = card_number(name.as_os_str()) => {
                live(Backend::CudaCard(number))?
            }
            Some(name) if name.as_os_str() == "cpu" => Self::Live(Device::separate_cpu()),
            Some(name) if name.as_os_str() == parity::PYTORCH => Self::PyTorch,
            Some(path) if let Ok(false) = path.try_exists() => {
                return Err(Failure::Start(format!(
                    "cannot use the recording {}: there is no such file; \
                     a reference is cuda, cpu, pytorch or a file from `lockstep record`",
                    path.display()
                )));
            }
            Some(path) => Self::File(path.to_owned()),
            None => live(Backend::Cuda).unwrap_or_else(|_| {
                super::explain_unused_card();
                match beside.exists() {
                    true => Self::File(beside),
                    false => Self::Live(Device::separate_cpu()),
                }
            }),
        })
    }

    /// Reads or makes the recording, and notes in `job` where it is from and how it ended.
    pub fn obtain(
        self,
        job: &mut Job,
        destination: Destination,
        terminal: &Terminal,
    ) -> Result<Admitted, Failure> {
        let title = format!("{}, on the reference", job.path);
        let (_ticker, host) = (
            Ticker::start(title, &job.parity.progress, None),
            Rc::new(terminal.clone()),
        );
        let recorded = match self {
            Self::PyTorch => pytorch::record(job, host, destination)?,
            Self::Live(device) => {
                pollster::block_on(parity::record(job, &device, host, destination))
                    .map_err(|error| Failure::Broke(format!("the reference failed: {error}")))?
            }
            Self::File(path) => {
                let name = path.display();
                job.parity.origin = format!("the recording {name}, made on");
                let admitted = read(&path).and_then(|recording| parity::admit(recording, job));
                return admitted.map_err(|why| {
                    Failure::Start(format!("cannot use the recording {name}: {why}"))
                });
            }
        };
        job.parity.origin = "live".into();
        job.parity.reference_error = recorded.error;
        parity::admit(recorded.recording, job).map_err(Failure::Start)
    }
}

/// A fresh device for either side of a comparison, or none for the browser, which opens its own.
pub fn open(engine: Engine) -> Result<Option<Device>, Failure> {
    let Some(backend) = engine.backend() else {
        return browser::describe().map(|_| None).map_err(Failure::Start);
    };
    let device = super::open(backend)?;
    engine.advise(&device);
    let is_shared = device == Device::cpu();
    Ok(Some(if is_shared {
        Device::separate_cpu()
    } else {
        device
    }))
}

/// Reads a recording, or says why it is not one.
pub fn read(path: &Path) -> Result<Recording, String> {
    let mut file = File::open(path).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    // No more than its header promises and a byte to show any excess, since a file may be endless.
    let mut wanted = 1;
    loop {
        let missing = wanted - bytes.len() as u64;
        let got = Read::take(&mut file, missing).read_to_end(&mut bytes);
        let has_more = got.map_err(|error| error.to_string())? as u64 == missing;
        match Recording::from_bytes(&bytes) {
            Err(RecordingError::Truncated { expected, .. }) if has_more => {
                wanted = expected.saturating_add(1);
            }
            outcome => return outcome.map_err(|error| error.to_string()),
        }
    }
}

/// Puts a recording where the browser's job can reach it through the server, until this is dropped.
pub fn pass_to_browser(job: &mut Job, bytes: &[u8]) -> Result<NamedTempFile, Failure> {
    let failed = |error| Failure::Start(format!("cannot write a temporary file: {error}"));
    let mut file = NamedTempFile::new().map_err(failed)?;
    file.write_all(bytes).map_err(failed)?;
    job.parity.recording = file.path().to_string_lossy().into_owned();
    Ok(file)
}
