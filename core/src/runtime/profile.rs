//! Adds up each kernel's time on the device, with the lines that it came from.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Batch;
use super::launch::Work;
use crate::backend::{Command, LibraryMatmul};
use crate::schedule::{Origin, Trace};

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

pub(super) type Lines = BTreeMap<String, BTreeSet<u32>>;

#[derive(Default)]
pub(super) struct Profiler {
    /// In the order of their first launches.
    kernels: Vec<KernelTime>,
    positions: FxHashMap<(String, Lines, Option<String>), usize>,
}

/// One run of a plan, whose times are still to come.
pub(super) struct Measurement {
    /// One for each command.
    launches: Vec<KernelTime>,
    /// The launches of each job. The first has all its bytes and operations.
    jobs: Vec<Range<usize>>,
}

impl Profiler {
    /// Counts a run, whose commands took so many `seconds`.
    pub fn add(&mut self, measurement: Measurement, seconds: &[f64]) {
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

    /// By falling time.
    pub fn into_kernels(mut self) -> Vec<KernelTime> {
        (self.kernels).sort_by(|first, second| second.seconds.total_cmp(&first.seconds));
        self.kernels
    }
}

impl Measurement {
    pub fn new(work: &Work) -> Self {
        let (batch, trace, compiled) = (work.batch, work.trace, work.compiled);
        let describe = |command: &Command| {
            let (name, workgroups) = match command {
                Command::Kernel { kernel, grid, .. } => {
                    let workgroups = u64::from(grid[0]) * u64::from(grid[1]);
                    (compiled.numbered_name(*kernel), Some(workgroups))
                }
                Command::Matmul(call) => (library_name(call), None),
            };
            KernelTime {
                name,
                workgroups,
                calls: 1,
                ..KernelTime::default()
            }
        };
        let mut launches: Vec<_> = work.commands.iter().map(describe).collect();
        let origins = &compiled.plan.origins;
        for origin in origins {
            let job = &mut launches[origin.actions.clone()];
            for launch in &mut *job {
                launch.lines = lines(origin, trace, batch);
                launch.sizes = origin.sizes(trace, batch);
            }
            if let Some(first) = job.first_mut() {
                first.bytes = origin.bytes(trace) as f64;
                first.flops = origin.flops(trace, batch) as f64;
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

/// With BLAS's letters for whether each factor is transposed.
fn library_name(call: &LibraryMatmul) -> String {
    let [left, right] = [&call.left, &call.right].map(|factor| match factor.transposed {
        true => 'T',
        false => 'N',
    });
    format!("cuBLASLt {left}{right}")
}

/// Views and scalars may have been made long before, so they count only if they are all there is.
pub(super) fn lines(origin: &Origin, trace: &Trace, batch: &Batch) -> Lines {
    let computes = |&&step: &&usize| trace.steps[step].computes();
    let mut lines = Lines::new();
    for &step in origin
        .steps
        .iter()
        .filter(computes)
        .chain(origin.steps.last())
    {
        let site = batch.entries[trace.entries[step]].value.operation.site();
        let file = lines.entry(site.file().into()).or_default();
        file.insert(site.line());
    }
    lines
}
