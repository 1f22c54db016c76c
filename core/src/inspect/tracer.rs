//! Tells of an ordinary run as it goes: its kernels beside another target's, their lines and
//! times, and the pool. Unlike the profiler, it times only a sample, and so costs a loop little.

use std::hash::{Hash, Hasher};

use lockstep_compiler::Trace;
use lockstep_compiler::plan::Origin;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use serde::Serialize;

use super::Lines;
use crate::Device;
use crate::backend::{Capabilities, KernelId, MaybeSend};
use crate::ir::Kernel;
use crate::runtime::{Attached, Observer, OnTimes, PlanCache, PlannedRun};

/// Later ones are not told of, so a program that never repeats itself cannot fill memory.
const MAX_CALL_SITES: usize = 2048;

/// Something that a device has done.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum TraceEvent {
    /// A kernel's first use, with the other target's kernels that compute the same results.
    Kernel {
        name: String,
        source: String,
        counterparts: Vec<String>,
    },
    /// A new call site: a plan, as run from some lines of the program. They are numbered from 0.
    Site { launches: Vec<Launch> },
    /// A run of a plan, with the pool's bytes while it runs.
    Run {
        site: Option<usize>,
        used: u64,
        cached: u64,
    },
    /// The seconds of each launch, in one run from a call site.
    Times { site: usize, seconds: Vec<f64> },
}

/// One of a call site's launches, described as in [`super::KernelTime`].
#[derive(Serialize)]
pub struct Launch {
    name: String,
    lines: Lines,
    sizes: String,
}

/// Where a trace goes.
pub trait TraceSink: Clone + MaybeSend + 'static {
    /// The source of one of the device's kernels.
    fn print(&self, kernel: &Kernel) -> String;
    /// The source of one of the other target's.
    fn print_counterpart(&self, kernel: &Kernel) -> String;
    /// Called under the device's lock, so it must not use the device.
    fn event(&self, event: TraceEvent);
}

/// Tells `sink` of the work of a GPU or a [dry run](Device::dry_run), with the kernels that a device
/// with `other` capabilities would use for it.
pub fn trace(device: &Device, other: Capabilities, sink: impl TraceSink) -> Attached {
    device.observe(Tracer {
        sink,
        other: PlanCache::new(other),
        sites: FxHashMap::default(),
        told: FxHashSet::default(),
    })
}

struct Tracer<S> {
    sink: S,
    other: PlanCache,
    /// Each call site's number and runs, by its plan and a hash of its lines.
    sites: FxHashMap<(u64, u64), (usize, u64)>,
    told: FxHashSet<KernelId>,
}

impl<S: TraceSink> Observer for Tracer<S> {
    /// Of n runs from a call site, √n are timed.
    fn planned(&mut self, run: &PlannedRun) -> Option<Box<dyn OnTimes>> {
        let (site, runs) = self.count(run).unzip();
        let (used, cached) = run.memory;
        self.sink.event(TraceEvent::Run { site, used, cached });
        let site = site.filter(|_| runs.is_some_and(|runs| runs.isqrt().pow(2) == runs))?;
        let sink = self.sink.clone();
        Some(Box::new(move |seconds: &[f64]| {
            let seconds = seconds.to_vec();
            sink.event(TraceEvent::Times { site, seconds });
        }))
    }
}

impl<S: TraceSink> Tracer<S> {
    /// The run's call site, which is told of if it is new, and how often that has run.
    fn count(&mut self, run: &PlannedRun) -> Option<(usize, u64)> {
        let mut lines = FxHasher::default();
        for (_, value) in run.batch.entries().filter(|(node, _)| !node.is_input()) {
            value.operation.site().line().hash(&mut lines);
        }
        let (key, next) = ((run.compiled.number, lines.finish()), self.sites.len());
        if !self.sites.contains_key(&key) {
            if next == MAX_CALL_SITES {
                return None;
            }
            self.introduce(run);
        }
        let site = self.sites.entry(key).or_insert((next, 0));
        site.1 += 1;
        Some(*site)
    }

    fn introduce(&mut self, run: &PlannedRun) {
        let (batch, compiled) = (run.batch, run.compiled);
        let is_news = compiled.kernel_ids.iter().any(|id| !self.told.contains(id));
        // Work that the other target cannot plan has no counterparts.
        let trace = is_news.then(|| Trace::capture(&batch.graph, self.other.capabilities()));
        let plan = |trace| {
            Some((
                trace,
                self.other.plan(0, trace, batch, |_| Ok(())).ok()?.compiled,
            ))
        };
        let other = trace.as_ref().and_then(plan);
        let other = other.as_ref().map(|(trace, compiled)| PlannedRun {
            trace,
            compiled,
            plans: &self.other,
            ..*run
        });
        let mut launches = Vec::new();
        for origin in &compiled.plan.origins {
            for id in run.kernel_ids(origin) {
                let name = compiled.numbered_name(id);
                if self.told.insert(id)
                    && let Some(kernel) = run.plans.kernel(id)
                {
                    let results = Vec::from_iter(run.results(origin));
                    let counterparts = (other.iter())
                        .flat_map(|other| other.counterparts(kernel, &results))
                        .map(|kernel| self.sink.print_counterpart(kernel));
                    self.sink.event(TraceEvent::Kernel {
                        name: name.clone(),
                        source: self.sink.print(kernel),
                        counterparts: counterparts.collect(),
                    });
                }
                launches.push(Launch {
                    name,
                    lines: run.lines(origin),
                    sizes: origin.sizes(run.trace, &batch.graph),
                });
            }
        }
        self.sink.event(TraceEvent::Site { launches });
    }
}

impl PlannedRun<'_> {
    fn kernel_ids(&self, origin: &Origin) -> impl Iterator<Item = KernelId> {
        let actions = &self.compiled.plan.actions[origin.actions.clone()];
        let positions = actions.iter().filter_map(|action| action.kernel());
        positions.map(|position| self.compiled.kernel_ids[position])
    }

    /// The graph's nodes that `origin` stores.
    fn results(&self, origin: &Origin) -> impl Iterator<Item = usize> {
        origin.stored().map(|step| self.trace.nodes[step])
    }

    /// Our kernels for the `results` of another target's `kernel`, be they stored here or inlined.
    /// Where a job takes several, as a sort does, those of the same name are the nearest.
    fn counterparts(&self, kernel: &Kernel, results: &[usize]) -> Vec<&Kernel> {
        let is_wanted = |node: usize| results.contains(&node);
        let stores = |origin: &&Origin| self.results(origin).any(is_wanted);
        let inlines = |origin: &&Origin| {
            let mut steps = origin.steps.iter();
            steps.any(|&step| is_wanted(self.trace.nodes[step]))
        };
        let all = &self.compiled.plan.origins;
        let mut origins = Vec::from_iter(all.iter().filter(stores));
        if origins.is_empty() {
            origins.extend(all.iter().filter(inlines));
        }
        let mut ids = Vec::from_iter(origins.iter().flat_map(|origin| self.kernel_ids(origin)));
        ids.dedup();
        let mut kernels = Vec::from_iter(ids.into_iter().filter_map(|id| self.plans.kernel(id)));
        if kernels.iter().any(|ours| ours.name == kernel.name) {
            kernels.retain(|ours| ours.name == kernel.name);
        }
        kernels
    }
}
