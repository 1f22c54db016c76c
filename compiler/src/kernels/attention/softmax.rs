//! The online softmax, over rows that arrive a tile at a time.
//!
//! Exponentials are taken relative to the row max so far. When that rises, all that has been
//! summed is rescaled to match.

use super::Workgroup;
use crate::ir::{Builder, Expr, Intrinsic, Number, Unary};
use crate::kernels::tiles::Accumulator;

pub(super) struct OnlineSoftmax<'a> {
    group: &'a Workgroup<'a>,
    results: &'a Accumulator<'a>,
    /// For each of this thread's rows, the greatest score that any thread has met.
    row_maxes: Vec<Expr>,
    /// For each, the sum of this thread's own exponentials.
    row_sums: Vec<Expr>,
}

impl<'a> OnlineSoftmax<'a> {
    pub fn new(b: &mut Builder, group: &'a Workgroup, results: &'a Accumulator) -> Self {
        // A row max is never -∞, so that a score of -∞ always weighs 0.
        let [row_maxes, row_sums] =
            [("row_max", f32::MIN), ("row_sum", 0.0)].map(|(name, first)| {
                let first = Expr::float(Number::F32, first.into());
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
        let greater =
            |x: &Expr, y: &Expr| Expr::intrinsic(Intrinsic::Greater, &[x.clone(), y.clone()]);
        let own = self
            .row_maxes
            .iter()
            .zip(&scores.rows)
            .map(|(row_max, scores)| {
                (scores.iter()).fold(row_max.clone(), |row_max, score| greater(&row_max, score))
            });
        let row_maxes = self.across_threads(b, "new_max", &Vec::from_iter(own), greater);
        for (row, row_max) in row_maxes.iter().enumerate() {
            let rescale = b.define(
                "rescale",
                (&self.row_maxes[row] - row_max).unary(Unary::Exp),
            );
            b.assign(&self.row_maxes[row], row_max.clone());
            let mut row_sum = &self.row_sums[row] * &rescale;
            for score in &scores.rows[row] {
                b.assign(score, (score - row_max).unary(Unary::Exp));
                row_sum = row_sum + score;
            }
            b.assign(&self.row_sums[row], row_sum);
            for sum in &self.results.rows[row] {
                b.assign(sum, sum * &rescale);
            }
        }
    }

    /// Divides the results by their row sums, unless they are only parts of those rows. Returns
    /// each row's statistics.
    pub fn finish(&self, b: &mut Builder) -> Vec<[Expr; 4]> {
        let row_sums = self.across_threads(b, "whole_sum", &self.row_sums, |x, y| x + y);
        let [zero, one] = [0, 1].map(|number| Expr::int(Number::F32, number));
        let rows = row_sums.iter().zip(&self.row_maxes).zip(&self.results.rows);
        Vec::from_iter(rows.map(|((row_sum, row_max), sums)| {
            if self.group.split.is_some() {
                return [row_max, row_sum, &zero, &zero].map(Expr::clone);
            }
            let row_sum = b.define("divisor", row_sum.max(&one));
            let share = b.define("share", &one / &row_sum);
            sums.iter().for_each(|sum| b.assign(sum, sum * &share));
            [row_max.clone(), row_sum, zero.clone(), zero.clone()]
        }))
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
