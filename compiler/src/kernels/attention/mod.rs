//! Flash attention, forward and backward: two products in a row, with nothing stored between them.
//!
//! A workgroup has a tile of rows, and goes along their scores a tile at a time. It multiplies out
//! those scores, turns them into probabilities, and multiplies those into its results. Tiles that a
//! causal mask hides are never visited. For dK and dV the rows are keys, so every result has one
//! workgroup that sums it, and no pass needs atomic additions.

mod decode;
mod fma;
mod mma;
mod scores;
mod split_kv;

use super::grid::{in_this_run, unravel};
use super::{Matrix, Routine, last};
use crate::Capabilities;
use crate::graph::{AttentionKind, AttentionPass};
use crate::ir::{Access, Argument, Builder, Expr, Number};
use crate::size::Size;

/// See [`FlashAttention::for_tile`].
const MATRICES_TOGETHER: u64 = 16;

/// See [`crate::graph::Primitive::Attention`].
pub(crate) struct FlashAttention {
    pub kind: AttentionKind,
    pub scale: Argument,
    pub batch: Vec<Size>,
    /// The primitive's inputs.
    pub operands: Vec<Matrix>,
    pub out: Matrix,
}

/// Computes the element at a position in the base of the dropout mask, which is never stored.
pub(crate) type Keep<'a> = dyn FnMut(&mut Builder, Expr) -> Expr + 'a;

/// Begins a kernel, and ends its name with the given suffix.
type Start<'a> = &'a dyn Fn(&str) -> Builder;

/// One of a pass's results: a matrix that is shaped like the scores, times `right`.
#[derive(Clone, Copy)]
struct Output<'a> {
    name: &'static str,
    /// Whether the left side is the scores' gradient, and not the probabilities.
    of_gradient: bool,
    right: &'a Matrix,
    /// How many columns of the primitive's result come before it, if any do.
    after: Option<&'a Size>,
}

impl Output<'_> {
    fn width(&self) -> &Size {
        &self.right.axes[1].len
    }
}

/// Computes `attention`. `start` begins a kernel, and ends its name with the given suffix.
pub(crate) fn attention(
    start: Start,
    attention: &FlashAttention,
    capabilities: &Capabilities,
    keep: &mut Keep,
) -> Routine {
    let mut routine = Routine::default();
    if let Some(config) = decode::DecodeConfig::choose(attention, capabilities) {
        decode::append(&mut routine, start, attention, config);
    } else if let Some(config) = mma::MmaConfig::choose(attention, capabilities) {
        routine
            .launches
            .push(mma::launch(start(""), attention, config, keep));
    } else {
        for output in attention.outputs() {
            fma::append(&mut routine, start, (attention, output), capabilities, keep);
        }
    }
    routine
}

impl FlashAttention {
    fn is_forward(&self) -> bool {
        matches!(self.kind.pass, AttentionPass::Forward { .. })
    }

    fn has_statistics(&self) -> bool {
        self.kind.pass == AttentionPass::Forward { statistics: true }
    }

    /// Whether the rows of the scores are keys.
    fn is_transposed(&self) -> bool {
        self.kind.pass == AttentionPass::KeyValueGradient
    }

    /// The inputs at these positions, for the queries and for the keys, as for the rows and the columns.
    fn by_rows_and_columns(&self, mut pair: [usize; 2]) -> [&Matrix; 2] {
        if self.is_transposed() {
            pair.reverse();
        }
        pair.map(|at| &self.operands[at])
    }

    /// The tokens of the rows and of the columns whose products are the scores.
    fn scored(&self) -> [&Matrix; 2] {
        self.by_rows_and_columns([0, 1])
    }

    /// Those whose products are dP, the gradient of the probabilities.
    fn dp(&self) -> [&Matrix; 2] {
        self.by_rows_and_columns([3, 2])
    }

    /// An input that is shaped like the scores, or broadcast to them, with this pass's rows.
    fn like_scores(&self, input: usize) -> Matrix {
        match self.is_transposed() {
            true => self.operands[input].transposed(),
            false => self.operands[input].clone(),
        }
    }

    /// `row_max`, `share` and `delta`, with their names.
    fn statistics(&self) -> [(&'static str, &Matrix); 3] {
        [("row_max", 4), ("share", 5), ("delta", 6)].map(|(name, at)| (name, &self.operands[at]))
    }

    fn outputs(&self) -> Vec<Output<'_>> {
        let output = |name, of_gradient, right: usize, after| Output {
            name,
            of_gradient,
            right: &self.operands[right],
            after,
        };
        match self.kind.pass {
            AttentionPass::Forward { .. } => vec![output("out", false, 2, None)],
            AttentionPass::QueryGradient => vec![output("dq", true, 1, None)],
            AttentionPass::KeyValueGradient => {
                vec![
                    output("dk", true, 0, None),
                    output("dv", false, 3, Some(self.depth())),
                ]
            }
        }
    }

    fn rows(&self) -> &Size {
        &self.scored()[0].axes[0].len
    }

    /// The scores in a row.
    fn columns(&self) -> &Size {
        &self.scored()[1].axes[0].len
    }

    /// The features of a query or a key.
    fn depth(&self) -> &Size {
        &self.operands[0].axes[1].len
    }

