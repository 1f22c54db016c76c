//! The one allocator. It hands out whole buffers, and nothing else calls a driver's.

use std::collections::{BTreeMap, BTreeSet};

use lockstep_compiler::plan::size_class;

use super::Stats;
use crate::backend::{Backend, BufferId, Failure, StreamId, Usage};
use crate::{Error, Result};

/// A buffer of the driver's. The order of its fields is the order of the free list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Block {
    /// Work on one stream runs in order, so that stream can reuse a buffer without waiting.
    pub stream: StreamId,
    pub usage: Usage,
    pub bytes: u64,
    pub id: BufferId,
}

pub(super) struct Pool {
    /// Each idle block, with the time of its release.
    free: BTreeMap<Block, u64>,
    /// The blocks in use that turned out to have no memory behind them.
    void: BTreeSet<BufferId>,
    next_id: u64,
    clock: u64,
    cached: u64,
    cache_cap: u64,
    buffer_limit: u64,
    /// A ceiling on the bytes in use and cached, below the device's own.
    pub budget: Option<u64>,
    /// The fields that concern memory.
    pub stats: Stats,
    /// As the peak in `stats`, but a script may restart it.
    pub recent_peak: u64,
}

impl Pool {
    pub fn new(buffer_limit: u64, cache_cap: u64) -> Self {
        Self {
            free: BTreeMap::new(),
            void: BTreeSet::new(),
            next_id: 0,
            clock: 0,
            cached: 0,
            cache_cap,
            buffer_limit,
            budget: None,
            stats: Stats::default(),
            recent_peak: 0,
        }
    }

    /// A block of at least `bytes`, which are within the buffer limit. Of the idle blocks of its
    /// class it is the oldest, so a loop soon settles on the same buffers each time round.
    pub fn acquire(
        &mut self,
        backend: &mut dyn Backend,
        stream: StreamId,
        usage: Usage,
        bytes: u64,
    ) -> Result<Block> {
        let with_id = |id| Block {
            stream,
            usage,
            bytes: size_class(bytes, self.buffer_limit),
            id: BufferId(id),
        };
        let block = match self.free.range(with_id(0)..with_id(u64::MAX)).next() {
            Some((&block, _)) => {
                self.free.remove(&block);
                self.cached -= block.bytes;
                self.stats.pool_hits += 1;
                block
            }
            None => {
                let block = with_id(self.next_id);
                self.allocate(backend, block)?;
                block
            }
        };
        self.stats.device_bytes += block.bytes;
        self.stats.peak_device_bytes = self.stats.peak_device_bytes.max(self.stats.device_bytes);
        self.recent_peak = self.recent_peak.max(self.stats.device_bytes);
        Ok(block)
    }

    /// The bytes of the idle blocks.
    pub fn cached(&self) -> u64 {
        self.cached
    }

    /// A number that is greater than the id of every block so far, and no greater than any later's.
    pub fn age(&self) -> u64 {
        self.next_id
    }

    /// Hears that these allocations failed after all. It frees every idle block, as it would have
    /// had it known at once, and grows older.
    pub fn condemn(&mut self, backend: &mut dyn Backend, failed: Vec<BufferId>) {
        self.void.extend(failed);
        for block in self.free.keys() {
            self.void.remove(&block.id);
        }
        self.trim(backend, 0);
        self.next_id += 1;
    }

    /// Whether a block in use has no memory behind it, and so must be destroyed.
    pub fn is_void(&self, id: BufferId) -> bool {
        self.void.contains(&id)
    }

    /// Takes a block back for reuse.
    pub fn release(&mut self, block: Block) {
        self.stats.device_bytes -= block.bytes;
        self.cached += block.bytes;
        self.clock += 1;
        self.free.insert(block, self.clock);
    }

    /// Takes back a block that must not be reused.
    pub fn destroy(&mut self, backend: &mut dyn Backend, block: Block) {
        self.stats.device_bytes -= block.bytes;
        self.stats.driver_frees += 1;
        self.void.remove(&block.id);
        backend.free(block.id);
    }

    /// The cap is applied here, on a miss, and not on release: a warm loop never misses, so it
    /// frees nothing, however much it cycles through.
    fn allocate(&mut self, backend: &mut dyn Backend, block: Block) -> Result<()> {
        self.trim(backend, self.cache_cap);
        let cached = self.cached;
        let mut outcome = self.try_allocate(backend, block);
        if outcome == Err(Failure::OutOfMemory) && cached > 0 {
            self.trim(backend, 0);
            outcome = self.try_allocate(backend, block);
        }
        outcome.map_err(|failure| match failure {
            Failure::OutOfMemory => Error::OutOfMemory {
                requested: block.bytes,
                in_use: self.stats.device_bytes,
                cached,
            },
            other => other.into(),
        })
    }

    fn try_allocate(&mut self, backend: &mut dyn Backend, block: Block) -> Result<(), Failure> {
        let total = self.stats.device_bytes + self.cached + block.bytes;
        if self.budget.is_some_and(|budget| total > budget) {
            return Err(Failure::OutOfMemory);
        }
        backend.allocate(block.id, block.usage, block.bytes)?;
        self.next_id += 1;
        self.stats.driver_allocations += 1;
        Ok(())
    }

    /// Frees the blocks that have been idle longest, until at most `cap` bytes are cached.
    fn trim(&mut self, backend: &mut dyn Backend, cap: u64) {
        if self.cached <= cap {
            return;
        }
        let mut idle: Vec<_> = self.free.iter().map(|(&block, &at)| (at, block)).collect();
        idle.sort_unstable();
        for (_, block) in idle {
            if self.cached <= cap {
                break;
            }
            self.free.remove(&block);
            self.cached -= block.bytes;
            self.stats.driver_frees += 1;
            backend.free(block.id);
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::OutOfMemory => Self::Exhausted(failure.to_string()),
            _ => Self::Device(failure.to_string()),
        }
    }
}
