//! Chooses the stages: the steps that a kernel computes once, under their own name.
//!
//! Every other step is inlined, as an expression, into each stage that reads it.

use smallvec::SmallVec;

use super::{Domain, Op, SizeId, Sizes, Step};
use crate::backend::{Capabilities, LibraryMatmul};
use crate::graph::{Binary, Unary};
use crate::size::Size;

/// Costs count roughly one for an addition. The most that one stage inlines:
const STAGE_COST: usize = 128;
/// The most that is worth computing again for a second reader:
const SHARED_COST: usize = 20;
/// The most that is worth computing again for each copy that a broadcast or a gather makes:
const REPEATED_COST: usize = 6;
/// Past this, more bindings only crowd a kernel's registers.
const MAX_BINDINGS: usize = 32;

pub(crate) struct Program<'a> {
    pub steps: &'a [Step],
    pub capabilities: &'a Capabilities,
    /// The products that the matmul library has declined.
    pub(super) declined: &'a [LibraryMatmul],
    sizes: &'a Sizes,
    /// How many live steps read each one.
    readers: Vec<usize>,
    /// Whether each step is an input or a stage.
    named: Vec<bool>,
    /// Whether each stage must be read from memory, and never from the kernel that computes it.
    sealed: Vec<bool>,
    cones: Vec<Cone>,
}

/// A step with all that is inlined into it.
#[derive(Clone, Default)]
pub(crate) struct Cone {
    /// The inputs and stages that it reads.
    pub leaves: SmallVec<[usize; 6]>,
    pub cost: usize,
    /// Whether it can write to the error record.
    pub checks: bool,
}

impl<'a> Program<'a> {
    pub fn new(
        steps: &'a [Step],
        sizes: &'a Sizes,
        capabilities: &'a Capabilities,
        declined: &'a [LibraryMatmul],
    ) -> Self {
        let mut program = Self {
            steps,
            capabilities,
            declined,
            sizes,
            readers: vec![0; steps.len()],
            named: vec![false; steps.len()],
            sealed: vec![false; steps.len()],
            cones: vec![Cone::default(); steps.len()],
        };
        for step in (0..steps.len()).rev() {
            if program.is_live(step) {
                program.name_by_necessity(step);
            }
        }
        // Naming a step changes the cones of its earlier readers too, hence the repetition.
        while program.name_by_cost() {}
        program
    }

