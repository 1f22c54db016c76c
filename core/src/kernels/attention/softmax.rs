//! A softmax over rows that arrive a tile at a time.
//!
//! Weights are taken relative to the greatest score so far. When that rises, all that has been
//! summed shrinks to match.

use super::Workgroup;
use crate::ir::{Builder, Expr, Intrinsic, Number, Unary};
use crate::kernels::tiles::Sums;

pub(super) struct Softmax<'a> {
    group: &'a Workgroup<'a>,
    results: &'a Sums<'a>,
    /// For each of this thread's rows, the greatest score that any thread has met.
    peaks: Vec<Expr>,
    /// For each, the sum of this thread's own weights.
    totals: Vec<Expr>,
}

impl<'a> Softmax<'a> {
    pub fn new(b: &mut Builder, group: &'a Workgroup, results: &'a Sums) -> Self {
        // Peaks are never -∞, so that a score of -∞ always weighs 0.
        let [peaks, totals] = [("peak", f32::MIN), ("total", 0.0)].map(|(name, first)| {
            let first = Expr::float(Number::F32, first.into());
            Vec::from_iter(results.rows.iter().map(|_| b.mutable(name, first.clone())))
        });
        Self {
            group,
            results,
            peaks,
            totals,
        }
    }

    /// Turns a tile of scores into weights. A NaN among them reaches the results through its weight.
    pub fn absorb(&self, b: &mut Builder, scores: &Sums) {
        let greater =
            |x: &Expr, y: &Expr| Expr::intrinsic(Intrinsic::Greater, &[x.clone(), y.clone()]);
        let own = self.peaks.iter().zip(&scores.rows).map(|(peak, scores)| {
            (scores.iter()).fold(peak.clone(), |peak, score| greater(&peak, score))
        });
        let peaks = self.across_threads(b, "new_peak", &Vec::from_iter(own), greater);
        for (row, peak) in peaks.iter().enumerate() {
            let shrinkage = b.define("shrinkage", (&self.peaks[row] - peak).unary(Unary::Exp));
            b.assign(&self.peaks[row], peak.clone());
            let mut total = &self.totals[row] * &shrinkage;
            for score in &scores.rows[row] {
                b.assign(score, (score - peak).unary(Unary::Exp));
                total = total + score;
            }
            b.assign(&self.totals[row], total);
            for sum in &self.results.rows[row] {
                b.assign(sum, sum * &shrinkage);
            }
        }
    }

    /// Divides the results by their rows' totals, unless they are only parts of those rows. Returns
    /// each row's statistics.
    pub fn finish(&self, b: &mut Builder) -> Vec<[Expr; 4]> {
        let totals = self.across_threads(b, "row_total", &self.totals, |x, y| x + y);
        let [zero, one] = [0, 1].map(|number| Expr::int(Number::F32, number));
        let rows = totals.iter().zip(&self.peaks).zip(&self.results.rows);
        Vec::from_iter(rows.map(|((total, peak), sums)| {
            if self.group.split.is_some() {
                return [peak, total, &zero, &zero].map(Expr::clone);
            }
            let total = b.define("divisor", total.greatest(&one));
            let share = b.define("share", &one / &total);
            sums.iter().for_each(|sum| b.assign(sum, sum * &share));
            [peak.clone(), total, zero.clone(), zero.clone()]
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
        let (group, tile) = (self.group, self.group.layout.scores);
        for (nth, four) in own.chunks(4).enumerate() {
            let slot = &group.seat.place[1] * tile.pitch(0) + self.results.group(0, nth);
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
            for thread in 1..tile.team()[1] {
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
