//! Attention and its gradients, as two products in a row with nothing stored between them.
//!
//! A workgroup has a tile of rows, and walks along their scores a tile at a time. It multiplies out
//! those scores, turns them into weights, leaves the weights in workgroup memory, and multiplies
//! them into its results. Tiles that a causal mask hides are never visited. A row that is too long
//! for a device's loops is split among several workgroups, and a second kernel joins their results.

mod join;
mod layout;
mod scores;
mod softmax;

use super::tiles::{Feed, Panel, Seat, Sums, in_this_run, unravel, when_all, within};
use super::{Factor, Routine, last};
use crate::backend::Capabilities;
use crate::graph::{Attending, Triangle, Weights};
use crate::ir::{Access, Argument, Builder, Expr, Launch, Memory, Number, Operand, Storage};
use crate::size::Size;
use layout::Layout;
use scores::Scores;
use softmax::Softmax;

/// See [`crate::graph::Primitive::Attend`].
pub(crate) struct Attend {
    pub form: Attending,
    pub scale: Argument,
    pub batch: Vec<Size>,
    /// The primitive's inputs.
    pub factors: Vec<Factor>,
    pub out: Operand,
}

impl Attend {
    pub fn rows(&self) -> &Size {
        &self.factors[0].axes[0].len
    }

    /// The scores in a row.
    pub fn columns(&self) -> &Size {
        &self.factors[1].axes[1].len
    }

    /// The results in a row.
    fn width(&self) -> &Size {
        &self.factors[2].axes[1].len
    }

    /// The rows of the whole batch.
    pub fn all_rows(&self) -> Size {
        self.batch.iter().chain([self.rows()]).product()
    }

    fn is_softmax(&self) -> bool {
        matches!(self.form.weights, Weights::Softmax { .. })
    }

    /// The columns that follow the results of one part of a row.
    fn partial_columns(&self) -> usize {
        4 * usize::from(self.is_softmax())
    }
}

/// How the workgroups that share a row divide its scores.
#[derive(Clone, Copy)]
struct Split {
    parts: u64,
    /// The columns of each, in whole tiles.
    span: u64,
    /// Where their results go.
    scratch: Operand,
}

/// Computes `attend`. `start` begins a kernel, and ends its name with the given suffix.
pub(crate) fn attention(
    start: impl Fn(&str) -> Builder,
    attend: &Attend,
    capabilities: &Capabilities,
) -> Routine {
    let (layout, mut routine) = (Layout::choose(attend, capabilities), Routine::default());
    let longest = (capabilities.max_loop_turns).map(|turns| layout.columns_within(attend, turns));
    let Some(span) = longest.filter(|&span| span < attend.columns().upper()) else {
        routine
            .launches
            .push(tiled(start(""), attend, layout, None));
        return routine;
    };
    let parts = attend.columns().upper().div_ceil(span);
    let pitch = attend.width().upper() + attend.partial_columns() as u64;
    let partial = routine.numbers(Number::F32, parts * attend.all_rows().upper() * pitch);
    let split = Split {
        parts,
        span,
        scratch: partial.operand,
    };
    routine.launches = vec![
        tiled(start("_parts"), attend, layout, Some(split)),
        join::join(start(""), attend, partial, parts),
    ];
    routine
}

fn tiled(mut builder: Builder, attend: &Attend, layout: Layout, split: Option<Split>) -> Launch {
    let (b, parts) = (&mut builder, split.map_or(1, |split| split.parts));
    let tile = b.workgroup() / parts;
    let [height, width] = layout.results.extent;
    let matrices: Size = attend.batch.iter().product();
    let down = attend.rows().upper().div_ceil(height.into());
    let across = attend.width().upper().div_ceil(width.into());

    // The rows that see most start first, so that short work fills the gaps at the end.
    let band = &tile / (matrices.upper() * across);
    let band = match attend.form.triangle {
        Some(Triangle::Lower) => b.index(down - 1) - band,
        _ => band,
    };
    let matrix = b.define("matrix", &tile / across % matrices.upper());
    let first = [
        b.define("first_row", band * height),
        b.define("first_result", tile % across * width),
    ];
    let limits = [&matrix, &first[0], &first[1]].into_iter();
    let needed = in_this_run(b, limits.zip([&matrices, attend.rows(), attend.width()]));
    when_all(b, needed, |b| {
        let group = Workgroup {
            attend,
            layout,
            batch: unravel(b, &matrix, &attend.batch),
            seat: Seat::new(b, &layout.scores),
            large: b.shared("weights", Number::F32.times(4), layout.large_vectors()),
            small: b.shared("values", Number::F32.times(4), layout.small_vectors()),
            split: split.map(|split| (split, b.define("part", b.workgroup() % parts))),
            matrix,
            first,
        };
        group.run(b);
    });
    builder.finish(
        layout.scores.threads(),
        matrices.upper() * down * across * parts,
    )
}

