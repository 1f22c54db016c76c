//! The threads that share one row of a reduction.

use super::Job;
use super::indices::Indices;
use super::reduce::Accumulator;
use crate::ir::{Binary, Builder, Expr};
use crate::size::Size;
use crate::stages::{Domain, Elements, Index, LANES};

/// The most iterations of a thread's loop whose elements are worth their registers.
const HELD_ITERATIONS: u64 = 4;
/// How many are worth them in a cheap kernel that reads one tensor. This leaves a few of the 64 registers that each of
/// 1,024 threads can have, and takes in a vocabulary of 53,000.
const HELD_ITERATIONS_OF_ONE: u64 = 13;
/// In the scheduler's costs, the most that is worth writing out for each of so many iterations.
const PLAIN_COST: usize = 96;

/// A loop over a long row takes iterations for this many bytes of a tensor at a time, so that
/// enough loads are in flight.
const UNROLLED_BYTES: u64 = 32;

/// The threads of a workgroup that share one row, as one of them sees it.
pub(super) struct RowReducer<'a> {
    domain: &'a Domain,
    subgroup: Option<u64>,
    /// The iterations of a long loop that are taken at a time.
    unroll: u64,
    /// This thread's position among those of its row.
    member: Expr,
    /// Which part of a split row its threads have.
    part: Expr,
    /// Reducers past the last row must still reach the barriers. They repeat that row, so that a
    /// fused check sees only real values, and store nothing.
    pub rows: Vec<Index>,
    /// Whether this reducer has a row of its own, unless all do.
    active: Option<Expr>,
    /// This thread's whole share of the row, if that is kept in registers.
    held: Vec<Indices>,
}

/// A thread's loop over a row.
struct StridedLoop {
    start: Expr,
    end: Size,
    step: u64,
    /// The columns from one lane to the next. If absent, the loop counts vectors.
    gap: Option<u64>,
}

impl StridedLoop {
    /// The iterations in which, whatever the run, every lane of every thread has an element.
    fn whole_iterations(&self) -> u64 {
        self.end.constant().map_or(0, |end| end / self.step)
    }
}

impl<'a> RowReducer<'a> {
    pub fn new(b: &mut Builder, elements: &mut Elements, job: &Job, domain: &'a Domain) -> Self {
        let tiling = domain.tiling;
        let (reducers, rows) = (tiling.rows_per_workgroup(), domain.row_vectors());
        let (member, reducer) = match (tiling.threads, tiling.along_rows) {
            (1, _) => (b.index(0), b.thread()),
            _ if reducers == 1 => (b.thread(), b.index(0)),
            (_, true) => (b.thread() % tiling.threads, b.thread() / tiling.threads),
            (_, false) => (b.thread() / reducers, b.thread() % reducers),
        };
        // Neighbouring workgroups read neighbouring memory.
        let (part, block) = match (tiling.parts, tiling.along_rows) {
            (1, _) => (b.index(0), b.workgroup()),
            (parts, true) => (b.workgroup() % parts, b.workgroup() / parts),
            (_, false) => (
                b.workgroup() / domain.blocks(),
                b.workgroup() % domain.blocks(),
            ),
        };
        let (part, member) = (b.define("part", part), b.define("member", member));
        let mut row = b.define("row", block * reducers + reducer);
        let mut active = None;
        if rows.constant().is_none() || !rows.is_multiple_of(reducers) {
            let count = b.size(&rows);
            active = Some(b.define("active", row.lt(&count)));
            row = b.define("row", row.min(count - 1));
        }
        let subgroup = job.program.capabilities.subgroup_size;
        Self {
            domain,
            subgroup: subgroup.filter(|_| tiling.along_rows).map(u64::from),
            unroll: UNROLLED_BYTES / LANES / job.narrowest(&domain.total()).clamp(2, 4),
            member,
            part,
            rows: elements.position(row, &rows).lanes(domain.row_lanes()),
            active,
            held: Vec::new(),
        }
    }

    /// Whether this thread stores the row's results.
    pub fn leads(&self) -> Expr {
        let first = self.member.equals(0);
        self.active
            .iter()
            .fold(first, |first, active| first & active)
    }

