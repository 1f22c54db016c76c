//! Traces matrix products, which read their operands and write their results through strides.

use smallvec::SmallVec;

use super::{Axes, Capture, Choice, Op, SizeId, plain};
use crate::graph::{Binary, Dims, Geometry, Layout, Primitive, Reduction, Shape};
use crate::ir::Operand;
use crate::kernels::{Axis, Border, Matrix, Offset, Run};

/// Where a batch of matrices lies in the step beneath it.
pub(super) struct Placement {
    /// That step's node. It is absent for a result.
    pub base: Option<usize>,
    pub offset: Option<Offset>,
    pub batch_strides: Dims,
    pub axes: [Vec<Run<usize>>; 2],
    pub borders: Vec<Border<usize>>,
}

impl Placement {
    /// The last two axes of `geometry`, with the others for a batch.
    fn of(base: Option<usize>, offset: Option<Offset>, geometry: &Geometry) -> Self {
        let (Geometry { shape, strides, .. }, rows) = (geometry, geometry.shape.len() - 2);
        Self {
            base,
            offset,
            batch_strides: (0..rows)
                .map(|axis| strides[axis] * usize::from(shape[axis] > 1))
                .collect(),
            axes: [rows, rows + 1].map(|axis| vec![Run::plain(shape[axis], strides[axis])]),
            borders: Vec::new(),
        }
    }

    pub fn transposed(mut self) -> Self {
        self.axes.reverse();
        self
    }
}

