//! Traces matrix products, which read their operands through the strides of views.

use smallvec::{SmallVec, smallvec};

use super::{Axes, Capture, Choice, Op, Runs, SizeId, merge_axes, plain};
use crate::graph::{Binary, Dims, Layout, Primitive, Reduction, Shape};
use crate::ir::Operand;
use crate::kernels::{Axis, Matrix, Offset};

/// Where a batch of matrices lies in the node beneath it.
struct Placement {
    base: usize,
    offset: Option<Offset>,
    batch_strides: Dims,
    axes: [Runs; 2],
}

impl Capture<'_> {
    /// A product's batch and its operands. `steps` become the bases of those that are views.
    pub(super) fn operands(&mut self, position: usize, steps: &mut [usize]) -> (Axes, Choice) {
        let nodes = self.nodes;
        let (inputs, shape) = (&nodes[position].inputs, &nodes[position].shape);
        // An implicit GEMM is slower than a copy and a plain product, unless the copy would be
        // larger than what it copies, as the overlapping windows of an im2col view are.
        let repeats = |input: &usize| {
            let inner = &nodes[self.as_view(*input).0];
            matches!(inner.primitive, Primitive::View(_))
                && inner.shape.numel() > nodes[inner.inputs[0]].shape.numel()
        };
        let is_implicit = inputs.iter().any(repeats);
        let place = |&input: &usize| {
            let im2col = is_implicit.then(|| self.im2col(input)).flatten();
            im2col.unwrap_or_else(|| self.strided(input))
        };
        let mut placements: SmallVec<[_; 2]> = inputs.iter().map(place).collect();
        let batch = merge_batch(&shape[..shape.len() - 2], &mut placements);

        let operands = placements.iter().zip(steps).map(|(placement, step)| {
            *step = self.step_of[placement.base];
            let strides = placement.batch_strides.iter();
            Matrix {
                operand: Operand::Node(*step),
                dtype: self.trace.steps[*step].dtype,
                offset: placement.offset,
                batch_strides: strides.map(|&stride| self.size(stride)).collect(),
                axes: placement.axes.each_ref().map(|runs| self.axis(runs)),
            }
        });
        let operands = Choice::Operands(operands.collect());
        (
            batch.iter().map(|&size| self.size(size)).collect(),
            operands,
        )
    }

    fn axis(&mut self, runs: &Runs) -> Axis<SizeId> {
        let len = self.size(runs.iter().map(|run| run.0).product());
        let runs = match runs[..] {
            [] => smallvec![(len, self.size(0))],
            [(_, stride)] => smallvec![(len, self.size(stride))],
            _ => (runs.iter().map(|run| (self.size(run.0), self.size(run.1)))).collect(),
        };
        Axis { len, runs }
    }

    /// A node with one stride for each axis.
    fn strided(&mut self, position: usize) -> Placement {
        let nodes = self.nodes;
        let (shape, (base, layout)) = (&nodes[position].shape, self.as_view(position));
        let (rows, strides) = (shape.len() - 2, &layout.strides);
        let moving = |axis: usize| strides[axis] * usize::from(shape[axis] > 1);
        Placement {
            base,
            offset: self.offset(&layout, shape, &nodes[base].shape),
            batch_strides: (0..rows).map(moving).collect(),
            axes: [rows, rows + 1].map(|at| merge_axes(&shape[at..=at], &strides[at..=at])),
        }
    }

    /// A node that regroups the axes of a view, in that view's own base, if each axis of its
    /// batch has one stride there.
    fn im2col(&mut self, position: usize) -> Option<Placement> {
        let nodes = self.nodes;
        let (view, outer) = self.as_view(position);
        let (Primitive::View(inner), 0) = (&nodes[view].primitive, outer.offset) else {
            return None;
        };
        let [shape, inner_shape] = [position, view].map(|node| &nodes[node].shape);
        // Its axes must be the digits of a position in the view, so that none carries into another.
        let mut digits: Runs = shape.iter().copied().zip(outer.strides.clone()).collect();
        digits.retain(|&mut (size, stride)| size > 1 && stride > 0);
        digits.sort_unstable_by_key(|digit| digit.1);
        (digits.iter()).try_fold(1, |unit, digit| (digit.1 == unit).then(|| unit * digit.0))?;

        let runs = merge_axes(inner_shape, &inner.strides);
        let axes = shape.iter().zip(&outer.strides);
        let axes = axes.map(|(&size, &unit)| runs_of_digit(size, unit, &runs));
        let mut axes = axes.collect::<Option<Vec<_>>>()?;
        let (columns, rows) = (axes.pop()?, axes.pop()?);
        let stride = |runs: &Runs| (runs.len() < 2).then(|| runs.first().map_or(0, |run| run.1));
        let base = nodes[view].inputs[0];
        Some(Placement {
            base,
            batch_strides: axes.iter().map(stride).collect::<Option<_>>()?,
            offset: self.offset(inner, inner_shape, &nodes[base].shape),
            axes: [rows, columns],
        })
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
                let view = Op::View(self.layout(&layout, &terms, &nodes[base].shape, &mut axes));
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

/// The parts of `runs` that one digit of a row-major position moves through, if they are whole.
/// The digit is below `size`, and counts `unit` elements.
fn runs_of_digit(size: usize, unit: usize, runs: &Runs) -> Option<Runs> {
    if size == 1 || unit == 0 {
        return Some(merge_axes(&[size], &[0]));
    }
    let (mut found, mut step) = (Runs::new(), 1);
    for &(length, stride) in runs.iter().rev() {
        let (low, high) = (step.max(unit), (step * length).min(unit * size));
        if low < high {
            let chain = [step.min(unit), low, high, (step * length).max(unit * size)];
            if !chain.array_windows().all(|[a, b]| b.is_multiple_of(*a)) {
                return None;
            }
            found.insert(0, (high / low, stride * (low / step)));
        }
        step *= length;
    }
    Some(found)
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
