//! Tells of an ordinary run as it goes: its kernels beside another target's, their lines and
//! times, and the pool. Unlike the profiler, it times only a sample, and so costs a loop little.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use serde::Serialize;

use super::Batch;
use super::compiler::{Compiled, Compiler};
use super::profile::{Lines, lines};
use crate::backend::{Capabilities, KernelId, MaybeSend};
use crate::ir::Kernel;
use crate::schedule::{Origin, Trace};

/// Later ones are not told of, so a program that never repeats itself cannot fill memory.
const MAX_PASSAGES: usize = 2048;

/// Something that a device has done.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Sight {
    /// A kernel's first use, with the other target's kernels that compute the same results.
    Kernel {
        name: String,
        source: String,
        counterparts: Vec<String>,
    },
    /// A plan's first run from some lines of the program. Passages are numbered from 0.
    Passage { launches: Vec<Launch> },
    /// A run of a plan, with the pool's bytes while it runs.
    Run {
        passage: Option<usize>,
        used: u64,
        cached: u64,
    },
    /// The seconds of each launch, in one run of a passage.
    Times { passage: usize, seconds: Vec<f64> },
}

/// One of a passage's launches, described as in [`super::KernelTime`].
#[derive(Serialize)]
pub struct Launch {
    name: String,
    lines: Lines,
    sizes: String,
}

/// What [`super::Device::inspect`] needs.
pub trait Observer: MaybeSend {
    /// The source of one of the device's kernels.
    fn print(&self, kernel: &Kernel) -> String;
    /// The source of one of the other target's.
    fn print_counterpart(&self, kernel: &Kernel) -> String;
    /// Called under the device's lock, so it must not use the device.
    fn see(&self, sight: Sight);
}

pub(super) struct Inspector {
    observer: Box<dyn Observer>,
    other: Compiler,
    /// Each one's number and runs, by its plan and a hash of its lines.
    passages: FxHashMap<(u64, u64), (usize, u64)>,
    told: FxHashSet<KernelId>,
}

/// A plan that is about to run.
pub(super) struct Planned<'a> {
    pub batch: &'a Batch,
    pub trace: &'a Trace,
    pub compiled: &'a Compiled,
    pub compiler: &'a Compiler,
}

/// One run of a passage.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub passage: usize,
    pub is_sampled: bool,
}

impl Inspector {
    pub fn new(other: Capabilities, observer: Box<dyn Observer>) -> Self {
        Self {
            observer,
            other: Compiler::new(other),
            passages: FxHashMap::default(),
            told: FxHashSet::default(),
        }
    }

    /// Tells of whatever is new in a plan. Of n runs of a passage, √n are sampled.
    pub fn visit(&mut self, planned: &Planned) -> Option<Visit> {
        let mut lines = FxHasher::default();
        let entries = planned.batch.entries.iter();
        for entry in entries.filter(|entry| entry.primitive.is_some()) {
            entry.value.operation.site().line().hash(&mut lines);
        }
        let (key, next) = (
            (planned.compiled.number, lines.finish()),
            self.passages.len(),
        );
        if !self.passages.contains_key(&key) {
            if next == MAX_PASSAGES {
                return None;
            }
            self.introduce(planned);
        }
        let (passage, runs) = self.passages.entry(key).or_insert((next, 0));
        *runs += 1;
        Some(Visit {
            passage: *passage,
            is_sampled: runs.isqrt().pow(2) == *runs,
        })
    }

    pub fn ran(&self, visit: Option<Visit>, used: u64, cached: u64) {
        self.observer.see(Sight::Run {
            passage: visit.map(|visit| visit.passage),
            used,
            cached,
        });
    }

    pub fn timed(&self, passage: usize, seconds: Vec<f64>) {
        self.observer.see(Sight::Times { passage, seconds });
    }

    fn introduce(&mut self, planned: &Planned) {
        let (batch, trace, compiled) = (planned.batch, planned.trace, planned.compiled);
        let is_news = compiled.kernel_ids.iter().any(|id| !self.told.contains(id));
        let other = is_news.then(|| self.plan_other(batch)).flatten();
        let other = other.as_ref().map(|(trace, compiled)| Planned {
            batch,
            trace,
            compiled,
            compiler: &self.other,
        });
        let mut launches = Vec::new();
        for origin in &compiled.plan.origins {
            for id in planned.kernel_ids(origin) {
                let name = compiled.numbered_name(id);
                if self.told.insert(id)
                    && let Some(kernel) = planned.compiler.kernel(id)
                {
                    let results = Vec::from_iter(planned.results(origin));
                    let counterparts = (other.iter())
                        .flat_map(|other| other.counterparts(kernel, &results))
                        .map(|kernel| self.observer.print_counterpart(kernel));
                    self.observer.see(Sight::Kernel {
                        name: name.clone(),
                        source: self.observer.print(kernel),
                        counterparts: counterparts.collect(),
                    });
                }
                launches.push(Launch {
                    name,
                    lines: lines(origin, trace, batch),
                    sizes: origin.sizes(trace, batch),
                });
            }
        }
        self.observer.see(Sight::Passage { launches });
    }

    /// Work that the other target cannot plan has no counterparts.
    fn plan_other(&mut self, batch: &Batch) -> Option<(Trace, Arc<Compiled>)> {
        let trace = Trace::capture(batch, self.other.capabilities(), |_| true);
        let (compiled, _) = self.other.plan(0, &trace, batch, |_| Ok(())).ok()?;
        Some((trace, compiled))
    }
}

impl Planned<'_> {
    fn kernel_ids(&self, origin: &Origin) -> impl Iterator<Item = KernelId> {
        let actions = &self.compiled.plan.actions[origin.actions.clone()];
        let positions = actions.iter().filter_map(|action| action.kernel());
        positions.map(|position| self.compiled.kernel_ids[position])
    }

    /// The batch's entries that `origin` stores.
    fn results(&self, origin: &Origin) -> impl Iterator<Item = usize> {
        let outputs = origin.outputs.iter();
        outputs.map(|output| self.trace.entries[output.stage])
    }

    /// Our kernels for the `results` of another target's `kernel`, be they stored here or inlined.
    /// Where a job takes several, as a sort does, those of the same name are the nearest.
    fn counterparts(&self, kernel: &Kernel, results: &[usize]) -> Vec<&Kernel> {
        let is_wanted = |entry: usize| results.contains(&entry);
        let stores = |origin: &&Origin| self.results(origin).any(is_wanted);
        let inlines = |origin: &&Origin| {
            let mut steps = origin.steps.iter();
            steps.any(|&step| is_wanted(self.trace.entries[step]))
        };
        let all = &self.compiled.plan.origins;
        let mut origins = Vec::from_iter(all.iter().filter(stores));
        if origins.is_empty() {
            origins.extend(all.iter().filter(inlines));
        }
        let mut ids = Vec::from_iter(origins.iter().flat_map(|origin| self.kernel_ids(origin)));
        ids.dedup();
        let mut kernels = Vec::from_iter(ids.into_iter().filter_map(|id| self.compiler.kernel(id)));
        if kernels.iter().any(|ours| ours.name == kernel.name) {
            kernels.retain(|ours| ours.name == kernel.name);
        }
        kernels
    }
}
