//! Fusion: groups stages into kernels.
//!
//! Two groups merge when one reads the other, or both read the same tensor, and a single thread
//! can do both jobs: each reads the other's results only where that thread has just made them.

mod library;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::library::LibraryEpilogue;
use crate::size::Size;
use crate::stages::{Domain, Index, Probe, Program};
use crate::trace::Op;

/// In the costs of [`Program`], the most that one kernel does for each element.
const KERNEL_COST: usize = 384;
/// The most that a product's epilogue does for each element. It is repeated for each of a thread's results.
const EPILOGUE_COST: usize = 64;
/// How many of a tensor's latest readers a new one tries to join.
const SIBLINGS: usize = 4;
/// In each round, groups merge if one has at least so many elements. One merge can rule out another,
/// so those that save most go first. It can also free a binding, so the last round is repeated.
const ROUNDS: [u64; 4] = [1 << 22, 1 << 16, 0, 0];

/// Stages that one kernel computes, or one stage that has a routine of its own.
#[derive(Clone)]
pub(crate) struct Group {
    /// In order.
    pub stages: Vec<usize>,
    pub kind: KernelKind,
}

#[derive(Clone, PartialEq)]
pub(crate) enum KernelKind {
    /// Stages of this length, element by element.
    Pointwise(Size),
    /// Reductions over one domain, with stages over its elements and stages over its rows.
    Reduce(Domain),
    /// Our own kernel for this product, with stages over its results as the epilogue.
    Gemm(usize),
    /// The vendor's library for this product, with any epilogue and the step of its bias.
    Library(usize, Option<(LibraryEpilogue, usize)>),
    /// One stage that shares its kernels with no other.
    Standalone,
}

impl Group {
    /// What it reads from memory.
    pub fn inputs(&self, program: &Program) -> Vec<usize> {
        let leaves = self
            .stages
            .iter()
            .flat_map(|&stage| &program.subtree(stage).leaves);
        let mut inputs: Vec<_> = leaves
            .filter(|leaf| !self.stages.contains(leaf))
            .copied()
            .collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }
}

/// The program's kernels, in an order that they can run in.
pub(crate) fn fuse(program: &Program) -> Vec<Group> {
    let mut fuser = Fuser {
        program,
        groups: vec![None; program.steps.len()],
        group_of: (0..program.steps.len()).collect(),
        reach: (0..program.steps.len()).collect(),
        readers: vec![Vec::new(); program.steps.len()],
    };
    for stage in program.stages() {
        let kind = kind_of(program, stage);
        let stages = vec![stage];
        fuser.groups[stage] = Some(Group { stages, kind });
        for &leaf in &program.subtree(stage).leaves {
            fuser.readers[leaf].push(stage);
        }
    }
    for least in ROUNDS {
        for stage in program.stages() {
            for partner in fuser.partners(stage) {
                let [into, from] = [partner, stage].map(|stage| fuser.group_of[stage]);
                if fuser.elements(into).max(fuser.elements(from)) >= least {
                    fuser.try_merge(into, from);
                }
            }
        }
    }
    let mut groups = fuser.into_order();
    program.fuse_library_epilogues(&mut groups);
    groups
}

fn kind_of(program: &Program, stage: usize) -> KernelKind {
    match program.steps[stage].op {
        Op::Matmul(_) if program.library_call(stage).is_none() => KernelKind::Gemm(stage),
        Op::Matmul(_) => KernelKind::Library(stage, None),
        Op::Attention { .. } | Op::Scatter { .. } | Op::Scan(_) | Op::ArgSort { .. } => {
            KernelKind::Standalone
        }
        _ if program.only_stores(stage) => {
            KernelKind::Pointwise(program.len(program.computed(stage)).clone())
        }
        _ if program.writes_in_place(stage) => KernelKind::Standalone,
        _ => match program.domain(stage) {
            Some(domain) => KernelKind::Reduce(domain),
            None => KernelKind::Pointwise(program.len(stage).clone()),
        },
    }
}

struct Fuser<'a> {
    program: &'a Program<'a>,
    /// Each group, at the position of one of its stages.
    groups: Vec<Option<Group>>,
    group_of: Vec<usize>,
    /// For each group, the latest stage in it or in any group that it waits for.
    reach: Vec<usize>,
    /// The stages that read each input and stage, in order.
    readers: Vec<Vec<usize>>,
}

