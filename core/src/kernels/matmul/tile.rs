//! How a product is divided among workgroups and threads.
//!
//! The rule looks only at sizes and capabilities, so a program sums in the same order on every run.

use crate::backend::Capabilities;
use crate::ir::{Number, Storage};
use crate::kernels::{Product, THREADS};

/// About as many workgroups as a large GPU has multiprocessors.
const ENOUGH_WORKGROUPS: u64 = 120;

/// One workgroup's share of a product.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// Its rows and columns.
    pub extent: [u32; 2],
    /// The rows and columns that one thread sums, in groups of four.
    pub groups: [u32; 2],
    /// How much of `k` is in workgroup memory at a time.
    pub depth: u32,
    /// How many threads share each result, each summing its own part of every `depth`.
    pub slices: u32,
    /// Copies of the factors in workgroup memory. With two, one is filled while the other is read.
    pub stages: u32,
    /// Unused vectors after each `k` of a panel, which put successive ones in different banks.
    pub padding: u32,
}

impl Tile {
    pub fn choose(product: &Product, capabilities: &Capabilities) -> Self {
        let [m, n, k] = [&product.m, &product.n, &product.k].map(|size| size.upper());
        let batch: u64 = product.batch.iter().map(|size| size.upper()).product();
        let number = Number::from(product.dtype);
        let bytes = match number {
            Number::F64 => Storage::F64.size(),
            _ => Storage::F32.size(),
        } as u32;
        // A side suits if it leaves no multiprocessor idle and most of each tile is used.
        let suits = |side: u64| {
            m.min(n) >= side * 3 / 4
                && batch * m.div_ceil(side) * n.div_ceil(side) >= ENOUGH_WORKGROUPS
        };
        let (side, groups) = match () {
            () if number == Number::F32 && suits(128) => (128, 2),
            () if suits(64) => (64, 1),
            () if suits(32) => (32, 1),
            () => (16, 1),
        };
        // Small tiles spend their spare threads on `k`, as far as it and workgroup memory go.
        let per_slice = (side / (4 * groups)) * (side / (4 * groups));
        let slices = (THREADS / per_slice)
            .min(k.div_ceil(4).next_power_of_two().min(1 << 16) as u32)
            .min(
                1 << (capabilities.shared_bytes / (side * side * bytes))
                    .max(1)
                    .ilog2(),
            );
        let depth = match side {
            16 | 32 => slices * side / 4,
            _ => 16,
        };
        let plain = Self {
            extent: [side; 2],
            groups: [groups; 2],
            depth,
            slices,
            stages: 1,
            padding: 0,
        };
        let stages = if slices == 1 { 2 } else { 1 };
        let roomier = [stages, 1].map(|stages| Self {
            stages,
            padding: 1,
            ..plain
        });
        let fits = |tile: &Self| tile.shared_vectors() * 4 * bytes <= capabilities.shared_bytes;
        roomier.into_iter().find(fits).unwrap_or(plain)
    }

    /// The threads of one slice, along the rows and along the columns.
    pub fn team(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.extent[axis] / (4 * self.groups[axis]))
    }

    pub fn threads(&self) -> u32 {
        self.team()[0] * self.team()[1] * self.slices
    }

    /// The vectors of four from one `k` to the next in the left (0) or right (1) factor's panel.
    pub fn pitch(&self, axis: usize) -> u32 {
        self.extent[axis] / 4 + self.padding
    }

    /// The vectors that both panels take.
    pub fn stage_vectors(&self) -> u32 {
        self.depth * (self.pitch(0) + self.pitch(1))
    }

    /// The vectors of workgroup memory, which holds the panels and afterwards the slices' sums.
    pub fn shared_vectors(&self) -> u32 {
        let joined = match self.slices {
            1 => 0,
            slices => slices * self.extent[0] * self.extent[1] / 4,
        };
        joined.max(self.stages * self.stage_vectors())
    }
}
