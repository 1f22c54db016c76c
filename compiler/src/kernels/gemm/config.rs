//! A GEMM's configuration: its tile, and how many ways `k` is split among workgroups.
//!
//! The rule looks only at sizes and capabilities, so a program sums in the same order on every run.
//! It takes whatever a rough model of a large GPU finds quickest.

use super::Gemm;
use crate::Capabilities;
use crate::ir::Number;
use crate::kernels::THREADS;
use crate::kernels::tiles::Tile;

const MULTIPROCESSORS: u64 = 132;
/// The multiply-adds of one multiprocessor in a cycle, with the best tile and threads enough.
const FULL_RATE: f64 = 88.0;
/// A multiprocessor holds about this many threads of these kernels.
const RESIDENT_THREADS: u64 = 512;
/// The cycles that a step waits for memory if it has nothing else to do.
const LATENCY: f64 = 700.0;
/// What split-K's reduction costs: a launch, and cycles for each partial sum.
const SPLIT_K_CYCLES: (f64, f64) = (6000.0, 0.004);
/// The most elements of `k` in one split. Rounding grows with the length of a run, and software
/// adapters cut long loops short.
const LONGEST_SPLIT: u64 = 1 << 17;

/// Each block M and N, the groups of four that a thread sums along them, and about how fast it is beside the best.
const SHAPES: &[([u32; 2], [u32; 2], f64)] = &[
    ([128, 128], [2, 2], 1.0),
    ([128, 64], [2, 2], 0.87),
    ([64, 128], [2, 2], 0.9),
    ([64, 64], [2, 1], 0.78),
    ([128, 32], [2, 1], 0.75),
    ([32, 128], [1, 2], 0.75),
    ([128, 16], [1, 1], 0.45),
    ([16, 128], [1, 1], 0.45),
    ([32, 32], [1, 1], 0.63),
    ([16, 16], [1, 1], 0.35),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct GemmConfig {
    pub tile: Tile,
    /// Split-K: the workgroups that share each tile.
    pub split_k: u64,
    pub k_per_split: u64,
}

impl GemmConfig {
    pub fn choose(product: &Gemm, capabilities: &Capabilities) -> Self {
        let (k, double) = (product.k().upper(), product.number() == Number::F64);
        let vectors = capabilities.shared_bytes / if double { 32 } else { 16 };
        let tiles = SHAPES
            .iter()
            .filter(|(_, thread_tile, _)| !double || *thread_tile == [1, 1])
            .filter_map(|&(block, thread_tile, speed)| {
                Some((fit(block, thread_tile, k, vectors)?, speed))
            });
        let configs = tiles.flat_map(|(tile, speed)| {
            let splits = (0..12).flat_map(|power| [2 << power, 3 << power]);
            [1].into_iter().chain(splits).map(move |parts| {
                let span = k.div_ceil(parts).min(LONGEST_SPLIT);
                let span = span.next_multiple_of(tile.block_k.into());
                let parts = k.div_ceil(span);
                let config = Self {
                    tile,
                    split_k: parts,
                    k_per_split: span,
                };
                (config.cycles(product, speed), config)
            })
        });
        let quickest = configs.min_by(|a, b| a.0.total_cmp(&b.0));
        quickest.map_or_else(|| unreachable!("the least tile fits any device"), |it| it.1)
    }

    /// The tiles along the rows and along the columns of one matrix.
    pub fn tiles(&self, product: &Gemm) -> [u64; 2] {
        let sides = [product.m(), product.n()];
        [0, 1].map(|side| sides[side].upper().div_ceil(self.tile.block[side].into()))
    }

    pub fn workgroups(&self, product: &Gemm) -> u64 {
        let [down, across] = self.tiles(product);
        (product.matrices().upper() * down * across).saturating_mul(self.split_k)
    }

    fn cycles(&self, product: &Gemm, speed: f64) -> f64 {
        let (tile, threads) = (self.tile, u64::from(self.tile.threads()));
        let queue = self.workgroups(product).div_ceil(MULTIPROCESSORS);
        let together = queue.min(RESIDENT_THREADS / threads);
        // Few threads cannot hide one another's waits.
        let busy = |threads: u64| threads as f64 / (threads + 64) as f64;
        let rate = FULL_RATE * speed * busy(together * threads) / busy(RESIDENT_THREADS);
        let terms = f64::from(tile.block[0] * tile.block[1] * tile.block_k);
        let step = (terms / rate).max(LATENCY / together as f64);
        // The first loads and the last stores take about as long as two steps.
        let summing = step * (self.k_per_split / u64::from(tile.block_k) + 2) as f64 * queue as f64;
        match self.split_k {
            1 => summing,
            parts => {
                let sums = parts as f64 * product.len().upper() as f64;
                summing + SPLIT_K_CYCLES.0 + SPLIT_K_CYCLES.1 * sums
            }
        }
    }
}

/// The roomiest tile of this shape that takes at most `vectors` of workgroup memory.
fn fit(block: [u32; 2], thread_tile: [u32; 2], k: u64, vectors: u32) -> Option<Tile> {
    let mut plain = Tile {
        block,
        thread_tile,
        block_k: 16,
        sliced_k: 1,
        stages: 1,
        padding: 0,
    };
    // Small tiles spend their spare threads on `k`, as far as it and workgroup memory go.
    if plain.threads() <= THREADS / 4 {
        let room = (4 * vectors / (block[0] * block[1])).max(1);
        let wanted = k.div_ceil(4).next_power_of_two().min(1 << room.ilog2());
        plain.sliced_k = (THREADS / plain.threads()).min(wanted as u32);
        plain.block_k = plain.sliced_k * block[0] / 4;
    }
    let stages = if plain.sliced_k == 1 { 2 } else { 1 };
    let padded = [stages, 1].map(|stages| Tile {
        stages,
        padding: 1,
        ..plain
    });
    let mut tiles = padded.into_iter().chain([plain]);
    tiles.find(|tile| shared_vectors(tile) <= vectors)
}

/// The vectors of workgroup memory, which holds the operands' tiles and afterwards sliced-K's sums.
pub(super) fn shared_vectors(tile: &Tile) -> u32 {
    let joined = match tile.sliced_k {
        1 => 0,
        sliced_k => sliced_k * tile.block[0] * tile.block[1] / 4,
    };
    joined.max(tile.operand_vectors(0) + tile.operand_vectors(1))
}
