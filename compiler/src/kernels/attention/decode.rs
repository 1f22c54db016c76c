//! Attention for a few queries, as in decoding, where reading the keys and values is all the work.
//!
//! A workgroup has one query. Its threads form *slices*, which each read whole keys and values and
//! keep an online softmax of their own. Those are combined at the end.

use super::split_kv::SplitKv;
use super::{FlashAttention, Start, least_row_max, share_of};
use crate::Capabilities;
use crate::ir::{Builder, Expr, Memory, Number, Unary};
use crate::kernels::grid::{in_this_run, unravel, within};
use crate::kernels::{Matrix, Routine, THREADS, last};

/// With more, a tile of queries that share each load is worth its empty rows.
const MOST_QUERIES: u64 = 8;
/// The most features of a token, which a slice holds in registers.
const MOST_FEATURES: u64 = 512;
/// A slice loads this many keys and values at a time.
const IN_FLIGHT: u32 = 4;
/// A row is split only into parts of at least this many such steps, which pays for the second kernel.
const FEWEST_STEPS: u64 = 4;

#[derive(Clone, Copy)]
pub(super) struct DecodeConfig {
    threads: u32,
    /// The threads of a slice.
    slice: u32,
    /// The features in one load.
    lanes: u32,
    shuffles: bool,
    /// The keys that one workgroup takes.
    span: u64,
}

impl DecodeConfig {
    pub fn choose(attention: &FlashAttention, capabilities: &Capabilities) -> Option<Self> {
        let features = attention.depth().upper().max(attention.width().upper());
        let is_plain =
            attention.is_forward() && !attention.has_statistics() && !attention.kind.dropout;
        if !is_plain || attention.rows().upper() > MOST_QUERIES || features > MOST_FEATURES {
            return None;
        }
        let lanes = (0..3)
            .map(|at| attention.operands[at].widest_whole_load(1, 4))
            .min()?;
        let slice = (features as u32)
            .div_ceil(lanes)
            .next_power_of_two()
            .min(32);
        let (rows, keys) = (attention.all_rows().upper(), attention.columns().upper());
        let multiprocessors = u64::from(capabilities.multiprocessors);
        // Each thread leaves its results in workgroup memory, and its row max, row sum and scores.
        let bytes = 4 * (features.div_ceil(slice.into()).next_multiple_of(4) + 6);
        let most =
            (u64::from(capabilities.shared_bytes) / bytes).min(capabilities.max_threads.into());
        let most = if rows > multiprocessors || features > 128 {
            most.min(THREADS.into())
        } else {
            most
        };
        let wanted = (keys.div_ceil(IN_FLIGHT.into()) * u64::from(slice)).next_power_of_two();
        let threads = wanted.max(32).min(1 << most.ilog2()) as u32;

        let step = u64::from(threads / slice * IN_FLIGHT);
        let parts = (2 * multiprocessors / rows).max(1);
        let steps = keys.div_ceil(step).div_ceil(parts).max(FEWEST_STEPS);
        let longest = capabilities
            .max_loop_iterations
            .map_or(u64::MAX, |it| (it / 2).max(1));
        Some(Self {
            threads,
            slice,
            lanes,
            shuffles: capabilities.subgroup_size.is_some_and(|size| size >= slice),
            span: steps.min(longest) * step,
        })
    }

    fn slices(self) -> u32 {
        self.threads / self.slice
    }
}

pub(super) fn append(
    routine: &mut Routine,
    start: Start,
    attention: &FlashAttention,
    config: DecodeConfig,
) {
    let split = SplitKv::new(routine, (attention, attention.outputs()[0]), config.span);
    let mut b = start(if split.is_some() { "_split_kv" } else { "" });
    let (parts, rows) = (split.map_or(1, |split| split.parts), attention.all_rows());
    let number = b.define("number", b.workgroup() % rows.upper());
    let needed = in_this_run(&mut b, [(&number, &rows)]);
    b.when_all(needed, |b| {
        let queries = b.size(attention.rows());
        let query = Query {
            attention,
            config,
            batch: unravel(b, &(&number / &queries), &attention.batch),
            row: b.define("row", &number % queries),
            slice: b.define("slice", Expr::thread() / config.slice),
        };
        let part = b.workgroup() / rows.upper();
        let visible = attention.visible_columns(b, &query.row, [1, 1]);
        let (first, end) = split
            .iter()
            .fold(visible, |all, split| split.narrow(all, &part));
        let range = (b.define("start", first), b.define("end", end));
        let own = query.attend(b, range);
        query.combine(b, own, |b, column, sum, [row_max, row_sum]| match &split {
            Some(split) => {
                let (start, width) = (
                    split.row_start(b, &part, &number),
                    b.size(attention.width()),
                );
                split.store(b, &start, column.clone(), &[sum]);
                b.when(column.equals(0), |b| {
                    split.store(b, &start, width, &[row_max, row_sum])
                });
            }
            None => {
                let (start, share) = (
                    attention.row_start(b, &query.batch, &query.row, 1),
                    share_of(b, &row_sum),
                );
                attention.store(b, &start, column, &[sum * share]);
            }
        });
    });
    (routine.launches).push(b.finish(config.threads, rows.upper() * parts));
    routine
        .launches
        .extend(split.map(|split| split.combine(start(""))));
}