    /// Where its rows' results go. Partial ones are laid out for the reduction that follows.
    pub fn results(&self, elements: &mut Elements) -> Vec<Index> {
        let parts = self.domain.tiling.parts.into();
        let part = elements.position(self.part.clone(), &parts);
        let result = |row: &Index| match self.domain.tiling.along_rows {
            true => row.times(&parts).plus(&part),
            false => part.times(&self.domain.rows()).plus(row),
        };
        self.rows.iter().map(result).collect()
    }

    /// Loads this thread's share of a short row once, so that later passes find it in registers.
    pub fn hold_row(&mut self, b: &mut Builder, elements: &mut Elements, job: &Job) {
        let (program, total) = (job.program, self.domain.total().upper());
        let mut tensors = job.group.inputs(program);
        tensors.retain(|&input| program.len(input).upper() >= total);
        let costs = job
            .group
            .stages
            .iter()
            .map(|&stage| program.subtree(stage).cost);
        // A row whose length varies would pay for all its iterations, however short it is.
        let lean = self.domain.tiling.along_rows
            && self.domain.length().constant().is_some()
            && tensors.len() <= 1
            && costs.sum::<usize>() <= PLAIN_COST;
        let strided = self.strided(b);
        let iterations = strided.end.upper().div_ceil(strided.step);
        if iterations
            <= if lean {
                HELD_ITERATIONS_OF_ONE
            } else {
                HELD_ITERATIONS
            }
        {
            let whole = strided.whole_iterations();
            let mut iteration = |iteration: u64| {
                let k = b.define("k", &strided.start + iteration * strided.step);
                self.indices(
                    b,
                    elements,
                    &strided,
                    k,
                    if iteration < whole { LANES } else { 0 },
                )
            };
            self.held = (0..iterations).map(&mut iteration).collect();
        }
    }

    /// Calls `body` with this thread's elements of the row, a few at a time. A long row can be
    /// taken `backwards`, to start with what the last pass left in the cache.
    pub fn pass(
        &self,
        b: &mut Builder,
        elements: &mut Elements,
        backwards: bool,
        body: impl Fn(&mut Builder, &mut Elements, &Indices),
    ) {
        if !self.held.is_empty() {
            return self
                .held
                .iter()
                .for_each(|indices| body(b, elements, indices));
        }
        let strided = self.strided(b);
        let stride = self.unroll * strided.step;
        let strides = match strided.whole_iterations() / self.unroll {
            ..3 => 0,
            strides => strides,
        };
        let rest = |b: &mut Builder, elements: &mut Elements| {
            if strided.end.is(strides * stride) {
                return;
            }
            let range = (
                &strided.start + strides * stride,
                b.size(&strided.end),
                strided.step,
            );
            b.repeat("k", range, |b, k| {
                elements.scoped(|elements| {
                    let indices = self.indices(b, elements, &strided, k, 1);
                    body(b, elements, &indices);
                });
            });
        };
        if backwards || strides == 0 {
            rest(b, elements);
        }
        if strides == 0 {
            return;
        }
        b.repeat(
            "passed",
            (b.index(0), b.index(strides * stride), stride),
            |b, passed| {
                let first = match backwards {
                    true => &strided.start + (b.index((strides - 1) * stride) - passed),
                    false => &strided.start + passed,
                };
                elements.scoped(|elements| {
                    let mut indices = Indices::all(Vec::new());
                    for iteration in 0..self.unroll {
                        indices.extend(self.indices(
                            b,
                            elements,
                            &strided,
                            &first + iteration * strided.step,
                            LANES,
                        ));
                    }
                    indices.owner = self.active.clone();
                    body(b, elements, &indices);
                });
            },
        );
        if !backwards {
            rest(b, elements);
        }
    }