impl Capture<'_> {
    /// A product's batch, and its operands with its result last. `steps` become the operands' bases.
    pub(super) fn operands(&mut self, position: usize, steps: &mut [usize]) -> (Axes, Choice) {
        let inputs = self.nodes[position].inputs.iter();
        let mut placements = Vec::from_iter(inputs.map(|&input| {
            let (base, offset, geometry) = self.strided(input);
            Placement::of(Some(base), offset, &geometry)
        }));
        let result = self.result(position);
        placements.push(Placement::of(None, None, &result));
        self.placed(
            position,
            &result.shape[..result.shape.len() - 2],
            placements,
            steps,
        )
    }

    /// [`Self::operands`], from their placements.
    pub(super) fn placed(
        &mut self,
        position: usize,
        batch: &[usize],
        mut placements: Vec<Placement>,
        steps: &mut [usize],
    ) -> (Axes, Choice) {
        let batch = merge_batch(batch, &mut placements);
        let operands = placements.iter().enumerate().map(|(at, placement)| {
            if let Some(base) = placement.base {
                steps[at] = self.step_of[base];
            }
            let (strides, borders) = (placement.batch_strides.iter(), placement.borders.iter());
            Matrix {
                operand: Operand::Node(steps.get(at).copied().unwrap_or(self.trace.steps.len())),
                dtype: self.nodes[placement.base.unwrap_or(position)].dtype,
                quantization: None,
                offset: placement.offset,
                batch_strides: strides.map(|&stride| self.size(stride)).collect(),
                axes: placement.axes.each_ref().map(|runs| self.axis(runs)),
                borders: Vec::from_iter(borders.map(|border| Border {
                    size: self.size(border.size),
                    stride: self.size(border.stride),
                    padding: border.padding,
                })),
            }
        });
        let operands = Choice::Operands(operands.collect());
        (
            batch.iter().map(|&size| self.size(size)).collect(),
            operands,
        )
    }

    /// Runs of size 1 are dropped, and neighbours that run on are merged.
    fn axis(&mut self, runs: &[Run<usize>]) -> Axis<SizeId> {
        // An im2col view may have more elements than a `usize` counts, but no side of it does.
        let len = self.size(runs.iter().map(|run| run.size).product());
        let mut runs = Vec::from_iter(runs.iter().filter(|run| run.size > 1).cloned());
        runs.dedup_by(|inner, outer| {
            let runs_on = outer.stride == inner.stride * inner.size
                && inner.border.or(outer.border).is_none();
            if runs_on {
                *outer = Run::plain(outer.size * inner.size, inner.stride);
            }
            runs_on
        });
        if runs.is_empty() {
            runs.push(Run::plain(1, 0));
        }
        let runs = runs.iter().map(|run| Run {
            size: if runs.len() == 1 {
                len
            } else {
                self.size(run.size)
            },
            stride: self.size(run.stride),
            border: run.border,
        });
        Axis {
            len,
            runs: runs.collect(),
        }
    }

    /// The node beneath the one at `position`, and where its elements start and lie in that.
    pub(super) fn strided(&mut self, position: usize) -> (usize, Option<Offset>, Geometry) {
        let (shape, (base, layout)) = (&self.nodes[position].shape, self.as_view(position));
        (
            base,
            self.offset(&layout, shape, &self.nodes[base]),
            Geometry::of(&layout, shape),
        )
    }

    /// Where a product's kernel is to put each of its results.
    pub(super) fn result(&self, position: usize) -> Geometry {
        let permuted = self.permuted.get(&position).cloned();
        permuted.unwrap_or_else(|| Geometry::row_major(&self.nodes[position].shape))
    }

    /// A node as a strided view: the node beneath it, and where its elements are in that.
    fn as_view(&self, position: usize) -> (usize, Layout) {
        let node = &self.nodes[position];
        if let Primitive::View(layout) = &node.primitive {
            return (node.inputs[0], layout.clone());
        }
        let strides = node.shape.strides();
        (position, Layout { strides, offset: 0 })
    }

    /// A product with a vector reads its matrix once, so it is a multiplication and a sum, which
    /// run at the speed of memory and fuse with the work around them.
    pub(super) fn matrix_vector(&mut self, position: usize) -> usize {
        let nodes = self.nodes;
        let (result, operands) = (&nodes[position], &nodes[position].inputs);
        let rank = result.shape.len();
        let [left, right] = [0, 1].map(|side| self.as_view(operands[side]));
        // Each operand's strides along the result's rows, its columns and `k`.
        let strides = [
            [left.1.strides[rank - 2], 0, left.1.strides[rank - 1]],
            [0, right.1.strides[rank - 1], right.1.strides[rank - 2]],
        ];
        let sizes = [
            result.shape[rank - 2],
            result.shape[rank - 1],
            nodes[operands[0]].shape[rank - 1],
        ];
        let [down, across, along] = strides[usize::from(sizes[0] == 1)];
        let order = if along > down.max(across) && sizes[0] * sizes[1] > 1 {
            [2, 0, 1]
        } else {
            [0, 1, 2]
        };
        let extend = |batch: &[usize], own: [usize; 3]| -> Dims {
            batch[..rank - 2]
                .iter()
                .copied()
                .chain(order.map(|axis| own[axis]))
                .collect()
        };

        let terms = Shape(extend(&result.shape, sizes));
        let len = self.size(terms.numel());
        let views =
            [(left, strides[0]), (right, strides[1])].map(|((base, mut layout), strides)| {
                layout.strides = extend(&layout.strides, strides);
                let mut axes = Axes::new();
                let view = Op::View(self.layout(&layout, &terms, &nodes[base], &mut axes));
                let view = (view, axes, Choice::None);
                self.push(
                    position,
                    view,
                    SmallVec::from_elem(self.step_of[base], 1),
                    result.dtype,
                    len,
                )
            });
        let multiply = plain(Op::Binary(Binary::Mul));
        let products = self.push(
            position,
            multiply,
            SmallVec::from_slice(&views),
            result.dtype.accumulator(),
            len,
        );
        let summed = rank - 2 + if order[0] == 2 { 0 } else { 2 };
        let axes = terms
            .iter()
            .enumerate()
            .map(|(axis, &size)| (size as u64, axis == summed));
        self.reduce(position, Reduction::Sum, products, axes.collect())
    }
}

/// Drops the batch's axes of size 1, and merges neighbours that every operand runs through evenly.
fn merge_batch(sizes: &[usize], placements: &mut [Placement]) -> Dims {
    let mut merged = Dims::new();
    for &size in sizes {
        let at = merged.len();
        let runs_on = |it: &Placement| it.batch_strides[at - 1] == it.batch_strides[at] * size;
        let dropped = match size {
            1 => at,
            _ if at > 0 && placements.iter().all(runs_on) => {
                merged[at - 1] *= size;
                at - 1
            }
            _ => {
                merged.push(size);
                continue;
            }
        };
        for placement in placements.iter_mut() {
            placement.batch_strides.remove(dropped);
        }
    }
    merged
}
