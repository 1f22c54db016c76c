//! Adds up each kernel's time on the device, with the lines that it came from.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Lines;
use crate::backend::{Command, LibraryGemm};
use crate::runtime::{Attached, Observer, OnTimes, PlannedRun};
use crate::{Device, Error, Result};

/// All the launches of one kernel from one place in the program.
///
/// Kernels that do one job together, such as the passes of a sort, share its bytes and operations
/// in proportion to their times.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KernelTime {
    /// As `lockstep kernels` has it, with its number.
    pub name: String,
    /// The lines of its operations, by file.
    pub lines: Lines,
    /// What the latest launch worked on: a product's sizes, or a shape.
    pub sizes: String,
    /// The latest launch's workgroups. The matmul library does not tell.
    pub workgroups: Option<u64>,
    /// How many launches there were.
    pub calls: u64,
    /// Their time on the device.
    pub seconds: f64,
    /// The bytes of the tensor elements that they read and wrote.
    pub bytes: f64,
    /// The floating-point operations of their products.
    pub flops: f64,
}

/// Times every kernel that a device launches, which makes the host much slower.
pub struct Profiler {
    device: Device,
    totals: Arc<Mutex<Totals>>,
    _attached: Attached,
}

impl Profiler {
    /// Fails if the device cannot time its kernels.
    pub fn start(device: &Device) -> Result<Self> {
        let Some(about) = device.capabilities() else {
            let why = "the CPU interpreter has no kernels to time";
            return Err(Error::Device(why.into()));
        };
        if !about.timestamps {
            return Err(Error::Device(format!(
                "{} cannot time its kernels, as it offers no timestamp queries",
                about.device
            )));
        }
        let totals = Arc::<Mutex<Totals>>::default();
        Ok(Self {
            _attached: device.observe(totals.clone()),
            device: device.clone(),
            totals,
        })
    }

    /// Waits for the kernels that have been launched, and gives them by falling time.
    pub async fn finish(self) -> Result<Vec<KernelTime>> {
        self.device.catch_up().await?;
        let mut kernels = std::mem::take(&mut *self.totals.lock()).kernels;
        kernels.sort_by(|first, second| second.seconds.total_cmp(&first.seconds));
        Ok(kernels)
    }
}

impl Observer for Arc<Mutex<Totals>> {
    fn planned(&mut self, run: &PlannedRun) -> Option<Box<dyn OnTimes>> {
        let (totals, measurement) = (self.clone(), Measurement::new(run));
        Some(Box::new(move |seconds: &[f64]| {
            totals.lock().add(measurement, seconds)
        }))
    }

    fn is_behind(&self) -> bool {
        true
    }
}

#[derive(Default)]
struct Totals {
    /// In the order of their first launches.
    kernels: Vec<KernelTime>,
    positions: FxHashMap<(String, Lines, Option<String>), usize>,
}

/// One run of a plan, whose times are still to come.
struct Measurement {
    /// One for each command.
    launches: Vec<KernelTime>,
    /// The launches of each job. The first has all its bytes and operations.
    jobs: Vec<Range<usize>>,
}

impl Totals {
    /// Counts a run, whose commands took so many `seconds`.
    fn add(&mut self, measurement: Measurement, seconds: &[f64]) {
        for launch in measurement.finish(seconds) {
            // To the library, each size is a kernel of its own.
            let sizes = launch.workgroups.is_none().then(|| launch.sizes.clone());
            let key = (launch.name.clone(), launch.lines.clone(), sizes);
            let position = *self.positions.entry(key).or_insert_with(|| {
                self.kernels.push(KernelTime::default());
                self.kernels.len() - 1
            });
            let total = &mut self.kernels[position];
            *total = KernelTime {
                calls: total.calls + launch.calls,
                seconds: total.seconds + launch.seconds,
                bytes: total.bytes + launch.bytes,
                flops: total.flops + launch.flops,
                ..launch
            };
        }
    }
}

impl Measurement {
    fn new(run: &PlannedRun) -> Self {
        let (graph, trace, compiled) = (&run.batch.graph, run.trace, run.compiled);
        let describe = |command: &Command| {
            let (name, workgroups) = match command {
                Command::Kernel { kernel, grid, .. } => {
                    let workgroups = u64::from(grid[0]) * u64::from(grid[1]);
                    (compiled.numbered_name(*kernel), Some(workgroups))
                }
                Command::Gemm { call, .. } => (library_name(call), None),
            };
            KernelTime {
                name,
                workgroups,
                calls: 1,
                ..KernelTime::default()
            }
        };
        let mut launches: Vec<_> = run.commands.iter().map(describe).collect();
        let origins = &compiled.plan.origins;
        for origin in origins {
            let job = &mut launches[origin.actions.clone()];
            for launch in &mut *job {
                launch.lines = run.lines(origin);
                launch.sizes = origin.sizes(trace, graph);
            }
            if let Some(first) = job.first_mut() {
                first.bytes = origin.bytes(trace) as f64;
                first.flops = origin.flops(trace, graph) as f64;
            }
        }
        let jobs = origins.iter().map(|origin| origin.actions.clone());
        Self {
            launches,
            jobs: jobs.filter(|job| job.len() > 1).collect(),
        }
    }

    fn finish(mut self, seconds: &[f64]) -> Vec<KernelTime> {
        for (launch, &seconds) in self.launches.iter_mut().zip(seconds) {
            launch.seconds = seconds;
        }
        for job in self.jobs {
            let job = &mut self.launches[job];
            let (bytes, flops) = (job[0].bytes, job[0].flops);
            let seconds: f64 = job.iter().map(|launch| launch.seconds).sum();
            for launch in job.iter_mut().filter(|_| seconds > 0.0) {
                let share = launch.seconds / seconds;
                (launch.bytes, launch.flops) = (share * bytes, share * flops);
            }
        }
        self.launches
    }
}

/// With BLAS's letters for whether each operand is transposed.
fn library_name(call: &LibraryGemm) -> String {
    let [a, b] = [&call.a, &call.b].map(|operand| match operand.transposed {
        true => 'T',
        false => 'N',
    });
    format!("cuBLASLt {a}{b}")
}
