//! Flash attention, forward and backward: two products in a row, with nothing stored between them.
//!
//! A workgroup has a tile of rows, and goes along their scores a tile at a time. It multiplies out
//! those scores, turns them into probabilities, leaves those in workgroup memory, and multiplies
//! them into its results. Tiles that a causal mask hides are never visited. A row that is too long
//! for a device's loops is split among several workgroups (split-KV), and a second kernel combines
//! their results.

mod config;
mod scores;
mod softmax;
mod split_kv;

use super::tiles::{
    Accumulator, ThreadCoords, TileIterator, TileLoader, in_this_run, unravel, when_all, within,
};
use super::{Matrix, Routine, last};
use crate::Capabilities;
use crate::graph::{AttentionKind, AttentionPass, Causal};
use crate::ir::{Access, Argument, Builder, Expr, Launch, Memory, Number, Operand, Storage};
use crate::size::Size;
use config::AttentionConfig;
use scores::Scores;
use softmax::OnlineSoftmax;

/// See [`crate::graph::Primitive::Attention`].
pub(crate) struct FlashAttention {
    pub kind: AttentionKind,
    pub scale: Argument,
    pub batch: Vec<Size>,
    /// The primitive's inputs.
    pub operands: Vec<Matrix>,
    pub out: Operand,
}

impl FlashAttention {
    pub fn rows(&self) -> &Size {
        &self.operands[0].axes[0].len
    }

    /// The scores in a row.
    pub fn columns(&self) -> &Size {
        &self.operands[1].axes[1].len
    }

    /// The results in a row.
    fn width(&self) -> &Size {
        &self.operands[2].axes[1].len
    }

    /// The rows of the whole batch.
    pub fn all_rows(&self) -> Size {
        self.batch.iter().chain([self.rows()]).product()
    }

    fn is_forward(&self) -> bool {
        matches!(self.kind.pass, AttentionPass::Forward { .. })
    }

    /// The columns that follow the results of one part of a row.
    fn partial_columns(&self) -> usize {
        4 * usize::from(self.is_forward())
    }
}

/// How the workgroups that share a row divide its scores.
#[derive(Clone, Copy)]
struct SplitKv {
    parts: u64,
    /// The columns of each, in whole tiles.
    span: u64,
    /// Where their results go.
    scratch: Operand,
}

/// Computes `attention`. `start` begins a kernel, and ends its name with the given suffix.
pub(crate) fn attention(
    start: impl Fn(&str) -> Builder,
    attention: &FlashAttention,
    capabilities: &Capabilities,
) -> Routine {
    let (config, mut routine) = (
        AttentionConfig::choose(attention, capabilities),
        Routine::default(),
    );
    let longest = (capabilities.max_loop_iterations)
        .map(|iterations| config.columns_within(attention, iterations));
    let Some(span) = longest.filter(|&span| span < attention.columns().upper()) else {
        routine
            .launches
            .push(tiled(start(""), attention, config, None));
        return routine;
    };
    let parts = attention.columns().upper().div_ceil(span);
    let pitch = attention.width().upper() + attention.partial_columns() as u64;
    let partial = routine.numbers(Number::F32, parts * attention.all_rows().upper() * pitch);
    let split = SplitKv {
        parts,
        span,
        scratch: partial.operand,
    };
    routine.launches = vec![
        tiled(start("_split_kv"), attention, config, Some(split)),
        split_kv::combine(start(""), attention, partial, parts),
    ];
    routine
}

