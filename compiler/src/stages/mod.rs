//! Chooses the stages: the steps that are realised, which is to say that one kernel computes them.
//!
//! Every other step is inlined, as an expression, into each stage that reads it. [`Elements`]
//! writes those expressions.

pub(crate) mod arithmetic;
pub(crate) mod check;
mod domain;
mod element;
mod index;
mod matrices;
mod probe;

use smallvec::SmallVec;

pub(crate) use domain::Domain;
pub(crate) use element::{Elements, LANES};
pub(crate) use index::Index;
pub(crate) use probe::Probe;

use crate::Capabilities;
use crate::graph::{Binary, Check, Combine, Unary};
use crate::library::LibraryGemm;
use crate::size::Size;
use crate::trace::{Choice, Op, SizeId, Sizes, Step};

/// Costs count roughly one for an addition. The most that one stage inlines:
const STAGE_COST: usize = 128;
/// The most that is worth computing again for a second reader:
const SHARED_COST: usize = 20;
/// The most that is worth computing again for each copy that a broadcast or a gather makes:
const REPEATED_COST: usize = 6;
/// See [`Program::scatters_directly`].
const DIRECT_SLICES: u64 = 8;
/// Past this, more bindings only crowd a kernel's registers.
const MAX_BINDINGS: usize = 32;

/// A trace's steps at one plan's sizes, with the stages among them.
pub(crate) struct Program<'a> {
    pub steps: &'a [Step],
    pub capabilities: &'a Capabilities,
    /// The products that the matmul library has declined.
    pub declined: &'a [LibraryGemm],
    sizes: &'a Sizes,
    /// How many live steps read each one.
    readers: Vec<usize>,
    /// Whether each step is an input or a stage.
    realized: Vec<bool>,
    /// Whether each stage must be read from memory, and never from the kernel that computes it.
    materialized: Vec<bool>,
    /// Whether each step is a part of attention's dropout mask. That is as large as the scores, so it
    /// is inlined whatever it costs.
    in_mask: Vec<bool>,
    subtrees: Vec<Subtree>,
    /// The steps that are checks, in order.
    checks: Vec<usize>,
}

/// A step with the subtree of steps that are inlined into it.
#[derive(Clone, Default)]
pub(crate) struct Subtree {
    /// The inputs and stages that it reads.
    pub leaves: SmallVec<[usize; 6]>,
    pub cost: usize,
    /// Whether it can write to the error buffer.
    pub checks: bool,
}

impl<'a> Program<'a> {
    pub fn new(
        steps: &'a [Step],
        sizes: &'a Sizes,
        capabilities: &'a Capabilities,
        declined: &'a [LibraryGemm],
    ) -> Self {
        let mut program = Self {
            steps,
            capabilities,
            declined,
            sizes,
            readers: vec![0; steps.len()],
            realized: vec![false; steps.len()],
            materialized: vec![false; steps.len()],
            in_mask: vec![false; steps.len()],
            subtrees: vec![Subtree::default(); steps.len()],
            checks: Vec::from_iter(
                (0..steps.len()).filter(|&it| matches!(steps[it].op, Op::Check(_))),
            ),
        };
        for step in (0..steps.len()).rev() {
            if program.is_live(step) {
                program.realize_by_necessity(step);
            }
        }
        // Realising a step changes the subtrees of its earlier readers too, hence the repetition.
        while program.realize_by_cost() {}
        for (step, Step { inputs, .. }) in steps.iter().enumerate() {
            if program.is_live(step) && program.writes_in_place(step) {
                (program.materialized[step], program.materialized[inputs[0]]) = (true, true);
            }
        }
        program
    }

