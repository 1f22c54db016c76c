//! Names each result that the user can see, alike on every device.
//!
//! Only results count: not the steps inside an operation, nor what it saves for its gradient, nor
//! views. So neither tuning the compiler nor rewriting a composition outdates a recording.

use std::sync::{Arc, OnceLock, Weak};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fragment::Shadow;
use crate::graph::{State, Value};
use crate::tensor::Storage;
use crate::{Device, Phase, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Key {
    /// Counts the operations that have results, from 0.
    pub operation: u64,
    pub gradient: bool,
    pub output: u32,
}

/// What parity notes on a node.
#[derive(Default)]
pub(crate) struct Marks {
    pub(super) key: OnceLock<Key>,
    /// The shape that the user has it in, which may be a reshape of the node's own.
    pub(super) shown_as: OnceLock<Box<Shape>>,
    pub(super) shadow: OnceLock<Arc<Shadow>>,
}

impl Marks {
    pub fn is_keyed(&self) -> bool {
        self.key.get().is_some()
    }
}

#[derive(Default)]
pub(super) struct Keys {
    /// By the thread's own numbering: each operation's key, and its outputs so far in each phase.
    operations: FxHashMap<u64, (u64, [u32; 2])>,
    /// The tensors that the open operation has made or written. Its temporaries die before it ends.
    touched: Vec<Weak<Storage>>,
}

impl Keys {
    pub fn operations(&self) -> u64 {
        self.operations.len() as u64
    }

    pub fn touch(&mut self, storage: &Arc<Storage>) {
        self.touched.push(Arc::downgrade(storage));
    }

    /// Keys what the surviving tensors hold.
    pub fn settle(&mut self, device: &Device) {
        for storage in std::mem::take(&mut self.touched) {
            if let Some(storage) = storage.upgrade() {
                self.assign(device, &storage.current());
            }
        }
    }

    pub fn assign(&mut self, device: &Device, value: &Value) {
        let (shape, value) = (&value.shape, value.without_reshapes());
        let computed = match &*value.state.lock() {
            State::Pending(primitive, _) => !primitive.stays_lazy(),
            State::Ready { .. } => false,
        };
        if !computed || value.device != *device || value.marks.is_keyed() {
            return;
        }
        let next = (self.operations(), [0; 2]);
        let (operation, outputs) = self
            .operations
            .entry(value.operation.number())
            .or_insert(next);
        let gradient = value.operation.phase() == Phase::Gradient;
        let output = &mut outputs[usize::from(gradient)];
        value.marks.key.get_or_init(|| Key {
            operation: *operation,
            gradient,
            output: *output,
        });
        value.marks.shown_as.get_or_init(|| Box::new(shape.clone()));
        *output = output.wrapping_add(1);
    }
}
