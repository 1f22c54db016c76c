//! `lockstep record`.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::rc::Rc;

use clap::builder::{PossibleValue, TypedValueParser};
use lockstep::job::parity::{self, DEFAULT_BUDGET, Destination, Recorded, Recording};
use lockstep::job::{Job, Task};
use lockstep::script::{Contents, Host, SystemHost};

use crate::cli::engine::{self, Engine, EngineParser, browser, pytorch, reference, ticker::Ticker};
use crate::cli::host::Terminal;
use crate::cli::process::{Failure, interrupt, output};

/// Below this, the header and the notes leave no room for a result.
const MIN_BUDGET: u64 = 1024;

#[derive(clap::Args)]
pub struct Record {
    /// A PyTorch script
    file: PathBuf,
    /// Where tensors are computed
    #[arg(long, value_parser = RecorderParser, default_value = "cuda")]
    backend: Recorder,
    /// The file to write; `parity` finds NAME.lockstep beside NAME.py by itself
    #[arg(short, long, value_name = "RECORDING")]
    output: PathBuf,
    /// The file stays under this size, so a long run may be recorded only in part
    #[arg(long, value_name = "BYTES", default_value_t = DEFAULT_BUDGET)]
    #[arg(value_parser = clap::value_parser!(u64).range(MIN_BUDGET..))]
    budget: u64,
    /// Words for the script, in sys.argv
    #[arg(last = true)]
    arguments: Vec<String>,
}

/// The values of `--backend`.
#[derive(Clone, Copy)]
enum Recorder {
    Lockstep(Engine),
    PyTorch,
}

#[derive(Clone)]
struct RecorderParser;

impl TypedValueParser for RecorderParser {
    type Value = Recorder;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        word: &OsStr,
    ) -> Result<Recorder, clap::Error> {
        match word == parity::PYTORCH {
            true => Ok(Recorder::PyTorch),
            false => EngineParser
                .parse_ref(command, flag, word)
                .map(Recorder::Lockstep),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let real = PossibleValue::new(parity::PYTORCH)
            .help("Real PyTorch, in LOCKSTEP_PYTHON or the active environment");
        Some(Box::new(EngineParser.possible_values()?.chain([real])))
    }
}

impl Record {
    pub fn execute(mut self) -> Result<u8, Failure> {
        let arguments = std::mem::take(&mut self.arguments);
        let job = engine::load(&self.file, Task::Record, arguments)?;
        let name = self.output.display();
        let cannot_write = |error| format!("cannot write {name}: {error}");
        // Before the run, which may be long.
        (self.check_writable()).map_err(|error| Failure::Start(cannot_write(error)))?;

        let terminal = Terminal::for_script();
        let recorded = self.run(job, &terminal)?;
        terminal.check()?;
        let recording = recorded.map_err(|error| {
            output::warn(format!("{error}\n"));
            Failure::Broke(format!("{name} was not written"))
        })?;
        let bytes = recording.to_bytes();
        let saved = interrupt::catching(|| self.save(&|file| file.write_all(&bytes)))?;
        saved.map_err(|error| Failure::Broke(cannot_write(error)))?;
        self.describe(&recording, bytes.len());
        Ok(0)
    }

    /// The recording, or how the script failed.
    fn run(&self, mut job: Job, terminal: &Terminal) -> Result<Result<Recording, String>, Failure> {
        let _ticker = Ticker::start(job.path.clone(), &job.parity.progress, None);
        let (host, destination) = (Rc::new(terminal.clone()), Destination::File(self.budget));
        let Recorder::Lockstep(engine) = self.backend else {
            return Ok(pytorch::record(&job, host, destination)?.whole());
        };
        let opened = reference::open(engine).map_err(|failure| match failure {
            Failure::Start(why) if engine == Engine::Cuda => Failure::Start(format!(
                "{why}\nA recording is made on CUDA unless `--backend` chooses another."
            )),
            other => other,
        });
        let Some(device) = opened? else {
            let file = reference::pass_to_browser(&mut job, &[])?;
            job.parity.budget = Some(self.budget);
            return match browser::execute(&job, terminal)?.error {
                Some(error) => Ok(Err(error)),
                None => Ok(reference::read(file.path())),
            };
        };
        let recorded = pollster::block_on(parity::record(&job, &device, host, destination));
        Ok(recorded.and_then(Recorded::whole))
    }

    /// Fails as saving would, and changes nothing.
    fn check_writable(&self) -> io::Result<()> {
        if let Ok(existing) = self.output.canonicalize() {
            if !existing.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            if self
                .file
                .canonicalize()
                .is_ok_and(|script| script == existing)
            {
                return Err(io::Error::other("it is the script"));
            }
        }
        match self.save(&|_| Err(ErrorKind::Interrupted.into())) {
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(()),
            outcome => outcome,
        }
    }

    fn save(&self, contents: Contents) -> io::Result<()> {
        let path = self.output.to_str();
        let path = path.ok_or_else(|| io::Error::other("its name is not UTF-8"))?;
        SystemHost::default().replace(path, contents)
    }

    fn describe(&self, recording: &Recording, bytes: usize) {
        let operations = match recording.operations() {
            1 => "1 operation".into(),
            count => format!("{count} operations"),
        };
        let extent = match recording.is_complete() {
            true => format!("the whole run, {operations},"),
            false => format!("the first {operations}"),
        };
        output::note(&format!(
            "recorded {extent} on {} ({}) in {}: {bytes} bytes",
            recording.backend(),
            recording.device(),
            self.output.display()
        ));
        if !recording.is_complete() {
            output::note(&format!(
                "the budget of {} bytes ran out there; a larger --budget goes further",
                self.budget
            ));
        }
    }
}
