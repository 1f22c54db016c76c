//! The online softmax, over rows that arrive a tile at a time.
//!
//! Exponentials are taken relative to the row max so far. When that rises, all that has been
//! summed is rescaled to match.

use super::Workgroup;
use crate::ir::{Builder, Expr, Number, Unary};
use crate::kernels::attention::least_row_max;
use crate::kernels::tiles::Accumulator;

pub(super) struct OnlineSoftmax<'a> {
    group: &'a Workgroup<'a>,
    results: &'a Accumulator<'a>,
    /// For each of this thread's rows, the greatest score that any thread has met.
    pub row_maxes: Vec<Expr>,
    /// For each, the sum of this thread's own exponentials.
    row_sums: Vec<Expr>,
}

impl<'a> OnlineSoftmax<'a> {
    pub fn new(b: &mut Builder, group: &'a Workgroup, results: &'a Accumulator) -> Self {
        let [row_maxes, row_sums] = [
            ("row_max", least_row_max()),
            ("row_sum", Expr::int(Number::F32, 0)),
        ]
        .map(|(name, first)| {
            Vec::from_iter(results.rows.iter().map(|_| b.mutable(name, first.clone())))
        });
        Self {
            group,
            results,
            row_maxes,
            row_sums,
        }
    }

    /// Turns a tile of scores into unnormalised probabilities. A NaN among them reaches the results.
    pub fn update(&self, b: &mut Builder, scores: &Accumulator) {
        let (greater, scale) = (
            |x: &Expr, y: &Expr| x.greater(y),
            self.group.attention.remaining_scale(b),
        );
        let weight = |score: &Expr, row_max: &Expr| ((score - row_max) * &scale).unary(Unary::Exp);
        let own = self
            .row_maxes
            .iter()
            .zip(&scores.rows)
            .map(|(row_max, scores)| {
                (scores.iter()).fold(row_max.clone(), |row_max, score| greater(&row_max, score))
            });
        let row_maxes = self.across_threads(b, "new_max", &Vec::from_iter(own), greater);
        for (row, row_max) in row_maxes.iter().enumerate() {
            let rescale = b.define("rescale", weight(&self.row_maxes[row], row_max));
            b.assign(&self.row_maxes[row], row_max.clone());
            let mut row_sum = &self.row_sums[row] * &rescale;
            for score in &scores.rows[row] {
                b.assign(score, weight(score, row_max));
                row_sum = row_sum + score;
            }
            b.assign(&self.row_sums[row], row_sum);
            for sum in &self.results.rows[row] {
                b.assign(sum, sum * &rescale);
            }
        }
    }

    /// The sum of each whole row's weights.
    pub fn whole_sums(&self, b: &mut Builder) -> Vec<Expr> {
        self.across_threads(b, "whole_sum", &self.row_sums, |x, y| x + y)
    }

    /// Combines one number for each row over all the threads that share that row. It waits for
    /// the whole workgroup.
    fn across_threads(
        &self,
        b: &mut Builder,
        name: &str,
        own: &[Expr],
        combine: impl Fn(&Expr, &Expr) -> Expr,
    ) -> Vec<Expr> {
        let (group, tile) = (self.group, self.group.config.scores);
        for (nth, four) in own.chunks(4).enumerate() {
            let slot = &group.coords.place[1] * tile.pitch(0) + self.results.group(0, nth);
            b.store(group.small, slot, Expr::vector(four));
        }
        b.barrier();
        let mut combined = Vec::new();
        for nth in 0..own.len() / 4 {
            let share = |b: &mut Builder, thread: u32| {
                let slot = self.results.group(0, nth) + thread * tile.pitch(0);
                b.define("shares", b.load(group.small, slot))
            };
            let first = share(b, 0);
            let four = [0, 1, 2, 3].map(|lane| b.mutable(name, first.lane(lane)));
            for thread in 1..tile.thread_grid()[1] {
                let next = share(b, thread);
                for (lane, so_far) in (0..).zip(&four) {
                    b.assign(so_far, combine(so_far, &next.lane(lane)));
                }
            }
            combined.extend(four);
        }
        combined
    }
}
