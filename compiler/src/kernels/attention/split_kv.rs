//! Combines the results of workgroups that each took one part of a row of scores: split-KV.

use super::FlashAttention;
use crate::ir::{Access, Builder, Expr, Intrinsic, Launch, Number, Storage, Unary};
use crate::kernels::{Numbers, THREADS};

/// `partial` is `[parts, matrices, rows, width]`. In the forward pass its rows are not yet
/// normalised, and each has four more columns: its row max, its row sum and two zeros.
pub(super) fn combine(
    mut builder: Builder,
    attention: &FlashAttention,
    partial: Numbers,
    parts: u64,
) -> Launch {
    let b = &mut builder;
    let partial = partial.read(b, "parts");
    let out = b.buffer("output", attention.out, Storage::F32, Access::Write);
    let (rows, width) = (attention.all_rows(), b.size(attention.width()));
    let (row_count, extra) = (b.size(&rows), attention.kind.extra_columns());
    let pitch = b.define("pitch", &width + extra);
    let i = b.thread_below(THREADS, &row_count * &pitch);
    let (row, column) = (
        b.define("row", &i / &pitch),
        b.define("column", &i % &pitch),
    );
    let each_part = |b: &mut Builder, body: &dyn Fn(&mut Builder, Expr)| {
        b.repeat("part", (b.index(0), b.index(parts), 1), |b, part| {
            let start = (part * &row_count + &row) * (&width + attention.partial_columns());
            let start = b.define("row_start", start);
            body(b, start);
        });
    };

    let zero = Expr::int(Number::F32, 0);
    let sum = b.mutable("sum", zero.clone());
    let result = if attention.is_forward() {
        let row_max = b.mutable("row_max", Expr::float(Number::F32, f32::MIN.into()));
        each_part(b, &|b, start| {
            let both = [row_max.clone(), b.load(partial, start + &width)];
            b.assign(&row_max, Expr::intrinsic(Intrinsic::Greater, &both));
        });
        let row_sum = b.mutable("row_sum", zero.clone());
        each_part(b, &|b, start| {
            let split_max = b.load(partial, &start + &width);
            let scale = b.define("scale", (split_max - &row_max).unary(Unary::Exp));
            b.assign(
                &row_sum,
                &row_sum + b.load(partial, &start + &width + 1) * &scale,
            );
            b.assign(&sum, &sum + b.load(partial, start + &column) * scale);
        });
        let row_sum = b.define("divisor", row_sum.max(1));
        let statistic = column.equals(&width + 1).select(&row_sum, zero);
        let statistic = column.equals(&width).select(&row_max, statistic);
        column.lt(&width).select(&(sum / row_sum), statistic)
    } else {
        each_part(b, &|b, start| {
            b.assign(&sum, &sum + b.load(partial, start + &column))
        });
        sum
    };
    b.store(out, i, result);
    let threads = rows.upper() * (attention.width().upper() + extra as u64);
    builder.finish(THREADS, threads.div_ceil(THREADS.into()))
}
