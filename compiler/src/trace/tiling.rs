//! How the threads of a reduction share its work.

use crate::Capabilities;

/// Threads in each workgroup of a fused kernel, unless a long row has more.
pub(crate) const WORKGROUP: u64 = 256;

/// The most elements that one accumulator takes in a row, which bounds a sum's rounding error.
const LONGEST_RUN: u64 = 256;
/// The neighbouring rows that one thread takes, where their elements are neighbours in memory.
pub(crate) const ROW_LANES: u64 = 4;

/// How a reduction's threads divide its work. This fixes the order of a sum, so it is chosen from
/// the actual sizes, and is the same whether a plan has them as constants or as parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    /// Whether a row's elements are neighbours in memory. Then neighbouring threads share a row,
    /// four elements at a time; otherwise they take neighbouring rows, [`ROW_LANES`] each if they can.
    pub along_rows: bool,
    /// Whether a thread's four elements are as far apart as the row has threads, and not neighbours. Loads from a long row
    /// that does not divide into vectors are then still consecutive across threads.
    pub interleaved: bool,
    /// The threads of a workgroup that share one row.
    pub threads: u64,
    /// The workgroups that share one row, each giving a partial result.
    pub parts: u64,
}

impl Tiling {
    pub fn choose(rows: u64, length: u64, along_rows: bool, target: &Capabilities) -> Self {
        let interleaved = along_rows && length > 512 && !length.is_multiple_of(4);
        let widest = 1 << target.max_threads.min(1024).ilog2();
        let (rows, length) = (rows.next_power_of_two(), length.next_power_of_two());
        let threads = match (along_rows, rows) {
            // With few rows there are threads to spare. One tiling then serves a wide range of
            // sizes, so that one that grows at each step compiles nothing.
            (_, ..=8192) if length <= 8 => 1,
            (true, ..=8192) if length <= 512 => 32,
            (true, ..=65536) if (64..=512).contains(&length) => 32,
            (true, ..256) => (length / 16).max(WORKGROUP),
            (true, _) => (length / 16).max((length / 4).min(32)),
            (false, 16384..) if length <= 32 => 1,
            (false, 262_144..) if length <= LONGEST_RUN => 1,
            (false, 16384..) => (length / 4).min(WORKGROUP / 32),
            (false, 64..) if length > 4096 => WORKGROUP / 16,
            (false, _) => WORKGROUP / (rows / ROW_LANES).clamp(1, 8),
        };
        let mut tiling = Self {
            along_rows,
            interleaved,
            threads: threads.clamp(1, widest),
            parts: 1,
        };
        let run = length / (tiling.threads * tiling.lanes());
        // With fewer workgroups than `busy` the device is partly idle. Those that go across the rows
        // have less in flight each.
        let each = 1 << target.multiprocessors.ilog2();
        let (workgroups, busy) = match along_rows {
            true => (rows.div_ceil(tiling.rows_per_workgroup()), each),
            false => (
                rows.div_ceil(tiling.rows_per_workgroup() * ROW_LANES),
                4 * each,
            ),
        };
        if run * tiling.workgroup() > 16 * WORKGROUP && workgroups < busy {
            tiling.parts = (run * tiling.workgroup() / (8 * WORKGROUP)).min(8 * each / workgroups);
        }
        tiling.parts = tiling.parts.max(run / LONGEST_RUN);
        tiling
    }

    /// For the rows of a product with a vector. They are read once and never held, so where there
    /// are many, fewer threads to each save barriers.
    pub fn for_dot_products(mut self, rows: u64, length: u64, target: &Capabilities) -> Self {
        if self.along_rows && self.parts == 1 && rows >= 8 * u64::from(target.multiprocessors) {
            self.threads = self.threads.min((length.next_power_of_two() / 64).max(32));
        }
        self
    }

    /// The elements that a thread takes at a time.
    pub fn lanes(self) -> u64 {
        if self.along_rows { 4 } else { 1 }
    }

    pub fn rows_per_workgroup(self) -> u64 {
        self.workgroup() / self.threads
    }

    pub fn workgroup(self) -> u64 {
        self.threads.max(WORKGROUP)
    }
}
