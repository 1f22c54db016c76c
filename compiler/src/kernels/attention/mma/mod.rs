//! Attention on tensor cores.
//!
//! The tokens of a workgroup's rows stay in workgroup memory while those of the columns stream
//! through. The scores never leave registers: the fragment of one product, rounded, is the left side
//! of the next. A row is shared by only four neighbouring threads, so its softmax is two shuffles.

mod config;
mod statistics;

use std::f64::consts::LOG2_E;

use super::scores::Scores;
use super::{FlashAttention, Keep, Output, least_row_max, share_of};
use crate::ir::{Builder, Expr, Intrinsic, Launch, Mma, Number};
use crate::kernels::grid::within;
use crate::kernels::mma::{Accumulator, Fragments, Loader, Pipeline, Stream, Warps};
pub(super) use config::MmaConfig;
use config::features;
use statistics::ColumnStatistics;

pub(super) fn launch(
    mut b: Builder,
    attention: &FlashAttention,
    config: MmaConfig,
    keep: &mut Keep,
) -> Launch {
    let (height, number) = (config.warps.block()[0], b.workgroup());
    let array = b.tiles(config.format.cores.kind, config.tile_chunks(attention));
    b.set_occupancy(config.occupancy);
    attention.for_tile(&mut b, number, height, |b, _, batch, first_row| {
        let (zero, mut offset) = (b.index(0), 0);
        // The rows' tiles are at the first features, and the columns' move along the tokens.
        let loaders = [("rows", (1, &first_row)), ("columns", (0, &zero))]
            .into_iter()
            .enumerate();
        let loaders = loaders.map(|(side, (name, origin))| {
            Vec::from_iter(attention.tokens(side).map(|tokens| {
                let (plan, start) = ((config.plan(tokens, side), config.warps.threads()), offset);
                offset += config.staged_chunks(tokens, side);
                Loader::new(b, name, (tokens, &batch), plan, origin, (array, start))
            }))
        });
        let loaders = Vec::from_iter(loaders);
        let [corner, _] = config.warps.corner(b);
        let first_own_row = b.define("first_own_row", &first_row + corner.cast(b.index_type()));
        let row = |nth| {
            b.define(
                "row",
                &first_own_row + Warps::position(0, nth).cast(zero.number()),
            )
        };
        let group = Workgroup {
            attention,
            config,
            batch: &batch,
            rows: (0..2 * config.warps.bands as usize).map(row).collect(),
            first_row: &first_row,
            corner,
            resident: &loaders[0],
            streamed: &loaders[1],
        };
        match attention.is_forward() {
            true => group.forward(b, keep),
            false => group.backward(b, keep),
        }
    });
    let down = attention.rows().upper().div_ceil(height.into());
    b.finish(config.warps.threads(), attention.matrices().upper() * down)
}

struct Workgroup<'a> {
    attention: &'a FlashAttention,
    config: MmaConfig,
    batch: &'a [Expr],
    first_row: &'a Expr,
    /// From there to the first row of this thread's warpgroup.
    corner: Expr,
    /// This thread's own.
    rows: Vec<Expr>,
    /// See [`FlashAttention::tokens`].
    resident: &'a [Loader<'a>],
    streamed: &'a [Loader<'a>],
}

