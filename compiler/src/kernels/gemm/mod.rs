//! GEMM: the matrix product. With an im2col view for an operand, it is convolution as an implicit GEMM.

mod config;
mod fma;
mod mma;
mod workgroup;

use std::borrow::Cow;

use super::{Matrix, Routine, Run, THREADS};
use crate::Capabilities;
use crate::graph::Precision;
use crate::ir::{Builder, Expr, Launch, Number};
use crate::size::Size;
use config::{GemmConfig, Shape};
use workgroup::Workgroup;

/// `[batch.., m, k] · [batch.., k, n]`, in any float type.
#[derive(Clone, Debug)]
pub(crate) struct Gemm {
    pub batch: Vec<Size>,
    pub a: Matrix,
    pub b: Matrix,
    /// Where each result belongs.
    pub out: Matrix,
    pub precision: Precision,
}

/// Some neighbouring results that exist. Each part is a variable or a literal.
pub(crate) struct Place {
    /// Counts through the whole batch.
    pub matrix: Expr,
    pub row: Expr,
    /// Counts [`Gemm::groups`].
    pub group: Expr,
}

/// What becomes of a product's results. Their place is in the product that it is given, which has
/// the same `out` as the original but may have regrouped its axes.
pub(crate) type Epilogue<'a> = dyn FnMut(&mut Builder, &Gemm, Place, &[Expr]) + 'a;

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
            Some(groups) if self.out.axes[1].stride_within(4).is_some() => (4, groups),
            _ => (1, self.n().clone()),
        }
    }

    /// Whether splitting float32 for tensor cores is clearly quicker than any kernel without them.
    pub fn gains_by_splitting(&self, capabilities: &Capabilities) -> bool {
        config::gains_by_splitting(&self.side_by_side(), capabilities)
    }

    /// Matrices B that share one A stand side by side as one matrix, so that only its last tile is ragged.
    fn side_by_side(&self) -> Cow<'_, Self> {
        let shared = self.a.batch_strides.first().is_some_and(|it| it.is(0));
        if !shared || self.n().is_multiple_of(128) {
            return Cow::Borrowed(self);
        }
        let mut wide = self.clone();
        let count = wide.batch.remove(0);
        wide.a.batch_strides.remove(0);
        for matrix in [&mut wide.b, &mut wide.out] {
            let (stride, columns) = (matrix.batch_strides.remove(0), &mut matrix.axes[1]);
            columns.len = &columns.len * &count;
            columns.runs.insert(0, Run::plain(count.clone(), stride));
        }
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
    let product = &*product.side_by_side();
    let config = GemmConfig::choose(product, capabilities);
    let mut routine = Routine::default();
    if config.split_k == 1 {
        routine
            .launches
            .push(multiply(start(""), product, config, epilogue));
        return routine;
    }

    // Split-K's partial sums come out like a batch of products, which a second kernel adds up.
    let (lanes, groups) = product.groups();
    let sums = routine.numbers(product.number(), config.split_k * product.len().upper());
    let mut keep = |b: &mut Builder, _: &Gemm, place: Place, values: &[Expr]| {
        let at = (place.matrix * b.size(product.m()) + place.row) * b.size(&groups) + place.group;
        let sums = sums.write(b, "parts");
        b.store(sums, at, Expr::vector(values));
    };
    let launch = multiply(start("_split_k"), product, config, &mut keep);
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
    let (groups, rows) = (b.size(&groups), b.size(product.m()));
    let place = Place {
        matrix: b.define("matrix", &at / &groups / &rows),
        row: b.define("row", &at / &groups % rows),
        group: b.define("group", at % groups),
    };
    epilogue(&mut b, product, place, &totals);
    let workgroups = count.upper().div_ceil(THREADS.into());
    routine.launches.push(b.finish(THREADS, workgroups));
    routine
}

/// The kernel in which each workgroup sums one tile, over all of `k` or one split of it. `epilogue`
/// sees the whole batch for one split after another.
fn multiply(
    mut b: Builder,
    product: &Gemm,
    config: GemmConfig,
    epilogue: &mut Epilogue<'_>,
) -> Launch {
    Workgroup::with(
        &mut b,
        product,
        config,
        epilogue,
        |b, workgroup| match config.shape {
            Shape::Fma(tile) => fma::multiply(b, workgroup, tile),
            Shape::Mma(tile) => mma::multiply(b, workgroup, tile),
        },
    );
    b.finish(config.shape.threads(), config.workgroups(product))
}
