//! What the backward passes know of each query: its row max, the logarithm of its share, and delta.

use std::f64::consts::LOG2_E;

use crate::ir::{Builder, Expr, Memory, Number, Unary};
use crate::kernels::attention::FlashAttention;
use crate::kernels::last;
use crate::kernels::mma::Stream;

/// Loads them for one `query`, or for the last if there is none such.
pub(super) fn load(
    b: &mut Builder,
    attention: &FlashAttention,
    batch: &[Expr],
    query: Expr,
) -> [Expr; 3] {
    let query = query.min(last(b, &attention.operands[0].axes[0].len));
    let query = b.define("query", query);
    attention.statistics().map(|(name, matrix)| {
        let at = matrix.start(b, batch, 1) + matrix.locate(b, 0, query.clone(), [1, 1]).distance;
        let buffer = matrix.bind(b, name);
        b.load(buffer, at)
    })
}

/// With the share as a power of two, which costs nothing to add to an exponent.
pub(super) fn prepare([row_max, share, delta]: [Expr; 3]) -> [Expr; 3] {
    [row_max, share.unary(Unary::Log) * LOG2_E, delta]
}

/// The floats from the columns of one thread to those of its neighbour, which are in other banks.
fn pitch(columns: u32) -> u32 {
    columns / 4 + 4
}

/// The workgroup memory of a [`ColumnStatistics`].
pub(super) fn chunks(columns: u32, stages: u32) -> u32 {
    stages * 3 * pitch(columns)
}

/// Brings them through workgroup memory, where the queries are the columns. Those that a thread
/// needs lie side by side there.
pub(super) struct ColumnStatistics<'a> {
    attention: &'a FlashAttention,
    batch: &'a [Expr],
    columns: u32,
    array: Memory,
    next: [Expr; 3],
}

impl<'a> ColumnStatistics<'a> {
    pub fn new(
        b: &mut Builder,
        attention: &'a FlashAttention,
        batch: &'a [Expr],
        columns: u32,
        stages: u32,
    ) -> Self {
        let array = b.shared("statistics", Number::F32, 4 * chunks(columns, stages));
        let next = [(); 3].map(|()| b.mutable("statistic_next", Expr::int(Number::F32, 1)));
        Self {
            attention,
            batch,
            columns,
            array,
            next,
        }
    }

    /// Those of each of this thread's columns.
    pub fn read(&self, b: &mut Builder, stage: &Expr, statistic: u32) -> Vec<Expr> {
        let own = b.define("own", self.start(stage, statistic, Expr::thread() % 4));
        Vec::from_iter(
            (0..self.columns / 4).map(|nth| b.define("statistic", b.load(self.array, &own + nth))),
        )
    }

    /// Where they start, for the threads at this position among the four of a row.
    fn start(&self, stage: &Expr, statistic: u32, position: Expr) -> Expr {
        ((stage * 3 + statistic) * 4 + position) * pitch(self.columns)
    }
}

impl Stream for ColumnStatistics<'_> {
    fn is_async(&self) -> bool {
        false
    }

    fn fetch(&self, b: &mut Builder, first: &Expr, _: &Expr) {
        b.when(Expr::thread().lt(self.columns), |b| {
            let loaded = load(b, self.attention, self.batch, first + b.thread());
            (self.next.iter().zip(loaded)).for_each(|(next, value)| b.assign(next, value));
        });
    }

    fn store(&self, b: &mut Builder, stage: &Expr) {
        let column = Expr::thread();
        b.when(column.lt(self.columns), |b| {
            for (statistic, value) in (0..).zip(prepare(self.next.clone())) {
                let start = self.start(stage, statistic, &column / 2 % 4);
                b.store(self.array, start + &column / 8 * 2 + &column % 2, value);
            }
        });
    }
}
