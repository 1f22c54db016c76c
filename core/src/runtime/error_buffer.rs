//! The host's side of a stream's error buffer, in which kernels record the earliest failed check.
//!
//! Word 0 is that check's id, and comes back with every read. The compiler's `stages/check.rs`
//! describes the rest.

use std::collections::VecDeque;
use std::sync::Arc;

use lockstep_compiler::graph::{Check, Primitive};
use lockstep_compiler::{ERROR_SLOT_WORDS, ERROR_SLOTS};

use super::Batch;
use crate::{Error, Operation};

pub(super) const ERROR_BUFFER_BYTES: u64 = 4 * ((1 + ERROR_SLOTS) * ERROR_SLOT_WORDS) as u64;
/// Word 0 when there has been no fault.
pub(super) const CLEAN: u32 = u32::MAX;

/// What to say if one check fails.
pub(super) struct DeviceAssert {
    op: Arc<Operation>,
    check: Check,
}

impl DeviceAssert {
    /// If that node of the batch is a check.
    pub fn of(batch: &Batch, node: usize) -> Option<Self> {
        let Primitive::Check(check) = batch.graph.nodes[node].primitive.clone() else {
            return None;
        };
        let op = batch.values[node].operation.clone();
        Some(Self { op, check })
    }

    pub fn error(&self, index: i64) -> Error {
        let op = self.op.clone();
        match self.check {
            Check::Index { bound, .. } => Error::Index { op, index, bound },
            Check::Divisor => Error::DivisionByZero { op },
            Check::Holds(ref problem) => {
                let problem = problem.to_string();
                Error::Domain { op, problem }
            }
        }
    }
}

/// A check that failed.
#[derive(Clone)]
pub(super) struct Fault {
    /// How many checks its log had before it.
    pub check: u64,
    pub error: Error,
}

/// The checks that have been launched and are not yet known to have passed.
#[derive(Default)]
pub(super) struct LaunchedChecks {
    /// How many have passed.
    retired: u64,
    /// The id of the first that has not.
    first: u32,
    asserts: VecDeque<DeviceAssert>,
}

impl LaunchedChecks {
    pub fn outstanding(&self) -> usize {
        self.asserts.len()
    }

    /// The id that the next check will get.
    pub fn next(&self) -> u32 {
        self.first + self.asserts.len() as u32
    }

    /// How many checks there have been.
    pub fn issued(&self) -> u64 {
        self.retired + self.asserts.len() as u64
    }

    pub fn issue(&mut self, asserts: impl Iterator<Item = DeviceAssert>) {
        self.asserts.extend(asserts);
    }

    /// Forgets the first `end` checks. Ids restart when they can, so that a loop's parameters
    /// repeat and need no upload.
    pub fn retire(&mut self, end: u64) {
        let passed = end.saturating_sub(self.retired) as usize;
        self.retired += passed as u64;
        self.asserts.drain(..passed);
        self.first = match self.asserts.is_empty() {
            true => 0,
            false => self.first + passed as u32,
        };
    }

    /// The fault in a whole error buffer, if its id is outstanding.
    pub fn decode(&self, bytes: &[u8]) -> Option<Fault> {
        let words = bytes.as_chunks().0;
        let id = u32::from_le_bytes(*words.first()?);
        let place = id.checked_sub(self.first)?;
        let assert = self.asserts.get(place as usize)?;
        let mut slots = words.chunks(ERROR_SLOT_WORDS as usize);
        let nibbles = slots.nth(1 + (id % ERROR_SLOTS) as usize)?.iter().rev();
        let index = nibbles.fold(0, |index, word| index << 4 | u64::from(word[0] & 15));
        Some(Fault {
            check: self.retired + u64::from(place),
            error: assert.error(index as i64),
        })
    }
}
