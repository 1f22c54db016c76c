//! What the kernels that multiply with ordinary multiply-adds (FMA) are made of.
//!
//! A workgroup's main loop goes along `k`, the axis that a product sums over. In each iteration it
//! holds a tile of each operand in workgroup memory, and every thread adds their outer products to
//! its accumulator, while the next tiles are already on their way from global memory to registers.

mod accumulator;
mod loader;

use crate::ir::{Builder, Expr, Memory, Number};
pub(super) use accumulator::{Accumulator, ThreadCoords};
pub(super) use loader::{TileIterator, TileLoader};

/// One workgroup's share of a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tile {
    /// Block M and block N: its rows and columns.
    pub block: [u32; 2],
    /// The rows and columns that one thread sums, in groups of four.
    pub thread_tile: [u32; 2],
    /// How much of `k` is in workgroup memory at a time.
    pub block_k: u32,
    /// Sliced-K: how many threads share each result, each summing its own part of every `block_k`.
    pub sliced_k: u32,
    /// Copies of the operands in workgroup memory. With two, one is filled while the other is read.
    pub stages: u32,
    /// Unused vectors after each `k` of an operand's tile, which put successive ones in different banks.
    pub padding: u32,
}

impl Tile {
    /// The threads of one slice, along the rows and along the columns.
    pub fn thread_grid(&self) -> [u32; 2] {
        [0, 1].map(|side| self.block[side] / (4 * self.thread_tile[side]))
    }

    pub fn threads(&self) -> u32 {
        self.thread_grid()[0] * self.thread_grid()[1] * self.sliced_k
    }

    /// The vectors of four from one `k` to the next in the tile of A (0) or B (1).
    pub fn pitch(&self, side: usize) -> u32 {
        self.block[side] / 4 + self.padding
    }

    /// The vectors that one operand's tiles take, in all stages.
    pub fn operand_vectors(&self, side: usize) -> u32 {
        self.stages * self.block_k * self.pitch(side)
    }

    /// Asks for room for two workgroups if they have large tiles, of so many `vectors` together: one
    /// computes while the other waits at a barrier. Left alone, a compiler often takes a few
    /// registers too many for that.
    pub fn set_occupancy(b: &mut Builder, vectors: u32) {
        if vectors >= 2048 {
            b.set_occupancy(2);
        }
    }

    /// Takes the operands' tiles through `shared`, for each step of `k` from `start` to `end`, and calls
    /// `multiply` with that `k` and where each tile begins. The first ones have been loaded to registers.
    ///
    /// With two stages, a barrier must follow before `shared` is written again.
    pub fn main_loop<const N: usize>(
        &self,
        b: &mut Builder,
        iterators: [&TileIterator; N],
        shared: Memory,
        (start, end): (Expr, Expr),
        multiply: impl FnOnce(&mut Builder, &Expr, [Expr; N]),
    ) {
        b.repeat("k", (start, end.clone(), self.block_k.into()), |b, k| {
            let stage = match self.stages {
                1 => Expr::int(Number::U32, 0),
                stages => (&k / self.block_k).cast(Number::U32) % stages,
            };
            let all: u32 = iterators.iter().map(|iterator| iterator.vectors()).sum();
            let mut next = b.define("stage", stage * all);
            let starts = iterators.map(|iterator| {
                iterator.store_shared(b, &k, shared, &next);
                let after = &next + iterator.vectors();
                std::mem::replace(&mut next, after)
            });
            // After the barrier, NVRTC would sink these loads below the sums, and then wait for them.
            let next = b.define("next", &k + self.block_k);
            b.when(next.lt(&end), |b| {
                iterators
                    .iter()
                    .for_each(|iterator| iterator.load_global(b, &next));
            });
            b.barrier();
            multiply(b, &k, starts);
            // With two stages, the next step's barrier comes before this one is overwritten.
            if self.stages == 1 {
                b.barrier();
            }
        });
    }
}