    /// The features of a value.
    fn width(&self) -> &Size {
        &self.operands[2].axes[1].len
    }

    fn matrices(&self) -> Size {
        self.batch.iter().product()
    }

    /// The rows of the whole batch.
    fn all_rows(&self) -> Size {
        &self.matrices() * self.rows()
    }

    /// The multiply-adds that it takes at most.
    pub fn multiply_adds(&self, least_side: u64) -> u64 {
        let [depth, width] = [self.depth(), self.width()].map(|it| it.upper().max(least_side));
        let per_score = match self.kind.pass {
            AttentionPass::Forward { .. } => depth + width,
            AttentionPass::QueryGradient => 2 * depth + width,
            AttentionPass::KeyValueGradient => 2 * (depth + width),
        };
        (self
            .all_rows()
            .upper()
            .saturating_mul(self.columns().upper()))
        .saturating_mul(per_score)
    }

    fn scale(&self, b: &mut Builder) -> Expr {
        let scale = b.parameter(self.scale, Number::F32);
        b.define("scale", scale)
    }

    /// What a score less its row max is multiplied by. A mask is added to scores that are scaled already.
    fn remaining_scale(&self, b: &mut Builder) -> Expr {
        match self.kind.masked {
            true => Expr::int(Number::F32, 1),
            false => self.scale(b),
        }
    }

    /// Runs `body` in each workgroup that has rows in this run, with its matrix, its position along
    /// each axis of the batch, and the first of its `height` rows. `number` counts those tiles.
    fn for_tile(
        &self,
        b: &mut Builder,
        number: Expr,
        height: u32,
        body: impl FnOnce(&mut Builder, Expr, Vec<Expr>, Expr),
    ) {
        let (matrices, down) = (self.matrices(), self.rows().upper().div_ceil(height.into()));
        // A few matrices at a time, so that their keys stay in the cache. Within those the rows that
        // see most start first, so that short work fills the gaps at the end.
        let together = crate::size::gcd(matrices.upper(), MATRICES_TOGETHER);
        let matrix = &number / (together * down) * together + &number % together;
        let band = number / together % down;
        let band = match self.kind.causal && !self.is_transposed() {
            true => b.index(down - 1) - band,
            false => band,
        };
        let (matrix, first) = (
            b.define("matrix", matrix),
            b.define("first_row", band * height),
        );
        let needed = in_this_run(b, [(&matrix, &matrices), (&first, self.rows())]);
        b.when_all(needed, |b| {
            let batch = unravel(b, &matrix, &self.batch);
            body(b, matrix, batch, first);
        });
    }

    /// The columns, from a multiple of `step`, that hold all that `height` rows from `first` on see.
    fn visible_columns(
        &self,
        b: &mut Builder,
        first: &Expr,
        [height, step]: [u32; 2],
    ) -> (Expr, Expr) {
        let (zero, end) = (b.index(0), b.size(self.columns()));
        match (self.kind.causal, self.is_transposed()) {
            (false, _) => (zero, end),
            (true, false) => (zero, (first + height).min(end)),
            (true, true) => (first.min(last(b, self.columns())) / step * step, end),
        }
    }

    /// The most results, up to `most`, that can be stored at once.
    fn store_lanes(&self, most: u32) -> u32 {
        let divides = |lanes: &u32| {
            self.outputs()
                .iter()
                .all(|it| it.width().is_multiple_of((*lanes).into()))
        };
        let widest = self.out.widest_load(1, most);
        [4, 2]
            .into_iter()
            .filter(|&lanes| lanes <= widest)
            .find(divides)
            .unwrap_or(1)
    }

    /// Where a row of the primitive's result starts, in stores of `lanes`.
    fn row_start(&self, b: &mut Builder, batch: &[Expr], row: &Expr, lanes: u32) -> Expr {
        let start = self.out.start(b, batch, lanes)
            + self.out.locate(b, 0, row.clone(), [1, lanes]).distance;
        b.define("row_start", start)
    }

    /// Stores `values` from this `column` on, in the row that [`Self::row_start`] found for as many lanes.
    fn store(&self, b: &mut Builder, row_start: &Expr, column: Expr, values: &[Expr]) {
        let out = b.buffer("output", self.out.operand, self.out.dtype, Access::Write);
        b.store(out, row_start + column / values.len(), Expr::vector(values));
    }

    /// Stores the columns that follow a row of the forward pass's results.
    fn store_statistics(
        &self,
        b: &mut Builder,
        (row_start, lanes): (&Expr, u32),
        row_max: &Expr,
        share: &Expr,
    ) {
        let zero = Expr::int(Number::F32, 0);
        let four = [row_max, share, &zero, &zero].map(Expr::clone);
        for (nth, values) in (0..).zip(four.chunks(lanes as usize)) {
            let column = b.size(self.width()) + nth * lanes;
            self.store(b, row_start, column, values);
        }
    }
}

/// A row max is never -∞, so that a score of -∞ always weighs 0.
fn least_row_max() -> Expr {
    Expr::float(Number::F32, f32::MIN.into())
}

/// One over a row's sum of weights. The row max itself adds 1, so the floor changes only a sum of nothing.
fn share_of(b: &mut Builder, row_sum: &Expr) -> Expr {
    b.define("share", Expr::int(Number::F32, 1) / row_sum.max(1))
}
