//! The tiles of an attention kernel, by a fixed rule.

use crate::Capabilities;
use crate::kernels::attention::{FlashAttention, Output};
use crate::kernels::tiles::Tile;

/// The two products' tiles, which have the same rows and the same threads.
#[derive(Clone, Copy)]
pub(super) struct FmaConfig {
    pub scores: Tile,
    pub results: Tile,
}

impl FmaConfig {
    pub fn choose(output: Output, capabilities: &Capabilities) -> Self {
        let width = output.width().upper();
        let with = |columns: u32, stages| {
            let scores = Tile {
                block: [64, columns],
                thread_tile: [2, 1],
                block_k: 16,
                sliced_k: 1,
                stages,
                padding: 1,
            };
            // Wide results would otherwise have each score computed by several workgroups.
            let wider = if width > columns.into() { 2 } else { 1 };
            let results = Tile {
                block: [scores.block[0], columns * wider],
                thread_tile: [scores.thread_tile[0], scores.thread_tile[1] * wider],
                ..scores
            };
            Self { scores, results }
        };
        let roomy = with(if width > 32 { 64 } else { 32 }, 2);
        let vectors = roomy.large_vectors() + roomy.small_vectors();
        match 16 * vectors <= capabilities.shared_bytes {
            true => roomy,
            false => with(32, 1),
        }
    }

    /// The most columns of scores that a workgroup can walk along in so many iterations of its loops.
    pub fn columns_within(
        &self,
        attention: &FlashAttention,
        output: Output,
        iterations: u64,
    ) -> u64 {
        // A loop's last test counts as an iteration.
        let iterations_over = |len: u64| len.div_ceil(self.scores.block_k.into()) + 1;
        let dp = output
            .of_gradient
            .then(|| iterations_over(attention.width().upper()));
        let step = u64::from(self.scores.block[1]);
        let per_tile = 1
            + iterations_over(attention.depth().upper())
            + dp.unwrap_or(0)
            + iterations_over(step);
        (iterations / per_tile).max(1) * step
    }

    pub fn large_vectors(&self) -> u32 {
        let weights = self.scores.block[1] * self.results.pitch(0);
        weights.max(self.scores.operand_vectors(0) + self.scores.operand_vectors(1))
    }

    pub fn small_vectors(&self) -> u32 {
        let shares = self.scores.thread_grid()[1] * self.scores.pitch(0);
        shares.max(self.results.operand_vectors(1))
    }
}