fn tiled(
    mut builder: Builder,
    attention: &FlashAttention,
    config: AttentionConfig,
    split: Option<SplitKv>,
) -> Launch {
    let (b, parts) = (&mut builder, split.map_or(1, |split| split.parts));
    let tile = b.workgroup() / parts;
    let [height, width] = config.results.block;
    let matrices: Size = attention.batch.iter().product();
    let down = attention.rows().upper().div_ceil(height.into());
    let across = attention.width().upper().div_ceil(width.into());

    // The rows that see most start first, so that short work fills the gaps at the end.
    let band = &tile / (matrices.upper() * across);
    let band = match attention.kind.causal {
        Some(Causal::Lower) => b.index(down - 1) - band,
        _ => band,
    };
    let matrix = b.define("matrix", &tile / across % matrices.upper());
    let first = [
        b.define("first_row", band * height),
        b.define("first_result", tile % across * width),
    ];
    let limits = [&matrix, &first[0], &first[1]].into_iter();
    let needed = in_this_run(
        b,
        limits.zip([&matrices, attention.rows(), attention.width()]),
    );
    when_all(b, needed, |b| {
        let group = Workgroup {
            attention,
            config,
            batch: unravel(b, &matrix, &attention.batch),
            coords: ThreadCoords::new(b, &config.scores),
            large: b.shared("p", Number::F32.times(4), config.large_vectors()),
            small: b.shared("values", Number::F32.times(4), config.small_vectors()),
            split: split.map(|split| (split, b.define("part", b.workgroup() % parts))),
            matrix,
            first,
        };
        group.run(b);
    });
    builder.finish(
        config.scores.threads(),
        matrices.upper() * down * across * parts,
    )
}

struct Workgroup<'a> {
    attention: &'a FlashAttention,
    config: AttentionConfig,
    /// With its own part of each row, if it has not the whole.
    split: Option<(SplitKv, Expr)>,
    matrix: Expr,
    batch: Vec<Expr>,
    /// Its first row, and its first column of results.
    first: [Expr; 2],
    coords: ThreadCoords,
    /// Holds the tiles that scores are made from, and then the probabilities.
    large: Memory,
    /// Holds what a row's threads tell one another, and then the tiles of V.
    small: Memory,
}

