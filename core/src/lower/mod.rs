//! Writes the kernel IR for a group of stages.

mod arithmetic;
mod check;
mod element;
mod index;
mod places;
mod pointwise;
mod probe;
mod reduce;
mod team;
mod title;

pub(crate) use index::Index;
pub(crate) use probe::Probe;
pub(crate) use title::Title;

use crate::ir::{Builder, Launch, Operand};
use crate::kernels::{self, Dense, Routine, Scatter};
use crate::schedule::{Form, Group, Op, Program};

/// A group, with what the scheduler has decided about it.
pub(crate) struct Job<'a> {
    pub program: &'a Program<'a>,
    pub group: &'a Group,
    /// The stages, and all that is inlined into them.
    pub steps: &'a [usize],
    pub outputs: &'a [Output],
    pub title: Title,
}

/// A stage that is stored.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub stage: usize,
    /// The input whose buffer it goes into, if it has none of its own.
    pub overwrites: Option<usize>,
}

impl Output {
    fn operand(self) -> Operand {
        Operand::Node(self.overwrites.unwrap_or(self.stage))
    }
}

pub(crate) fn lower(job: &Job) -> Routine {
    let launch = match &job.group.form {
        Form::Pointwise(len) => pointwise::elements(job, len),
        Form::Rows(domain) => reduce::rows(job, domain),
        Form::Product(product) => return pointwise::product(job, *product),
        Form::Library(..) => unreachable!("the library has its own kernels"),
        Form::Alone => return alone(job, job.outputs[0]),
    };
    single(launch)
}

fn alone(job: &Job, output: Output) -> Routine {
    let program = job.program;
    let step = &program.steps[output.stage];
    let size = |id| program.size(id);
    let dense = |position: usize| Dense {
        operand: Operand::Node(step.inputs[position]),
        dtype: program.steps[step.inputs[position]].dtype,
    };
    let out = output.operand();
    if let Some(attend) = program.attend(output.stage) {
        let start = |suffix: &str| job.builder_named(suffix);
        return kernels::attention(start, &attend, program.capabilities);
    }
    let mut routine = match &step.op {
        Op::Scan(op, rows) => return kernels::scan(dense(0), out, rows.map(size), *op),
        Op::ArgSort(descending, rows) => {
            return kernels::argsort(dense(0), out, rows.map(size), *descending);
        }
        Op::Scatter(slices, combine) => {
            let scatter = Scatter {
                target: Dense {
                    operand: out,
                    dtype: step.dtype,
                },
                index: dense(1),
                source: dense(2),
                outer: size(slices.outer).clone(),
                size: size(slices.size).clone(),
                count: size(slices.count).clone(),
                inner: size(slices.inner).clone(),
                combine: *combine,
            };
            kernels::scatter(&scatter)
        }
        Op::Write { window, .. } => single(pointwise::window(job, output, window)),
        other => unreachable!("{other:?} can share a kernel"),
    };
    if output.overwrites.is_none() {
        routine
            .launches
            .insert(0, pointwise::copy(job, step.inputs[0], output));
    }
    routine
}

fn single(launch: Launch) -> Routine {
    Routine {
        scratch: Vec::new(),
        launches: vec![launch],
    }
}

impl Job<'_> {
    /// An empty kernel, with indices wide enough for all that the group touches.
    fn builder(&self) -> Builder {
        self.builder_named("")
    }

    fn builder_named(&self, suffix: &str) -> Builder {
        let steps = self.program.steps;
        let touched = self
            .steps
            .iter()
            .flat_map(|step| steps[*step].inputs.iter().chain([step]));
        let reach = |&step: &usize| {
            let len = self.program.len(step).upper();
            match steps[step].op {
                // The axis that it is compared with may be that of a tensor in another kernel.
                Op::CheckIndex { bound, .. } => len.max(self.program.size(bound).upper()),
                _ => len,
            }
        };
        let largest = touched.map(reach).max();
        let index = Builder::index_for(largest.unwrap_or_default());
        Builder::new(self.title.name.clone() + suffix, &self.title.comment, index)
    }
}
