//! Kernels that reduce rows.
//!
//! A kernel sweeps its rows once for each round of reductions that depend on one another: softmax
//! takes a maximum, then a sum, then stores. In a sweep each thread accumulates its share of the
//! row, and then the row's threads combine their shares in a fixed tree.

use rustc_hash::FxHashMap;

use super::element::Elements;
use super::pointwise::finish;
use super::{Index, Job, Output, arithmetic};
use crate::DType;
use crate::ir::{Binary, Builder, Expr, Intrinsic, Launch, Number};
use crate::schedule::{Domain, Op, WORKGROUP};

pub(super) fn rows(job: &Job, domain: &Domain) -> Launch {
    let program = job.program;
    let mut b = job.builder();
    let mut elements = Elements::new(program, &job.group.stages);
    let team = Team::new(&mut b, &mut elements, job, domain);
    let reduces = |stage: usize| matches!(program.steps[stage].op, Op::Reduce { .. });

    // The first round in which each stage has all that it reads.
    let mut rounds: FxHashMap<usize, usize> = FxHashMap::default();
    for &stage in &job.group.stages {
        let ready = |leaf: &usize| Some(rounds.get(leaf)? + usize::from(reduces(*leaf)));
        let round = program.cone(stage).leaves.iter().filter_map(ready).max();
        rounds.insert(stage, round.unwrap_or(0));
    }
    let (per_element, per_row): (Vec<Output>, Vec<Output>) = job
        .outputs
        .iter()
        .partition(|output| program.spans(output.stage, domain));

    for round in 0..=rounds.values().copied().max().unwrap_or(0) {
        let mut totals = Vec::new();
        for &stage in job
            .group
            .stages
            .iter()
            .filter(|stage| rounds[stage] == round)
        {
            if reduces(stage) {
                totals.push(Total::new(&mut b, job, stage, domain.tiling.lanes()));
            } else if !program.spans(stage, domain) {
                let value = elements.values(&mut b, stage, std::slice::from_ref(&team.row));
                elements.provide(stage, value);
            }
        }
        let mut outputs = per_element.clone();
        outputs.retain(|output| rounds[&output.stage] == round);
        if totals.is_empty() && outputs.is_empty() {
            continue;
        }
        team.sweep(&mut b, &mut elements, |b, elements, first_lane, at| {
            for total in &totals {
                let values = elements.values(b, program.steps[total.stage].inputs[0], at);
                for (share, value) in total.shares[first_lane..].iter().zip(values) {
                    b.assign(share, share.binary(total.op, value.cast(share.number())));
                }
            }
            match team.active.clone().filter(|_| !outputs.is_empty()) {
                Some(active) => b.when(active, |b| {
                    elements.scoped(|elements| finish(b, elements, &outputs, at));
                }),
                None => finish(b, elements, &outputs, at),
            }
        });
        for (total, value) in totals.iter().zip(team.combine(&mut b, &totals)) {
            let dtype = program.steps[total.stage].dtype;
            let value = arithmetic::wrap(value.cast(dtype.into()), dtype);
            elements.provide(total.stage, vec![b.define(&total.name, value)]);
        }
    }
    if !per_row.is_empty() {
        let at = [team.result(&mut elements)];
        b.when(team.leads(), |b| finish(b, &mut elements, &per_row, &at));
    }
    let blocks = domain
        .rows()
        .upper()
        .div_ceil(domain.tiling.rows_per_workgroup());
    b.finish(WORKGROUP as u32, blocks * domain.tiling.parts)
}

/// One reduction in progress.
struct Total {
    stage: usize,
    name: String,
    op: Binary,
    /// This thread's accumulator for each lane.
    shares: Vec<Expr>,
}

impl Total {
    fn new(b: &mut Builder, job: &Job, stage: usize, lanes: u64) -> Self {
        let step = &job.program.steps[stage];
        let Op::Reduce { op, .. } = step.op else {
            unreachable!("only reductions have totals");
        };
        let number = match step.dtype {
            DType::Bool => Number::I32,
            dtype => dtype.into(),
        };
        let (op, identity) = arithmetic::monoid(op, number);
        let identity = match step.dtype {
            DType::Bool => Expr::int(number, i64::from(matches!(op, Binary::Min | Binary::Mul))),
            _ => identity,
        };
        let name = arithmetic::name(&step.op);
        let shares = (0..lanes)
            .map(|_| b.mutable(&name, identity.clone()))
            .collect();
        Self {
            stage,
            name,
            op,
            shares,
        }
    }

    fn own(&self) -> Expr {
        match &self.shares[..] {
            [a, b, c, d] => a.binary(self.op, b).binary(self.op, c.binary(self.op, d)),
            shares => shares[0].clone(),
        }
    }
}

/// The threads of a workgroup that share one row, as one of them sees it.
struct Team<'a> {
    domain: &'a Domain,
    subgroup: Option<u64>,
    /// This thread's position in the team.
    member: Expr,
    /// Which part of a split row the team has.
    part: Expr,
    /// Teams past the last row must still reach the barriers. They repeat that row, so that a
    /// fused check sees only real values, and store nothing.
    row: Index,
    /// Whether the team has a row of its own, unless all do.
    active: Option<Expr>,
}