impl Workgroup<'_> {
    fn run(&self, b: &mut Builder) {
        let (attention, AttentionConfig { scores, results }) = (self.attention, self.config);
        let loader = |b: &mut Builder, name, at: usize, side, tile| {
            TileLoader::new(b, name, (&attention.operands[at], side), tile, &self.batch)
        };
        let pair = |b: &mut Builder, names: [&'static str; 2], at| {
            [0, 1].map(|side| loader(b, names[side], at + side, side, &scores))
        };
        let scored = pair(b, ["q", "k"], 0);
        let dp = (attention.kind.pass == AttentionPass::BackwardDqDk)
            .then(|| pair(b, ["dp_a", "dp_b"], 4));
        let v = loader(b, "v", 2, 1, &results);
        let (left, v) = (scored[0].at(b, &self.first[0]), v.at(b, &self.first[1]));
        let sums = Accumulator::new(b, "sum", Number::F32, results, &self.coords);
        let softmax = attention
            .is_forward()
            .then(|| OnlineSoftmax::new(b, self, &sums));

        let (zero, step) = (b.index(0), scores.block[1]);
        let load_global = |b: &mut Builder, column: &Expr| {
            left.load_global(b, &zero);
            scored[1].at(b, column).load_global(b, &zero);
        };
        let (start, end) = self.visible_columns(b);
        let has_columns = Vec::from_iter(self.split.as_ref().map(|_| start.lt(&end)));
        when_all(b, has_columns, |b| load_global(b, &start));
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
                let right = scored[1].at(b, &at);
                let products = self.multiply(b, "score", [&left, &right], 0);
                let dp = dp_iterators.map(|iterators| {
                    self.finish_reading(b);
                    self.multiply(b, "dp", iterators.each_ref(), 4)
                });
                v.load_global(b, &at);

                let p = Scores::new(b, self, products, &at);
                match &softmax {
                    Some(softmax) => {
                        p.mask(b, f64::NEG_INFINITY);
                        softmax.update(b, &p.sums);
                    }
                    None => {
                        p.recompute(b, dp.as_ref());
                        p.mask(b, 0.0);
                        self.finish_reading(b);
                    }
                }
                self.share(b, &p.sums);
                // What the row's threads told one another is about to be overwritten.
                if softmax.is_some() {
                    b.barrier();
                }

                let next = b.define("next_column", &at + step);
                b.when(next.lt(&end), |b| load_global(b, &next));
                let stop = next.min(b.size(attention.columns()));
                let range = (at.clone(), b.define("stop", stop));
                results.main_loop(b, [&v], self.small, range, |b, k, [loader]| {
                    let p = (k - &at).cast(Number::U32) % step * results.pitch(0);
                    sums.add(b, [(self.large, p), (self.small, loader)]);
                });
                self.finish_reading(b);
            },
        );

        let statistics = softmax.map(|softmax| softmax.finish(b));
        self.store(b, &sums, statistics);
    }

    /// The columns, from the start of a tile, that hold all of its scores which these rows see.
    fn visible_columns(&self, b: &mut Builder) -> (Expr, Expr) {
        let (columns, [height, step]) = (self.attention.columns(), self.config.scores.block);
        let (mut start, mut end) = match self.attention.kind.causal {
            None => (b.index(0), b.size(columns)),
            Some(Causal::Lower) => (b.index(0), (&self.first[0] + height).min(b.size(columns))),
            Some(Causal::Upper) => {
                let start = self.first[0].min(last(b, columns)) / step * step;
                (start, b.size(columns))
            }
        };
        if let Some((SplitKv { span, .. }, part)) = &self.split {
            (start, end) = (start.max(part * *span), end.min((part + 1) * *span));
        }
        (b.define("start", start), b.define("end", end))
    }

    /// A tile of the product of operand `at` and the next, whose first tiles are in registers.
    fn multiply(
        &self,
        b: &mut Builder,
        name: &str,
        iterators: [&TileIterator; 2],
        at: usize,
    ) -> Accumulator<'_> {
        let tile = self.config.scores;
        let sums = Accumulator::new(b, name, Number::F32, tile, &self.coords);
        let depth = (b.index(0), b.size(&self.attention.operands[at].axes[1].len));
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

    /// `statistics` are the four numbers that follow each row's results, if they are wanted.
    fn store(&self, b: &mut Builder, sums: &Accumulator, statistics: Option<Vec<[Expr; 4]>>) {
        let (attention, index) = (self.attention, b.index_type());
        let (out, extra, matrix) = match &self.split {
            None => (
                attention.out,
                attention.kind.extra_columns(),
                self.matrix.clone(),
            ),
            Some((split, part)) => {
                let matrix = part * b.size(&attention.batch.iter().product()) + &self.matrix;
                (split.scratch, attention.partial_columns(), matrix)
            }
        };
        let statistics = statistics.filter(|_| extra > 0);
        let out = b.buffer("output", out, Storage::F32, Access::Write);
        let lanes = if attention.width().is_multiple_of(4) {
            4
        } else {
            1
        };
        let pitch = b.size(attention.width()) + extra;
        let [height, width] = self.config.results.block;
        let scale = (attention.kind.pass == AttentionPass::BackwardDqDk).then(|| self.scale(b));
        let scaled = |sum: &Expr| scale.iter().fold(sum.clone(), |sum, scale| sum * scale);

        for (nth, row_results) in sums.rows.iter().enumerate() {
            let row = b.define("row", &self.first[0] + sums.position(0, nth).cast(index));
            let exists = within(b, [(&row, attention.rows(), height)]);
            when_all(b, exists, |b| {
                let start = (&matrix * b.size(attention.rows()) + &row) * &pitch;
                let start = b.define("row_start", start);
                for (step, values) in row_results.chunks(lanes).enumerate() {
                    let column = &self.first[1] + sums.position(1, step * lanes).cast(index);
                    let exists = within(b, [(&column, attention.width(), width)]);
                    let values = Expr::vector(&Vec::from_iter(values.iter().map(scaled)));
                    when_all(b, exists, |b| {
                        b.store(out, (&start + column) / lanes, values)
                    });
                }
                let Some(statistics) = &statistics else {
                    return;
                };
                let leads = self.first[1].equals(0) & self.coords.place[1].equals(0);
                b.when(leads, |b| {
                    for (step, values) in statistics[nth].chunks(lanes).enumerate() {
                        let at = (&start + b.size(attention.width())) / lanes + step;
                        b.store(out, at, Expr::vector(values));
                    }
                });
            });
        }
    }

    fn scale(&self, b: &mut Builder) -> Expr {
        let scale = b.parameter(self.attention.scale, Number::F32);
        b.define("scale", scale)
    }
}