    pub fn size(&self, id: SizeId) -> &'a Size {
        &self.sizes[id]
    }

    pub fn len(&self, step: usize) -> &'a Size {
        self.size(self.steps[step].len)
    }

    pub fn is_live(&self, step: usize) -> bool {
        self.steps[step].kept || self.readers[step] > 0
    }

    pub fn is_named(&self, step: usize) -> bool {
        self.named[step]
    }

    pub fn is_sealed(&self, step: usize) -> bool {
        self.sealed[step]
    }

    pub fn stages(&self) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(|&step| self.named[step] && self.steps[step].op != Op::Input)
    }

    pub fn cone(&self, step: usize) -> &Cone {
        &self.cones[step]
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
            open.extend(inputs.filter(|&&input| !self.named[input] && found.insert(input)));
        }
        found.into_iter().collect()
    }

    pub fn domain(&self, step: usize) -> Option<Domain> {
        let Op::Reduce { axes, tiling, .. } = &self.steps[step].op else {
            return None;
        };
        let axes = axes
            .iter()
            .map(|&(size, reduced)| (self.size(size).clone(), reduced));
        Some(Domain {
            axes: axes.collect(),
            tiling: *tiling,
        })
    }

    /// Whether a step is a write that touches only its window, in its base's buffer, and does not
    /// choose between base and source at every element.
    pub fn writes_in_place(&self, step: usize) -> bool {
        let Step { op, inputs, .. } = &self.steps[step];
        matches!(op, Op::Write { .. })
            && self.named[inputs[0]]
            && !self.steps[inputs[0]].kept
            && self.len(inputs[1]).upper() <= self.len(step).upper() / 2
    }

    fn name_by_necessity(&mut self, step: usize) {
        let Step {
            op, inputs, kept, ..
        } = &self.steps[step];
        let opaque = matches!(
            op,
            Op::Scatter(..) | Op::Scan(..) | Op::ArgSort(..) | Op::Matmul(_) | Op::Attend(..)
        );
        self.named[step] |= *kept || opaque || matches!(op, Op::Input | Op::Reduce { .. });
        if self.steps[step].isolated {
            (self.named[step], self.sealed[step]) = (true, true);
        }
        for &input in inputs {
            self.readers[input] += 1;
            self.named[input] |= opaque;
        }
        if *op == Op::Settle && self.steps[step].dtype.is_float() {
            let mut source = inputs[0];
            while let Op::View(_) | Op::Settle = self.steps[source].op {
                source = self.steps[source].inputs[0];
            }
            if !self.steps[source].inputs.is_empty() {
                (self.named[source], self.sealed[source]) = (true, true);
            }
        }
    }

    /// Works out every cone, naming the steps that should not be inlined. Says if there were any.
    fn name_by_cost(&mut self) -> bool {
        let before = self.named.clone();
        for step in 0..self.steps.len() {
            if !self.is_live(step) {
                continue;
            }
            let inputs = &self.steps[step].inputs;
            if let Some(&base) = inputs.first()
                && self.is_wasteful_beneath(step, base)
            {
                self.named[base] = true;
            }
            self.cones[step] = self.find_cone(step);
            // One binding is for the result, and one for the error record.
            while self.cones[step].cost > STAGE_COST
                || self.cones[step].leaves.len() + 2 > self.max_bindings()
            {
                let inlined = inputs.iter().filter(|&&input| !self.named[input]);
                let size =
                    |input: usize| self.cones[input].cost + 16 * self.cones[input].leaves.len();
                let Some(&largest) = inlined.max_by_key(|&&input| size(input)) else {
                    break;
                };
                self.named[largest] = true;
                self.cones[step] = self.find_cone(step);
            }
            if self.writes_in_place(step) {
                self.named[step] = true;
                self.named[inputs[1]] |= self.cones[inputs[1]].leaves.contains(&inputs[0]);
            }
            self.named[step] |= self.readers[step] > 1 && self.is_worth_sharing(step);
        }
        before != self.named
    }

    /// Whether `step` repeats costly elements of its inlined `base`, or skips ones that must be
    /// checked: a bad index is a fault whether or not its row is looked at.
    fn is_wasteful_beneath(&self, step: usize, base: usize) -> bool {
        let skips = match &self.steps[step].op {
            Op::View(window) => window.offset.is_some(),
            Op::Gather(_) => true,
            _ => return false,
        };
        let repeats = self.len(step).upper() > self.len(base).upper();
        let cone = &self.cones[base];
        (skips && cone.checks) || (repeats && cone.cost > REPEATED_COST)
    }

    fn is_worth_sharing(&self, step: usize) -> bool {
        if let Op::View(_) = self.steps[step].op {
            return false;
        }
        let cone = &self.cones[step];
        let as_large = |leaf: &&usize| self.len(**leaf).upper() >= self.len(step).upper();
        cone.cost > SHARED_COST || cone.leaves.iter().filter(as_large).count() > 2
    }

    fn find_cone(&self, step: usize) -> Cone {
        let Step { op, inputs, .. } = &self.steps[step];
        let mut cone = Cone {
            leaves: SmallVec::new(),
            cost: cost(op),
            checks: matches!(op, Op::CheckIndex { .. } | Op::CheckDivisor { .. }),
        };
        for (position, &input) in inputs.iter().enumerate() {
            if self.named[input] {
                cone.leaves.push(input);
            } else if matches!(op, Op::Write { .. }) || !inputs[..position].contains(&input) {
                let inner = &self.cones[input];
                cone.leaves.extend_from_slice(&inner.leaves);
                cone.cost += inner.cost;
                cone.checks |= inner.checks;
            }
        }
        cone.leaves.sort_unstable();
        cone.leaves.dedup();
        cone
    }
}

fn cost(op: &Op) -> usize {
    match op {
        Op::Input | Op::Constant(_) | Op::Parameter(_) | Op::Iota => 0,
        Op::Unary(Unary::Exp | Unary::Expm1 | Unary::Log | Unary::Log1p)
        | Op::Unary(Unary::Log2 | Unary::Log10)
        | Op::Unary(Unary::Sin | Unary::Cos | Unary::Tanh | Unary::Erf)
        | Op::Binary(Binary::Pow | Binary::Rem) => 8,
        Op::Unary(Unary::Sqrt) | Op::Write { .. } => 6,
        Op::Binary(Binary::Div) | Op::Gather(_) | Op::CheckIndex { .. } => 2,
        _ => 1,
    }
}
