//! Who hears of a fault.
//!
//! A stream's next read raises its earliest fault. A result may reach another stream first, even
//! after its own thread has ended, so each result carries its doubts: the checks that it depends on
//! and that have not been seen to pass. Reading it elsewhere looks those up.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Batch;
use super::buffer::Buffer;
use super::faults::{Fault, Tickets};

/// One stream's checks, numbered from zero, until it raises a fault and starts another ledger.
#[derive(Default)]
pub(crate) struct Ledger {
    pub(super) book: Mutex<Book>,
    /// The checks before this one have passed, or a reader has been told that one did not.
    settled: AtomicU64,
}

#[derive(Default)]
pub(super) struct Book {
    /// A GPU's error record, from the first check on.
    pub record: Option<Buffer>,
    pub tickets: Tickets,
    /// The CPU interpreter has no record, and knows at once.
    pub fault: Option<Fault>,
}

impl Ledger {
    /// Notes that the checks before `end` have passed.
    pub(super) fn retire(&self, end: u64) {
        self.book.lock().tickets.retire(end);
        self.settle(end);
    }

    /// Lifts the doubts about the checks before `end`.
    pub(super) fn settle(&self, end: u64) {
        self.settled.fetch_max(end, Ordering::Relaxed);
    }

    /// The earliest fault, given a copy of the record if there is one.
    pub(super) fn fault(&self, record: &[u8]) -> Option<Fault> {
        let book = self.book.lock();
        book.fault.clone().or_else(|| book.tickets.decode(record))
    }
}

/// A ledger's checks before `end`.
#[derive(Clone)]
pub(super) struct Doubt {
    pub ledger: Arc<Ledger>,
    pub end: u64,
}

/// At most one doubt for each ledger.
#[derive(Default)]
pub(crate) struct Doubts(SmallVec<[Doubt; 1]>);

impl Doubts {
    /// Gives the batch's results the doubts of its inputs, and `own`.
    pub(super) fn pass_on(batch: &Batch, own: Option<Doubt>) {
        let mut all = Self(own.into_iter().collect());
        let inputs = batch.entries.iter().filter(|it| it.primitive.is_none());
        for doubts in inputs.filter_map(|input| input.value.doubts.get()) {
            doubts.open().for_each(|doubt| all.add(doubt));
        }
        if all.0.is_empty() {
            return;
        }
        let all = Arc::new(all);
        for entry in &batch.entries {
            if entry.kept && entry.primitive.is_some() {
                entry.value.doubts.get_or_init(|| all.clone());
            }
        }
    }

    /// The open ones, but for that of `own`.
    pub(super) fn beyond(&self, own: &Arc<Ledger>) -> Vec<Doubt> {
        let is_foreign = |doubt: &&Doubt| !Arc::ptr_eq(&doubt.ledger, own);
        self.open().filter(is_foreign).cloned().collect()
    }

    /// Those that are not settled.
    fn open(&self) -> impl Iterator<Item = &Doubt> {
        let is_open = |doubt: &&Doubt| doubt.ledger.settled.load(Ordering::Relaxed) < doubt.end;
        self.0.iter().filter(is_open)
    }

    fn add(&mut self, new: &Doubt) {
        let mut known = self.0.iter_mut();
        match known.find(|doubt| Arc::ptr_eq(&doubt.ledger, &new.ledger)) {
            Some(doubt) => doubt.end = doubt.end.max(new.end),
            None => self.0.push(new.clone()),
        }
    }
}