impl Workgroup<'_> {
    /// The softmax is online: weights are relative to the row max so far, and when that rises, all
    /// that has been summed is rescaled to match.
    fn forward(&self, b: &mut Builder, keep: &mut Keep) {
        let (attention, output) = (self.attention, self.attention.outputs()[0]);
        let (sums, exponent) = (self.accumulator(b, output), self.exponent(b));
        let weight =
            |score: &Expr, row_max: &Expr| ((score - row_max) * &exponent).apply(Intrinsic::Exp2);
        // A thread's row sums are of its own columns.
        let [row_maxes, row_sums] = [
            ("row_max", least_row_max()),
            ("row_sum", Expr::int(Number::F32, 0)),
        ]
        .map(|(name, first)| {
            Vec::from_iter(self.rows.iter().map(|_| b.mutable(name, first.clone())))
        });
        let begin = |b: &mut Builder, stage: &Expr| self.multiply(b, "scores", 0, stage);
        self.stream(b, None, begin, |b, column, stage, p| {
            b.mma(Mma::Wait { pending: 0 });
            p.store(b);
            let scores = self.scores(&p, column);
            scores.add_mask(b);
            scores.hide(b, f64::NEG_INFINITY);
            let mut factors = Vec::new();
            for ((scores, row_max), row_sum) in p.rows.iter().zip(&row_maxes).zip(&row_sums) {
                let own = pairwise(scores, &|x, y| x.greater(y)).greater(row_max);
                let new_max = self.across_row(b, "new_max", own, |x, y| x.greater(y));
                let rescale = factors.push_mut(b.define("rescale", weight(row_max, &new_max)));
                b.assign(row_max, new_max.clone());
                scores
                    .iter()
                    .for_each(|score| b.assign(score, weight(score, &new_max)));
                b.assign(
                    row_sum,
                    row_sum.fma(&*rescale, pairwise(scores, &|x, y| x + y)),
                );
            }
            sums.rescale(b, &factors);
            scores.drop_out(b, keep, &[&p.rows]);
            self.accumulate(b, &sums, (&p, true), (1, stage));
            sums.wait(b, 0);
        });
        let shares = Vec::from_iter(row_sums.into_iter().map(|own| {
            let row_sum = self.across_row(b, "whole_sum", own, |x, y| x + y);
            share_of(b, &row_sum)
        }));
        let statistics = attention.has_statistics().then_some(&row_maxes[..]);
        self.store(b, output, &sums, Some(&shares), statistics);
    }

    fn backward(&self, b: &mut Builder, keep: &mut Keep) {
        let (attention, MmaConfig { warps, stages, .. }) = (self.attention, self.config);
        let (outputs, exponent) = (attention.outputs(), self.exponent(b));
        let sums = Vec::from_iter(outputs.iter().map(|&output| self.accumulator(b, output)));
        let of_columns = (attention.is_transposed())
            .then(|| ColumnStatistics::new(b, attention, self.batch, warps.columns, stages));
        let of_rows = Vec::from_iter(self.rows.iter().filter(|_| of_columns.is_none()).map(
            |row| {
                let loaded = statistics::load(b, attention, self.batch, row.clone());
                statistics::prepare(loaded).map(|it| b.define("statistic", it))
            },
        ));
        // One of the statistics for each query, and which of a score's two coordinates that is.
        let query = usize::from(of_columns.is_some());
        let statistic = |b: &mut Builder, stage: &Expr, nth: usize| match &of_columns {
            Some(columns) => columns.read(b, stage, nth as u32),
            None => of_rows.iter().map(|all| all[nth].clone()).collect(),
        };
        let begin = |b: &mut Builder, stage: &Expr| {
            [("scores", 0), ("dp", 1)].map(|(name, at)| self.multiply(b, name, at, stage))
        };
        self.stream(
            b,
            of_columns.as_ref(),
            begin,
            |b, column, stage, [p, dp]| {
                b.mma(Mma::Wait { pending: 1 });
                p.store(b);
                let [scores, gradients] = [&p, &dp].map(|fragments| self.scores(fragments, column));
                scores.add_mask(b);
                let [row_max, log_share] = [0, 1].map(|nth| statistic(b, stage, nth));
                scores.update(b, |score, at| {
                    let power = (score - &row_max[at[query]]).fma(&exponent, &log_share[at[query]]);
                    power.apply(Intrinsic::Exp2)
                });
                scores.hide(b, 0.0);
                b.mma(Mma::Wait { pending: 0 });
                dp.store(b);
                let delta = statistic(b, stage, 2);
                let kept = match (attention.kind.dropout, of_columns.is_some()) {
                    (true, true) => {
                        let mut copy = |p: &Expr| b.mutable("kept", p.clone());
                        Vec::from_iter(p.rows.iter().map(|row| row.iter().map(&mut copy).collect()))
                    }
                    _ => p.rows.clone(),
                };
                scores.drop_out(b, keep, &[&dp.rows[..], &kept][..outputs.len()]);
                if let Some(dv) = sums.get(1) {
                    let left = p.as_left(b, &kept, true);
                    dv.add(
                        b,
                        (&left, &self.streamed[1].tiles(stage, 0, &Expr::word(0))),
                        warps.columns,
                    );
                    dv.wait(b, 1);
                }
                gradients.update(b, |dp, at @ [row, column]| {
                    &p.rows[row][column] * (dp - &delta[at[query]])
                });
                self.accumulate(b, &sums[0], (&dp, false), (0, stage));
                sums[0].wait(b, 0);
            },
        );
        for (output, sums) in outputs.into_iter().zip(&sums) {
            let scales = output
                .of_gradient
                .then(|| vec![attention.scale(b); self.rows.len()]);
            self.store(b, output, sums, scales.as_deref(), None);
        }
    }

    /// What a score less its row max is multiplied by, to give the power of two that is its weight.
    fn exponent(&self, b: &mut Builder) -> Expr {
        let scale = self.attention.remaining_scale(b);
        b.define("exponent", scale * LOG2_E)
    }

    fn accumulator(&self, b: &mut Builder, output: Output) -> Accumulator {
        Accumulator::new(
            b,
            output.name,
            self.config.format,
            self.config.warps.bands,
            features(output.right),
        )
    }

    /// Goes along the columns. `begin` and `finish` are as in [`Pipeline::run`].
    fn stream<T>(
        &self,
        b: &mut Builder,
        statistics: Option<&ColumnStatistics>,
        begin: impl FnOnce(&mut Builder, &Expr) -> T,
        finish: impl FnOnce(&mut Builder, &Expr, &Expr, T),
    ) {
        let block = self.config.warps.block();
        let (start, end) = self.attention.visible_columns(b, self.first_row, block);
        let (start, end) = (b.define("start", start), b.define("end", end));
        let [resident, mut streams] = [self.resident, self.streamed]
            .map(|loaders| Vec::from_iter(loaders.iter().map(|it| it as &dyn Stream)));
        streams.extend(statistics.map(|it| it as &dyn Stream));
        let pipeline = Pipeline {
            kind: self.config.format.cores.kind,
            stages: self.config.stages,
            lag: 0,
            stores_first: None,
            resident: &resident,
            streams: &streams,
        };
        pipeline.run(
            b,
            (&start, &end, block[1]),
            |b, _, stage| begin(b, stage),
            finish,
        );
    }

    /// Starts the product of the rows' and the columns' tokens at this position among their loaders.
    fn multiply(&self, b: &mut Builder, name: &str, at: usize, stage: &Expr) -> Fragments {
        let (warps, zero) = (self.config.warps, Expr::word(0));
        let products = Fragments::new(b, name, self.config.format, warps.bands, warps.columns);
        let left = warps.left(&self.resident[at], &zero, &self.corner);
        let depth = features(&self.attention.operands[2 * at]);
        products.multiply(
            b,
            (&left, &self.streamed[at].tiles(stage, 1, &zero)),
            depth,
            false,
        );
        products
    }

    /// Starts adding to `sums` the product of `left`, which may be known to be finite, with the
    /// columns' tokens at this position among their loaders.
    fn accumulate(
        &self,
        b: &mut Builder,
        sums: &Accumulator,
        (left, finite): (&Fragments, bool),
        (at, stage): (usize, &Expr),
    ) {
        let (left, right) = (
            left.as_left(b, &left.rows, finite),
            self.streamed[at].tiles(stage, 0, &Expr::word(0)),
        );
        sums.add(b, (&left, &right), self.config.warps.columns);
    }

    fn scores<'s>(&'s self, fragments: &'s Fragments, column: &'s Expr) -> Scores<'s> {
        let place = |nth| column + Warps::position(1, nth).cast(column.number());
        Scores {
            attention: self.attention,
            batch: self.batch,
            rows: &fragments.rows,
            places: [
                self.rows.clone(),
                (0..fragments.rows[0].len()).map(place).collect(),
            ],
            corner: [self.first_row, column],
            block: self.config.warps.block(),
        }
    }

    /// Combines one number over the four threads that share a row.
    fn across_row(
        &self,
        b: &mut Builder,
        name: &str,
        own: Expr,
        combine: fn(&Expr, &Expr) -> Expr,
    ) -> Expr {
        [1, 2].into_iter().fold(b.define(name, own), |own, mask| {
            b.define(name, combine(&own, &own.shuffle_xor(mask)))
        })
    }

    /// Stores each row times its factor, if it has one. After the forward pass, which may give its
    /// `row_maxes`, those are the shares.
    fn store(
        &self,
        b: &mut Builder,
        output: Output,
        sums: &Accumulator,
        factors: Option<&[Expr]>,
        row_maxes: Option<&[Expr]>,
    ) {
        let (attention, lanes) = (self.attention, self.attention.store_lanes(2));
        for (nth, (row, sums)) in self.rows.iter().zip(sums.sums(b)).enumerate() {
            let exists = within(b, [(row, attention.rows(), self.config.warps.block()[0])]);
            b.when_all(exists, |b| {
                let (start, factor) = (
                    attention.row_start(b, self.batch, row, lanes),
                    factors.map(|all| &all[nth]),
                );
                for (step, values) in sums.chunks(lanes as usize).enumerate() {
                    let column = Warps::position(1, step * lanes as usize).cast(b.index_type());
                    let scaled =
                        |sum: &Expr| factor.iter().fold(sum.clone(), |sum, &factor| sum * factor);
                    let exists = within(b, [(&column, output.width(), features(output.right))]);
                    b.when_all(exists, |b| {
                        let column = output
                            .after
                            .iter()
                            .fold(column, |column, after| column + b.size(after));
                        attention.store(
                            b,
                            &start,
                            column,
                            &Vec::from_iter(values.iter().map(scaled)),
                        );
                    });
                }
                if let Some((row_maxes, share)) = row_maxes.zip(factor) {
                    b.when((Expr::thread() % 4).equals(0), |b| {
                        attention.store_statistics(b, (&start, lanes), &row_maxes[nth], share);
                    });
                }
            });
        }
    }
}

/// Combines `values` in a tree, whose branches need not wait for one another.
fn pairwise(values: &[Expr], combine: &dyn Fn(&Expr, &Expr) -> Expr) -> Expr {
    match values.split_at(values.len() / 2) {
        ([], [only]) => only.clone(),
        (first, second) => combine(&pairwise(first, combine), &pairwise(second, combine)),
    }
}
