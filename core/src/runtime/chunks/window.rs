//! Strided views of values that may be in chunks.

use std::ops::Range;

use lockstep_compiler::graph::{Geometry, Primitive};

use crate::runtime::{State, Value};
use crate::{DType, Scalar, Shape};

/// The elements that `at` picks from `base`.
#[derive(Clone)]
pub(super) struct Window {
    pub base: Value,
    pub at: Geometry,
}

/// An axis, and how many of its positions come before the cut.
pub(super) type Cut = (usize, usize);

impl Value {
    /// [`Value::apply`], as a part of this value's work.
    pub(super) fn part(
        &self,
        primitive: Primitive,
        inputs: &[Self],
        dtype: DType,
        shape: &Shape,
    ) -> Self {
        let state = State::Pending(primitive, inputs.iter().cloned().collect());
        self.sibling(dtype, shape.clone(), state)
    }

    pub(super) fn constant_part(&self, number: usize, dtype: DType, shape: &Shape) -> Self {
        let number = Scalar::Int(number as i64).cast(dtype);
        self.part(Primitive::Constant(number), &[], dtype, shape)
    }
}

impl Window {
    pub fn of(value: &Value) -> Self {
        let (base, at) = match &*value.state.lock() {
            State::Pending(Primitive::View(layout), inputs) => {
                (inputs[0].clone(), Geometry::of(layout, &value.shape))
            }
            _ => (value.clone(), Geometry::row_major(&value.shape)),
        };
        Self { base, at }
    }

    pub fn narrowed(&self, axis: usize, range: &Range<usize>) -> Self {
        let at = self.at.clone().slice(axis, range.start, range.len(), 1);
        let base = self.base.clone();
        Self { base, at }
    }

    pub fn bytes(&self) -> u64 {
        (self.at.shape.numel() as u64).saturating_mul(self.base.dtype.size() as u64)
    }

    pub fn is_in_chunks(&self) -> bool {
        matches!(*self.base.state.lock(), State::Chunked(_))
    }

    /// The chunk that it starts in, and where that lies in the base.
    fn first_chunk(&self) -> (Value, Range<usize>) {
        let mut start = 0;
        if let State::Chunked(chunks) = &*self.base.state.lock() {
            for chunk in chunks {
                let span = start..start + chunk.shape.numel();
                if span.contains(&self.at.offset) {
                    return (chunk.clone(), span);
                }
                start = span.end;
            }
        }
        (self.base.clone(), 0..self.base.shape.numel())
    }

    /// Where it leaves its first chunk, if it does.
    pub fn crossing(&self) -> Option<Cut> {
        crossing(&self.at, self.first_chunk().1.end)
    }

    /// Its elements: a view if they are in one chunk, and otherwise a copy, which is `owner`'s work.
    pub fn value(&self, owner: &Value) -> Value {
        let (dtype, shape) = (self.base.dtype, &self.at.shape);
        if self.crossing().is_some() {
            let zeros = owner.constant_part(0, dtype, shape);
            return self.written(owner, (zeros, 0), Geometry::row_major(shape));
        }
        let (chunk, span) = self.first_chunk();
        let mut at = self.at.clone();
        at.offset -= span.start;
        if let State::Pending(number @ (Primitive::Constant(_) | Primitive::Parameter(_)), _) =
            &*chunk.state.lock()
        {
            return owner.part(number.clone(), &[], dtype, shape);
        }
        match chunk.shape == *shape && at.is_contiguous() {
            true => chunk,
            false => owner.part(Primitive::View(at.layout()), &[chunk], dtype, shape),
        }
    }

    /// `target`, which has the elements of some value from `start` on, with those of this window
    /// whose `places` in that value are among them.
    pub fn written(
        &self,
        owner: &Value,
        (mut target, start): (Value, usize),
        places: Geometry,
    ) -> Value {
        let end = start + target.shape.numel();
        let mut open = vec![(self.clone(), places)];
        while let Some((source, mut places)) = open.pop() {
            if places.offset >= end || last(&places) < start {
                continue;
            }
            let edge = if places.offset < start { start } else { end };
            if let Some((axis, at)) = crossing(&places, edge).or_else(|| source.crossing()) {
                open.extend([at..places.shape[axis], 0..at].map(|range| {
                    let places = places.clone().slice(axis, range.start, range.len(), 1);
                    (source.narrowed(axis, &range), places)
                }));
                continue;
            }
            places.offset -= start;
            target = write(owner, target, &places, source.value(owner));
        }
        target
    }
}

/// `target` with `source` at these `places`.
pub(super) fn write(owner: &Value, target: Value, places: &Geometry, source: Value) -> Value {
    if target.shape == places.shape && places.is_contiguous() {
        return source;
    }
    let (dtype, shape) = (target.dtype, target.shape.clone());
    owner.part(
        Primitive::Write(places.layout()),
        &[target, source],
        dtype,
        &shape,
    )
}

/// The place of its last element.
fn last(at: &Geometry) -> usize {
    at.axes()
        .fold(at.offset, |last, (size, stride)| last + (size - 1) * stride)
}

/// Where to cut a view that starts before `edge`, if it reaches that. The part before the cut
/// either stops short of the edge or has one axis fewer to cut along.
fn crossing(at: &Geometry, edge: usize) -> Option<Cut> {
    let axis = *at.axes_by_stride().last().filter(|_| last(at) >= edge)?;
    let end_of_first = last(at) - (at.shape[axis] - 1) * at.strides[axis];
    Some((
        axis,
        edge.saturating_sub(end_of_first)
            .div_ceil(at.strides[axis])
            .max(1),
    ))
}