impl Fuser<'_> {
    /// The earlier stages that it would save memory traffic to join, the most promising first.
    fn partners(&self, stage: usize) -> Vec<usize> {
        let program = self.program;
        let mut leaves = program.subtree(stage).leaves.to_vec();
        leaves.sort_by_key(|&leaf| Reverse((program.len(leaf).upper(), leaf)));
        let own = program.len(program.computed(stage)).upper();
        let shared = leaves
            .iter()
            .filter(|&&leaf| program.len(leaf).upper() >= own);
        let siblings = shared.flat_map(|&leaf| {
            let earlier = self.readers[leaf].partition_point(|&reader| reader < stage);
            self.readers[leaf][..earlier].iter().rev().take(SIBLINGS)
        });
        // A product reads its operands in tiles, so a sibling would share no load with it.
        let shares_loads = |step: usize| !matches!(program.steps[step].op, Op::Matmul(_));
        let siblings = siblings.filter(|&&sibling| shares_loads(sibling) && shares_loads(stage));
        leaves.iter().chain(siblings).copied().collect()
    }

    /// How many elements a group's kernel runs over, if it can take in others.
    fn elements(&self, group: usize) -> u64 {
        match self.groups[group].as_ref().map(|group| &group.kind) {
            Some(KernelKind::Pointwise(len)) => len.upper(),
            Some(KernelKind::Reduce(domain)) => domain.total().upper(),
            Some(KernelKind::Gemm(product)) => self.program.len(*product).upper(),
            _ => 0,
        }
    }

    fn try_merge(&mut self, into: usize, from: usize) {
        let (Some(first), Some(second)) = (&self.groups[into], &self.groups[from]) else {
            return;
        };
        let Some(kind) = self
            .common_kind(&first.kind, &second.kind)
            .filter(|_| into != from)
        else {
            return;
        };
        let mut stages = [&first.stages[..], &second.stages[..]].concat();
        stages.sort_unstable();
        let merged = Group { stages, kind };
        if self.fits(&merged)
            && self.reads_in_step(&merged.kind, first, second)
            && self.reads_in_step(&merged.kind, second, first)
            && !self.waits_through_another(into, from)
            && !self.waits_through_another(from, into)
        {
            for &stage in &merged.stages {
                self.group_of[stage] = into;
            }
            (self.groups[into], self.groups[from]) = (Some(merged), None);
            self.spread_reach(into, self.reach[into].max(self.reach[from]));
        }
    }

    /// Gives a group, and all that wait for it, at least this reach.
    fn spread_reach(&mut self, group: usize, reach: usize) {
        self.reach[group] = reach;
        let mut open = vec![group];
        while let Some(group) = open.pop() {
            for &stage in self.groups[group].iter().flat_map(|group| &group.stages) {
                for &reader in &self.readers[stage] {
                    let follower = self.group_of[reader];
                    if self.reach[follower] < reach {
                        self.reach[follower] = reach;
                        open.push(follower);
                    }
                }
            }
        }
    }

    fn common_kind(&self, first: &KernelKind, second: &KernelKind) -> Option<KernelKind> {
        let (host, guest) = match first {
            KernelKind::Pointwise(_) => (second, first),
            _ => (first, second),
        };
        let fits = match (host, guest) {
            (KernelKind::Pointwise(_) | KernelKind::Reduce(_), _) if host == guest => true,
            (KernelKind::Gemm(product), KernelKind::Pointwise(len)) => {
                self.program.len(*product) == len
            }
            (KernelKind::Reduce(domain), KernelKind::Pointwise(len)) => {
                *len == domain.total() || (*len == domain.rows() && domain.tiling.parts == 1)
            }
            _ => false,
        };
        fits.then(|| host.clone())
    }

    fn fits(&self, group: &Group) -> bool {
        let program = self.program;
        let count = |test: &dyn Fn(usize) -> bool| {
            group.stages.iter().filter(|&&stage| test(stage)).count()
        };
        let escapes = |stage: usize| {
            let outside = |reader| group.stages.binary_search(reader).is_err();
            program.steps[stage].live_out || self.readers[stage].iter().any(outside)
        };
        let errors = count(&|stage| program.subtree(stage).checks).min(1);
        let cost: usize = group
            .stages
            .iter()
            .map(|&stage| program.subtree(stage).cost)
            .sum();
        let budget = match group.kind {
            KernelKind::Gemm(_) => EPILOGUE_COST,
            _ => KERNEL_COST,
        };
        // Each reduction has a number in workgroup memory for each row of each thread.
        let totals = group.stages.iter().filter_map(|&stage| {
            let domain = program
                .domain(stage)
                .filter(|domain| domain.tiling.threads > 1)?;
            Some(
                domain.tiling.workgroup()
                    * domain.row_lanes()
                    * program.steps[stage].dtype.size().max(4) as u64,
            )
        });
        let shared_bytes: u64 = totals.sum();
        // An operand of a half type is bound as words, and may be bound again for the epilogue.
        let rebound = match group.kind {
            KernelKind::Gemm(product) if program.steps[product].dtype.is_half() => 2,
            _ => 0,
        };
        cost <= budget
            && count(&|stage| program.steps[stage].isolated) <= 1
            && shared_bytes <= program.capabilities.shared_bytes.into()
            && group.inputs(program).len() + count(&escapes) + errors + rebound
                <= program.max_bindings()
    }

    /// Whether `readers` use the results of `writers` only where, in a kernel of this kind, the
    /// same thread has them.
    fn reads_in_step(&self, kind: &KernelKind, readers: &Group, writers: &Group) -> bool {
        let program = self.program;
        let written = |leaf: &usize| writers.stages.binary_search(leaf).is_ok();
        readers.stages.iter().all(|&reader| {
            let mut leaves = program
                .subtree(reader)
                .leaves
                .iter()
                .filter(|leaf| written(leaf))
                .peekable();
            if leaves.peek().is_none() {
                return true;
            }
            if *kind == KernelKind::Gemm(reader)
                || leaves.any(|&leaf| program.is_materialized(leaf))
            {
                return false;
            }
            let mut probe = Probe::new(program);
            let (element, row) = match kind {
                KernelKind::Reduce(domain) => {
                    let row = probe.position(&domain.rows());
                    let element = domain.flatten(&row, &probe.position(&domain.length()));
                    (element, Some((row, domain)))
                }
                _ => (probe.position(program.len(program.computed(reader))), None),
            };
            // Where a thread has a stage's result. It never has the whole of a split reduction.
            let place = |stage: usize| -> Option<&Index> {
                match &row {
                    Some((row, domain)) if !program.spans(stage, domain) => {
                        (domain.tiling.parts == 1).then_some(row)
                    }
                    _ => Some(&element),
                }
            };
            let (source, at) = match program.steps[reader].op {
                Op::Reduce { .. } => (Some(program.steps[reader].inputs[0]), Some(&element)),
                _ => (None, place(reader)),
            };
            at.is_some_and(|at| {
                let reads = probe.reads(reader, source, at);
                let mut reads = reads.iter().filter(|(leaf, _)| written(leaf));
                reads.all(|(leaf, index)| place(*leaf) == Some(index))
            })
        })
    }

    /// Whether group `late` needs a third group that needs group `early`.
    fn waits_through_another(&self, late: usize, early: usize) -> bool {
        let mut seen = FxHashSet::default();
        let mut open: Vec<_> = self.needs(late).filter(|&group| group != early).collect();
        while let Some(group) = open.pop() {
            if group == early {
                return true;
            }
            // Without this, each search would go back to the start of the program.
            if self.reach[group] >= self.reach[early] {
                open.extend(self.needs(group).filter(|&next| seen.insert(next)));
            }
        }
        false
    }

    /// The groups whose results a group reads, with repeats.
    fn needs(&self, group: usize) -> impl Iterator<Item = usize> {
        let stages = self.groups[group].iter().flat_map(|group| &group.stages);
        let leaves = stages.flat_map(|&stage| &self.program.subtree(stage).leaves);
        let groups = leaves.map(|&leaf| self.group_of[leaf]);
        groups.filter(move |&other| other != group && self.groups[other].is_some())
    }

    /// As near to program order as may be, so that an update follows the old value's readers.
    fn into_order(mut self) -> Vec<Group> {
        let count = self.groups.len();
        let (mut waiting, mut followers) = (vec![0; count], vec![Vec::new(); count]);
        for (group, waiting) in waiting.iter_mut().enumerate() {
            for needed in self.needs(group) {
                *waiting += 1;
                followers[needed].push(group);
            }
        }
        let ranks: Vec<_> = (self.groups.iter().enumerate())
            .map(|(id, group)| Some(Reverse((*group.as_ref()?.stages.last()?, id))))
            .collect();
        let free = (0..count).filter(|&group| waiting[group] == 0);
        let mut ready: BinaryHeap<_> = free.filter_map(|group| ranks[group]).collect();
        let mut order = Vec::new();
        while let Some(Reverse((_, group))) = ready.pop() {
            order.extend(self.groups[group].take());
            for &follower in &followers[group] {
                waiting[follower] -= 1;
                ready.extend(ranks[follower].filter(|_| waiting[follower] == 0));
            }
        }
        order
    }
}

impl Program<'_> {
    /// Whether a stage of a reducing kernel has a result for each element, and not for each row.
    pub fn spans(&self, stage: usize, domain: &Domain) -> bool {
        !matches!(self.steps[stage].op, Op::Reduce { .. })
            && *self.len(self.computed(stage)) == domain.total()
    }
}
