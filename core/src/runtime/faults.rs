//! The host's side of a stream's error record.
//!
//! Each check that a plan runs gets a ticket, in program order. The record starts as all ones,
//! and a kernel that meets a bad element takes atomic minimums in it, so whichever thread comes
//! first, it ends up naming the earliest check and that check's earliest element:
//!
//! - word 0 is the ticket, and comes back with every read;
//! - the ticket's slot holds the 64-bit index, four bits a word, each under the element's position.

use std::collections::VecDeque;
use std::sync::Arc;

use super::batch::Entry;
use crate::graph::{Check, Primitive};
use crate::{Error, Operation};

/// Ticket `t` uses slot `1 + t % RECORD_SLOTS`.
pub(crate) const RECORD_SLOTS: u32 = 1023;
pub(crate) const SLOT_WORDS: u32 = 16;
pub(super) const RECORD_BYTES: u64 = 4 * ((1 + RECORD_SLOTS) * SLOT_WORDS) as u64;
/// Word 0 when there has been no fault.
pub(super) const CLEAN: u32 = u32::MAX;

/// What to say if one check fails.
pub(super) struct Watch {
    op: Arc<Operation>,
    check: Check,
}

impl Watch {
    /// If the entry is a check.
    pub fn of(entry: &Entry) -> Option<Self> {
        let Some(Primitive::Check(check)) = entry.primitive.clone() else {
            return None;
        };
        let op = entry.value.operation.clone();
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
    /// How many checks its ledger had before it.
    pub check: u64,
    pub error: Error,
}

/// The checks that have been launched and are not yet known to have passed.
#[derive(Default)]
pub(super) struct Tickets {
    /// How many have passed.
    retired: u64,
    /// The ticket of the first that has not.
    first: u32,
    watches: VecDeque<Watch>,
}

impl Tickets {
    pub fn outstanding(&self) -> usize {
        self.watches.len()
    }

    /// The ticket that the next check will get.
    pub fn next(&self) -> u32 {
        self.first + self.watches.len() as u32
    }

    /// How many checks there have been.
    pub fn issued(&self) -> u64 {
        self.retired + self.watches.len() as u64
    }

    pub fn issue(&mut self, watches: impl Iterator<Item = Watch>) {
        self.watches.extend(watches);
    }

    /// Forgets the first `end` checks. Tickets restart when they can, so that a loop's parameters
    /// repeat and need no upload.
    pub fn retire(&mut self, end: u64) {
        let passed = end.saturating_sub(self.retired) as usize;
        self.retired += passed as u64;
        self.watches.drain(..passed);
        self.first = match self.watches.is_empty() {
            true => 0,
            false => self.first + passed as u32,
        };
    }

    /// The fault in a whole record, if its ticket is outstanding.
    pub fn decode(&self, record: &[u8]) -> Option<Fault> {
        let words = record.as_chunks().0;
        let ticket = u32::from_le_bytes(*words.first()?);
        let place = ticket.checked_sub(self.first)?;
        let watch = self.watches.get(place as usize)?;
        let mut slots = words.chunks(SLOT_WORDS as usize);
        let nibbles = slots
            .nth(1 + (ticket % RECORD_SLOTS) as usize)?
            .iter()
            .rev();
        let index = nibbles.fold(0, |index, word| index << 4 | u64::from(word[0] & 15));
        Some(Fault {
            check: self.retired + u64::from(place),
            error: watch.error(index as i64),
        })
    }
}
