//! One of attention's results, by ordinary multiply-adds.
//!
//! The probabilities go through workgroup memory, between the two products. A row that is too long
//! for a device's loops is split among several workgroups.

mod config;
mod softmax;

use super::scores::Scores;
use super::split_kv::SplitKv;
use super::{FlashAttention, Keep, Output, Start, share_of};
use crate::Capabilities;
use crate::ir::{Builder, Expr, Memory, Number, Unary};
use crate::kernels::Routine;
use crate::kernels::grid::{in_this_run, within};
use crate::kernels::tiles::{Accumulator, ThreadCoords, Tile, TileIterator, TileLoader};
use crate::size::Size;
use config::FmaConfig;
use softmax::OnlineSoftmax;

pub(super) fn append(
    routine: &mut Routine,
    start: Start,
    (attention, output): (&FlashAttention, Output),
    capabilities: &Capabilities,
    keep: &mut Keep,
) {
    let config = FmaConfig::choose(output, capabilities);
    let split = capabilities.max_loop_iterations.and_then(|iterations| {
        SplitKv::new(
            routine,
            (attention, output),
            config.columns_within(attention, output, iterations),
        )
    });
    let mut b = start(if split.is_some() { "_split_kv" } else { "" });
    let (parts, [height, width]) = (split.map_or(1, |split| split.parts), config.results.block);
    let across = output.width().upper().div_ceil(width.into());
    let (tile, part) = (b.workgroup() / parts, b.workgroup() % parts);
    attention.for_tile(
        &mut b,
        &tile / across,
        height,
        |b, matrix, batch, first_row| {
            let first_result = b.define("first_result", tile % across * width);
            let needed = in_this_run(b, [(&first_result, output.width())]);
            b.when_all(needed, |b| {
                Tile::set_occupancy(b, config.large_vectors() + config.small_vectors());
                let group = Workgroup {
                    attention,
                    output,
                    config,
                    coords: ThreadCoords::new(b, &config.scores),
                    large: b.shared("p", Number::F32.times(4), config.large_vectors()),
                    small: b.shared("values", Number::F32.times(4), config.small_vectors()),
                    split: split.map(|split| (split, b.define("part", part))),
                    matrix,
                    batch,
                    first: [first_row, first_result],
                };
                group.run(b, keep);
            });
        },
    );
    let tiles = attention.matrices().upper() * attention.rows().upper().div_ceil(height.into());
    (routine.launches).push(b.finish(config.scores.threads(), tiles * across * parts));
    routine
        .launches
        .extend(split.map(|split| split.combine(start(""))));
}

struct Workgroup<'a> {
    attention: &'a FlashAttention,
    output: Output<'a>,
    config: FmaConfig,
    /// With its own part of each row, if it has not the whole.
    split: Option<(SplitKv<'a>, Expr)>,
    matrix: Expr,
    batch: Vec<Expr>,
    /// Its first row, and its first column of results.
    first: [Expr; 2],
    coords: ThreadCoords,
    /// Holds the tiles that scores are made from, and then the probabilities.
    large: Memory,
    /// Holds what a row's threads tell one another, and then the tiles of the right side.
    small: Memory,
}

