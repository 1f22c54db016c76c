//! What a group's kernels must move and compute in one run, for the profiler.
//!
//! Bytes are the least that the job needs: each element once, and no scratch.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::graph::{AttentionPass, Binary, Graph, Primitive};
use crate::lower::Output;
use crate::trace::{Op, SizeId, Trace};

/// The part of a trace that some of a plan's actions compute.
pub struct Origin {
    /// Those actions.
    pub actions: Range<usize>,
    /// The group's stages and all that is inlined into them, in order.
    pub steps: Vec<usize>,
    pub(super) outputs: Vec<Output>,
}

impl Origin {
    /// The steps that it stores.
    pub fn stored(&self) -> impl Iterator<Item = usize> {
        self.outputs.iter().map(|output| output.stage)
    }

    /// The floating-point operations of its products.
    pub fn flops(&self, trace: &Trace, graph: &Graph) -> u64 {
        let flops = |&step: &usize| match &trace.steps[step].op {
            Op::Matmul(_) => 2 * trace.len(step) * trace.sides(step, 0)[1],
            Op::Attention { kind, .. } => {
                let ([queries, depth], [keys, width]) =
                    (trace.sides(step, 0), trace.sides(step, 2));
                let least = queries.min(keys);
                let hidden = u64::from(kind.causal) * (least * keys - least * (least + 1) / 2);
                let per_score = match kind.pass {
                    AttentionPass::Forward { .. } => depth + width,
                    AttentionPass::QueryGradient => 2 * depth + width,
                    AttentionPass::KeyValueGradient => 2 * (depth + width),
                };
                2 * trace.matrices(step) * (queries * keys - hidden) * per_score
            }
            // The terms of a product with a vector.
            Op::Binary(Binary::Mul) => match graph.nodes[trace.nodes[step]].primitive {
                Primitive::Matmul(_) => 2 * trace.len(step),
                _ => 0,
            },
            _ => 0,
        };
        self.steps.iter().map(flops).sum()
    }

    /// The bytes that it reads and writes. A view, a gather or a write counts for the elements
    /// that it touches, and not for its whole base.
    pub fn bytes(&self, trace: &Trace) -> u64 {
        let bytes = |step: usize, elements: u64| elements * trace.steps[step].dtype.size() as u64;
        let mut wanted: FxHashMap<usize, u64> = FxHashMap::default();
        let mut written = 0;
        for output in &self.outputs {
            let step = &trace.steps[output.stage];
            let elements = match step.op {
                Op::Write(_) | Op::Scatter { .. } if output.overwrites == Some(step.inputs[0]) => {
                    let source = step.inputs[step.inputs.len() - 1];
                    trace.len(source).min(trace.len(output.stage))
                }
                _ => trace.len(output.stage),
            };
            wanted.insert(output.stage, elements);
            written += bytes(output.stage, elements);
        }
        for &step in self.steps.iter().rev() {
            let elements = wanted.remove(&step).unwrap_or_default();
            for (position, &input) in trace.steps[step].inputs.iter().enumerate() {
                let more = trace.elements_read(step, position, elements);
                let total = wanted.entry(input).or_default();
                *total = total.saturating_add(more).min(trace.len(input));
            }
        }
        let read = wanted.iter().map(|(&input, &count)| bytes(input, count));
        written + read.sum::<u64>()
    }

    /// A product's sizes, or else the shape of the largest tensor that it computes.
    pub fn sizes(&self, trace: &Trace, graph: &Graph) -> String {
        for &step in &self.steps {
            if !trace.steps[step].operands().is_empty() {
                let is_matmul = matches!(trace.steps[step].op, Op::Matmul(_));
                let ([m, k], n) = (
                    trace.sides(step, 0),
                    trace.sides(step, 1)[usize::from(is_matmul)],
                );
                return match trace.matrices(step) {
                    1 => format!("m={m} n={n} k={k}"),
                    count => format!("{count}×(m={m} n={n} k={k})"),
                };
            }
        }
        let shapes = (self.steps.iter()).map(|&step| &graph.nodes[trace.nodes[step]].shape);
        let largest = shapes.max_by_key(|shape| shape.numel());
        largest.map_or_else(String::new, |shape| format!("{:?}", &shape[..]))
    }
}

impl Trace {
    fn size(&self, id: SizeId) -> u64 {
        self.sizes[id.0 as usize]
    }

    fn len(&self, step: usize) -> u64 {
        self.size(self.steps[step].len)
    }

    fn matrices(&self, step: usize) -> u64 {
        self.steps[step]
            .axes
            .iter()
            .map(|&id| self.size(id))
            .product()
    }

    /// The rows and columns of one of a product's operands.
    fn sides(&self, step: usize, input: usize) -> [u64; 2] {
        (self.steps[step].operands()[input].axes.each_ref()).map(|side| self.size(side.len))
    }

    /// At most how many elements of one of its inputs a step reads, to give `elements` of its own.
    fn elements_read(&self, step: usize, input: usize, elements: u64) -> u64 {
        let moving = |(size, stride): (SizeId, SizeId)| match stride {
            SizeId::ZERO => 1,
            _ => self.size(size),
        };
        let axes = self.steps[step].axes.iter().copied();
        match &self.steps[step].op {
            Op::Unary(_)
            | Op::Binary(_)
            | Op::Select
            | Op::Cast
            | Op::Bitcast
            | Op::Materialize => elements,
            Op::View(layout) => {
                elements.min(axes.zip(layout.strides.clone()).map(moving).product())
            }
            Op::Dequantize(format) => {
                elements.div_ceil(format.block_len() as u64) * format.block_bytes() as u64
            }
            Op::Gather { .. } | Op::Scatter { .. } if input == 0 => elements,
            Op::Write(_) if input == 0 => {
                elements.saturating_sub(self.len(self.steps[step].inputs[1]))
            }
            Op::Matmul(_) | Op::Attention { .. } => {
                let matrices = &self.steps[step].operands()[input];
                let batch = axes.zip(matrices.batch_strides.clone());
                let runs = matrices.axes.iter().flat_map(|side| &side.runs);
                batch
                    .chain(runs.map(|run| (run.size, run.stride)))
                    .map(moving)
                    .product()
            }
            _ => u64::MAX,
        }
    }
}
