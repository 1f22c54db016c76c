//! A part of one node's work, which is cut again wherever an operand passes from one chunk to the next.

use std::ops::Range;
use std::rc::Rc;

use lockstep_compiler::graph::{Binary, Combine, Geometry, Primitive, Reduction};

use super::axes::{Axis, axes};
use super::has_own_kernel;
use super::window::{Window, write};
use crate::runtime::{State, Value};
use crate::{DType, Shape};

/// What all the pieces of a node share.
struct Job {
    node: Value,
    primitive: Primitive,
    axes: Vec<Axis>,
    limit: u64,
}

#[derive(Clone)]
pub(super) struct Piece {
    job: Rc<Job>,
    operands: Vec<Window>,
    shape: Shape,
    /// Partial sums of a half type are float32.
    dtype: DType,
    /// The index of the first slice that a gather or a scatter has, or of a write's first element.
    first_slice: usize,
}

impl Piece {
    /// All the work of a pending value. One that has no work of its own is copied.
    pub fn of(node: &Value, limit: usize) -> Option<Self> {
        let (primitive, inputs) = match &*node.state.lock() {
            State::Pending(primitive, _) if primitive.stays_lazy() => (Primitive::Cast, None),
            State::Pending(primitive, inputs) => (primitive.clone(), Some(inputs.clone())),
            _ => return None,
        };
        let operands = match inputs {
            Some(inputs) => Vec::from_iter(inputs.iter().map(Window::of)),
            None => vec![Window::of(&twin(node)?)],
        };
        let ranks = Vec::from_iter(operands.iter().map(|it| it.at.shape.len()));
        let job = Job {
            node: node.clone(),
            axes: axes(&primitive, &ranks, node.shape.len()),
            primitive,
            limit: limit as u64,
        };
        Some(Self {
            job: Rc::new(job),
            operands,
            shape: node.shape.clone(),
            dtype: node.dtype,
            first_slice: 0,
        })
    }

    pub fn needs_cutting(&self) -> bool {
        (self.operands.iter()).any(|it| it.is_in_chunks() || self.stores_too_much(it))
    }

    /// The part that gives these ranges of the result, if it can be cut so.
    pub fn within(&self, ranges: &[Range<usize>]) -> Option<Self> {
        let mut piece = self.clone();
        for (at, range) in ranges.iter().enumerate() {
            if let Primitive::Write(_) = self.job.primitive {
                piece.first_slice += range.start * self.shape.strides()[at];
                piece.operands[0] = piece.operands[0].narrowed(at, range);
                piece.shape.0[at] = range.len();
            } else if range.len() < self.shape[at] {
                let axis = self.job.axes.iter().find(|it| it.result == Some(at))?;
                piece = piece.narrowed(axis, range);
            }
        }
        Some(piece)
    }

    fn narrowed(&self, axis: &Axis, range: &Range<usize>) -> Self {
        let mut piece = self.clone();
        for (operand, own) in piece.operands.iter_mut().zip(&axis.operands) {
            // Attention's mask may have one position for all.
            if let Some(own) = own.filter(|&own| operand.at.shape[own] > 1) {
                *operand = operand.narrowed(own, range);
            }
        }
        if let Some(own) = axis.result {
            piece.shape.0[own] = range.len();
        }
        piece.first_slice += range.start * usize::from(axis.is_indexed);
        piece
    }

    /// Whether the primitive's kernel would have a large operand written out. A product reads a view
    /// where it lies, and expands a quantised base as it goes.
    fn stores_too_much(&self, operand: &Window) -> bool {
        use Primitive::{Attention, Convolution, Matmul};
        match self.job.primitive {
            Matmul(_) | Convolution(_) | Attention { .. } => {
                operand.base.bytes() > self.job.limit
                    && !(operand.is_in_chunks() || operand.base.is_quantized())
            }
            ref other => has_own_kernel(other) && operand.bytes() > self.job.limit,
        }
    }

    /// The axis to cut next, with the ranges of its two parts.
    fn next_cut(&self) -> Option<(&Axis, [Range<usize>; 2])> {
        self.operands.iter().enumerate().find_map(|(nth, operand)| {
            let shape = &operand.at.shape;
            let cut = |(own, at): (usize, usize)| {
                let axis = self
                    .job
                    .axes
                    .iter()
                    .find(|it| it.operands[nth] == Some(own))?;
                Some((axis, [0..at, at..shape[own]]))
            };
            let is_large = self.stores_too_much(operand) && operand.bytes() > self.job.limit;
            let long = (0..shape.len()).filter(|&own| is_large && shape[own] > 1);
            let halves = long.map(|own| (own, shape[own] / 2));
            operand.crossing().into_iter().chain(halves).find_map(cut)
        })
    }

