//! The part of the graph that one flush runs, and what it must store.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::DType;
use crate::graph::{Combine, Inputs, Primitive, State, Value};

/// Nodes in an order that puts inputs first.
pub(crate) struct Batch {
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub value: Value,
    /// `None` for a value that has its elements already.
    pub primitive: Option<Primitive>,
    /// Positions in the batch.
    pub inputs: SmallVec<[usize; 3]>,
    /// Whether anything can read it after the batch. Such a result is stored, and such an input
    /// is never overwritten.
    pub kept: bool,
}

/// Where an entry is computed, on a device without float64 arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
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
    /// Reference counts tell what is kept, so the device's lock must be held.
    pub(super) fn collect(roots: Vec<Value>, target: Option<&Value>) -> Self {
        let mut entries: Vec<Entry> = Vec::with_capacity(2 * roots.len() + 2);
        let mut positions = FxHashMap::with_capacity_and_hasher(entries.capacity(), <_>::default());
        let mut stack = Vec::new();
        for root in roots.into_iter().chain(target.cloned()) {
            stack.push(root);
            while let Some(value) = stack.pop() {
                if positions.contains_key(&Arc::as_ptr(&value.0)) {
                    continue;
                }
                let (mut inputs, mut missing) = (SmallVec::new(), Inputs::new());
                let primitive = match &*value.state.lock() {
                    State::Ready { .. } => None,
                    State::Pending(primitive, values) => {
                        for input in values {
                            match positions.get(&Arc::as_ptr(&input.0)) {
                                Some(&position) => inputs.push(position),
                                None => missing.push(input.clone()),
                            }
                        }
                        missing.is_empty().then(|| primitive.clone())
                    }
                };
                if !missing.is_empty() {
                    stack.push(value);
                    stack.extend(missing.into_iter().rev());
                    continue;
                }
                positions.insert(Arc::as_ptr(&value.0), entries.len());
                entries.push(Entry {
                    value,
                    primitive,
                    inputs,
                    kept: false,
                });
            }
        }
        let mut batch = Self { entries };
        batch.mark_kept(target);
        batch
    }

    /// A node is kept if it has more references than the batch accounts for. One that stays lazy
    /// passes that on to its base.
    fn mark_kept(&mut self, target: Option<&Value>) {
        let mut accounted = vec![1; self.entries.len()];
        for (position, entry) in self.entries.iter_mut().enumerate().rev() {
            let held = Arc::strong_count(&entry.value.0) > accounted[position];
            let lazy = entry.primitive.as_ref().is_some_and(Primitive::stays_lazy)
                && !target.is_some_and(|target| target.is(&entry.value));
            entry.kept = held && !lazy;
            if !(held && lazy) {
                for &input in &entry.inputs {
                    accounted[input] += 1;
                }
            }
        }
    }

    pub(super) fn has_work(&self) -> bool {
        self.entries.iter().any(|entry| entry.primitive.is_some())
    }

    /// Each entry's turn, or `None` if nothing here is float64 arithmetic.
    pub(super) fn turns_without_float64(&self) -> Option<Vec<Turn>> {
        if !self.entries.iter().any(|entry| self.needs_float64(entry)) {
            return None;
        }
        let mut turns: Vec<Turn> = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            let after = entry.inputs.iter().map(|&input| turns[input]).max();
            let lazy = entry.primitive.as_ref().is_some_and(Primitive::stays_lazy);
            turns.push(match after.unwrap_or(Turn::Device) {
                Turn::Later => Turn::Later,
                _ if self.needs_float64(entry) => Turn::Host,
                Turn::Host if !lazy => Turn::Later,
                turn => turn,
            });
        }
        Some(turns)
    }

    fn needs_float64(&self, entry: &Entry) -> bool {
        let computes = match entry.primitive {
            Some(Primitive::Scatter { combine, .. }) => combine == Combine::Add,
            Some(
                Primitive::Unary(_)
                | Primitive::Binary(_)
                | Primitive::Reduce { .. }
                | Primitive::Scan(_)
                | Primitive::ArgSort { .. }
                | Primitive::Matmul,
            ) => true,
            _ => false,
        };
        computes && self.entries[entry.inputs[0]].value.dtype == DType::F64
    }
}
