//! Deferred device asserts: who is told of a check that failed on the device.
//!
//! A stream's next read raises its earliest failure. A result may reach another stream first, even
//! after its own thread has ended, so each result carries its pending checks: those that it depends
//! on and that have not been seen to pass. Reading it elsewhere looks those up.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Batch;
use super::buffer::Buffer;
use super::error_buffer::{Fault, LaunchedChecks};

/// One stream's checks, numbered from zero, until it raises a fault and starts another log.
#[derive(Default)]
pub(crate) struct AssertLog {
    pub(super) errors: Mutex<ErrorState>,
    /// The checks before this one have passed, or a reader has been told that one did not.
    settled: AtomicU64,
}

#[derive(Default)]
pub(super) struct ErrorState {
    /// A GPU's error buffer, from the first check on.
    pub buffer: Option<Buffer>,
    pub checks: LaunchedChecks,
    /// The CPU interpreter has no buffer, and knows at once.
    pub fault: Option<Fault>,
}

impl AssertLog {
    /// Notes that the checks before `end` have passed.
    pub(super) fn retire(&self, end: u64) {
        self.errors.lock().checks.retire(end);
        self.settle(end);
    }

    /// Notes that no reader need look at the checks before `end` again.
    pub(super) fn settle(&self, end: u64) {
        self.settled.fetch_max(end, Ordering::Relaxed);
    }

    /// The earliest fault, given a copy of the error buffer if there is one.
    pub(super) fn fault(&self, bytes: &[u8]) -> Option<Fault> {
        let errors = self.errors.lock();
        errors.fault.clone().or_else(|| errors.checks.decode(bytes))
    }
}

/// A log's checks before `end`.
#[derive(Clone)]
pub(super) struct CheckRange {
    pub log: Arc<AssertLog>,
    pub end: u64,
}

/// At most one range for each log.
#[derive(Default)]
pub(crate) struct PendingChecks(SmallVec<[CheckRange; 1]>);

impl PendingChecks {
    /// Gives the batch's results the pending checks of its inputs, and `own`.
    pub(super) fn pass_on(batch: &Batch, own: Option<CheckRange>) {
        let mut all = Self(own.into_iter().collect());
        for pending in batch.inputs().filter_map(|it| it.pending_checks.get()) {
            pending.open().for_each(|range| all.add(range));
        }
        if all.0.is_empty() {
            return;
        }
        let all = Arc::new(all);
        for (node, value) in batch.entries() {
            if node.live_out && !node.is_input() {
                value.pending_checks.get_or_init(|| all.clone());
            }
        }
    }

    /// The open ones, but for that of `own`.
    pub(super) fn beyond(&self, own: &Arc<AssertLog>) -> Vec<CheckRange> {
        let is_foreign = |range: &&CheckRange| !Arc::ptr_eq(&range.log, own);
        self.open().filter(is_foreign).cloned().collect()
    }

    /// Those that are not settled.
    fn open(&self) -> impl Iterator<Item = &CheckRange> {
        let is_open = |range: &&CheckRange| range.log.settled.load(Ordering::Relaxed) < range.end;
        self.0.iter().filter(is_open)
    }

    fn add(&mut self, new: &CheckRange) {
        let mut known = self.0.iter_mut();
        match known.find(|range| Arc::ptr_eq(&range.log, &new.log)) {
            Some(range) => range.end = range.end.max(new.end),
            None => self.0.push(new.clone()),
        }
    }
}