    /// An element's thread and lane depend on the tiling and its column alone, whether or not the
    /// plan knows that the length divides into vectors, so the order of a sum does too.
    fn strided(&self, b: &mut Builder) -> StridedLoop {
        let (tiling, length) = (self.domain.tiling, self.domain.length());
        let (lanes, stride) = (tiling.lanes(), tiling.threads * tiling.parts);
        let first = &self.part * tiling.threads + &self.member;
        let (start, end, step, gap) = match length.exact_div(&lanes.into()) {
            _ if tiling.interleaved => (first, length, stride * lanes, Some(stride)),
            Some(vectors) => (first, vectors, stride, None),
            None => (first * lanes, length, stride * lanes, Some(1)),
        };
        let start = b.define("start", start);
        StridedLoop {
            start,
            end,
            step,
            gap,
        }
    }

    /// The elements at `k`, of which so many are known to be `inside` the row.
    fn indices(
        &self,
        b: &mut Builder,
        elements: &mut Elements,
        strided: &StridedLoop,
        k: Expr,
        inside: u64,
    ) -> Indices {
        let lanes = self.domain.tiling.lanes();
        let mut indices = match strided.gap {
            None => Indices::vector(b, elements, k, &strided.end, lanes, inside > 0),
            Some(gap) => Indices::spaced(b, elements, &k, &strided.end, gap, inside),
        };
        let in_each_row = |at| {
            self.rows
                .iter()
                .map(move |row| self.domain.flatten(row, at))
        };
        indices.at = indices.at.iter().flat_map(in_each_row).collect();
        indices.real = Vec::from_iter(
            indices
                .real
                .iter()
                .flat_map(|real| vec![real.clone(); self.rows.len()]),
        );
        indices.owner = self.active.clone();
        indices
    }

    /// Each of this thread's `shares` of a row as the result over that whole row.
    pub fn combine(&self, b: &mut Builder, shares: &[(&Accumulator, Expr)]) -> Vec<Expr> {
        let (accumulators, values): (Vec<&Accumulator>, Vec<_>) = (shares
            .iter()
            .map(|(total, own)| (*total, b.mutable(&total.name, own.clone()))))
        .unzip();
        let threads = self.domain.tiling.threads;
        let shuffled = self.subgroup.map_or(1, |subgroup| subgroup.min(threads));
        for level in 0..shuffled.ilog2() {
            for (total, value) in accumulators.iter().zip(&values) {
                let other = b.define("other", value.shuffle_xor(1 << level));
                b.assign(value, value.binary(total.op, other));
            }
        }
        if shuffled == threads || accumulators.is_empty() {
            return values;
        }

        let pitch = match self.domain.tiling.along_rows {
            true => 1,
            false => self.domain.tiling.rows_per_workgroup(),
        };
        let arrays: Vec<_> = (accumulators.iter().zip(&values))
            .map(|(total, value)| {
                let array = b.shared(
                    &format!("{}s", total.name),
                    value.ty(),
                    self.domain.tiling.workgroup() as u32,
                );
                b.store(array, b.thread(), value.clone());
                (array, total.op)
            })
            .collect();
        b.barrier();
        // Once few shares are left, every thread adds them up itself and saves the barriers.
        let (left, spacing) = match shuffled {
            1 => (threads.min(8), pitch),
            _ => (threads / shuffled, shuffled),
        };
        let levels = (threads / shuffled / left).ilog2();
        if levels > 0 {
            b.repeat(
                "level",
                (b.index(0), b.index(levels.into()), 1),
                |b, level| {
                    let half = b.define("half", b.index(threads / 2) >> level);
                    b.when(self.member.lt(&half), |b| {
                        for &(array, op) in &arrays {
                            let other = b.load(array, b.thread() + &half * pitch);
                            b.store(
                                array,
                                b.thread(),
                                b.load(array, b.thread()).binary(op, other),
                            );
                        }
                    });
                    b.barrier();
                },
            );
        }
        let first = b.define("first", b.thread() - &self.member * pitch);
        let total = |&(array, op): &(_, Binary)| {
            let partial = |at: u64| b.load(array, &first + at * spacing);
            (1..left).fold(partial(0), |total, at| total.binary(op, partial(at)))
        };
        arrays.iter().map(total).collect()
    }
}