struct Query<'a> {
    attention: &'a FlashAttention,
    config: DecodeConfig,
    batch: Vec<Expr>,
    row: Expr,
    slice: Expr,
}

/// A slice's softmax, with this thread's features of its results.
struct Partial {
    row_max: Expr,
    row_sum: Expr,
    sums: Vec<Expr>,
}

impl Query<'_> {
    fn attend(&self, b: &mut Builder, (start, end): (Expr, Expr)) -> Partial {
        let (attention, zero) = (self.attention, Expr::int(Number::F32, 0));
        let [queries, keys, values] = [0, 1, 2].map(|at| &attention.operands[at]);
        let (query, scale) = (
            self.load(b, "q", queries, &self.row),
            attention.remaining_scale(b),
        );
        let weight = |score: &Expr, row_max: &Expr| ((score - row_max) * &scale).unary(Unary::Exp);
        let own = Partial {
            row_max: b.mutable("row_max", least_row_max()),
            row_sum: b.mutable("row_sum", zero.clone()),
            sums: (0..self.features(values))
                .map(|_| b.mutable("sum", zero.clone()))
                .collect(),
        };
        let exchange = (!self.config.shuffles)
            .then(|| b.shared("products", Number::F32.times(4), self.config.threads));
        let (slices, index) = (self.config.slices(), b.index_type());
        b.repeat(
            "first",
            (start, end.clone(), (slices * IN_FLIGHT).into()),
            |b, first| {
                let (mut exists, mut products, mut rows, mut masks) =
                    (Vec::new(), Vec::new(), Vec::new(), Vec::new());
                for nth in 0..IN_FLIGHT {
                    let key = b.define("key", &first + self.slice.cast(index) + nth * slices);
                    exists.push(b.define("exists", key.lt(&end)));
                    let key = b.define("key", key.min(&end - 1));
                    let terms = query.iter().zip(self.load(b, "k", keys, &key));
                    products.push(terms.fold(zero.clone(), |sum, (q, k)| q.fma(k, sum)));
                    rows.push(self.load(b, "v", values, &key));
                    masks.push(attention.kind.masked.then(|| self.mask(b, &key)));
                }
                let mut scores = self.across_slice(b, products, exchange);
                for ((score, mask), exists) in scores.iter_mut().zip(masks).zip(&exists) {
                    let masked =
                        mask.map_or(score.clone(), |mask| &*score * attention.scale(b) + mask);
                    *score = b.define("score", exists.select(&masked, f64::NEG_INFINITY));
                }
                let new_max = b.define(
                    "new_max",
                    scores
                        .iter()
                        .fold(own.row_max.clone(), |most, it| most.greater(it)),
                );
                let rescale = b.define("rescale", weight(&own.row_max, &new_max));
                b.assign(&own.row_max, new_max.clone());
                (own.sums.iter().chain([&own.row_sum]))
                    .for_each(|sum| b.assign(sum, sum * &rescale));
                for ((score, row), exists) in scores.iter().zip(rows).zip(exists) {
                    b.when(exists, |b| {
                        let weight = b.define("weight", weight(score, &new_max));
                        b.assign(&own.row_sum, &own.row_sum + &weight);
                        (own.sums.iter().zip(row))
                            .for_each(|(sum, value)| b.assign(sum, weight.fma(value, sum)));
                    });
                }
            },
        );
        own
    }

    /// How many of a token's features each thread of a slice has.
    fn features(&self, tokens: &Matrix) -> u32 {
        let DecodeConfig { slice, lanes, .. } = self.config;
        (tokens.axes[1].len.upper() as u32).div_ceil(slice * lanes) * lanes
    }

    /// The column of this thread's `nth` feature.
    fn column(&self, nth: u32) -> Expr {
        let DecodeConfig { slice, lanes, .. } = self.config;
        (Expr::thread() % slice + nth / lanes * slice) * lanes + nth % lanes
    }

    /// This thread's features of a token, with zeros past the last.
    fn load(&self, b: &mut Builder, name: &str, tokens: &Matrix, token: &Expr) -> Vec<Expr> {
        let (lanes, buffer, count) = (
            self.config.lanes,
            tokens.bind(b, name),
            self.features(tokens),
        );
        let start = tokens.start(b, &self.batch, lanes)
            + tokens.locate(b, 0, token.clone(), [1, lanes]).distance;
        let mut features = Vec::new();
        for nth in (0..count).step_by(lanes as usize) {
            let column = self.column(nth).cast(b.index_type());
            let exists = within(
                b,
                [(&column, &tokens.axes[1].len, count * self.config.slice)],
            )
            .pop();
            let column = exists
                .iter()
                .fold(column, |column, exists| exists.select(&column, 0));
            let at = &start + tokens.locate(b, 1, column, [lanes, lanes]).distance;
            let vector = b.define(name, b.load_lanes(buffer, at, lanes as u8));
            let lane = |lane| {
                exists
                    .iter()
                    .fold(vector.lane(lane), |it, exists| exists.select(&it, 0))
            };
            features.extend((0..lanes as u8).map(lane));
        }
        features
    }

    fn mask(&self, b: &mut Builder, key: &Expr) -> Expr {
        let mask = &self.attention.operands[3];
        let mut at = mask.start(b, &self.batch, 1);
        for (axis, position) in [&self.row, key].into_iter().enumerate() {
            let position = position.min(last(b, &mask.axes[axis].len));
            at = at + mask.locate(b, axis, position, [1, 1]).distance;
        }
        let buffer = mask.bind(b, "mask");
        b.define("mask", b.load(buffer, at))
    }

    /// Each of four `products`, summed over the slice. Without shuffles they go through `exchange`.
    fn across_slice(
        &self,
        b: &mut Builder,
        products: Vec<Expr>,
        exchange: Option<Memory>,
    ) -> Vec<Expr> {
        let Some(exchange) = exchange else {
            let sum = |product| {
                let levels = 0..self.config.slice.ilog2();
                levels.fold(b.define("product", product), |sum, level| {
                    b.define("product", &sum + sum.shuffle_xor(1 << level))
                })
            };
            return products.into_iter().map(sum).collect();
        };
        b.barrier();
        b.store(exchange, Expr::thread(), Expr::vector(&products));
        b.barrier();
        let first = &self.slice * self.config.slice;
        let all = Vec::from_iter(
            (0..self.config.slice).map(|nth| b.define("products", b.load(exchange, &first + nth))),
        );
        Vec::from_iter((0..4).map(|lane| b.define("product", crate::kernels::tree_sum(&all, lane))))
    }

    /// Calls `finish` for each column, with its sum over all slices, the row max and the row sum.
    fn combine(
        &self,
        b: &mut Builder,
        own: Partial,
        finish: impl FnOnce(&mut Builder, Expr, Expr, [Expr; 2]),
    ) {
        let (attention, slices) = (self.attention, self.config.slices());
        let pitch = own.sums.len() as u32 * self.config.slice;
        let [maxes, totals] =
            ["row_maxes", "row_sums"].map(|name| b.shared(name, Number::F32, slices));
        let results = b.shared("results", Number::F32, slices * pitch);
        let (leads, all) = (
            (Expr::thread() % self.config.slice).equals(0),
            (Expr::word(0), Expr::word(slices), 1),
        );
        b.when(leads.clone(), |b| {
            b.store(maxes, self.slice.clone(), own.row_max.clone())
        });
        b.barrier();
        let row_max = b.mutable("whole_max", least_row_max());
        b.repeat("other", all.clone(), |b, other| {
            b.assign(&row_max, row_max.greater(b.load(maxes, other)))
        });
        let below = (&own.row_max - &row_max) * attention.remaining_scale(b);
        let rescale = b.define("rescale", below.unary(Unary::Exp));
        b.when(leads, |b| {
            b.store(totals, self.slice.clone(), &own.row_sum * &rescale)
        });
        for (nth, sum) in (0..).zip(&own.sums) {
            b.store(
                results,
                &self.slice * pitch + self.column(nth),
                sum * &rescale,
            );
        }
        b.barrier();
        let columns = (
            b.thread(),
            b.size(attention.width()),
            self.config.threads.into(),
        );
        b.repeat("column", columns, |b, column| {
            let [sum, row_sum] =
                ["result", "whole_sum"].map(|name| b.mutable(name, Expr::int(Number::F32, 0)));
            b.repeat("other", all, |b, other| {
                b.assign(
                    &sum,
                    &sum + b.load(results, &other * pitch + column.cast(Number::U32)),
                );
                b.assign(&row_sum, &row_sum + b.load(totals, other));
            });
            finish(b, column, sum, [row_max, row_sum]);
        });
    }
}
