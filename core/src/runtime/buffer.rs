//! Ownership of the pool's blocks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Stats;
use super::pool::{Block, Pool};
use crate::Result;
use crate::backend::{Backend, BufferId, StreamId, Usage};

/// A block that goes back to the pool when it is dropped, on any thread and under any lock.
pub(crate) struct Buffer {
    lease: Mutex<Lease>,
    block: Block,
    returns: Arc<Mutex<Vec<(Block, Lease)>>>,
}

/// What has happened to a block since the pool handed it out.
#[derive(Default)]
struct Lease {
    /// The other streams that have read it.
    visitors: SmallVec<[StreamId; 1]>,
    /// Whether a read-back into it is unfinished, so that it cannot serve another.
    busy: bool,
    /// The pool's age when a kernel last wrote a result there.
    computed_at: Option<u64>,
}

impl Buffer {
    pub(super) fn id(&self) -> BufferId {
        self.block.id
    }

    /// Whether no stream but `stream` has touched it, so that `stream` may overwrite it.
    pub(super) fn belongs_to(&self, stream: StreamId) -> bool {
        self.block.stream == stream && self.lease.lock().visitors.is_empty()
    }

    pub(super) fn set_busy(&self, busy: bool) {
        self.lease.lock().busy = busy;
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let lease = std::mem::take(self.lease.get_mut());
        self.returns.lock().push((self.block, lease));
    }
}

/// A back end with its pool.
pub(super) struct Memory {
    pub backend: Box<dyn Backend>,
    pub pool: Pool,
    /// Whether to fill storage with junk as it is handed out.
    pub junk: bool,
    /// The pool's ages from each failed allocation until the failure came to light.
    outages: Vec<RangeInclusive<u64>>,
    returns: Arc<Mutex<Vec<(Block, Lease)>>>,
}

impl Memory {
    pub fn new(backend: Box<dyn Backend>, pool: Pool) -> Self {
        Self {
            backend,
            pool,
            junk: false,
            outages: Vec::new(),
            returns: Arc::default(),
        }
    }

    pub fn acquire(&mut self, stream: StreamId, usage: Usage, bytes: u64) -> Result<Buffer> {
        self.take_returns()?;
        let block = self
            .pool
            .acquire(&mut *self.backend, stream, usage, bytes)?;
        let buffer = Buffer {
            lease: Mutex::default(),
            block,
            returns: self.returns.clone(),
        };
        if self.junk && usage == Usage::Storage {
            // As floats of any width these are NaN, and as indices far out of range.
            let junk = [0xA5, 0x7F, 0xFA, 0x7F].repeat(block.bytes as usize / 4);
            self.backend.upload(stream, block.id, &junk)?;
        }
        Ok(buffer)
    }

    /// Notes that work which has just been launched leaves a result in `buffer`.
    pub fn note_result(&self, buffer: &Buffer) {
        buffer.lease.lock().computed_at = Some(self.pool.age());
    }

    /// Asks which allocations have failed after they seemed to succeed. Says if any have.
    pub fn learn_of_failures(&mut self) -> Result<bool> {
        let failed = self.backend.failed_allocations();
        let Some(earliest) = failed.iter().min() else {
            return Ok(false);
        };
        self.outages.push(earliest.0 + 1..=self.pool.age());
        let returned = self.take_returns();
        self.pool.condemn(&mut *self.backend, failed);
        returned.map(|()| true)
    }

    /// Whether `buffer` may not hold what was put there. A device drops all of a submission that
    /// has a void buffer, and later ones go on from its junk, so no result of an outage is trusted.
    pub fn is_lost(&self, buffer: &Buffer) -> bool {
        let during = |outage: &RangeInclusive<u64>| {
            (buffer.lease.lock().computed_at).is_some_and(|age| outage.contains(&age))
        };
        self.pool.is_void(buffer.id()) || self.outages.iter().any(during)
    }

    /// Lets `stream` read `buffer`, after the work that filled it.
    pub fn visit(&mut self, stream: StreamId, buffer: &Buffer) -> Result<()> {
        let home = buffer.block.stream;
        if home != stream && !buffer.lease.lock().visitors.contains(&stream) {
            self.backend.order(home, stream)?;
            buffer.lease.lock().visitors.push(stream);
        }
        Ok(())
    }

    pub fn stats(&self) -> Stats {
        let returns = self.returns.lock();
        let dropped: u64 = returns.iter().map(|(block, _)| block.bytes).sum();
        Stats {
            device_bytes: self.pool.stats.device_bytes - dropped,
            ..self.pool.stats
        }
    }

    pub fn recent_peak(&mut self, restart: bool) -> u64 {
        if restart {
            self.pool.recent_peak = self.stats().device_bytes;
        }
        self.pool.recent_peak
    }

    fn take_returns(&mut self) -> Result<()> {
        let mut returns = self.returns.lock();
        while let Some((block, lease)) = returns.pop() {
            let mut visitors = lease.visitors.iter();
            let ordered = visitors.try_for_each(|&other| self.backend.order(other, block.stream));
            match lease.busy || ordered.is_err() || self.pool.is_void(block.id) {
                true => self.pool.destroy(&mut *self.backend, block),
                false => self.pool.release(block),
            }
            ordered?;
        }
        Ok(())
    }
}