struct Workgroup<'a> {
    attend: &'a Attend,
    layout: Layout,
    /// With its own part of each row, if it has not the whole.
    split: Option<(Split, Expr)>,
    matrix: Expr,
    batch: Vec<Expr>,
    /// Its first row, and its first column of results.
    first: [Expr; 2],
    seat: Seat,
    /// Holds the panels that scores are made from, and then the weights.
    large: Memory,
    /// Holds what a row's threads tell one another, and then the panels that weights multiply.
    small: Memory,
}

impl Workgroup<'_> {
    fn run(&self, b: &mut Builder) {
        let (attend, Layout { scores, results }) = (self.attend, self.layout);
        let panel = |b: &mut Builder, name, at: usize, side, tile| {
            Panel::new(b, name, (&attend.factors[at], side), tile, &self.batch)
        };
        let pair = |b: &mut Builder, names: [&'static str; 2], at| {
            [0, 1].map(|side| panel(b, names[side], at + side, side, &scores))
        };
        let scored = pair(b, ["left", "right"], 0);
        let sloped = (attend.form.weights == Weights::Slopes)
            .then(|| pair(b, ["slope_left", "slope_right"], 4));
        let mixed = panel(b, "mixed", 2, 1, &results);
        let (left, mixed) = (scored[0].at(b, &self.first[0]), mixed.at(b, &self.first[1]));
        let sums = Sums::new(b, "sum", Number::F32, results, &self.seat);
        let softmax = attend.is_softmax().then(|| Softmax::new(b, self, &sums));

        let (zero, step) = (b.index(0), scores.extent[1]);
        let fetch = |b: &mut Builder, column: &Expr| {
            left.fetch(b, &zero);
            scored[1].at(b, column).fetch(b, &zero);
        };
        let (start, end) = self.visible_columns(b);
        let has_columns = Vec::from_iter(self.split.as_ref().map(|_| start.below(&end)));
        when_all(b, has_columns, |b| fetch(b, &start));
        b.repeat(
            "first_column",
            (start, end.clone(), step.into()),
            |b, at| {
                let slope_feeds = sloped.as_ref().map(|[left, right]| {
                    let feeds = [left.at(b, &self.first[0]), right.at(b, &at)];
                    feeds.iter().for_each(|feed| feed.fetch(b, &zero));
                    feeds
                });
                let right = scored[1].at(b, &at);
                let products = self.multiply(b, "score", [&left, &right], 0);
                let slopes = slope_feeds.map(|feeds| {
                    self.finish_reading(b);
                    self.multiply(b, "slope", feeds.each_ref(), 4)
                });
                mixed.fetch(b, &at);

                let weights = Scores::new(b, self, products, &at);
                match &softmax {
                    Some(softmax) => {
                        weights.hide(b, f64::NEG_INFINITY);
                        softmax.absorb(b, &weights.sums);
                    }
                    None => {
                        weights.recall(b, slopes.as_ref());
                        weights.hide(b, 0.0);
                        self.finish_reading(b);
                    }
                }
                self.share(b, &weights.sums);
                // What the row's threads told one another is about to be overwritten.
                if softmax.is_some() {
                    b.barrier();
                }

                let next = b.define("next_column", &at + step);
                b.when(next.below(&end), |b| fetch(b, &next));
                let stop = next.least(b.size(attend.columns()));
                let range = (at.clone(), b.define("stop", stop));
                results.stream(b, [&mixed], self.small, range, |b, k, [panel]| {
                    let weights = (k - &at).cast(Number::U32) % step * results.pitch(0);
                    sums.add(b, [(self.large, weights), (self.small, panel)]);
                });
                self.finish_reading(b);
            },
        );

        let statistics = softmax.map(|softmax| softmax.finish(b));
        self.store(b, &sums, statistics);
    }

    /// The columns, from the start of a tile, that hold all of its scores which these rows see.
    fn visible_columns(&self, b: &mut Builder) -> (Expr, Expr) {
        let (columns, [height, step]) = (self.attend.columns(), self.layout.scores.extent);
        let (mut start, mut end) = match self.attend.form.triangle {
            None => (b.index(0), b.size(columns)),
            Some(Triangle::Lower) => (b.index(0), (&self.first[0] + height).least(b.size(columns))),
            Some(Triangle::Upper) => {
                let start = self.first[0].least(last(b, columns)) / step * step;
                (start, b.size(columns))
            }
        };
        if let Some((Split { span, .. }, part)) = &self.split {
            (start, end) = (start.greatest(part * *span), end.least((part + 1) * *span));
        }
        (b.define("start", start), b.define("end", end))
    }

    /// A tile of the product of factor `at` and the next, whose first step has been fetched.
    fn multiply(&self, b: &mut Builder, name: &str, feeds: [&Feed; 2], at: usize) -> Sums<'_> {
        let tile = self.layout.scores;
        let sums = Sums::new(b, name, Number::F32, tile, &self.seat);
        let depth = (b.index(0), b.size(&self.attend.factors[at].axes[1].len));
        tile.stream(b, feeds, self.large, depth, |b, _, starts| {
            sums.add(b, starts.map(|start| (self.large, start)));
        });
        sums
    }

    /// Waits until every thread is done with the panels. With one stage, each step has waited.
    fn finish_reading(&self, b: &mut Builder) {
        if self.layout.scores.stages > 1 {
            b.barrier();
        }
    }

    /// Leaves a tile of weights in workgroup memory, laid out as a left factor's panels are.
    fn share(&self, b: &mut Builder, weights: &Sums) {
        for (group, four) in weights.rows.chunks(4).enumerate() {
            for column in 0..four[0].len() {
                let lanes = Vec::from_iter(four.iter().map(|row| row[column].clone()));
                let start = weights.position(1, column) * self.layout.results.pitch(0);
                b.store(
                    self.large,
                    start + weights.group(0, group),
                    Expr::vector(&lanes),
                );
            }
        }
    }

    /// `statistics` are the four numbers that follow each row's results, if they are wanted.
    fn store(&self, b: &mut Builder, sums: &Sums, statistics: Option<Vec<[Expr; 4]>>) {
        let (attend, index) = (self.attend, b.index_type());
        let (out, extra, matrix) = match &self.split {
            None => (attend.out, attend.form.extra_columns(), self.matrix.clone()),
            Some((split, part)) => {
                let matrix = part * b.size(&attend.batch.iter().product()) + &self.matrix;
                (split.scratch, attend.partial_columns(), matrix)
            }
        };
        let statistics = statistics.filter(|_| extra > 0);
        let out = b.buffer("output", out, Storage::F32, Access::Write);
        let lanes = if attend.width().is_multiple_of(4) {
            4
        } else {
            1
        };
        let pitch = b.size(attend.width()) + extra;
        let [height, width] = self.layout.results.extent;
        let scale = (attend.form.weights == Weights::Slopes).then(|| self.scale(b));
        let scaled = |sum: &Expr| scale.iter().fold(sum.clone(), |sum, scale| sum * scale);

        for (nth, row_sums) in sums.rows.iter().enumerate() {
            let row = b.define("row", &self.first[0] + sums.position(0, nth).cast(index));
            let exists = within(b, [(&row, attend.rows(), height)]);
            when_all(b, exists, |b| {
                let start = (&matrix * b.size(attend.rows()) + &row) * &pitch;
                let start = b.define("row_start", start);
                for (step, values) in row_sums.chunks(lanes).enumerate() {
                    let column = &self.first[1] + sums.position(1, step * lanes).cast(index);
                    let exists = within(b, [(&column, attend.width(), width)]);
                    let values = Expr::vector(&Vec::from_iter(values.iter().map(scaled)));
                    when_all(b, exists, |b| {
                        b.store(out, (&start + column) / lanes, values)
                    });
                }
                let Some(statistics) = &statistics else {
                    return;
                };
                let leads = self.first[1].equals(0) & self.seat.place[1].equals(0);
                b.when(leads, |b| {
                    for (step, values) in statistics[nth].chunks(lanes).enumerate() {
                        let at = (&start + b.size(attend.width())) / lanes + step;
                        b.store(out, at, Expr::vector(values));
                    }
                });
            });
        }
    }

    fn scale(&self, b: &mut Builder) -> Expr {
        let scale = b.parameter(self.attend.scale, Number::F32);
        b.define("scale", scale)
    }
}
