//! What one thread does to its block of scores, element by element.

use rustc_hash::FxHashMap;

use super::Workgroup;
use crate::graph::Causal;
use crate::ir::{Builder, Expr, Number, Unary};
use crate::kernels::tiles::Accumulator;
use crate::kernels::{Matrix, last};

pub(super) struct Scores<'a> {
    group: &'a Workgroup<'a>,
    pub sums: Accumulator<'a>,
    first_column: &'a Expr,
    /// The place in the whole matrix of each of its rows, and of each of its columns.
    places: [Vec<Expr>; 2],
}

impl<'a> Scores<'a> {
    /// Scales and masks the products of the tile that begins at `column`.
    pub fn new(
        b: &mut Builder,
        group: &'a Workgroup,
        sums: Accumulator<'a>,
        column: &'a Expr,
    ) -> Self {
        let index = b.index_type();
        let sides = [
            (&group.first[0], sums.rows.len()),
            (column, sums.rows[0].len()),
        ];
        let places = [0, 1].map(|side| {
            let (first, count) = sides[side];
            Vec::from_iter((0..count).map(|nth| first + sums.position(side, nth).cast(index)))
        });
        let scores = Self {
            group,
            sums,
            first_column: column,
            places,
        };
        let scale = group.scale(b);
        scores.update(b, |_, score, _| score * &scale);
        if let Some(mask) =
            (group.attention.operands.last()).filter(|_| group.attention.kind.masked)
        {
            scores.combine(b, "mask", mask, |score, mask, _| score + mask);
        }
        scores
    }

    /// Recomputes the probabilities from the forward pass's row maxes, and with `dp` turns them into dS.
    pub fn recompute(&self, b: &mut Builder, dp: Option<&Accumulator>) {
        let operands = &self.group.attention.operands;
        self.combine(b, "row_max", &operands[3], |score, row_max, _| {
            (score - row_max).unary(Unary::Exp)
        });
        if let Some(dp) = dp {
            self.combine(b, "delta", &operands[6], |weight, delta, [row, column]| {
                weight * (&dp.rows[row][column] - delta)
            });
        }
    }

    /// Puts `number` in the places that are outside the causal mask, or past the last column, where
    /// anything may have been read. Most tiles have none.
    pub fn mask(&self, b: &mut Builder, number: f64) {
        let first_column = self.first_column;
        let (attention, first_row) = (self.group.attention, &self.group.first[0]);
        let [height, width] = self.group.config.scores.block;
        let end = (!attention.columns().is_multiple_of(width.into()))
            .then(|| b.size(attention.columns()));
        // Whether some score is hidden, of those between two corners.
        let hidden = |[top, left]: [&Expr; 2], [bottom, right]: [&Expr; 2]| {
            let outside = attention.kind.causal.map(|causal| match causal {
                Causal::Lower => right.gt(top),
                Causal::Upper => left.lt(bottom),
            });
            let beyond = end.as_ref().map(|end| right.ge(end));
            (outside.into_iter().chain(beyond)).reduce(|any, next| any | next)
        };
        let corner = [first_row + (height - 1), first_column + (width - 1)];
        let Some(some) = hidden([first_row, first_column], corner.each_ref()) else {
            return;
        };
        let number = Expr::float(Number::F32, number);
        b.when(some, |b| {
            let places = (self.places.each_ref())
                .map(|side| Vec::from_iter(side.iter().map(|at| b.define("at", at.clone()))));
            self.update(b, |_, score, [row, column]| {
                let place = [&places[0][row], &places[1][column]];
                let hidden = hidden(place, place);
                hidden.map_or(score.clone(), |hidden| hidden.select(&number, score))
            });
        });
    }

    /// Combines each score with the element of `matrix` in its place, loading a broadcast one once.
    fn combine(
        &self,
        b: &mut Builder,
        name: &str,
        matrix: &Matrix,
        function: impl Fn(&Expr, &Expr, [usize; 2]) -> Expr,
    ) {
        let (buffer, start) = (matrix.bind(b, name), matrix.start(b, &self.group.batch, 1));
        let start = b.define("start", start);
        let [down, across] = [0, 1].map(|side| {
            let axis = &matrix.axes[side];
            let distance = |place: &Expr| {
                let place = place.min(last(b, &axis.len));
                let distance = axis.distance(b, place, 1, 1);
                b.define("distance", distance)
            };
            Vec::from_iter(self.places[side].iter().map(distance))
        });
        let mut loaded = FxHashMap::default();
        self.update(b, |b, score, [row, column]| {
            let at = &start + &down[row] + &across[column];
            let load = || b.define(name, b.load(buffer, at.clone()));
            let element = loaded.entry(at.clone()).or_insert_with(load);
            function(score, element, [row, column])
        });
    }

    fn update(
        &self,
        b: &mut Builder,
        mut new: impl FnMut(&mut Builder, &Expr, [usize; 2]) -> Expr,
    ) {
        for (row, scores) in self.sums.rows.iter().enumerate() {
            for (column, score) in scores.iter().enumerate() {
                let value = new(b, score, [row, column]);
                b.assign(score, value);
            }
        }
    }
}
