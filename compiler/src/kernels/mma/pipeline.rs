//! The main loop of a tensor-core kernel, which multiplies one step's tiles while the next are loaded.
//!
//! Workgroup memory has a few *stages*, each with room for one step. There is one barrier a step.
//! Past it, this step's tiles are complete and no thread is reading the stage that is filled next.

use crate::ir::{Builder, Expr, Mma, MmaKind, Unary};

/// Something that is loaded anew for each step.
pub(in crate::kernels) trait Stream {
    /// Whether [`Self::fetch`] copies straight to workgroup memory, and there is nothing to store.
    fn is_async(&self) -> bool;

    /// Starts loading the step at `position`, for `stage`.
    fn fetch(&self, b: &mut Builder, position: &Expr, stage: &Expr);

    /// Puts in `stage` what the last fetch left in registers.
    fn store(&self, b: &mut Builder, stage: &Expr);
}

pub(in crate::kernels) struct Pipeline<'a> {
    pub kind: MmaKind,
    pub stages: u32,
    /// For how many later steps a step's products may still be running. Two stages must be left.
    pub lag: u32,
    /// Whether this thread's warpgroup stores the next step's tiles before its products, and not
    /// after. Starting many products holds up its threads, so two warpgroups had better take turns.
    pub stores_first: Option<Expr>,
    /// What is loaded once, from position 0 into its only stage.
    pub resident: &'a [&'a dyn Stream],
    pub streams: &'a [&'a dyn Stream],
}

impl Pipeline<'_> {
    /// For each `step` from `start` to `end`, calls `begin` and then `finish` with that position and
    /// its stage. Loads for later steps are made in between, while `begin`'s products run.
    pub fn run<T>(
        &self,
        b: &mut Builder,
        (start, end, step): (&Expr, &Expr, u32),
        begin: impl FnOnce(&mut Builder, &Expr, &Expr) -> T,
        finish: impl FnOnce(&mut Builder, &Expr, &Expr, T),
    ) {
        let (copied, staged): (Vec<&dyn Stream>, Vec<_>) =
            self.streams.iter().partition(|it| it.is_async());
        let has_copies = self
            .resident
            .iter()
            .chain(self.streams)
            .any(|it| it.is_async());
        let (ahead, first_stage) = (self.stages - 1 - self.lag, Expr::word(0));
        let fetch = |b: &mut Builder, streams: &[&dyn Stream], position: Expr, stage: &Expr| {
            if !streams.is_empty() {
                let position = b.define("next", position);
                b.when(position.lt(end), |b| {
                    streams.iter().for_each(|it| it.fetch(b, &position, stage))
                });
            }
        };
        let copy = |b: &mut Builder, position: Expr, stage: &Expr| {
            fetch(b, &copied, position, stage);
            if has_copies {
                b.mma(Mma::CommitCopies);
            }
        };
        // With copies, each step publishes all at once.
        let publish_stores = |b: &mut Builder| {
            if !has_copies {
                b.mma(Mma::Publish);
            }
        };

        (self.resident.iter()).for_each(|it| it.fetch(b, &b.index(0), &first_stage));
        fetch(b, &staged, start.clone(), &first_stage);
        if has_copies {
            b.repeat(
                "stage",
                (first_stage.clone(), Expr::word(ahead), 1),
                |b, stage| {
                    copy(b, start + stage.cast(start.number()) * step, &stage);
                },
            );
        }
        (self.resident.iter().chain(&staged)).for_each(|it| it.store(b, &first_stage));
        publish_stores(b);
        fetch(b, &staged, start + step, &first_stage);

        let stage = b.mutable("stage", first_stage.clone());
        let later = |b: &mut Builder, steps: u32| {
            let sum = &stage + steps;
            b.define(
                "later_stage",
                sum.lt(self.stages).select(&sum, &sum - self.stages),
            )
        };
        b.repeat("k", (start.clone(), end.clone(), step.into()), |b, k| {
            if has_copies {
                b.mma(Mma::WaitForCopies { pending: ahead - 1 });
                b.mma(Mma::Publish);
            }
            b.barrier();
            let (next, last) = (later(b, 1), later(b, ahead));
            // Where a product holds up its threads, the copies had better be under way.
            let is_async = self.kind == MmaKind::Warpgroup;
            if !is_async {
                copy(b, &k + ahead * step, &last);
            }
            let advance = |b: &mut Builder| {
                staged.iter().for_each(|it| it.store(b, &next));
                publish_stores(b);
                fetch(b, &staged, &k + 2 * step, &next);
            };
            let stores_first = self.stores_first.as_ref().filter(|_| !staged.is_empty());
            if let Some(stores_first) = stores_first {
                b.when(stores_first.clone(), advance);
            }
            let begun = begin(b, &k, &stage);
            if is_async {
                copy(b, &k + ahead * step, &last);
            }
            b.when_all(stores_first.map(|it| it.unary(Unary::Not)), advance);
            finish(b, &k, &stage, begun);
            b.assign(&stage, next);
        });
    }
}