impl<'a> Team<'a> {
    fn new(b: &mut Builder, elements: &mut Elements, job: &Job, domain: &'a Domain) -> Self {
        let tiling = domain.tiling;
        let (teams, rows) = (tiling.rows_per_workgroup(), domain.rows());
        let (member, team) = match (tiling.threads, tiling.along_rows) {
            (1, _) => (b.index(0), b.thread()),
            (WORKGROUP, _) => (b.thread(), b.index(0)),
            (_, true) => (b.thread() % tiling.threads, b.thread() / tiling.threads),
            (_, false) => (b.thread() / teams, b.thread() % teams),
        };
        let part = match tiling.parts {
            1 => b.index(0),
            parts => b.define("part", b.workgroup() % parts),
        };
        let member = b.define("member", member);
        let mut row = b.define("row", b.workgroup() / tiling.parts * teams + team);
        let mut active = None;
        if rows.constant().is_none() || !rows.is_multiple_of(teams) {
            let count = b.size(&rows);
            active = Some(b.define("active", row.below(&count)));
            row = b.define("row", row.least(count - 1));
        }
        let subgroup = job.program.capabilities.subgroup_size;
        Self {
            domain,
            subgroup: subgroup.filter(|_| tiling.along_rows).map(u64::from),
            member,
            part,
            row: elements.position(row, &rows),
            active,
        }
    }

    /// Whether this thread stores the row's results.
    fn leads(&self) -> Expr {
        let first = self.member.equals(0);
        self.active
            .iter()
            .fold(first, |first, active| first & active)
    }

    /// Where the row's results go. Partial ones are laid out for the reduction that follows.
    fn result(&self, elements: &mut Elements) -> Index {
        let parts = self.domain.tiling.parts.into();
        let part = elements.position(self.part.clone(), &parts);
        match self.domain.tiling.along_rows {
            true => self.row.times(&parts).plus(&part),
            false => part.times(&self.domain.rows()).plus(&self.row),
        }
    }

    /// Calls `body` with this thread's elements of the row, and the lane of the first of them.
    ///
    /// An element's thread and lane depend on its column alone, whether or not the length is
    /// known to divide into vectors, so the order of a sum does too.
    fn sweep(
        &self,
        b: &mut Builder,
        elements: &mut Elements,
        body: impl Fn(&mut Builder, &mut Elements, usize, &[Index]),
    ) {
        let (tiling, length) = (self.domain.tiling, self.domain.length());
        let lanes = tiling.lanes();
        let vectors = length.exact_div(&lanes.into());
        let end = match &vectors {
            Some(vectors) => b.size(vectors),
            None => (b.size(&length) + (lanes - 1)) / lanes,
        };
        let start = &self.part * tiling.threads + &self.member;
        let flatten = |column: &Index| self.domain.flatten(&self.row, column);
        b.repeat("k", (start, end, tiling.threads * tiling.parts), |b, k| {
            if let Some(vectors) = &vectors {
                return elements.scoped(|elements| {
                    let columns = elements.position(k, vectors).lanes(lanes);
                    body(
                        b,
                        elements,
                        0,
                        &columns.iter().map(flatten).collect::<Vec<_>>(),
                    );
                });
            }
            for lane in 0..lanes.min(length.upper()) {
                let column = b.define("column", &k * lanes + lane);
                let inside = column.below(b.size(&length));
                b.when(inside, |b| {
                    elements.scoped(|elements| {
                        let at = flatten(&elements.position(column, &length));
                        body(b, elements, lane as usize, &[at]);
                    });
                });
            }
        });
    }

    /// Each total over the whole team, in every one of its threads.
    fn combine(&self, b: &mut Builder, totals: &[Total]) -> Vec<Expr> {
        let values: Vec<_> = totals
            .iter()
            .map(|total| b.mutable(&total.name, total.own()))
            .collect();
        let threads = self.domain.tiling.threads;
        let shuffled = self.subgroup.map_or(1, |subgroup| subgroup.min(threads));
        for distance in (0..shuffled.ilog2()).map(|level| Expr::int(Number::U32, 1 << level)) {
            for (total, value) in totals.iter().zip(&values) {
                let other =
                    Expr::intrinsic(Intrinsic::ShuffleXor, &[value.clone(), distance.clone()]);
                let other = b.define("other", other);
                b.assign(value, value.binary(total.op, other));
            }
        }
        if shuffled == threads || totals.is_empty() {
            return values;
        }

        let pitch = match self.domain.tiling.along_rows {
            true => 1,
            false => self.domain.tiling.rows_per_workgroup(),
        };
        let arrays: Vec<_> = (totals.iter().zip(&values))
            .map(|(total, value)| {
                let array = b.shared(&format!("{}s", total.name), value.ty(), WORKGROUP as u32);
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
                    b.when(self.member.below(&half), |b| {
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
            let share = |at: u64| b.load(array, &first + at * spacing);
            (1..left).fold(share(0), |total, at| total.binary(op, share(at)))
        };
        arrays.iter().map(total).collect()
    }
}