    /// Its result, with those of the parts that lie side by side written into one value.
    pub fn compute(&self) -> Value {
        let node = &self.job.node;
        if let Primitive::Write(layout) = &self.job.primitive {
            let (base, source) = (self.operands[0].value(node), &self.operands[1]);
            let places = Geometry::of(layout, &source.at.shape);
            return source.written(node, (base, self.first_slice), places);
        }
        let mut result = node.constant_part(0, self.dtype, &self.shape);
        let mut open = vec![(self.clone(), Geometry::row_major(&self.shape))];
        while let Some((piece, places)) = open.pop() {
            let value = match piece.next_cut() {
                None => piece.applied(),
                Some((axis, ranges)) => match axis.result {
                    None => piece.combined(ranges.map(|range| piece.narrowed(axis, &range))),
                    Some(own) => {
                        open.extend(ranges.iter().rev().map(|range| {
                            let places = places.clone().slice(own, range.start, range.len(), 1);
                            (piece.narrowed(axis, range), places)
                        }));
                        continue;
                    }
                },
            };
            result = write(node, result, &places, value);
        }
        result
    }

    /// From two parts that each bear on the whole result.
    fn combined(&self, mut parts: [Self; 2]) -> Value {
        let is_exact = matches!(
            self.job.primitive,
            Primitive::Gather { .. }
                | Primitive::Scatter {
                    combine: Combine::Replace,
                    ..
                }
        );
        if is_exact || !self.dtype.is_half() {
            return self.joined(parts);
        }
        parts.iter_mut().for_each(|part| part.dtype = DType::F32);
        (self.job.node).part(
            Primitive::Cast,
            &[self.joined(parts)],
            self.dtype,
            &self.shape,
        )
    }

    fn joined(&self, [first, mut second]: [Self; 2]) -> Value {
        let (node, dtype, first) = (&self.job.node, first.dtype, first.compute());
        let op = match (&self.job.primitive, dtype == DType::Bool) {
            (Primitive::Scatter { .. }, _) => {
                second.operands[0] = Window::of(&first);
                return second.compute();
            }
            (&Primitive::Gather { axis }, _) => {
                let mut index = Window::of(&self.operands[1].value(node));
                let inner = self.shape.len() - axis - index.at.shape.len();
                let padded =
                    (0..inner).fold(index.at, |at, _| at.clone().unsqueeze(at.shape.len()));
                index.at = padded.expand(&self.shape);
                let index = index.value(node);
                let edge = node.constant_part(second.first_slice, index.dtype, &self.shape);
                let less = Primitive::Binary(Binary::Lt);
                let is_first = node.part(less, &[index, edge], DType::Bool, &self.shape);
                let choices = [is_first, first, second.compute()];
                return node.part(Primitive::Select, &choices, dtype, &self.shape);
            }
            (&Primitive::Reduce { op, .. }, is_bool) => match (op, is_bool) {
                (Reduction::Sum | Reduction::Max, true) => Binary::Or,
                (Reduction::Product | Reduction::Min, true) => Binary::And,
                (Reduction::Sum, _) => Binary::Add,
                (Reduction::Product, _) => Binary::Mul,
                (Reduction::Max, _) => Binary::Max,
                (Reduction::Min, _) => Binary::Min,
            },
            _ => Binary::Add,
        };
        node.part(
            Primitive::Binary(op),
            &[first, second.compute()],
            dtype,
            &self.shape,
        )
    }

    /// The primitive itself, on a piece that needs no more cuts or allows none.
    fn applied(&self) -> Value {
        let Job {
            node, primitive, ..
        } = &*self.job;
        let mut inputs = Vec::from_iter(self.operands.iter().map(|operand| {
            let value = operand.value(node);
            let is_widened = self.dtype != node.dtype && value.dtype.is_half();
            let dtype = if is_widened { self.dtype } else { value.dtype };
            match dtype != value.dtype || self.stores_too_much(operand) {
                true => node.part(Primitive::Cast, &[value], dtype, &operand.at.shape),
                false => value,
            }
        }));
        if self.first_slice > 0 {
            let index = inputs[1].clone();
            let (dtype, shape) = (index.dtype, &index.shape.clone());
            let first = node.constant_part(self.first_slice, dtype, shape);
            inputs[1] = node.part(
                Primitive::Binary(Binary::Sub),
                &[index, first],
                dtype,
                shape,
            );
        }
        node.part(primitive.clone(), &inputs, self.dtype, &self.shape)
    }
}

/// Another node for the same pending work, which stays as it is when that one is rewritten.
fn twin(node: &Value) -> Option<Value> {
    match &*node.state.lock() {
        State::Pending(primitive, inputs) => {
            Some(node.part(primitive.clone(), inputs, node.dtype, &node.shape))
        }
        _ => None,
    }
}
