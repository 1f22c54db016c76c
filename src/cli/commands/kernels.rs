//! `lockstep kernels`.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use lockstep::Device;
use lockstep::job::Task;
use lockstep_core::ir::Kernel;

use crate::cli::engine::{self, reference};
use crate::cli::host::Terminal;
use crate::cli::process::{Failure, output};

#[derive(clap::Args)]
pub struct Kernels {
    /// A PyTorch script, which is run on the CPU; what it prints goes to standard error
    file: PathBuf,
    /// The language of the kernels
    #[arg(long, value_enum)]
    target: Target,
    /// Write a file for each kernel into this folder, instead of printing them
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Words for the script, in sys.argv
    #[arg(last = true)]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// CUDA C
    Cuda,
    /// WGSL, for an adapter with WebGPU's default limits
    Wgsl,
}

impl Kernels {
    pub fn execute(self) -> Result<u8, Failure> {
        let mut job = engine::load(&self.file, Task::Run, self.arguments)?;
        job.seed = Some(seed_for(&self.file));
        if let Some(folder) = &self.output {
            std::fs::create_dir_all(folder).map_err(|error| {
                Failure::Start(format!("cannot create {}: {error}", folder.display()))
            })?;
        }
        let (capabilities, print, extension): (_, fn(&Kernel) -> String, _) = match self.target {
            Target::Cuda => (lockstep_cuda::capabilities(), lockstep_cuda::print, "cu"),
            Target::Wgsl => (
                lockstep_webgpu::portable_capabilities(),
                lockstep_webgpu::print,
                "wgsl",
            ),
        };
        let (sender, kernels) = mpsc::channel();
        let device = Device::dry_run(capabilities, move |kernel| {
            let _nobody_is_listening = sender.send((kernel.name.clone(), print(kernel)));
        });
        let report = engine::execute_on(&device, &job, &Terminal::aside())?;

        // The kernels up to a failure are still worth seeing.
        for (number, (name, source)) in (1..).zip(kernels.try_iter()) {
            // Kernels are numbered in the order of their first use, which is the same on each run.
            let name = format!("{number:03}_{name}.{extension}");
            match &self.output {
                Some(folder) => write(&folder.join(name), &source)?,
                None => output::print(format!("// ---- {name}\n{source}\n"))?,
            }
        }
        Ok(report.status)
    }
}

/// A script's kernels may depend on what it draws, so `parity --kernels` must repeat the run that
/// wrote them. Both take the seed of the recording beside the script, or else a fixed one.
pub fn seed_for(script: &Path) -> u64 {
    let recording = reference::read(&script.with_extension("lockstep"));
    recording.ok().and_then(|it| it.seed()).unwrap_or(0)
}

/// Writes a file and lists it.
fn write(path: &Path, source: &str) -> Result<(), Failure> {
    let name = path.display();
    std::fs::write(path, source)
        .map_err(|error| Failure::Broke(format!("cannot write {name}: {error}")))?;
    output::print(format!("{name}\n"))
}
