//! A compiled graph. It names slots and parameters, so it serves any run of the same structure.

mod assemble;
mod command;
mod cost;
mod work;

use std::ops::Range;

use smallvec::SmallVec;

pub use assemble::{TooLarge, size_class};
pub use command::{BufferId, Command, KernelId, MAX_PARAMETER_BYTES, PARAMETER_ALIGNMENT};
pub use cost::Origin;

use crate::ir::Argument;
use crate::kernels::Offset;
use crate::library::LibraryGemm;
use crate::size::Size;

/// Launches in order, with the buffers that they bind. Steps are those of its trace.
#[derive(Default)]
pub struct Plan {
    /// The buffers that a run needs.
    pub slots: Vec<Slot>,
    /// The step of each live-out result, with the slot that ends up holding it.
    pub outputs: Vec<(usize, usize)>,
    /// One for each command of a run.
    pub actions: Vec<Action>,
    /// Every result that reaches memory, in order.
    pub stores: Vec<Store>,
    /// What each group's actions compute.
    pub origins: Vec<Origin>,
    /// The slots that the actions bind, end to end. `None` is the error buffer.
    bindings: Vec<Option<usize>>,
    parameter_bindings: Vec<ParameterBinding>,
    parameter_words: usize,
}

/// One buffer, for the length of a run.
pub enum Slot {
    /// That of the input at this step.
    Input(usize),
    /// One from the pool.
    Fresh(Temporary),
}

/// A buffer that holds several results, one after another.
pub struct Temporary {
    /// The size class for the upper end of the plan's buckets.
    class: u64,
    /// The bytes of each result that it holds.
    aliases: Vec<Size>,
}

impl Temporary {
    /// A small slot has one size in every run, so that a loop over changing sizes keeps its
    /// buffers. A large one takes no more than this run needs.
    pub fn bytes(&self, variables: &[u64]) -> u64 {
        if self.class <= 1 << 20 {
            return self.class;
        }
        let needs = self
            .aliases
            .iter()
            .map(|bytes| bytes.evaluate(|variable| variables[variable.id]));
        needs.max().unwrap_or(self.class)
    }
}

/// A result that reaches memory.
pub struct Store {
    /// Which one.
    pub step: usize,
    /// Where.
    pub slot: usize,
    /// The actions that compute it. Other results may share them.
    pub actions: Range<usize>,
}

/// A launch of a kernel, or a call of the library.
pub struct Action {
    /// The step that answers for a failure.
    pub step: usize,
    /// Whether the actions before it have given the device enough to do at once.
    starts_submission: bool,
    bindings: Range<usize>,
    work: Work,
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

enum Work {
    Kernel {
        /// Its position among the plan's kernels.
        kernel: usize,
        grid: [u32; 2],
        /// Where its parameters start, in bytes.
        parameters: Option<u64>,
    },
    /// With the offsets of A and B.
    Library(Box<LibraryGemm>, [Option<Offset>; 2]),
}

/// Where one argument goes in the parameter buffer.
struct ParameterBinding {
    argument: Argument,
    word: usize,
    is_64_bits: bool,
}

/// All that differs between two runs of a plan.
#[derive(Default)]
pub struct Run<'a> {
    /// What [`Sizes::bind`](crate::Sizes::bind) gave.
    pub variables: &'a [u64],
    /// The trace's.
    pub scalars: &'a [u64],
    /// The id of the trace's first check.
    pub first_check: u32,
    /// The buffer for each slot.
    pub slots: &'a [BufferId],
    /// The error buffer, if the trace has checks.
    pub errors: Option<BufferId>,
    /// The buffer that holds [`Plan::parameters`], unless there are none.
    pub parameters: Option<BufferId>,
}

impl Run<'_> {
    fn value(&self, argument: Argument) -> u64 {
        match argument {
            Argument::Fixed(value) => value,
            Argument::Variable(id) => self.variables[id],
            Argument::Scalar(position) => self.scalars[position],
            Argument::CheckId(position) => u64::from(self.first_check) + position as u64,
        }
    }

    /// `call`, with its operands' offsets in this run.
    fn place(&self, call: &LibraryGemm, offsets: &[Option<Offset>; 2]) -> LibraryGemm {
        let elements = |offset: Offset| offset.scale * self.value(offset.argument());
        let mut call = call.clone();
        [call.a.offset, call.b.offset] = offsets.map(|offset| offset.map_or(0, elements));
        call
    }
}

impl Plan {
    /// Its products that the library does not `accept` in this run, as [`Plan::build`] knows them:
    /// with no offsets and no epilogue.
    pub fn declined(
        &self,
        run: &Run,
        mut accept: impl FnMut(&LibraryGemm) -> bool,
    ) -> Vec<LibraryGemm> {
        let declined = self.actions.iter().filter_map(|action| {
            let Work::Library(call, offsets) = &action.work else {
                return None;
            };
            (!accept(&run.place(call, offsets))).then(|| LibraryGemm {
                epilogue: None,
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
        for binding in &self.parameter_bindings {
            let value = run.value(binding.argument);
            words[binding.word] = value as u32;
            if binding.is_64_bits {
                words[binding.word + 1] = (value >> 32) as u32;
            }
        }
        words
    }

    /// The buffers that [`Plan::commands`] borrow.
    pub fn bindings(&self, run: &Run) -> SmallVec<[BufferId; 16]> {
        let buffer = |binding: &Option<usize>| binding.map(|slot| run.slots[slot]).or(run.errors);
        self.bindings.iter().filter_map(buffer).collect()
    }

    /// The run's commands. `kernels` has the id of each kernel that came with the plan.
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
                Work::Library(call, offsets) => Command::Gemm {
                    call: Box::new(run.place(call, offsets)),
                    buffers,
                },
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
