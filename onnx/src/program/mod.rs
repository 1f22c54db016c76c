//! A graph in the form in which it is run, which is worked out once.
//!
//! ```text
//! survey    finds all that the model needs and Lockstep lacks
//! resolve   gives each value a slot, loads the weights, and folds what is constant
//! pack      keeps quantised weights as blocks that a product expands
//! rewrite   fuses attention, and keeps quantised products in floats
//! plan      decides what is computed on the host, and when each value is dropped
//! evaluate  runs one operator, on the host or on the device
//! run       runs the steps, with their branches and loops
//! ```

mod evaluate;
mod pack;
mod plan;
mod resolve;
mod rewrite;
mod run;
mod survey;

use lockstep_core::Site;

pub(crate) use resolve::resolve;
pub(crate) use run::run;

use crate::ops::{Attributes, Link, Operator};
use crate::value::Value;
use evaluate::Memo;

/// Where a run keeps one value. No two values of a model share one, in whichever subgraphs.
type Slot = usize;

pub(crate) struct Program {
    main: Block,
    /// For each slot, whether the host will need its elements, or those of what follows from it.
    wanted: Vec<bool>,
}

/// A graph or a subgraph.
#[derive(Default)]
struct Block {
    inputs: Vec<Slot>,
    steps: Vec<Step>,
    outputs: Vec<Operand>,
}

#[derive(Clone)]
enum Operand {
    Slot(Slot),
    Constant(Value),
}

impl Operand {
    fn slot(&self) -> Option<Slot> {
        match self {
            Self::Slot(slot) => Some(*slot),
            Self::Constant(_) => None,
        }
    }
}

/// A node.
struct Step {
    action: Action,
    /// Names the node, in errors, in parity's reports and in profiles.
    site: Site,
    attributes: Attributes,
    inputs: Vec<Operand>,
    outputs: Vec<Option<Slot>>,
    /// The slots that no later step reads. A tensor that is still held would have to be stored.
    dropped: Vec<Slot>,
    memo: Memo,
}

enum Action {
    Operator(&'static Operator),
    /// The product of attention's weights and its values, with how the weights were made.
    Attention(Vec<Link>),
    /// The branch for true, and that for false.
    If([Block; 2]),
    Loop([Block; 1]),
    Scan([Block; 1]),
}

impl Step {
    fn name(&self) -> &'static str {
        match self.action {
            Action::Operator(operator) => operator.name,
            Action::Attention(_) => "Attention",
            Action::If(_) => "If",
            Action::Loop(_) => "Loop",
            Action::Scan(_) => "Scan",
        }
    }

    /// Whether it reads nothing of its input but the shape.
    fn only_measures(&self) -> bool {
        matches!(self.name(), "Shape" | "Size")
    }

    fn blocks(&self) -> &[Block] {
        match &self.action {
            Action::If(blocks) => blocks,
            Action::Loop(blocks) | Action::Scan(blocks) => blocks,
            Action::Operator(_) | Action::Attention(_) => &[],
        }
    }

    /// Calls `action` on every slot that it reads, or that its subgraphs do.
    fn reads(&self, action: &mut dyn FnMut(Slot)) {
        let results = self.blocks().iter().flat_map(|block| &block.outputs);
        let operands = self.inputs.iter().chain(results);
        operands.filter_map(Operand::slot).for_each(&mut *action);
        for step in self.blocks().iter().flat_map(|block| &block.steps) {
            step.reads(action);
        }
    }
}
