//! What one thread does to its block of scores, element by element.

use rustc_hash::FxHashMap;

use super::{FlashAttention, Keep};
use crate::ir::{Builder, Expr, Number};
use crate::kernels::{Matrix, last};

/// A thread's share of a tile of scores.
pub(super) struct Scores<'a> {
    pub attention: &'a FlashAttention,
    pub batch: &'a [Expr],
    /// Mutable variables, by row and then by column.
    pub rows: &'a [Vec<Expr>],
    /// The place in the whole matrix of each of its rows, and of each of its columns.
    pub places: [Vec<Expr>; 2],
    /// The tile's first row and column, and its height and width.
    pub corner: [&'a Expr; 2],
    pub block: [u32; 2],
}

impl Scores<'_> {
    /// If there is a mask, scales the products and adds it.
    pub fn add_mask(&self, b: &mut Builder) {
        let attention = self.attention;
        if attention.kind.masked {
            let (scale, mask) = (
                attention.scale(b),
                attention.like_scores(attention.kind.operands()),
            );
            let mask = self.load(b, "mask", &mask);
            self.update(b, |score, [row, column]| {
                score * &scale + &mask[row][column]
            });
        }
    }

    /// Puts `number` in the places that are outside the causal mask, or past the last column, where
    /// anything may have been read. Most tiles have none.
    pub fn hide(&self, b: &mut Builder, number: f64) {
        let (attention, [height, width]) = (self.attention, self.block);
        let end = (!attention.columns().is_multiple_of(width.into()))
            .then(|| b.size(attention.columns()));
        // Whether some score is hidden, of those between two corners.
        let hidden = |[top, left]: [&Expr; 2], [bottom, right]: [&Expr; 2]| {
            let outside = attention
                .kind
                .causal
                .then(|| match attention.is_transposed() {
                    false => right.gt(top),
                    true => left.lt(bottom),
                });
            let beyond = end.as_ref().map(|end| right.ge(end));
            (outside.into_iter().chain(beyond)).reduce(|any, next| any | next)
        };
        let opposite = [self.corner[0] + (height - 1), self.corner[1] + (width - 1)];
        let Some(some) = hidden(self.corner, opposite.each_ref()) else {
            return;
        };
        let number = Expr::float(Number::F32, number);
        b.when(some, |b| {
            let places = (self.places.each_ref())
                .map(|side| Vec::from_iter(side.iter().map(|at| b.define("at", at.clone()))));
            self.update(b, |score, [row, column]| {
                let place = [&places[0][row], &places[1][column]];
                hidden(place, place).map_or(score.clone(), |hidden| hidden.select(&number, score))
            });
        });
    }

    /// With dropout, zeroes in each of `blocks`, which lie as the scores do, what is not kept.
    pub fn drop_out(&self, b: &mut Builder, keep: &mut Keep, blocks: &[&[Vec<Expr>]]) {
        if !self.attention.kind.dropout {
            return;
        }
        let mask = self
            .attention
            .like_scores(self.attention.operands.len() - 1);
        for (row, places) in self.places_in(b, &mask).into_iter().enumerate() {
            for (column, place) in places.into_iter().enumerate() {
                let place = b.define("place", place);
                let is_kept = keep(b, place);
                for value in blocks.iter().map(|block| &block[row][column]) {
                    b.assign(value, is_kept.select(value, 0));
                }
            }
        }
    }

    /// The element of `matrix` in each score's place. One that is broadcast is loaded once.
    pub fn load(&self, b: &mut Builder, name: &str, matrix: &Matrix) -> Vec<Vec<Expr>> {
        let (buffer, places) = (matrix.bind(b, name), self.places_in(b, matrix));
        let mut loaded = FxHashMap::default();
        let mut load = |at: Expr| {
            let element = loaded
                .entry(at)
                .or_insert_with_key(|at| b.define(name, b.load(buffer, at.clone())));
            element.clone()
        };
        Vec::from_iter(
            places
                .into_iter()
                .map(|row| row.into_iter().map(&mut load).collect()),
        )
    }

    /// Where each score's element of `matrix` is in its base. Past an edge is the last one.
    fn places_in(&self, b: &mut Builder, matrix: &Matrix) -> Vec<Vec<Expr>> {
        let start = matrix.start(b, self.batch, 1);
        let start = b.define("start", start);
        let [down, across] = [0, 1].map(|side| {
            let distance = |place: &Expr| {
                let place = place.min(last(b, &matrix.axes[side].len));
                matrix.locate(b, side, place, [1, 1]).distance
            };
            Vec::from_iter(self.places[side].iter().map(distance))
        });
        Vec::from_iter(
            (down.iter()).map(|down| across.iter().map(|across| &start + down + across).collect()),
        )
    }

    /// Replaces each score, given its row and column among this thread's.
    pub fn update(&self, b: &mut Builder, new: impl Fn(&Expr, [usize; 2]) -> Expr) {
        for (row, scores) in self.rows.iter().enumerate() {
            for (column, score) in scores.iter().enumerate() {
                b.assign(score, new(score, [row, column]));
            }
        }
    }
}
