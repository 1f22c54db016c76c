//! Plants faults at random in the WGSL of real scripts, and checks each against a default recording.
//!
//! A fault that is caught must be traced to its own kernel. One that is not must have moved no
//! result by 1% of its norm, which a run that keeps every result whole then measures. Results that
//! two honest devices disagree on, such as the gradient of a bias before a batch norm, are rounding
//! noise that any change moves, and are left out.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::rc::Rc;

use lockstep::job::parity::{self, Recording};
use lockstep::job::{Job, KernelFile};
use lockstep::script::{Entry, Host, Interpreter, Stream, SystemHost};
use lockstep::{Device, HostData};
use lockstep_core::binding::Seeding;
use lockstep_core::parity::{Budget, Keys, Progress, Recorder, is_witnessing};
use lockstep_webgpu::{Edits, Options};
use regex_lite::{Captures, Regex};

use crate::support::{Backend, Folder, Outcome, Test, finish, lockstep, stem, test};

/// Each script, with how many faults it gets.
const SCRIPTS: [(&str, usize); 7] = [
    ("examples/digits.py", 8),
    ("examples/gather.py", 20),
    ("examples/ripples.py", 6),
    ("examples/tour.py", 40),
    ("examples/transformer.py", 6),
    ("tests/parity/loops/attentive.py", 70),
    ("tests/parity/loops/convolutional.py", 60),
];
/// These take a software adapter minutes, so faults go into the kernels that they meet first.
const LONG: [&str; 3] = ["digits", "ripples", "transformer"];
const EARLY_KERNELS: usize = 8;
/// Where a run is interrupted.
const MAX_CALLS: u64 = 600;

/// A name, a pattern, and what to put in place of one match.
type Kind = (&'static str, &'static str, fn(&Captures) -> Option<String>);

const KINDS: [Kind; 4] = [
    (
        "swapped lanes",
        r"(vec4<f32>\(\w+, )(\w+), (\w+)(, \w+\);)",
        |it| (it[2] != it[3]).then(|| format!("{}{}, {}{}", &it[1], &it[3], &it[2], &it[4])),
    ),
    ("an index off by one", r"(= \w+\[)([^\]]+\])", |it| {
        Some(format!("{}1u + {}", &it[1], &it[2]))
    }),
    ("a dropped bound", r"( (?:<|>=|<=) )(\d+)u", |it| {
        let past = it[2].parse::<u32>().ok()?.checked_mul(2)?.checked_add(1)?;
        Some(format!("{}{past}u", &it[1]))
    }),
    ("a changed constant", r"\b(\d+\.\d+)f", |it| {
        Some(format!("{:?}f", it[1].parse::<f32>().ok()? * 1.25 + 0.125))
    }),
];

pub fn tests() -> Vec<Test> {
    let campaign = |(script, faults)| {
        let name = format!("{}::{}::webgpu", module_path!(), stem(Path::new(script)));
        test(&name, move || {
            Backend::WebGpu.require().and_then(|_| run(script, faults))
        })
    };
    SCRIPTS.map(campaign).into()
}

fn run(script: &str, faults: usize) -> Outcome {
    let folder = Folder::with_script("")?;
    let mut record = lockstep(&["record", script, "--backend", "cpu", "-o"]);
    finish(record.arg(folder.path("run")))?.success();
    let recording = Recording::from_bytes(&fs::read(folder.path("run"))?)?;
    let mut list = lockstep(&["kernels", script, "--target", "wgsl", "-o"]);
    let listed = finish(list.arg(folder.path("kernels")))?.success().stdout;
    let mut files = Vec::from_iter(listed.lines().filter(|line| line.ends_with(".wgsl")));
    if LONG.contains(&stem(Path::new(script))) {
        files.truncate(EARLY_KERNELS);
    }
    let mut job = Job {
        path: script.into(),
        source: fs::read_to_string(script)?,
        seed: recording.seed(),
        ..Job::default()
    };
    let reference = parity::admit(recording, &job)?;

    let (mut state, mut honest) = (1_u64, None);
    let mut draw = |count: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % count
    };
    let (mut planted, mut caught, mut harmless) = (Vec::new(), 0, 0);
    while planted.len() < faults {
        let (path, kind) = (files[draw(files.len())], KINDS[draw(KINDS.len())]);
        let Some(source) = plant(&fs::read_to_string(path)?, kind, &mut draw)? else {
            continue;
        };
        if planted.contains(&source) || lockstep_webgpu::validate_file(path, &source).is_err() {
            continue;
        }
        planted.push(source.clone());
        let file = KernelFile {
            path: path.into(),
            source,
        };
        job.parity.kernels = Some(vec![file.clone()]);
        let progress = Progress::default();
        job.parity.progress = progress.clone();
        let host = Quiet::until(move || !is_witnessing() || progress.calls() > MAX_CALLS);
        let unused = Device::cpu();
        let checked = parity::check(&job, &unused, host, reference.clone());
        let report = pollster::block_on(checked)?.json;
        let what = format!("{} in {path}:\n{report:#}\n{}", kind.0, file.source);
        assert_eq!(report["kernels"]["edited"][0], path, "{what}");
        if let Some(blamed) = report["first_difference"]["kernel"].as_str() {
            let own = stem(Path::new(path));
            assert!(blamed.split(", ").any(|name| name == own), "{what}");
            caught += 1;
            continue;
        }
        let honest = match &honest {
            Some(honest) => honest,
            None => honest.insert(steady_results(&job)?),
        };
        let faulty = whole_run(&job, edited(Some(file))?)?;
        let moves = honest
            .iter()
            .zip(&faulty)
            .filter_map(|(old, new)| moved(old, new));
        let moved = moves.reduce(f64::max).ok_or("no result to measure")?;
        assert!(moved < 0.01, "it moved a result by {moved}: {what}");
        harmless += usize::from(moved == 0.0);
    }
    let missed = faults - caught - harmless;
    eprintln!(
        "{script}: {caught} caught, {harmless} changed no result, {missed} moved one by under 1%"
    );
    assert!(caught > 0);
    Ok(())
}

