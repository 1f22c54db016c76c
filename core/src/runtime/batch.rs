//! The part of the graph that one flush runs, and what it must store.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use lockstep_compiler::graph::{Combine, Graph, Node, Primitive};
use smallvec::SmallVec;

use super::Want;
use super::value::{Inputs, State, Value};
use crate::DType;

/// A graph, with the live values that it was taken from.
pub(crate) struct Batch {
    pub graph: Graph,
    /// One for each node.
    pub values: Vec<Value>,
    /// One for each node, if an observer wants to see what the batch stores.
    pub wanted: Option<Vec<Want>>,
}

/// Where a node is computed, on a device without float64 arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Placement {
    /// On the device, now.
    Device,
    /// On the CPU interpreter, next.
    Host,
    /// After both.
    Later,
}

impl Batch {
    /// All that `roots` and `target` need. `target` is stored even if it is a mere view.
    ///
    /// Reference counts tell what is live-out, so the device's lock must be held.
    pub(super) fn collect(roots: Vec<Value>, target: Option<&Value>) -> Self {
        // About half of a graph is views, scalars and inputs, which are not roots.
        let count = 3 * roots.len() + 2;
        let nodes = Vec::with_capacity(count);
        let mut batch = Self {
            graph: Graph { nodes },
            values: Vec::with_capacity(count),
            wanted: None,
        };
        let mut stack = Inputs::new();
        for root in roots.into_iter().chain(target.cloned()) {
            stack.push(root);
            while let Some(value) = stack.pop() {
                if batch.position_of(&value).is_some() {
                    continue;
                }
                let (mut inputs, depth) = (SmallVec::new(), stack.len());
                let primitive = match &*value.state.lock() {
                    State::Ready { .. } | State::Chunked(_) => Some(Primitive::Input),
                    State::Pending(primitive, values) => {
                        for input in values {
                            match batch.position_of(input) {
                                Some(position) => inputs.push(position),
                                None => stack.push(input.clone()),
                            }
                        }
                        (stack.len() == depth).then(|| primitive.clone())
                    }
                };
                let Some(primitive) = primitive else {
                    // It comes round again after its missing inputs, the first of them first.
                    stack.push(value);
                    stack[depth..].reverse();
                    continue;
                };
                value.position.store(batch.values.len(), Ordering::Relaxed);
                batch.graph.nodes.push(Node {
                    primitive,
                    inputs,
                    dtype: value.dtype,
                    shape: value.shape.clone(),
                    live_out: false,
                    isolated: false,
                    label: value.operation.label(),
                });
                batch.values.push(value);
            }
        }
        batch.mark_live_out(target);
        batch
    }

    fn position_of(&self, value: &Value) -> Option<usize> {
        let position = value.position.load(Ordering::Relaxed);
        self.values.get(position)?.is(value).then_some(position)
    }

    /// Each node with its value.
    pub fn entries(&self) -> impl Iterator<Item = (&Node, &Value)> {
        self.graph.nodes.iter().zip(&self.values)
    }

    /// The values that have their elements already.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Value> {
        (self.entries()).filter_map(|(node, value)| node.is_input().then_some(value))
    }

    /// Drops readers before what they read, so that no node has a chain to unlink.
    pub(super) fn release(mut self) -> Graph {
        while self.values.pop().is_some() {}
        self.graph
    }

    /// A node is live-out if it has more references than the batch accounts for. One that stays
    /// lazy passes that on to its base.
    fn mark_live_out(&mut self, target: Option<&Value>) {
        let mut accounted = vec![1; self.values.len()];
        let entries = self.graph.nodes.iter_mut().zip(&self.values);
        for (position, (node, value)) in entries.enumerate().rev() {
            let held = Arc::strong_count(&value.0) > accounted[position];
            let lazy = node.primitive.stays_lazy() && !target.is_some_and(|it| it.is(value));
            node.live_out = held && !lazy;
            if !(held && lazy) {
                for &input in &node.inputs {
                    accounted[input] += 1;
                }
            }
        }
    }

    pub(super) fn has_work(&self) -> bool {
        !self.graph.nodes.iter().all(Node::is_input)
    }

    /// Where each node is computed, or `None` if nothing here is float64 arithmetic.
    pub(super) fn placements_without_float64(&self) -> Option<Vec<Placement>> {
        let nodes = &self.graph.nodes;
        if !nodes.iter().any(|node| self.needs_float64(node)) {
            return None;
        }
        let mut placements: Vec<Placement> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let after = node.inputs.iter().map(|&input| placements[input]).max();
            placements.push(match after.unwrap_or(Placement::Device) {
                Placement::Later => Placement::Later,
                _ if self.needs_float64(node) => Placement::Host,
                Placement::Host if !node.primitive.stays_lazy() => Placement::Later,
                placement => placement,
            });
        }
        Some(placements)
    }

    fn needs_float64(&self, node: &Node) -> bool {
        let computes = match node.primitive {
            Primitive::Scatter { combine, .. } => combine == Combine::Add,
            Primitive::Unary(_)
            | Primitive::Binary(_)
            | Primitive::Reduce { .. }
            | Primitive::Scan(_)
            | Primitive::ArgSort { .. }
            | Primitive::Matmul(_)
            | Primitive::Convolution(_) => true,
            _ => false,
        };
        computes && self.graph.nodes[node.inputs[0]].dtype == DType::F64
    }
}
