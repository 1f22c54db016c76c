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
use crate::graph::{Binary, Check, Unary};
use crate::library::LibraryGemm;
use crate::size::Size;
use crate::trace::{Choice, Op, SizeId, Sizes, Step};

/// Costs count roughly one for an addition. The most that one stage inlines:
const STAGE_COST: usize = 128;
/// The most that is worth computing again for a second reader:
const SHARED_COST: usize = 20;
/// The most that is worth computing again for each copy that a broadcast or a gather makes:
const REPEATED_COST: usize = 6;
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

    /// The same, for a step that has so many.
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

    fn realize_by_necessity(&mut self, step: usize) {
        let Step {
            op,
            inputs,
            live_out,
            ..
        } = &self.steps[step];
        let opaque = matches!(
            op,
            Op::Scatter { .. }
                | Op::Scan(_)
                | Op::ArgSort { .. }
                | Op::Matmul
                | Op::Attention { .. }
        );
        self.realized[step] |= *live_out || opaque || matches!(op, Op::Input | Op::Reduce { .. });
        if self.steps[step].isolated {
            (self.realized[step], self.materialized[step]) = (true, true);
        }
        for &input in inputs {
            self.readers[input] += 1;
            self.realized[input] |= opaque;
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
            if self.writes_in_place(step) {
                self.realized[step] = true;
                self.realized[inputs[1]] |= self.subtrees[inputs[1]].leaves.contains(&inputs[0]);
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
        (skips && subtree.checks) || (repeats && subtree.cost > REPEATED_COST)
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
            cost: cost(op),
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
        Op::Binary(Binary::Div) | Op::Gather { .. } | Op::Check(Check::Index { .. }) => 2,
        _ => 1,
    }
}
