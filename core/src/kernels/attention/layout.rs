//! The tiles of an attention kernel, by a fixed rule.

use super::Attend;
use crate::backend::Capabilities;
use crate::graph::Weights;
use crate::kernels::tiles::Tile;

/// The two products' tiles, which have the same rows and the same threads.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub scores: Tile,
    pub results: Tile,
}

impl Layout {
    pub fn choose(attend: &Attend, capabilities: &Capabilities) -> Self {
        let width = attend.width().upper();
        let with = |columns: u32, stages| {
            let scores = Tile {
                extent: [64, columns],
                groups: [2, 1],
                depth: 16,
                slices: 1,
                stages,
                padding: 1,
            };
            // Wide results would otherwise have each score computed by several workgroups.
            let wider = if width > columns.into() { 2 } else { 1 };
            let results = Tile {
                extent: [scores.extent[0], columns * wider],
                groups: [scores.groups[0], scores.groups[1] * wider],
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

    /// The most columns of scores that a workgroup can walk along in so many turns of its loops.
    pub fn columns_within(&self, attend: &Attend, turns: u64) -> u64 {
        // A loop's last test counts as a turn.
        let turns_over = |len: u64| len.div_ceil(self.scores.depth.into()) + 1;
        let depth = |factor: usize| attend.factors[factor].axes[1].len.upper();
        let sloped = (attend.form.weights == Weights::Slopes).then(|| turns_over(depth(4)));
        let step = u64::from(self.scores.extent[1]);
        let per_tile = 1 + turns_over(depth(0)) + sloped.unwrap_or(0) + turns_over(step);
        (turns / per_tile).max(1) * step
    }

    pub fn large_vectors(&self) -> u32 {
        let weights = self.scores.extent[1] * self.results.pitch(0);
        weights.max(self.scores.panel_vectors(0) + self.scores.panel_vectors(1))
    }

    pub fn small_vectors(&self) -> u32 {
        let shares = self.scores.team()[1] * self.scores.pitch(0);
        shares.max(self.results.panel_vectors(1))
    }
}
