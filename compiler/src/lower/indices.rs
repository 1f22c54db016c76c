//! The indices of the elements that a thread works on together.

use super::Output;
use crate::ir::{Builder, Expr};
use crate::size::Size;
use crate::stages::{Elements, Index, LANES};

/// A lane past the end repeats the last element, so loads need no branch, and stores nothing.
pub(super) struct Indices {
    pub at: Vec<Index>,
    /// Whether each lane is before the end, unless that is certain.
    pub real: Vec<Option<Expr>>,
    /// Whether this thread may store at all, unless that is certain.
    pub owner: Option<Expr>,
}

impl Indices {
    pub fn all(at: Vec<Index>) -> Self {
        Self {
            real: vec![None; at.len()],
            owner: None,
            at,
        }
    }

    /// The `lanes` neighbours that make up vector `k` of `count`, which it is below if `inside`.
    pub fn vector(
        b: &mut Builder,
        elements: &mut Elements,
        k: Expr,
        count: &Size,
        lanes: u64,
        inside: bool,
    ) -> Self {
        let (vector, real) = clamped(b, elements, k, count, inside);
        Self {
            at: vector.lanes(lanes),
            real: vec![real; lanes as usize],
            owner: None,
        }
    }

    /// Elements `gap` apart among `len`, from `first`. So many of them are `inside` for certain.
    pub fn spaced(
        b: &mut Builder,
        elements: &mut Elements,
        first: &Expr,
        len: &Size,
        gap: u64,
        inside: u64,
    ) -> Self {
        let lanes = 0..LANES.min(len.upper().div_ceil(gap));
        let lane = |lane: u64| clamped(b, elements, first + lane * gap, len, lane < inside);
        let (at, real) = lanes.map(lane).unzip();
        Self {
            at,
            real,
            owner: None,
        }
    }

    pub fn extend(&mut self, more: Self) {
        self.at.extend(more.at);
        self.real.extend(more.real);
    }

    /// Computes `outputs` and only then stores them, since one may overwrite what another reads.
    pub fn finish(&self, b: &mut Builder, elements: &mut Elements, outputs: &[Output]) {
        let values = outputs.iter().map(|&output| {
            (
                output,
                elements.values(b, elements.program.computed(output.stage), &self.at),
            )
        });
        let values: Vec<_> = values.collect();
        let (windows, whole): (Vec<_>, Vec<_>) = values
            .into_iter()
            .partition(|it| elements.program.only_stores(it.0.stage));
        self.store(b, elements, &self.at, &whole);
        for window in windows {
            let targets = elements.through(b, window.0.stage, &self.at);
            self.store(b, elements, &targets, &[window]);
        }
    }

    /// Stores each output's value for each lane at that lane's position in `at`.
    pub fn store(
        &self,
        b: &mut Builder,
        elements: &mut Elements,
        at: &[Index],
        values: &[(Output, Vec<Expr>)],
    ) {
        let mut first = 0;
        let runs = self.real.chunk_by(|lane, next| lane == next);
        for alike in runs.flat_map(|run| run.chunks(LANES as usize)) {
            let lanes = first..first + alike.len();
            first = lanes.end;
            let store = |b: &mut Builder, elements: &mut Elements| {
                for (output, values) in values {
                    let memory = output.bind(b);
                    elements.store(b, memory, &at[lanes.clone()], &values[lanes.clone()]);
                }
            };
            let conditions = alike[0].iter().chain(&self.owner).cloned();
            match conditions
                .reduce(|all, next| all & next)
                .filter(|_| !values.is_empty())
            {
                Some(allowed) => {
                    b.when(allowed, |b| elements.scoped(|elements| store(b, elements)))
                }
                None => store(b, elements),
            }
        }
    }
}

/// `position` brought below `end`, and whether it was there already unless that is known.
fn clamped(
    b: &mut Builder,
    elements: &mut Elements,
    position: Expr,
    end: &Size,
    inside: bool,
) -> (Index, Option<Expr>) {
    let position = b.define("at", position);
    if inside {
        return (elements.position(position, end), None);
    }
    let limit = b.size(end);
    let real = b.define("real", position.lt(&limit));
    let position = b.define("at", position.min(limit - 1));
    (elements.position(position, end), Some(real))
}
