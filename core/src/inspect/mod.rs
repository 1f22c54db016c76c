//! Observers that describe a device's kernels: their sources, their lines and their times.

mod profile;
mod tracer;

use std::collections::{BTreeMap, BTreeSet};

use lockstep_compiler::plan::Origin;

pub use profile::{KernelTime, Profiler};
pub use tracer::{TraceEvent, TraceSink, trace};

use crate::Device;
use crate::backend::{Capabilities, MaybeSend};
use crate::ir::Kernel;
pub use crate::runtime::Attached;
use crate::runtime::{Observer, PlannedRun};

impl Device {
    /// Computes on the CPU, and shows `listener` each kernel that a device with `capabilities`
    /// would compile.
    #[doc(hidden)]
    pub fn dry_run(
        capabilities: Capabilities,
        listener: impl FnMut(&Kernel) + MaybeSend + 'static,
    ) -> Self {
        let device = Self::planning_for(capabilities);
        device.observe(Listener(listener)).for_good();
        device
    }
}

struct Listener<F>(F);

impl<F: FnMut(&Kernel) + MaybeSend> Observer for Listener<F> {
    fn compiled(&mut self, kernel: &Kernel) {
        self.0(kernel);
    }
}

/// Lines of the user's program, by file.
type Lines = BTreeMap<String, BTreeSet<u32>>;

impl PlannedRun<'_> {
    /// Views and scalars may have been made long before, so they count only if they are all there is.
    fn lines(&self, origin: &Origin) -> Lines {
        let computes = |&&step: &&usize| self.trace.steps[step].computes();
        let mut lines = Lines::new();
        for &step in (origin.steps.iter().filter(computes)).chain(origin.steps.last()) {
            let site = self.batch.values[self.trace.nodes[step]].operation.site();
            let file = lines.entry(site.file().into()).or_default();
            file.insert(site.line());
        }
        lines
    }
}
