//! The graphs that one stream has run lately. A loop runs the same few again and again, with other
//! parameters at most, and those need be neither traced nor looked up among the plans.

use lockstep_compiler::Trace;
use lockstep_compiler::graph::Graph;

use super::plan_cache::Found;

/// A step that is cut into more graphs than this is traced each time.
const MAX_GRAPHS: usize = 12;

/// How to run a graph.
pub(super) struct Prepared {
    pub trace: Trace,
    pub found: Found,
}

/// The latest is last.
#[derive(Default)]
pub(super) struct Recent(Vec<(Graph, Prepared)>);

impl Recent {
    /// What was kept for a graph like this one, if anything was.
    pub fn take(&mut self, graph: &Graph) -> Option<Prepared> {
        let at = self
            .0
            .iter_mut()
            .rposition(|(traced, prepared)| prepared.trace.reuse(traced, graph))?;
        Some(self.0.remove(at).1)
    }

    pub fn keep(&mut self, graph: Graph, prepared: Prepared) {
        // An earlier graph with this plan differed in an offset or a size, as the next one may.
        self.0
            .retain(|(_, other)| other.found.variant != prepared.found.variant);
        if self.0.len() == MAX_GRAPHS {
            self.0.remove(0);
        }
        self.0.push((graph, prepared));
    }
}
