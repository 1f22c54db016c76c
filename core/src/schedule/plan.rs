//! A scheduled graph. It names slots and parameters, so it serves any run of the same structure.

use std::ops::Range;

use smallvec::SmallVec;

use super::Origin;
use crate::backend::{BufferId, Command, KernelId, LibraryMatmul};
use crate::ir::Argument;
use crate::kernels::Offset;
use crate::size::Size;

#[derive(Default)]
pub(crate) struct Plan {
    pub slots: Vec<Slot>,
    /// Each kept result's step, with the slot that ends up holding it.
    pub outputs: Vec<(usize, usize)>,
    pub actions: Vec<Action>,
    /// Every result that reaches memory, in order.
    pub stores: Vec<Store>,
    /// What each group's actions compute.
    pub origins: Vec<Origin>,
    /// The slots that the actions bind, end to end. `None` is the error record.
    pub(super) bindings: Vec<Option<usize>>,
    pub(super) fills: Vec<Fill>,
    pub(super) parameter_words: usize,
}

/// One buffer, for the length of a run. It may hold several results in turn.
pub(crate) enum Slot {
    /// That of the input at this step.
    Input(usize),
    /// One from the pool.
    Fresh(Room),
}

/// How large a slot must be.
pub(crate) struct Room {
    /// The pool's size class for the upper end of the plan's buckets.
    pub(super) class: u64,
    /// The bytes of each result that it holds in turn.
    pub(super) tenants: Vec<Size>,
}

impl Room {
    /// A small slot has one size in every run, so that a loop over changing sizes keeps its
    /// buffers. A large one takes no more than this run needs.
    pub fn bytes(&self, variables: &[u64]) -> u64 {
        if self.class <= 1 << 20 {
            return self.class;
        }
        let needs = self
            .tenants
            .iter()
            .map(|bytes| bytes.evaluate(|variable| variables[variable.id]));
        needs.max().unwrap_or(self.class)
    }
}

pub(crate) struct Store {
    pub step: usize,
    pub slot: usize,
    /// The actions that compute it. Other results may share them.
    pub actions: Range<usize>,
}

pub(crate) struct Action {
    /// The step that answers for a failure.
    pub step: usize,
    /// Whether the actions before it have given the device enough to do at once.
    pub(super) starts_submission: bool,
    pub(super) bindings: Range<usize>,
    pub(super) work: Work,
}

impl Action {
    /// Its kernel's position among the plan's, unless the matmul library does it.
    pub fn kernel(&self) -> Option<usize> {
        match self.work {
            Work::Kernel { kernel, .. } => Some(kernel),
            Work::Library(..) => None,
        }
    }
}

pub(super) enum Work {
    Kernel {
        /// Its position among the plan's kernels.
        kernel: usize,
        grid: [u32; 2],
        /// Where its parameters start, in bytes.
        parameters: Option<u64>,
    },
    /// It binds the two factors, the result, the workspace and any bias.
    Library(Box<LibraryMatmul>, [Option<Offset>; 2]),
}

/// Where one argument goes in the parameter buffer.
pub(super) struct Fill {
    pub argument: Argument,
    pub word: usize,
    pub wide: bool,
}

/// All that differs between two runs of a plan.
#[derive(Default)]
pub(crate) struct Run<'a> {
    pub variables: &'a [u64],
    pub scalars: &'a [u64],
    pub first_ticket: u32,
    pub slots: &'a [BufferId],
    pub record: Option<BufferId>,
    pub parameters: Option<BufferId>,
}

impl Run<'_> {
    fn value(&self, argument: Argument) -> u64 {
        match argument {
            Argument::Fixed(value) => value,
            Argument::Variable(id) => self.variables[id],
            Argument::Scalar(position) => self.scalars[position],
            Argument::Ticket(position) => u64::from(self.first_ticket) + position as u64,
        }
    }

    /// Gives a product's factors their offsets in this run.
    fn place(&self, call: &mut LibraryMatmul, offsets: &[Option<Offset>; 2]) {
        let elements = |offset: Offset| offset.scale * self.value(offset.argument);
        [call.left.offset, call.right.offset] = offsets.map(|offset| offset.map_or(0, elements));
    }
}

impl Plan {
    /// Its products that the matmul library does not `accept` in this run, as the scheduler knows
    /// them: with no offsets, and no work to follow.
    pub fn declined(
        &self,
        run: &Run,
        mut accept: impl FnMut(&LibraryMatmul) -> bool,
    ) -> Vec<LibraryMatmul> {
        let declined = self.actions.iter().filter_map(|action| {
            let Work::Library(call, offsets) = &action.work else {
                return None;
            };
            let mut placed = (**call).clone();
            run.place(&mut placed, offsets);
            (!accept(&placed)).then(|| LibraryMatmul {
                finish: None,
                ..(**call).clone()
            })
        });
        declined.collect()
    }

    /// Cuts a range of actions into those that the back end is given at once.
    pub fn submissions(&self, actions: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let chunks = self.actions[actions.clone()].chunk_by(|_, next| !next.starts_submission);
        chunks.scan(actions.start, |start, chunk| {
            *start += chunk.len();
            Some(*start - chunk.len()..*start)
        })
    }

    /// Whether it stores anything in the buffer of an input.
    pub fn overwrites_an_input(&self) -> bool {
        let is_input = |store: &Store| matches!(self.slots[store.slot], Slot::Input(_));
        self.stores.iter().any(is_input)
    }

    /// The contents of the parameter buffer.
    pub fn parameters(&self, run: &Run) -> Vec<u32> {
        let mut words = vec![0; self.parameter_words];
        for fill in &self.fills {
            let value = run.value(fill.argument);
            words[fill.word] = value as u32;
            if fill.wide {
                words[fill.word + 1] = (value >> 32) as u32;
            }
        }
        words
    }

    /// The buffers that [`Plan::commands`] borrow.
    pub fn bindings(&self, run: &Run) -> SmallVec<[BufferId; 16]> {
        let buffer = |binding: &Option<usize>| binding.map(|slot| run.slots[slot]).or(run.record);
        self.bindings.iter().filter_map(buffer).collect()
    }

    pub fn commands<'a>(
        &self,
        run: &Run,
        kernels: &[KernelId],
        bindings: &'a [BufferId],
    ) -> Vec<Command<'a>> {
        let command = |action: &Action| {
            let buffers = &bindings[action.bindings.clone()];
            match &action.work {
                &Work::Kernel {
                    kernel,
                    grid,
                    parameters,
                } => Command::Kernel {
                    kernel: kernels[kernel],
                    grid,
                    buffers,
                    parameters: run.parameters.zip(parameters),
                },
                Work::Library(call, offsets) => {
                    let mut call = call.clone();
                    run.place(&mut call, offsets);
                    (call.left.buffer, call.right.buffer) = (buffers[0], buffers[1]);
                    (call.out, call.workspace) = (buffers[2], buffers[3]);
                    if let Some(finish) = &mut call.finish {
                        finish.bias = buffers[4];
                    }
                    Command::Matmul(call)
                }
            }
        };
        self.actions.iter().map(command).collect()
    }

    /// The first step that launches the kernel at this position.
    pub fn step_of_kernel(&self, position: usize) -> usize {
        let mut actions = self.actions.iter();
        let first = actions.find(|action| action.kernel() == Some(position));
        first.map_or(0, |action| action.step)
    }
}
