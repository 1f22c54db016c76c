//! Lowers each group in turn, and gives each result a slot.
//!
//! A slot is free again after its last reader. A result takes the very slot that it is computed
//! from when nothing else can read the old value, and each thread reads only what it overwrites.

use rustc_hash::FxHashMap;

use super::{
    Action, Origin, PARAMETER_ALIGNMENT, ParameterBinding, Plan, Slot, Store, Temporary, Work, work,
};
use crate::Capabilities;
use crate::graph::{Graph, Label};
use crate::ir::passes::legalize;
use crate::ir::{ExprKind, Kernel, Launch, Number, Operand};
use crate::kernels::Routine;
use crate::library::{LibraryEpilogue, LibraryGemm};
use crate::lower::{self, Job, Output, Title};
use crate::schedule::{Group, KernelKind, fuse};
use crate::size::Size;
use crate::stages::{Probe, Program};
use crate::trace::{Op, Sizes, Trace};

/// A step's result does not fit in one of the device's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// Which.
    pub step: usize,
    /// Its size.
    pub bytes: u64,
}

type Result<T> = std::result::Result<T, TooLarge>;

/// The size of the buffer that serves a request: a power of two up to 1 MiB, and from there one
/// of eight steps between powers of two. Never more than `limit`, a multiple of 256.
pub fn size_class(bytes: u64, limit: u64) -> u64 {
    let bytes = bytes.min(limit);
    let class = match bytes <= 1 << 20 {
        true => bytes.max(256).next_power_of_two(),
        false => bytes.next_multiple_of(1 << (bytes.ilog2() - 3)),
    };
    class.min(limit)
}

impl Plan {
    /// The plan for a trace of `graph`, and the distinct kernels that it launches. The library is
    /// not given the products that it has `declined`.
    pub fn build(
        graph: &Graph,
        trace: &Trace,
        sizes: &Sizes,
        capabilities: &Capabilities,
        declined: &[LibraryGemm],
    ) -> Result<(Self, Vec<Kernel>)> {
        let program = Program::new(&trace.steps, sizes, capabilities, declined);
        let groups = fuse(&program);
        let label = |&node: &usize| graph.nodes[node].label;
        let mut assembler = Assembler {
            program: &program,
            labels: trace.nodes.iter().map(label).collect(),
            last_reader: vec![None; trace.steps.len()],
            slot_of: vec![None; trace.steps.len()],
            free: Vec::new(),
            current: 0,
            plan: Self::default(),
            kernels: Vec::new(),
            legalized: FxHashMap::default(),
            unsubmitted: 0,
        };
        for (current, group) in groups.iter().enumerate() {
            for input in group.inputs(&program) {
                assembler.last_reader[input] = Some(current);
            }
        }
        for group in &groups {
            assembler.group(group)?;
            assembler.current += 1;
        }
        Ok((assembler.plan, assembler.kernels))
    }
}

struct Assembler<'a> {
    program: &'a Program<'a>,
    labels: Vec<Label>,
    /// The position of the last group that reads each step from memory.
    last_reader: Vec<Option<usize>>,
    slot_of: Vec<Option<usize>>,
    free: Vec<usize>,
    current: usize,
    plan: Plan,
    kernels: Vec<Kernel>,
    /// The position among `kernels`, and the grid, of each kernel and count of workgroups so far.
    /// An unrolled loop launches the same few again and again.
    legalized: FxHashMap<(Kernel, u64), (usize, [u32; 2])>,
    /// The work of the actions since the last that starts a submission.
    unsubmitted: u64,
}

