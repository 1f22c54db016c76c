//! Joins the results of workgroups that each took one part of a row of scores: split-KV.

use super::Attend;
use crate::ir::{Access, Builder, Expr, Intrinsic, Launch, Number, Storage, Unary};
use crate::kernels::{Numbers, THREADS};

/// `partial` is `[parts, matrices, rows, width]`. After a softmax, each of its rows has not been
/// divided by its total, and goes on with its peak, that total and two zeros.
pub(super) fn join(mut builder: Builder, attend: &Attend, partial: Numbers, parts: u64) -> Launch {
    let b = &mut builder;
    let partial = partial.read(b, "parts");
    let out = b.buffer("output", attend.out, Storage::F32, Access::Write);
    let (rows, width) = (attend.all_rows(), b.size(attend.width()));
    let (row_count, extra) = (b.size(&rows), attend.form.extra_columns());
    let pitch = b.define("pitch", &width + extra);
    let i = b.thread_below(THREADS, &row_count * &pitch);
    let (row, column) = (
        b.define("row", &i / &pitch),
        b.define("column", &i % &pitch),
    );
    let each_part = |b: &mut Builder, body: &dyn Fn(&mut Builder, Expr)| {
        b.repeat("part", (b.index(0), b.index(parts), 1), |b, part| {
            let start = (part * &row_count + &row) * (&width + attend.partial_columns());
            let start = b.define("row_start", start);
            body(b, start);
        });
    };

    let zero = Expr::int(Number::F32, 0);
    let sum = b.mutable("sum", zero.clone());
    let result = if attend.is_softmax() {
        let peak = b.mutable("peak", Expr::float(Number::F32, f32::MIN.into()));
        each_part(b, &|b, start| {
            let both = [peak.clone(), b.load(partial, start + &width)];
            b.assign(&peak, Expr::intrinsic(Intrinsic::Greater, &both));
        });
        let total = b.mutable("total", zero.clone());
        each_part(b, &|b, start| {
            let own_peak = b.load(partial, &start + &width);
            let scale = b.define("scale", (own_peak - &peak).unary(Unary::Exp));
            b.assign(
                &total,
                &total + b.load(partial, &start + &width + 1) * &scale,
            );
            b.assign(&sum, &sum + b.load(partial, start + &column) * scale);
        });
        let total = b.define("divisor", total.greatest(1));
        let statistic = column.equals(&width + 1).select(&total, zero);
        let statistic = column.equals(&width).select(&peak, statistic);
        column.below(&width).select(&(sum / total), statistic)
    } else {
        each_part(b, &|b, start| {
            b.assign(&sum, &sum + b.load(partial, start + &column))
        });
        sum
    };
    b.store(out, i, result);
    let threads = rows.upper() * (attend.width().upper() + extra as u64);
    builder.finish(THREADS, threads.div_ceil(THREADS.into()))
}
