//! GEMM: the matrix product. With an im2col view for an operand, it is convolution as an implicit GEMM.

mod config;
mod tiled;

use std::borrow::Cow;

use super::{Matrix, Routine, THREADS};
use crate::Capabilities;
use crate::ir::{Builder, Expr, Number};
use crate::size::Size;
use config::GemmConfig;

/// `[batch.., m, k] · [batch.., k, n]`, in any float type.
#[derive(Clone, Debug)]
pub(crate) struct Gemm {
    pub batch: Vec<Size>,
    pub a: Matrix,
    pub b: Matrix,
}

/// What becomes of a product's results: `(builder, row, group, values)`.
///
/// `row` counts through the whole batch, and `values` are that row's columns from
/// `group * values.len()` on: four of them if `n` is a multiple of 4, else one. It is called only
/// where they exist, and `row` and `group` are variables or literals.
pub(crate) type Epilogue<'a> = dyn FnMut(&mut Builder, Expr, Expr, &[Expr]) + 'a;

impl Gemm {
    pub fn m(&self) -> &Size {
        &self.a.axes[0].len
    }

    pub fn n(&self) -> &Size {
        &self.b.axes[1].len
    }

    pub fn k(&self) -> &Size {
        &self.a.axes[1].len
    }

    pub fn matrices(&self) -> Size {
        self.batch.iter().product()
    }

    /// The number of results.
    pub fn len(&self) -> Size {
        &(&self.matrices() * self.m()) * self.n()
    }

    fn number(&self) -> Number {
        self.a.dtype.into()
    }

    /// The results that the epilogue takes at a time, and how many such groups a row has.
    pub fn groups(&self) -> (u8, Size) {
        match self.n().exact_div(&4.into()) {
            Some(groups) => (4, groups),
            None => (1, self.n().clone()),
        }
    }

    /// Matrices B that share one A, as images share a convolution's weights, stand side
    /// by side as one matrix, so that only its last tile is ragged.
    fn side_by_side(&self) -> Cow<'_, Self> {
        let shared = self.a.batch_strides.first().is_some_and(|it| it.is(0));
        if !shared || self.n().is_multiple_of(128) {
            return Cow::Borrowed(self);
        }
        let mut wide = self.clone();
        wide.a.batch_strides.remove(0);
        let run = (wide.batch.remove(0), wide.b.batch_strides.remove(0));
        let columns = &mut wide.b.axes[1];
        columns.len = &columns.len * &run.0;
        columns.runs.insert(0, run);
        Cow::Owned(wide)
    }
}

/// Computes `product` and hands it to `epilogue`. `start` begins a kernel, and ends its name with
/// the given suffix.
pub(crate) fn gemm(
    start: impl Fn(&str) -> Builder,
    product: &Gemm,
    capabilities: &Capabilities,
    epilogue: &mut Epilogue<'_>,
) -> Routine {
    let wide = product.side_by_side();
    let config = GemmConfig::choose(&wide, capabilities);
    let mut routine = Routine::default();
    if config.split_k == 1 {
        let launch = tiled::multiply(start(""), &wide, product, config, epilogue);
        routine.launches.push(launch);
        return routine;
    }

    // Split-K's partial sums come out like a batch of products, which a second kernel adds up.
    let (lanes, groups) = product.groups();
    let sums = routine.numbers(product.number(), config.split_k * product.len().upper());
    let mut keep = |b: &mut Builder, row: Expr, group: Expr, values: &[Expr]| {
        let (sums, at) = (sums.write(b, "parts"), row * b.size(&groups) + group);
        b.store(sums, at, Expr::vector(values));
    };
    let launch = tiled::multiply(start("_split_k"), &wide, product, config, &mut keep);
    routine.launches.push(launch);

    let mut b = start("");
    let count = &(&product.matrices() * product.m()) * &groups;
    let (sums, limit) = (sums.read(&mut b, "parts"), b.size(&count));
    let at = b.thread_below(THREADS, limit.clone());
    let zero = Expr::int(product.number(), 0);
    let totals = Vec::from_iter((0..lanes).map(|_| b.mutable("total", zero.clone())));
    let parts = (b.index(0), b.index(config.split_k), 1);
    b.repeat("part", parts, |b, part| {
        let sums = b.define("sums", b.load_lanes(sums, part * limit + &at, lanes));
        for (lane, total) in (0..).zip(&totals) {
            b.assign(total, total + sums.lane(lane));
        }
    });
    let groups = b.size(&groups);
    let (row, group) = (
        b.define("row", &at / &groups),
        b.define("group", at % groups),
    );
    epilogue(&mut b, row, group, &totals);
    let workgroups = count.upper().div_ceil(THREADS.into());
    routine.launches.push(b.finish(THREADS, workgroups));
    routine
}
