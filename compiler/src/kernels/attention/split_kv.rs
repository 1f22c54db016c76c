//! Split-KV: several workgroups each take one part of a row of scores, and a second kernel combines
//! their results.

use super::{FlashAttention, Output, least_row_max, share_of};
use crate::ir::{Builder, Expr, Launch, Number, Unary};
use crate::kernels::grid::unravel;
use crate::kernels::{Numbers, Routine, THREADS};

#[derive(Clone, Copy)]
pub(super) struct SplitKv<'a> {
    attention: &'a FlashAttention,
    output: Output<'a>,
    pub parts: u64,
    /// The columns of each.
    span: u64,
    /// `[parts, matrices, rows, width]`. In the forward pass its rows are not yet normalised, and
    /// each has two more columns: its row max and its row sum.
    partial: Numbers,
}

impl<'a> SplitKv<'a> {
    /// `None` if one part of `span` columns would be the whole.
    pub fn new(
        routine: &mut Routine,
        (attention, output): (&'a FlashAttention, Output<'a>),
        span: u64,
    ) -> Option<Self> {
        let parts = attention.columns().upper().div_ceil(span);
        (parts > 1).then(|| {
            let count = parts * attention.all_rows().upper() * (output.width().upper() + 2);
            let partial = routine.numbers(Number::F32, count);
            Self {
                attention,
                output,
                parts,
                span,
                partial,
            }
        })
    }

    /// Those of these columns that are in `part`.
    pub fn narrow(&self, (start, end): (Expr, Expr), part: &Expr) -> (Expr, Expr) {
        (start.max(part * self.span), end.min((part + 1) * self.span))
    }

    /// Where one part's results start, for a `row` that counts through the batch.
    pub fn row_start(&self, b: &mut Builder, part: &Expr, row: &Expr) -> Expr {
        let start =
            (part * b.size(&self.attention.all_rows()) + row) * (b.size(self.output.width()) + 2);
        b.define("row_start", start)
    }

    /// Stores `values` from this `column` on. The row max and the row sum follow the last result.
    pub fn store(&self, b: &mut Builder, row_start: &Expr, column: Expr, values: &[Expr]) {
        let partial = self.partial.write(b, "parts");
        for (nth, value) in values.iter().enumerate() {
            b.store(partial, row_start + &column + nth, value.clone());
        }
    }

    /// A thread for each result.
    pub fn combine(&self, mut builder: Builder) -> Launch {
        let (b, attention) = (&mut builder, self.attention);
        let partial = self.partial.read(b, "parts");
        let count = &attention.all_rows() * self.output.width();
        let (limit, width) = (b.size(&count), b.size(self.output.width()));
        let i = b.thread_below(THREADS, limit);
        let (row, column) = (
            b.define("row", &i / &width),
            b.define("column", &i % &width),
        );
        let each_part = |b: &mut Builder, body: &dyn Fn(&mut Builder, Expr)| {
            b.repeat("part", (b.index(0), b.index(self.parts), 1), |b, part| {
                let start = self.row_start(b, &part, &row);
                body(b, start);
            });
        };
        let rows = b.size(attention.rows());
        let batch = unravel(b, &(&row / &rows), &attention.batch);
        let out = attention.row_start(b, &batch, &(&row % rows), 1);

        let zero = Expr::int(Number::F32, 0);
        let sum = b.mutable("sum", zero.clone());
        if attention.is_forward() {
            let (row_max, scale) = (
                b.mutable("row_max", least_row_max()),
                attention.remaining_scale(b),
            );
            each_part(b, &|b, start| {
                b.assign(&row_max, row_max.greater(b.load(partial, start + &width)))
            });
            let row_sum = b.mutable("row_sum", zero);
            each_part(b, &|b, start| {
                let below = b.load(partial, &start + &width) - &row_max;
                let rescale = b.define("rescale", (below * &scale).unary(Unary::Exp));
                b.assign(
                    &row_sum,
                    &row_sum + b.load(partial, &start + &width + 1) * &rescale,
                );
                b.assign(&sum, &sum + b.load(partial, start + &column) * rescale);
            });
            let share = share_of(b, &row_sum);
            b.assign(&sum, &sum * &share);
            if attention.has_statistics() {
                b.when(column.equals(0), |b| {
                    attention.store_statistics(b, (&out, 1), &row_max, &share)
                });
            }
        } else {
            each_part(b, &|b, start| {
                b.assign(&sum, &sum + b.load(partial, start + &column))
            });
        }
        let column = self
            .output
            .after
            .iter()
            .fold(column, |column, after| column + b.size(after));
        attention.store(b, &out, column, &[sum]);
        builder.finish(THREADS, count.upper().div_ceil(THREADS.into()))
    }
}
