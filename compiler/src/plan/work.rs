//! Estimates how long launches keep a device busy, and divides them so that no watchdog loses
//! patience: Windows resets a GPU that has spent 2 s on one submission.
//!
//! The unit is one multiply-add of a matrix product. Sizes are the upper ends of their buckets.
//! Workgroups are independent, so dividing a launch changes no result.

use crate::ir::passes::offset_grid;
use crate::ir::{Argument, Launch};
use crate::schedule::{Group, KernelKind};
use crate::size::Size;
use crate::stages::Program;
use crate::trace::Op;

/// Moving one element to or from memory.
const ACCESS: u64 = 8;
/// One of the scheduler's units of cost, which is roughly an addition.
const ARITHMETIC: u64 = 2;
/// All that one thread does in a sort, a scan or a scatter, where it searches or follows a run.
const SEARCH: u64 = 1024;
/// Tiles are no smaller than this, however small a matrix is.
const TILE: u64 = 16;

impl Program<'_> {
    /// The work of one of the launches that compute `group`.
    pub(super) fn work(&self, group: &Group, launch: &Launch) -> u64 {
        let costs = group
            .stages
            .iter()
            .map(|&stage| self.subtree(stage).cost as u64);
        let each = ACCESS * launch.operands.len() as u64 + ARITHMETIC * costs.sum::<u64>();
        let threads = launch
            .workgroups
            .saturating_mul(launch.kernel.threads.into());
        let elements = match (&group.kind, &self.steps[group.stages[0]].op) {
            (KernelKind::Pointwise(len), _) => len.upper(),
            (KernelKind::Reduce(domain), _) => domain.total().upper(),
            (KernelKind::Gemm(product), _) => self.len(*product).upper(),
            (_, Op::Scatter { .. } | Op::Scan(_) | Op::ArgSort { .. }) => {
                return threads.saturating_mul(SEARCH);
            }
            // It may touch only a window of its result. Each thread takes a vector.
            (_, Op::Write(_)) => threads.saturating_mul(4),
            _ => self.len(group.stages[0]).upper(),
        };
        // A launch that has no tiles only combines the splits that an earlier one has computed.
        let products = group
            .stages
            .iter()
            .filter(|_| !launch.kernel.shared.is_empty());
        let products = products.filter_map(|&stage| self.multiply_adds(stage));
        products.fold(elements.saturating_mul(each), u64::saturating_add)
    }

    fn multiply_adds(&self, step: usize) -> Option<u64> {
        let tiled = |size: &Size| size.upper().max(TILE);
        let Some(product) = self.gemm(step) else {
            return Some(self.attention(step)?.multiply_adds(TILE));
        };
        let sides = [product.m(), product.n(), product.k()].map(tiled);
        Some(
            sides
                .into_iter()
                .fold(product.matrices().upper(), u64::saturating_mul),
        )
    }
}

/// `launch` as the fewest launches that each do at most `most` of its `work`, with their shares.
pub(super) fn divide(launch: Launch, work: u64, most: Option<u64>) -> Vec<(Launch, u64)> {
    let (whole, pieces) = (
        launch.workgroups,
        most.map_or(1, |most| work.div_ceil(most)),
    );
    // A device refuses more workgroups than a word can count.
    if pieces.min(whole) < 2 || whole > u32::MAX.into() {
        return vec![(launch, work)];
    }
    let (kernel, parameter) = offset_grid(launch.kernel, whole);
    let workgroups = whole.div_ceil(pieces);
    let piece = |first: u64| {
        let start = (Argument::Fixed(first), parameter.clone());
        let piece = Launch {
            kernel: kernel.clone(),
            workgroups,
            operands: launch.operands.clone(),
            arguments: launch.arguments.iter().cloned().chain([start]).collect(),
        };
        (piece, work / whole * workgroups)
    };
    (0..whole).step_by(workgroups as usize).map(piece).collect()
}
