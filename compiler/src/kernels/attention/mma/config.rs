//! The tiles of attention on tensor cores: the widest whose registers and workgroup memory fit.

use crate::Capabilities;
use crate::graph::Precision;
use crate::ir::MmaKind;
use crate::kernels::Matrix;
use crate::kernels::attention::FlashAttention;
use crate::kernels::mma::{Format, TilePlan, Warps};

/// The most columns that one instruction takes.
const MOST_FEATURES: u64 = 256;
/// The registers that a thread needs for addresses and the like.
const OTHER_REGISTERS: u32 = 24;

#[derive(Clone, Copy, Debug)]
pub(in crate::kernels::attention) struct MmaConfig {
    pub format: Format,
    /// For a tile of scores.
    pub warps: Warps,
    pub stages: u32,
    /// The workgroups that share a multiprocessor.
    pub occupancy: u32,
}

/// A token's features, with zeros up to what the instructions take.
pub(super) fn features(tokens: &Matrix) -> u32 {
    tokens.axes[1].len.upper().next_multiple_of(16) as u32
}

impl MmaConfig {
    /// `None` if the device has no tensor cores for it, or no tile fits.
    pub fn choose(attention: &FlashAttention, capabilities: &Capabilities) -> Option<Self> {
        let format = Format::of(attention.operands[0].dtype, Precision::Full, capabilities)?;
        let (rows, columns) = (attention.rows().upper(), attention.columns().upper());
        // Those are for software adapters, on which an emulated product is a loop too.
        let is_too_long = |iterations| format.cores.emulated && columns * 256 > iterations;
        if attention.depth().upper().max(attention.width().upper()) > MOST_FEATURES
            || capabilities.max_loop_iterations.is_some_and(is_too_long)
        {
            return None;
        }
        // Splitting a tile of keys is worth sharing among more rows. Otherwise warpgroups that wait
        // for no other overlap best: one's exponentials run beside another's products.
        let is_busy = attention.matrices().upper() * rows.div_ceil(128)
            >= capabilities.multiprocessors.into();
        let shapes: &[(u32, u32)] = match format.cores.kind {
            _ if rows <= 64 || !is_busy => &[(1, 1)],
            _ if format.parts > 1 => &[(2, 1), (1, 1)],
            MmaKind::Warpgroup => &[(1, 1)],
            _ => &[(1, 2), (1, 1)],
        };
        let widths = [64, 32, 16]
            .into_iter()
            .filter(|&width| width == 16 || u64::from(width) < 2 * columns);
        let mut configs = widths.flat_map(|columns| {
            shapes.iter().flat_map(move |&(warpgroups, bands)| {
                (1..=4).rev().map(move |occupancy| Self {
                    format,
                    warps: Warps {
                        grid: [warpgroups, 1],
                        bands,
                        columns,
                    },
                    stages: 2,
                    occupancy,
                })
            })
        });
        configs.find(|config| {
            let threads = config.warps.threads();
            config.registers(attention) <= config.warps.most_registers(config.occupancy)
                && config.chunks(attention) <= format.room(threads, config.occupancy, true)
        })
    }

    /// For the tokens of the rows (0) or of the columns (1).
    pub(super) fn plan(&self, tokens: &Matrix, side: usize) -> TilePlan {
        TilePlan::new(
            tokens,
            [self.warps.block()[side], features(tokens)],
            self.format,
        )
    }

    /// The chunks of all the stages of one loader.
    pub(super) fn staged_chunks(&self, tokens: &Matrix, side: usize) -> u32 {
        [1, self.stages][side] * self.plan(tokens, side).chunks()
    }

    pub(super) fn tile_chunks(&self, attention: &FlashAttention) -> u32 {
        let [rows, columns] = [0, 1].map(|side| {
            attention
                .tokens(side)
                .map(move |tokens| self.staged_chunks(tokens, side))
        });
        rows.chain(columns).sum()
    }

    fn chunks(&self, attention: &FlashAttention) -> u32 {
        let statistics = super::statistics::chunks(self.warps.columns, self.stages);
        self.tile_chunks(attention) + statistics * u32::from(attention.is_transposed())
    }

    fn registers(&self, attention: &FlashAttention) -> u32 {
        let (Warps { bands, columns, .. }, format) = (self.warps, self.format);
        let widths = Vec::from_iter(
            attention
                .outputs()
                .iter()
                .map(|output| features(output.right) / 2),
        );
        let latest = widths.iter().copied().max().filter(|_| format.promotes());
        let scores = columns / 2 * if attention.is_forward() { 1 } else { 2 };
        let left = columns / 4 * format.parts;
        let staged = attention
            .tokens(1)
            .map(|tokens| self.plan(tokens, 1).registers(self.warps.threads()));
        let sums = widths.iter().sum::<u32>() + scores.max(latest.unwrap_or(0)) + left;
        bands * sums + staged.sum::<u32>() + OTHER_REGISTERS
    }
}

impl FlashAttention {
    /// What is loaded for the rows (0) or for the columns (1). The first gives the scores.
    pub(super) fn tokens(&self, side: usize) -> impl Iterator<Item = &Matrix> {
        let second = match self.is_forward() {
            true => (side == 1).then(|| &self.operands[2]),
            false => Some(self.dp()[side]),
        };
        [self.scored()[side]].into_iter().chain(second)
    }
}