/// The kernel with one fault of a kind, if it has a place for one.
fn plant(
    kernel: &str,
    kind: Kind,
    draw: &mut impl FnMut(usize) -> usize,
) -> Outcome<Option<String>> {
    let pattern = Regex::new(kind.1)?;
    let places = Vec::from_iter(pattern.captures_iter(kernel));
    let place = places.get(draw(places.len().max(1)));
    Ok(place.and_then(|place| {
        let (range, fault) = (place.get(0)?.range(), kind.2(place)?);
        Some([&kernel[..range.start], &fault, &kernel[range.end..]].concat())
    }))
}

/// An adapter that runs `file` in place of one of our kernels.
fn edited(file: Option<KernelFile>) -> Outcome<Device> {
    let edits = Edits::new(file.map(|file| (file.path, file.source)));
    let options = Options::default().allow_software(true).default_limits(true);
    Ok(pollster::block_on(lockstep_webgpu::open_edited(
        options, &edits,
    ))?)
}

/// The honest results, but for those that are rounding noise.
fn steady_results(job: &Job) -> Outcome<Vec<Option<HostData>>> {
    let (own, others) = (
        whole_run(job, edited(None)?)?,
        whole_run(job, Device::separate_cpu())?,
    );
    let steady = |(own, other)| {
        moved(&own, &other)
            .is_some_and(|it| it < 1e-3)
            .then_some(own)?
    };
    Ok(own.into_iter().zip(others).map(steady).collect())
}

/// Each operation's result, where the script's ordinary kernels store it.
fn whole_run(job: &Job, device: Device) -> Outcome<Vec<Option<HostData>>> {
    let (_seeding, progress) = (Seeding::start(job.seed), Progress::default());
    let recorder = Recorder::start(&device, Keys::Operations, Budget::LIVE, progress.clone())?;
    recorder.keep_fusion();
    let host = Quiet::until(move || progress.calls() > MAX_CALLS);
    let mut interpreter = Interpreter::new(device, host, vec![job.path.clone()]);
    let _or_it_was_interrupted = pollster::block_on(interpreter.run(&job.path, &job.source));
    let recording = pollster::block_on(recorder.finish())?;
    Ok(recording.results().take(MAX_CALLS as usize).collect())
}

/// The change in a result, as a share of its norm.
fn moved(old: &Option<HostData>, new: &Option<HostData>) -> Option<f64> {
    let (mut gaps, mut norm) = (0.0, f64::MIN_POSITIVE);
    for (x, y) in old.as_ref()?.scalars().zip(new.as_ref()?.scalars()) {
        let (x, y) = (x.to_f64(), y.to_f64());
        norm += if x.is_finite() { x * x } else { 0.0 };
        gaps += if x == y || x.is_nan() && y.is_nan() {
            0.0
        } else {
            (x - y).powi(2)
        };
    }
    Some(if gaps.is_nan() {
        f64::INFINITY
    } else {
        (gaps / norm).sqrt()
    })
}

/// Reads the project's files, and prints nothing.
struct Quiet {
    system: SystemHost,
    is_over: Box<dyn Fn() -> bool>,
}

impl Quiet {
    fn until(is_over: impl Fn() -> bool + 'static) -> Rc<Self> {
        Rc::new(Self {
            system: SystemHost::default(),
            is_over: Box::new(is_over),
        })
    }
}

impl Host for Quiet {
    fn print(&self, _: Stream, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn time(&self) -> f64 {
        0.0
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.system.read(path)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.system.entry(path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.system.list(path)
    }

    fn current_directory(&self) -> String {
        self.system.current_directory()
    }

    fn write(&self, _: &str, _: &[u8]) -> io::Result<()> {
        Err(ErrorKind::ReadOnlyFilesystem.into())
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.write(path, bytes)
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        self.write(path, &[])
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.write(path, &[])
    }

    fn take_interrupt(&self) -> bool {
        (self.is_over)()
    }
}
