//! What the tiled kernels are made of.
//!
//! A workgroup's main loop goes along `k`, the axis that a product sums over. In each iteration it
//! holds a tile of each operand in workgroup memory, and every thread adds their outer products to
//! its accumulator, while the next tiles are already on their way from global memory to registers.

mod accumulator;
mod loader;

use crate::ir::{Builder, Expr, Memory, Number};
use crate::size::Size;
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

/// Runs `body` where all of `conditions` hold, which is everywhere if there are none.
pub(super) fn when_all(b: &mut Builder, conditions: Vec<Expr>, body: impl FnOnce(&mut Builder)) {
    match conditions.into_iter().reduce(|all, next| all & next) {
        Some(condition) => b.when(condition, body),
        None => body(b),
    }
}

/// That each position is below its size, left out where tiles of that size cannot pass it.
pub(super) fn within<'a>(
    b: &mut Builder,
    limits: impl IntoIterator<Item = (&'a Expr, &'a Size, u32)>,
) -> Vec<Expr> {
    let ragged = |(_, size, block): &(_, &Size, u32)| !size.is_multiple_of((*block).into());
    let limits = limits.into_iter().filter(ragged);
    Vec::from_iter(limits.map(|(position, size, _)| position.lt(b.size(size))))
}

/// That each position is below its size, where that is a parameter. The grid covers the largest
/// sizes, so in this run some workgroups may have nothing to do.
pub(super) fn in_this_run<'a>(
    b: &mut Builder,
    limits: impl IntoIterator<Item = (&'a Expr, &'a Size)>,
) -> Vec<Expr> {
    let limits = limits.into_iter().filter(|it| it.1.constant().is_none());
    Vec::from_iter(limits.map(|(position, size)| position.lt(b.size(size))))
}

/// The position along each axis of the `flat`th element of a row-major shape.
pub(super) fn unravel(b: &mut Builder, flat: &Expr, shape: &[Size]) -> Vec<Expr> {
    let positions = shape.iter().enumerate().map(|(axis, size)| {
        let inner = b.size(&shape[axis + 1..].iter().product());
        let position = match axis {
            0 => flat / inner,
            _ => flat / inner % b.size(size),
        };
        b.define("batch", position)
    });
    positions.collect()
}