    pub fn size(&self, id: SizeId) -> &'a Size {
        self.sizes.get(id)
    }

    pub fn len(&self, step: usize) -> &'a Size {
        self.size(self.steps[step].len)
    }

    /// See [`Step::axes`].
    pub fn axes(&self, step: usize) -> impl DoubleEndedIterator<Item = &'a Size> + use<'a> {
        let sizes = self.sizes;
        self.steps[step].axes.iter().map(|&id| sizes.get(id))
    }

    /// [`Self::axes`] of a step that has so many.
    pub fn shape<const RANK: usize>(&self, step: usize) -> [&'a Size; RANK] {
        std::array::from_fn(|axis| self.size(self.steps[step].axes[axis]))
    }

    /// How many checks come before the one at `step`.
    fn check_number(&self, step: usize) -> usize {
        self.checks.partition_point(|&other| other < step)
    }

    pub fn is_live(&self, step: usize) -> bool {
        self.steps[step].live_out || self.readers[step] > 0
    }

    pub fn is_realized(&self, step: usize) -> bool {
        self.realized[step]
    }

    pub fn is_materialized(&self, step: usize) -> bool {
        self.materialized[step]
    }

    pub fn stages(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len())
            .filter(|&step| self.realized[step] && self.steps[step].op != Op::Input)
    }

    pub fn subtree(&self, step: usize) -> &Subtree {
        &self.subtrees[step]
    }

    pub fn max_bindings(&self) -> usize {
        self.capabilities.max_bindings.min(MAX_BINDINGS)
    }

    /// `stages` with the steps that are inlined into them, in order.
    pub fn inlined(&self, stages: &[usize]) -> Vec<usize> {
        let mut found: std::collections::BTreeSet<_> = stages.iter().copied().collect();
        let mut open = stages.to_vec();
        while let Some(step) = open.pop() {
            let inputs = self.steps[step].inputs.iter();
            open.extend(inputs.filter(|&&input| !self.realized[input] && found.insert(input)));
        }
        found.into_iter().collect()
    }

    pub fn domain(&self, step: usize) -> Option<Domain> {
        let Step { op, choice, .. } = &self.steps[step];
        let (&Op::Reduce { axes: mask, .. }, &Choice::Tiling(tiling)) = (op, choice) else {
            return None;
        };
        let axes = self.axes(step).enumerate();
        let axes = axes.map(|(axis, size)| (size.clone(), mask >> axis & 1 == 1));
        let axes = axes.collect();
        Some(Domain { axes, tiling })
    }

    /// Whether a step is a write that touches only its window, in its base's buffer, and does not
    /// choose between base and source at every element.
    pub fn writes_in_place(&self, step: usize) -> bool {
        let Step { op, inputs, .. } = &self.steps[step];
        matches!(op, Op::Write(_))
            && self.realized[inputs[0]]
            && !self.steps[inputs[0]].live_out
            && self.len(inputs[1]).upper() <= self.len(step).upper() / 2
    }

    /// Whether a step is a write in place whose base nothing else reads. It is then just a store of
    /// its source, which any kernel over that source's elements can make.
    pub fn only_stores(&self, step: usize) -> bool {
        self.writes_in_place(step) && self.readers[self.steps[step].inputs[0]] == 1
    }

    /// The step whose elements a stage's kernel computes for it.
    pub fn computed(&self, stage: usize) -> usize {
        match self.only_stores(stage) {
            true => self.steps[stage].inputs[1],
            false => stage,
        }
    }

    /// Whether a step is a scatter of so few slices that each can be compared with all later ones,
    /// as a write to a key-value cache is. It then needs no sort.
    pub fn scatters_directly(&self, step: usize) -> bool {
        let Op::Scatter { combine, .. } = self.steps[step].op else {
            return false;
        };
        let [_, _, count, _] = self.shape(step);
        let most = if combine == Combine::Replace {
            DIRECT_SLICES
        } else {
            1
        };
        count.constant().is_some_and(|count| count <= most)
    }

    fn realize_by_necessity(&mut self, step: usize) {
        let Step {
            op,
            inputs,
            live_out,
            ..
        } = &self.steps[step];
        // How many of its first inputs a kernel of its own reads from memory.
        let stored = match op {
            Op::Scatter { .. } if self.scatters_directly(step) => 1,
            Op::Attention { kind, .. } => inputs.len() - usize::from(kind.dropout),
            Op::Scatter { .. } | Op::Scan(_) | Op::ArgSort { .. } | Op::Matmul(_) => inputs.len(),
            _ => 0,
        };
        self.realized[step] |=
            *live_out || stored > 0 || matches!(op, Op::Input | Op::Reduce { .. });
        if self.steps[step].isolated {
            (self.realized[step], self.materialized[step]) = (true, true);
        }
        for (position, &input) in inputs.iter().enumerate() {
            self.readers[input] += 1;
            let is_expanded_there = matches!(
                (op, &self.steps[input].op),
                (Op::Matmul(_), Op::Dequantize(_))
            );
            self.realized[input] |= position < stored && !is_expanded_there;
            self.in_mask[input] |=
                self.in_mask[step] || (position >= stored && matches!(op, Op::Attention { .. }));
        }
        if let Op::Dequantize(_) = op {
            (self.realized[inputs[0]], self.materialized[inputs[0]]) = (true, true);
        }
        if *op == Op::Materialize && self.steps[step].dtype.is_float() {
            let mut source = inputs[0];
            while let Op::View(_) | Op::Materialize = self.steps[source].op {
                source = self.steps[source].inputs[0];
            }
            if !self.steps[source].inputs.is_empty() {
                (self.realized[source], self.materialized[source]) = (true, true);
            }
        }
    }

    /// Works out every subtree, realising the steps that should not be inlined. Says if there were any.
    fn realize_by_cost(&mut self) -> bool {
        let before = self.realized.clone();
        for step in 0..self.steps.len() {
            if !self.is_live(step) {
                continue;
            }
            let inputs = &self.steps[step].inputs;
            if let Some(&base) = inputs.first()
                && self.is_wasteful_beneath(step, base)
            {
                self.realized[base] = true;
            }
            self.subtrees[step] = self.find_subtree(step);
            // One binding is for the result, and one for the error buffer.
            while self.subtrees[step].cost > STAGE_COST
                || self.subtrees[step].leaves.len() + 2 > self.max_bindings()
            {
                let inlined = inputs.iter().filter(|&&input| !self.realized[input]);
                let size = |input: usize| {
                    self.subtrees[input].cost + 16 * self.subtrees[input].leaves.len()
                };
                let Some(&largest) = inlined.max_by_key(|&&input| size(input)) else {
                    break;
                };
                self.realized[largest] = true;
                self.subtrees[step] = self.find_subtree(step);
            }
            if self.writes_in_place(step) || self.scatters_directly(step) {
                self.realized[step] = true;
                for &other in &inputs[1..] {
                    self.realized[other] |= self.subtrees[other].leaves.contains(&inputs[0]);
                }
            }
            self.realized[step] |= self.readers[step] > 1 && self.is_worth_sharing(step);
        }
        before != self.realized
    }

    /// Whether `step` repeats costly elements of its inlined `base`, or skips ones that must be
    /// checked: a bad index is a fault whether or not its row is looked at.
    fn is_wasteful_beneath(&self, step: usize, base: usize) -> bool {
        let skips = match &self.steps[step].op {
            Op::View(layout) => layout.offset.is_some(),
            Op::Gather { .. } => true,
            _ => return false,
        };
        let repeats = self.len(step).upper() > self.len(base).upper();
        let subtree = &self.subtrees[base];
        // A normalised vector, say, which the kernel of its statistics stores at no cost.
        let spans = |&leaf: &usize| {
            self.domain(leaf)
                .is_some_and(|it| it.tiling.parts == 1 && it.total() == *self.len(base))
        };
        let is_statistic = |leaf: &usize| {
            self.len(*leaf) != self.len(base)
                && (spans(leaf) || self.subtrees[*leaf].leaves.iter().any(spans))
        };
        let is_free = !self.realized[base] && subtree.leaves.iter().any(is_statistic);
        (skips && subtree.checks) || (repeats && (subtree.cost > REPEATED_COST || is_free))
    }

    fn is_worth_sharing(&self, step: usize) -> bool {
        if let Op::View(_) = self.steps[step].op {
            return false;
        }
        let subtree = &self.subtrees[step];
        let as_large = |leaf: &&usize| self.len(**leaf).upper() >= self.len(step).upper();
        subtree.cost > SHARED_COST || subtree.leaves.iter().filter(as_large).count() > 2
    }

    fn find_subtree(&self, step: usize) -> Subtree {
        let Step { op, inputs, .. } = &self.steps[step];
        let mut subtree = Subtree {
            leaves: SmallVec::new(),
            cost: if self.in_mask[step] { 0 } else { cost(op) },
            checks: matches!(op, Op::Check(_)),
        };
        for (position, &input) in inputs.iter().enumerate() {
            if self.realized[input] {
                subtree.leaves.push(input);
            } else if matches!(op, Op::Write(_)) || !inputs[..position].contains(&input) {
                let inner = &self.subtrees[input];
                subtree.leaves.extend_from_slice(&inner.leaves);
                subtree.cost += inner.cost;
                subtree.checks |= inner.checks;
            }
        }
        subtree.leaves.sort_unstable();
        subtree.leaves.dedup();
        subtree
    }
}

fn cost(op: &Op) -> usize {
    match op {
        Op::Input | Op::Constant(_) | Op::Parameter(_) | Op::Iota => 0,
        Op::Unary(Unary::Exp | Unary::Expm1 | Unary::Log | Unary::Log1p)
        | Op::Unary(Unary::Log2 | Unary::Log10)
        | Op::Unary(Unary::Sin | Unary::Cos | Unary::Tanh | Unary::Erf)
        | Op::Binary(Binary::Pow | Binary::Rem) => 8,
        Op::Unary(Unary::Sqrt) | Op::Write(_) => 6,
        Op::Dequantize(_) => 4,
        Op::Binary(Binary::Div) | Op::Gather { .. } | Op::Check(Check::Index { .. }) => 2,
        _ => 1,
    }
}
