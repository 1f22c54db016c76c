//! The back ends, and what becomes of a test when one is absent.

use std::fmt;
use std::sync::OnceLock;

use lockstep::Device;
use lockstep_core::backend::Backend as Driver;
use lockstep_webgpu::Options;

use super::{Outcome, Stop, finish, lockstep};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Cpu,
    WebGpu,
    Cuda,
    /// Only the command can use this one.
    Browser,
}

impl Backend {
    pub const ALL: [Self; 4] = [Self::Cpu, Self::WebGpu, Self::Cuda, Self::Browser];
    /// Those that a [`Device`] can be opened on.
    pub const NATIVE: [Self; 3] = [Self::Cpu, Self::WebGpu, Self::Cuda];
    /// The native ones that compile kernels.
    pub const GPUS: [Self; 2] = [Self::WebGpu, Self::Cuda];
    /// All that compile kernels.
    pub const COMPILING: [Self; 3] = [Self::WebGpu, Self::Cuda, Self::Browser];

    /// As `--backend` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::WebGpu => "webgpu",
            Self::Cuda => "cuda",
            Self::Browser => "browser",
        }
    }

    /// Why this machine cannot use it, if it cannot.
    fn problem(self) -> Option<&'static str> {
        static PROBLEMS: [OnceLock<Option<String>>; 4] = [const { OnceLock::new() }; 4];
        let probe = || match self.native() {
            Some(backend) => Some(lockstep::open_blocking(backend).err()?.to_string()),
            None => Some(browser_row().strip_prefix("unavailable: ")?.to_owned()),
        };
        PROBLEMS[self as usize].get_or_init(probe).as_deref()
    }

    fn native(self) -> Option<lockstep::Backend> {
        match self {
            Self::Cpu => Some(lockstep::Backend::Cpu),
            Self::WebGpu => Some(lockstep::Backend::WebGpu),
            Self::Cuda => Some(lockstep::Backend::Cuda),
            Self::Browser => None,
        }
    }

    /// Stops the test, as [`absent`] decides, unless this back end is here.
    pub fn require(self) -> Outcome<Self> {
        match self.problem() {
            Some(problem) => Err(absent(self.name(), problem)),
            None => Ok(self),
        }
    }

    /// A fresh device, whose counts start at zero and whose buffers start full of junk.
    pub fn open(self) -> Outcome<Device> {
        let backend = self.require()?.native();
        let device = lockstep::open_blocking(backend.ok_or("a browser has no Device here")?)?;
        device.fill_with_junk(true);
        Ok(device)
    }

    /// As [`Backend::open`] for WebGPU, but with no more than the limits that every browser has.
    pub fn open_at_default_limits(self) -> Outcome<Device> {
        self.require()?;
        let options = Options::default().allow_software(true);
        let device = pollster::block_on(lockstep_webgpu::open(options.default_limits(true)))?;
        device.fill_with_junk(true);
        Ok(device)
    }

    /// The bare driver of one of [`Backend::GPUS`]. Only WebGPU has a use for `options`.
    pub fn driver(self, options: Options) -> Outcome<Box<dyn Driver>> {
        let options = options.allow_software(true);
        Ok(match self.require()? {
            Self::Cuda => Box::new(lockstep_cuda::Cuda::open(0)?),
            Self::WebGpu => Box::new(pollster::block_on(lockstep_webgpu::backend(options))?),
            Self::Cpu | Self::Browser => return Err(format!("{self} has no driver").into()),
        })
    }
}

/// What `lockstep devices` says of the browser.
pub(super) fn browser_row() -> &'static str {
    static ROW: OnceLock<String> = OnceLock::new();
    ROW.get_or_init(|| {
        let listed = finish(&mut lockstep(&["devices"])).ok();
        let listed = listed.expect("`lockstep devices` ends").success().stdout;
        let row = listed.lines().find_map(|row| row.strip_prefix("browser"));
        let row = row.expect("`lockstep devices` lists the browser");
        row.trim().to_owned()
    })
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Skips a test for want of `what` (a back end or a tool), or fails it where that is demanded:
/// by the comma-separated list in `LOCKSTEP_REQUIRE`, or by `CI=true` for all but `cuda`.
pub fn absent(what: &str, problem: &str) -> Stop {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let listed = variable("LOCKSTEP_REQUIRE");
    let listed = listed.split(',').any(|name| name.trim() == what);
    if listed || (variable("CI") == "true" && what != "cuda") {
        Stop::Failed(format!("{what} is required here, but {problem}"))
    } else {
        let cause = problem.split(';').next().unwrap_or(problem);
        Stop::Skipped(format!("skipped: {cause}"))
    }
}