impl Workgroup<'_> {
    fn run(&self, b: &mut Builder, keep: &mut Keep) {
        let (attention, FmaConfig { scores, results }) = (self.attention, self.config);
        let [scored, dp] = [
            Some(attention.scored()),
            self.output.of_gradient.then(|| attention.dp()),
        ]
        .map(|pair| pair.map(|[rows, columns]| [rows.clone(), columns.transposed()]));
        let [Some(scored), dp] = [
            (&scored, ["rows", "columns"]),
            (&dp, ["dp_rows", "dp_columns"]),
        ]
        .map(|(pair, names)| {
            let pair = pair.as_ref()?;
            Some([0, 1].map(|side| {
                TileLoader::new(
                    b,
                    names[side],
                    (&pair[side], side),
                    &scores,
                    &self.batch,
                    false,
                )
            }))
        }) else {
            unreachable!("every pass has scores");
        };
        let right = TileLoader::new(
            b,
            "right",
            (self.output.right, 1),
            &results,
            &self.batch,
            false,
        );
        let (left, right) = (scored[0].at(b, &self.first[0]), right.at(b, &self.first[1]));
        let sums = Accumulator::new(b, self.output.name, Number::F32, results, &self.coords);
        let softmax = attention
            .is_forward()
            .then(|| OnlineSoftmax::new(b, self, &sums));

        let (zero, step) = (b.index(0), scores.block[1]);
        let load_global = |b: &mut Builder, column: &Expr| {
            left.load_global(b, &zero);
            scored[1].at(b, column).load_global(b, &zero);
        };
        let visible = attention.visible_columns(b, &self.first[0], scores.block);
        let (start, end) = self
            .split
            .iter()
            .fold(visible, |all, (split, part)| split.narrow(all, part));
        let (start, end) = (b.define("start", start), b.define("end", end));
        b.when_all(self.split.as_ref().map(|_| start.lt(&end)), |b| {
            load_global(b, &start)
        });
        b.repeat(
            "first_column",
            (start, end.clone(), step.into()),
            |b, at| {
                let dp_iterators = dp.as_ref().map(|[left, right]| {
                    let iterators = [left.at(b, &self.first[0]), right.at(b, &at)];
                    iterators
                        .iter()
                        .for_each(|iterator| iterator.load_global(b, &zero));
                    iterators
                });
                let columns = scored[1].at(b, &at);
                let p = self.multiply(b, "score", [&left, &columns], attention.depth());
                let dp = dp_iterators.map(|iterators| {
                    self.finish_reading(b);
                    self.multiply(b, "dp", iterators.each_ref(), attention.width())
                });
                right.load_global(b, &at);

                let scores = self.scores(b, &p, &at);
                scores.add_mask(b);
                match &softmax {
                    Some(softmax) => {
                        scores.hide(b, f64::NEG_INFINITY);
                        softmax.update(b, &p);
                        scores.drop_out(b, keep, &[&p.rows]);
                    }
                    None => {
                        recompute(b, &scores, dp.as_ref(), keep);
                        self.finish_reading(b);
                    }
                }
                self.share(b, &p);
                // What the row's threads told one another is about to be overwritten.
                if softmax.is_some() {
                    b.barrier();
                }

                let next = b.define("next_column", &at + step);
                b.when(next.lt(&end), |b| load_global(b, &next));
                let stop = next.min(b.size(attention.columns()));
                let range = (at.clone(), b.define("stop", stop));
                results.main_loop(b, [&right], self.small, range, |b, k, [loader]| {
                    let p = (k - &at).cast(Number::U32) % step * results.pitch(0);
                    sums.add(b, [(self.large, p), (self.small, loader)]);
                });
                self.finish_reading(b);
            },
        );

        let statistics = softmax
            .map(|it| Vec::from_iter(it.row_maxes.clone().into_iter().zip(it.whole_sums(b))));
        self.store(b, &sums, statistics);
    }

    fn scores<'s>(
        &'s self,
        b: &Builder,
        products: &'s Accumulator,
        column: &'s Expr,
    ) -> Scores<'s> {
        let (corner, counts) = (
            [&self.first[0], column],
            [products.rows.len(), products.rows[0].len()],
        );
        let place =
            |side: usize, nth| corner[side] + products.position(side, nth).cast(b.index_type());
        Scores {
            attention: self.attention,
            batch: &self.batch,
            rows: &products.rows,
            places: [0, 1].map(|side| (0..counts[side]).map(|nth| place(side, nth)).collect()),
            corner,
            block: self.config.scores.block,
        }
    }

    /// A tile of a product over `depth` features, whose first tiles are in registers.
    fn multiply(
        &self,
        b: &mut Builder,
        name: &str,
        iterators: [&TileIterator; 2],
        depth: &Size,
    ) -> Accumulator<'_> {
        let tile = self.config.scores;
        let sums = Accumulator::new(b, name, Number::F32, tile, &self.coords);
        let depth = (b.index(0), b.size(depth));
        tile.main_loop(b, iterators, self.large, depth, |b, _, starts| {
            sums.add(b, starts.map(|start| (self.large, start)));
        });
        sums
    }

    /// Waits until every thread is done with the operands' tiles. With one stage, each step has waited.
    fn finish_reading(&self, b: &mut Builder) {
        if self.config.scores.stages > 1 {
            b.barrier();
        }
    }

    /// Leaves a tile of probabilities in workgroup memory, laid out as the tiles of an A operand are.
    fn share(&self, b: &mut Builder, p: &Accumulator) {
        for (group, four) in p.rows.chunks(4).enumerate() {
            for column in 0..four[0].len() {
                let lanes = Vec::from_iter(four.iter().map(|row| row[column].clone()));
                let start = p.position(1, column) * self.config.results.pitch(0);
                b.store(self.large, start + p.group(0, group), Expr::vector(&lanes));
            }
        }
    }

    /// `statistics` are the forward pass's row max and row sum for each row.
    fn store(&self, b: &mut Builder, sums: &Accumulator, statistics: Option<Vec<(Expr, Expr)>>) {
        let (attention, output, index) = (self.attention, self.output, b.index_type());
        let ([height, width], lanes) = (self.config.results.block, attention.store_lanes(4));
        let leads = self.first[1].equals(0) & self.coords.place[1].equals(0);
        for (nth, results) in sums.rows.iter().enumerate() {
            let row = b.define("row", &self.first[0] + sums.position(0, nth).cast(index));
            let exists = within(b, [(&row, attention.rows(), height)]);
            b.when_all(exists, |b| {
                let mut factor = output.of_gradient.then(|| attention.scale(b));
                let start = match &self.split {
                    Some((split, part)) => {
                        let row = &self.matrix * b.size(attention.rows()) + &row;
                        split.row_start(b, part, &row)
                    }
                    None => attention.row_start(b, &self.batch, &row, lanes),
                };
                match (statistics.as_ref().map(|all| all[nth].clone()), &self.split) {
                    (None, _) => {}
                    (Some((row_max, row_sum)), Some((split, _))) => b.when(leads.clone(), |b| {
                        let column = b.size(output.width());
                        split.store(b, &start, column, &[row_max, row_sum]);
                    }),
                    (Some((row_max, row_sum)), None) => {
                        let share = factor.insert(share_of(b, &row_sum));
                        if attention.has_statistics() {
                            b.when(leads.clone(), |b| {
                                attention.store_statistics(b, (&start, lanes), &row_max, share)
                            });
                        }
                    }
                }
                for (step, values) in results.chunks(lanes as usize).enumerate() {
                    let column =
                        &self.first[1] + sums.position(1, step * lanes as usize).cast(index);
                    let scaled =
                        |sum: &Expr| factor.iter().fold(sum.clone(), |sum, factor| sum * factor);
                    let values = Vec::from_iter(values.iter().map(scaled));
                    let exists = within(b, [(&column, output.width(), width)]);
                    b.when_all(exists, |b| match &self.split {
                        Some((split, _)) => split.store(b, &start, column, &values),
                        None => {
                            let column = output
                                .after
                                .iter()
                                .fold(column, |column, after| column + b.size(after));
                            attention.store(b, &start, column, &values);
                        }
                    });
                }
            });
        }
    }
}

/// Turns the scores into the forward pass's probabilities, and with `dp` into their own gradient.
fn recompute(b: &mut Builder, scores: &Scores, dp: Option<&Accumulator>, keep: &mut Keep) {
    let (attention, scale) = (scores.attention, scores.attention.remaining_scale(b));
    let load = |b: &mut Builder, nth: usize| {
        scores.load(
            b,
            attention.statistics()[nth].0,
            &attention.like_scores(4 + nth),
        )
    };
    let (row_max, share) = (load(b, 0), load(b, 1));
    scores.update(b, |score, [row, column]| {
        ((score - &row_max[row][column]) * &scale).unary(Unary::Exp) * &share[row][column]
    });
    scores.drop_out(b, keep, &[dp.map_or(scores.rows, |dp| &dp.rows)]);
    if let Some(dp) = dp {
        let delta = load(b, 2);
        scores.update(b, |p, [row, column]| {
            p * (&dp.rows[row][column] - &delta[row][column])
        });
    }
    scores.hide(b, 0.0);
}