impl Assembler<'_> {
    fn group(&mut self, group: &Group) -> Result<()> {
        let program = self.program;
        let inputs = group.inputs(program);
        for &input in &inputs {
            if self.slot_of[input].is_none() {
                self.check_size(input, self.bytes(input).upper())?;
                self.slot_of[input] = Some(self.plan.slots.len());
                self.plan.slots.push(Slot::Input(input));
            }
        }
        let mut dying = inputs;
        dying.retain(|&input| {
            self.last_reader[input] == Some(self.current) && !program.steps[input].live_out
        });

        let mut outputs = Vec::new();
        for &stage in &group.stages {
            if !program.steps[stage].live_out && self.last_reader[stage].is_none() {
                continue;
            }
            let overwrites = self.overwritable(group, stage, &dying);
            dying.retain(|&input| Some(input) != overwrites);
            let slot = match overwrites {
                Some(input) => self.slot(input),
                None => self.take_slot(stage, self.bytes(stage))?,
            };
            self.slot_of[stage] = Some(slot);
            if program.steps[stage].live_out {
                self.plan.outputs.push((stage, slot));
            }
            outputs.push(Output {
                stage,
                dtype: program.steps[stage].dtype,
                overwrites,
            });
        }

        let first_action = self.plan.actions.len();
        let last = group.stages[group.stages.len() - 1];
        let steps = program.inlined(&group.stages);
        if let KernelKind::Library(product, epilogue) = group.kind {
            self.library(product, epilogue, last)?;
        } else {
            let job = Job {
                program,
                group,
                outputs: &outputs,
                title: self.title(&steps),
                steps: &steps,
            };
            self.routine(group, last, lower::lower(&job))?;
        }
        let actions = first_action..self.plan.actions.len();
        for output in &outputs {
            self.plan.stores.push(Store {
                step: output.stage,
                slot: self.slot(output.stage),
                actions: actions.clone(),
            });
        }
        self.plan.origins.push(Origin {
            actions,
            steps,
            outputs,
        });
        for input in dying {
            self.free.push(self.slot(input));
        }
        Ok(())
    }

    /// The dying input whose slot `stage` can be written into.
    fn overwritable(&self, group: &Group, stage: usize, dying: &[usize]) -> Option<usize> {
        let program = self.program;
        let step = &program.steps[stage];
        match (&group.kind, &step.op) {
            _ if program.only_stores(stage) => Some(step.inputs[0]),
            (KernelKind::Standalone, Op::Write(_) | Op::Scatter { .. }) => {
                let (base, others) = step.inputs.split_first()?;
                (dying.contains(base) && !others.contains(base)).then_some(*base)
            }
            (KernelKind::Pointwise(len), _) => {
                let alike = |&&input: &&usize| {
                    program.steps[input].dtype == step.dtype && program.len(input) == len
                };
                let mut candidates: Vec<_> = dying.iter().filter(alike).copied().collect();
                // A weight that returns to its own buffer keeps the back end's bindings valid.
                candidates.sort_by_key(|input| !program.subtree(stage).leaves.contains(input));
                candidates.into_iter().find(|&input| {
                    let mut probe = Probe::new(program);
                    let own = probe.position(len);
                    let mut reads = group
                        .stages
                        .iter()
                        .flat_map(|&stage| probe.reads(stage, None, &own));
                    reads.all(|(leaf, index)| leaf != input || index == own)
                })
            }
            _ => None,
        }
    }

    /// Has the library compute the product at `step`, and store it as `result`.
    fn library(
        &mut self,
        step: usize,
        epilogue: Option<(LibraryEpilogue, usize)>,
        result: usize,
    ) -> Result<()> {
        let program = self.program;
        let (Some(mut call), Some(library)) =
            (program.library_call(step), &program.capabilities.library)
        else {
            unreachable!("the library takes this product");
        };
        call.epilogue = epilogue.map(|(epilogue, _)| epilogue);
        let workspace = self.take_slot(step, library.workspace_bytes.into())?;
        let tensors = program.steps[step].inputs.iter().chain([&result]);
        let bias = epilogue.map(|(_, bias)| self.slot(bias));
        let slots = (tensors.map(|&step| self.slot(step)).chain([workspace])).chain(bias);
        let offsets = [0, 1].map(|side| program.steps[step].operands()[side].offset);
        let work = Work::Library(Box::new(call), offsets);
        self.act(step, slots.map(Some).collect(), work, 0);
        self.free.push(workspace);
        Ok(())
    }

    fn routine(&mut self, group: &Group, step: usize, routine: Routine) -> Result<()> {
        let scratch = routine
            .scratch
            .iter()
            .map(|&bytes| self.take_slot(step, bytes.into()));
        let scratch = scratch.collect::<Result<Vec<_>>>()?;
        for launch in routine.launches {
            let slots = launch.operands.iter().map(|operand| match *operand {
                Operand::Node(step) => Some(self.slot(step)),
                Operand::Scratch(position) => Some(scratch[position]),
                Operand::ErrorBuffer => None,
            });
            let slots: Vec<_> = slots.collect();
            let amount = self.program.work(group, &launch);
            let most = self.program.capabilities.max_launch_work;
            for (launch, amount) in work::divide(launch, amount, most) {
                let work = self.launch(launch);
                self.act(step, slots.clone(), work, amount);
            }
        }
        self.free.extend(scratch);
        Ok(())
    }

    fn launch(&mut self, launch: Launch) -> Work {
        let words = launch.kernel.parameter_words as usize;
        let known = self.legalized.entry((launch.kernel, launch.workgroups));
        let &mut (kernel, grid) = known.or_insert_with_key(|(kernel, workgroups)| {
            let (kernel, grid) = legalize(kernel.clone(), *workgroups, self.program.capabilities);
            self.kernels.push(kernel);
            (self.kernels.len() - 1, grid)
        });
        let start = self.plan.parameter_words;
        for (argument, parameter) in launch.arguments {
            if let ExprKind::Parameter(word) = *parameter.kind() {
                self.plan.parameter_bindings.push(ParameterBinding {
                    argument,
                    word: start + word as usize,
                    is_64_bits: matches!(parameter.number(), Number::I64 | Number::F64),
                });
            }
        }
        self.plan.parameter_words += words.next_multiple_of(PARAMETER_ALIGNMENT as usize / 4);
        Work::Kernel {
            kernel,
            grid,
            parameters: (words > 0).then_some(4 * start as u64),
        }
    }

    fn act(&mut self, step: usize, slots: Vec<Option<usize>>, work: Work, amount: u64) {
        self.unsubmitted = self.unsubmitted.saturating_add(amount);
        let most = self.program.capabilities.max_launch_work;
        let starts_submission = most.is_some_and(|most| self.unsubmitted > most);
        if starts_submission {
            self.unsubmitted = amount;
        }
        let start = self.plan.bindings.len();
        self.plan.bindings.extend(slots);
        self.plan.actions.push(Action {
            step,
            starts_submission,
            bindings: start..self.plan.bindings.len(),
            work,
        });
    }

    /// Views and scalars are left out, unless they are all there is.
    fn title(&self, steps: &[usize]) -> Title {
        let computes = |&&step: &&usize| self.program.steps[step].computes();
        let mut computing: Vec<_> = steps.iter().filter(computes).collect();
        if computing.is_empty() {
            computing.extend(steps.last());
        }
        Title::new(computing.into_iter().map(|&step| self.labels[step]))
    }

    fn slot(&self, step: usize) -> usize {
        self.slot_of[step].unwrap_or_else(|| unreachable!("a group follows those that it reads"))
    }

    fn take_slot(&mut self, step: usize, bytes: Size) -> Result<usize> {
        self.check_size(step, bytes.upper())?;
        let class = size_class(bytes.upper(), self.program.capabilities.max_buffer_bytes);
        for (position, &slot) in self.free.iter().enumerate().rev() {
            if let Slot::Fresh(temporary) = &mut self.plan.slots[slot]
                && temporary.class == class
            {
                temporary.aliases.push(bytes);
                return Ok(self.free.remove(position));
            }
        }
        let aliases = vec![bytes];
        self.plan
            .slots
            .push(Slot::Fresh(Temporary { class, aliases }));
        Ok(self.plan.slots.len() - 1)
    }

    fn bytes(&self, step: usize) -> Size {
        self.program.len(step) * &Size::from(self.program.steps[step].dtype.size() as u64)
    }

    fn check_size(&self, step: usize, bytes: u64) -> Result<()> {
        match bytes <= self.program.capabilities.max_buffer_bytes {
            true => Ok(()),
            false => Err(TooLarge { step, bytes }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_fit_and_are_at_most_an_eighth_apart_above_a_mebibyte() {
        let mut bytes = (1 << 20) + 1;
        while bytes < 1 << 40 {
            let class = size_class(bytes, u64::MAX / 2);
            assert!(class >= bytes && class.is_multiple_of(256));
            assert!(class - (bytes - 1) <= (bytes - 1) / 8);
            bytes = class + 1;
        }
    }

    #[test]
    fn a_class_never_passes_the_limit() {
        let limit = (1 << 31) - 256;
        assert_eq!(size_class(limit - 1000, limit), limit);
        assert_eq!(size_class(1, limit), 256);
    }
}
