//! `lockstep parity`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use lockstep::job::Task;
use lockstep::job::parity::{self, Comparison, KernelFile, Room};

use super::engine::{self, Engine, EngineParser};
use super::reference::{self, Reference};
use super::terminal::Terminal;
use super::{Failure, browser, output};

#[derive(clap::Args)]
pub struct Parity {
    /// A PyTorch script; what it prints goes to standard error, once
    file: PathBuf,
    /// The candidate, which is held to the reference
    #[arg(long, value_enum, value_parser = EngineParser, default_value_t = Engine::Webgpu)]
    backend: Engine,
    /// The reference [default: cuda, else NAME.lockstep beside the script, else cpu]
    #[arg(long, value_name = "cuda|cpu|RECORDING")]
    reference: Option<PathBuf>,
    /// Run the WGSL in this folder, from `lockstep kernels -o`, in place of Lockstep's
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Fill each of the candidate's buffers with junk before it is used
    #[arg(long, hide = true)]
    fill_with_junk: bool,
    /// Words for the script, in sys.argv; a recording brings its own
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Parity {
    pub fn execute(self) -> Result<u8, Failure> {
        let compared = self.compare();
        if let Err(Failure::Start(message) | Failure::Broke(message)) = &compared
            && self.json
        {
            output::print(format!("{}\n", Comparison::abandoned(message).json))?;
        }
        let comparison = compared?;
        if let Some(error) = &comparison.error {
            output::warn(format!("{error}\n"));
        }
        output::print(match self.json {
            true => format!("{}\n", comparison.json),
            false => format!("{}\n", comparison.text),
        })?;
        Ok(u8::from(!comparison.passed))
    }

    fn compare(&self) -> Result<Comparison, Failure> {
        let mut job = engine::load(&self.file, Task::Check, self.arguments.clone())?;
        job.fill_with_junk = self.fill_with_junk;
        if let Some(folder) = &self.kernels {
            if !matches!(self.backend, Engine::Webgpu | Engine::Browser) {
                let why = "--kernels runs WGSL, so it needs --backend webgpu or browser";
                return Err(Failure::Start(why.into()));
            }
            job.parity.kernels = Some(read_kernels(folder)?);
            job.seed = Some(super::kernels::seed_for(&self.file));
        }
        // Before the reference runs, which may take long.
        let candidate = reference::open(self.backend)?;
        let reference = Reference::choose(self.reference.as_deref(), &self.file)?;
        let terminal = Terminal::aside();

        let Some(device) = candidate else {
            let bytes = reference
                .obtain(&mut job, Room::Browser, &terminal)?
                .to_bytes();
            let _file = reference::pass_to_browser(&mut job, &bytes)?;
            drop(bytes);
            let report = browser::execute(&job, &terminal)?;
            let refusal = || Failure::Start(report.error.unwrap_or_default());
            return report.comparison.ok_or_else(refusal);
        };
        let recording = reference.obtain(&mut job, Room::Live, &terminal)?;
        let checked = parity::check(&job, &device, Rc::new(terminal), recording);
        pollster::block_on(checked).map_err(Failure::Start)
    }
}

/// The shaders in a folder, all of which compile.
fn read_kernels(folder: &Path) -> Result<Vec<KernelFile>, Failure> {
    let name = folder.display();
    let unreadable = |error| Failure::Start(format!("cannot read {name}: {error}"));
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let path = entry.path();
        // Editors and file managers keep hidden files of their own.
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        match path
            .extension()
            .is_some_and(|extension| extension == "wgsl")
        {
            true => paths.push(path),
            false => output::note(&format!("{} is not used: it is not WGSL", path.display())),
        }
    }
    if paths.is_empty() {
        return Err(Failure::Start(format!(
            "{name} has no .wgsl file; `lockstep kernels FILE --target wgsl -o {name}` writes them"
        )));
    }
    paths.sort();
    let read = |path: &PathBuf| {
        let (path, source) = super::source::read_text(path)?;
        let source = source.trim_start_matches('\u{feff}').to_owned();
        lockstep_webgpu::validate_file(&path, &source).map_err(|message| {
            Failure::Start(format!("{path} does not compile:\n{}", message.trim_end()))
        })?;
        Ok(KernelFile { path, source })
    };
    paths.iter().map(read).collect()
}
