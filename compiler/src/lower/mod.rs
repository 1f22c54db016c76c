//! Writes the kernel IR for a group of stages.

mod indices;
mod pointwise;
mod products;
mod reduce;
mod row_reducer;
mod title;

pub(crate) use title::Title;

use crate::graph::{Check, DType};
use crate::ir::{Access, Builder, Launch, Memory, Operand};
use crate::kernels::{self, Dense, Routine, Scatter};
use crate::schedule::{Group, KernelKind};
use crate::size::Size;
use crate::stages::Program;
use crate::trace::Op;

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
    pub dtype: DType,
    /// The input whose buffer it goes into, if it has none of its own.
    pub overwrites: Option<usize>,
}

impl Output {
    fn operand(self) -> Operand {
        Operand::Node(self.overwrites.unwrap_or(self.stage))
    }

    fn bind(self, b: &mut Builder) -> Memory {
        b.buffer("output", self.operand(), self.dtype, Access::Write)
    }
}

pub(crate) fn lower(job: &Job) -> Routine {
    let launch = match &job.group.kind {
        KernelKind::Pointwise(len) => pointwise::elements(job, len),
        KernelKind::Reduce(domain) => reduce::rows(job, domain),
        KernelKind::Gemm(product) => return products::gemm(job, *product),
        KernelKind::Library(..) => unreachable!("the library has its own kernels"),
        KernelKind::Standalone => return standalone(job, job.outputs[0]),
    };
    single(launch)
}

fn standalone(job: &Job, output: Output) -> Routine {
    let program = job.program;
    let step = &program.steps[output.stage];
    let dense = |position: usize| Dense {
        operand: Operand::Node(step.inputs[position]),
        dtype: program.steps[step.inputs[position]].dtype,
    };
    let out = output.operand();
    if let Some(attention) = program.attention(output.stage) {
        return products::attention(job, &attention, output.stage);
    }
    let mut routine = match &step.op {
        Op::Scan(op) => return kernels::scan(dense(0), out, program.shape(output.stage), *op),
        Op::ArgSort { descending } => {
            return kernels::argsort(
                dense(0),
                out,
                program.shape(output.stage),
                *descending,
                program.capabilities,
            );
        }
        Op::Scatter { combine, .. } if program.scatters_directly(output.stage) => {
            single(pointwise::slices(job, output, *combine))
        }
        Op::Scatter { combine, .. } => {
            let [outer, size, count, inner] = program.shape(output.stage).map(Clone::clone);
            let scatter = Scatter {
                target: Dense {
                    operand: out,
                    dtype: step.dtype,
                },
                index: dense(1),
                source: dense(2),
                outer,
                size,
                count,
                inner,
                combine: *combine,
            };
            kernels::scatter(&scatter, program.capabilities)
        }
        Op::Write(_) => single(pointwise::window(job, output)),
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
    /// The bytes of an element, in the narrowest of the tensors of at least `len` that it reads.
    fn narrowest(&self, len: &Size) -> u64 {
        let is_quantized = |&step: &usize| matches!(self.program.steps[step].op, Op::Dequantize(_));
        if self.steps.iter().any(is_quantized) {
            return 1;
        }
        let inputs = self.group.inputs(self.program).into_iter();
        let large = inputs.filter(|&input| self.program.len(input).upper() >= len.upper());
        let sizes = large.map(|input| self.program.steps[input].dtype.size() as u64);
        sizes.min().unwrap_or(4)
    }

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
                Op::Check(Check::Index { bound, .. }) => len.max(self.program.size(bound).upper()),
                _ => len,
            }
        };
        let largest = touched.map(reach).max();
        let index = Builder::index_for(largest.unwrap_or_default());
        Builder::new(self.title.name.clone() + suffix, &self.title.comment, index)
    }
}
