//! Results that are far larger than what they are made from, and so are never held whole.
//!
//! A distance between all pairs of rows broadcasts both operands, and `unfold` regroups a view
//! of overlapping patches. Such a result is only described. A reduction or a product then asks for
//! one slab of its row-major elements after another, and each slab is computed by [`evaluate`], as
//! a small array would be. Any other reader gets the whole.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::Pod;

use super::number::by_size;
use super::reader::Source;
use super::{Array, evaluate, indexing, matmul, reduce};
use crate::base::allocate;
use crate::{DType, Result, Shape};
use lockstep_compiler::graph::{Primitive, Reduction};

/// A result is deferred if it has this many elements,
const LARGE: usize = 1 << 22;
/// and this many times those of any array that it is made from.
const INFLATION: usize = 4;
/// Computing a slab recurses through at most this many deferred results.
const MAX_DEPTH: usize = 64;
/// The elements of a slab: few enough for several to stay in a cache.
const SLAB: usize = 1 << 14;

/// A primitive's result. Cloning is cheap.
#[derive(Clone)]
pub(crate) enum Term {
    Held(Array),
    Deferred(Rc<Deferred>),
}

pub(crate) struct Deferred {
    primitive: Primitive,
    inputs: Vec<Term>,
    dtype: DType,
    shape: Shape,
    /// The elements of the largest array beneath it.
    footprint: usize,
    depth: usize,
    /// The slab that was last asked for, which its other readers are about to want too.
    latest: RefCell<Option<(Range<usize>, Array)>>,
}

impl Term {
    /// As [`evaluate`], but may defer the result. Gives also what a `Primitive::Check` refused.
    pub fn apply(
        primitive: &Primitive,
        inputs: Vec<Self>,
        dtype: DType,
        shape: &Shape,
    ) -> Result<(Self, Option<i64>)> {
        if let Some(array) = without_holding(primitive, &inputs, dtype, shape)? {
            return Ok((Self::Held(array), None));
        }
        let footprint = inputs.iter().map(Self::footprint).max().unwrap_or(1);
        let depth = inputs.iter().map(Self::depth).max().unwrap_or(0) + 1;
        let stored = elements_stored(primitive, &inputs, shape).unwrap_or(0);
        if stored < LARGE || stored / INFLATION < footprint || depth > MAX_DEPTH {
            let inputs = inputs.into_iter().map(Self::into_array);
            let result = evaluate(primitive, inputs.collect::<Result<_>>()?, dtype, shape)?;
            return Ok((Self::Held(result.array), result.refused));
        }
        let deferred = Deferred {
            primitive: primitive.clone(),
            inputs,
            dtype,
            shape: shape.clone(),
            footprint,
            depth,
            latest: RefCell::default(),
        };
        Ok((Self::Deferred(Rc::new(deferred)), None))
    }

    /// These float32 elements as a half type, but not rounded until they are stored or computed with.
    pub fn unrounded(self, dtype: DType) -> Result<Self> {
        let array = self.into_array()?;
        Ok(Self::Held(Array { dtype, ..array }))
    }

    /// All its elements, which its clones then share.
    pub fn into_array(self) -> Result<Array> {
        let deferred = match self {
            Self::Held(array) => return Ok(array),
            Self::Deferred(deferred) => deferred,
        };
        let all = 0..deferred.shape.numel();
        if let Some(whole) = deferred.remembered(&all)? {
            return Ok(whole.reshaped(&deferred.shape));
        }
        let whole = match deferred.primitive {
            Primitive::Write(_) => {
                let inputs = deferred.inputs.iter().cloned().map(Self::into_array);
                deferred.evaluate(inputs.collect::<Result<_>>()?, &deferred.shape)?
            }
            _ => by_size!(deferred.dtype, Word => deferred.join_slabs::<Word>()?),
        };
        deferred.latest.replace(Some((all, whole.clone())));
        Ok(whole)
    }

    pub(super) fn shape(&self) -> &Shape {
        match self {
            Self::Held(array) => &array.shape,
            Self::Deferred(deferred) => &deferred.shape,
        }
    }

    /// Some of its row-major elements, as a vector.
    pub(super) fn slab(&self, range: Range<usize>) -> Result<Array> {
        match self {
            Self::Held(array) => array.slab(range),
            Self::Deferred(deferred) => deferred.slab(range),
        }
    }

    fn footprint(&self) -> usize {
        match self {
            Self::Held(array) => array.data.len().min(array.distinct_len()),
            Self::Deferred(deferred) => deferred.footprint,
        }
    }

    fn depth(&self) -> usize {
        self.deferred().map_or(0, |deferred| deferred.depth)
    }

    fn deferred(&self) -> Option<&Deferred> {
        match self {
            Self::Held(_) => None,
            Self::Deferred(deferred) => Some(deferred),
        }
    }

    /// A write has no slabs. It is deferred only in case it is summed.
    fn has_slabs(&self) -> bool {
        let is_write = |deferred: &Deferred| matches!(deferred.primitive, Primitive::Write(_));
        !self.deferred().is_some_and(is_write)
    }
}

/// The elements that evaluating a primitive would store, if it can be deferred.
fn elements_stored(primitive: &Primitive, inputs: &[Term], shape: &Shape) -> Option<usize> {
    use Primitive::{Binary, Cast, Iota, Materialize, Select, Unary, View, Write};
    let can_wait = match (primitive, inputs) {
        (Unary(_) | Cast, [Term::Held(x)]) => return Some(x.distinct_len()),
        (Materialize, [x]) => x.deferred().is_some(),
        (View(_), [Term::Held(x)]) if x.is_uniform() || x.is_contiguous() => false,
        (View(layout), [x]) => layout.only_reshapes(shape, x.shape()),
        (Write(_), [Term::Held(base), _]) => base.dtype.is_float() && base.is_zero(),
        _ => matches!(primitive, Iota | Unary(_) | Cast | Binary(_) | Select),
    };
    (can_wait && inputs.iter().all(Term::has_slabs)).then(|| shape.numel())
}

/// The result of a primitive that can read a deferred input piecemeal.
fn without_holding(
    primitive: &Primitive,
    inputs: &[Term],
    dtype: DType,
    shape: &Shape,
) -> Result<Option<Array>> {
    use Primitive::{Gather, Iota, Matmul, Reduce, View, Write};
    let first = inputs.first().and_then(Term::deferred);
    let beneath = first.map(|first| (&first.primitive, &first.inputs[..]));
    Ok(Some(match (primitive, inputs, beneath) {
        (&Reduce { op, axes }, _, Some((Write(layout), [_, source]))) => {
            let sums_leading_axes = op == Reduction::Sum && axes.wrapping_add(1) & axes == 0;
            if !sums_leading_axes {
                return Ok(None);
            }
            indexing::sum_of_planes(layout, source, shape)?.cast(dtype)?
        }
        (&Reduce { op, axes }, [x], Some(_)) => reduce::reduce_slabs(op, x, dtype, axes)?,
        (View(layout), _, Some((Iota, _))) => indexing::places(layout, dtype, shape)?,
        (&Gather { axis }, [table, index], Some((View(_), [Term::Held(strided)]))) => {
            let index = index.clone().into_array()?;
            indexing::gather_strided(strided, table.shape(), axis, index, shape)?
        }
        (Matmul(_), [a, b @ Term::Deferred(_)], _) if b.has_slabs() => {
            matmul::matmul_by_slabs(a.clone().into_array()?, b, shape)?.cast(dtype)?
        }
        _ => return Ok(None),
    }))
}

impl Deferred {
    fn slab(&self, range: Range<usize>) -> Result<Array> {
        if let Some(slab) = self.remembered(&range)? {
            return Ok(slab);
        }
        let slab = match self.primitive {
            Primitive::Iota => indexing::count(range.clone(), self.dtype)?,
            Primitive::View(_) => self.inputs[0].slab(range.clone())?,
            _ => {
                let inputs = self.inputs.iter().map(|input| input.slab(range.clone()));
                self.evaluate(inputs.collect::<Result<_>>()?, &[range.len()].into())?
            }
        };
        self.latest.replace(Some((range, slab.clone())));
        Ok(slab)
    }

    fn remembered(&self, wanted: &Range<usize>) -> Result<Option<Array>> {
        let latest = self.latest.borrow();
        let covers = |held: &Range<usize>| held.start <= wanted.start && wanted.end <= held.end;
        let found = latest.as_ref().filter(|(held, _)| covers(held));
        let part =
            found.map(|(held, it)| it.slab(wanted.start - held.start..wanted.end - held.start));
        part.transpose()
    }

    fn evaluate(&self, inputs: Vec<Array>, shape: &Shape) -> Result<Array> {
        Ok(evaluate(&self.primitive, inputs, self.dtype, shape)?.array)
    }

    fn join_slabs<T: Pod + Send + Sync>(&self) -> Result<Array> {
        let len = self.shape.numel();
        let mut words = allocate::<T>(len)?;
        for start in (0..len).step_by(SLAB) {
            let slab = self.slab(start..len.min(start + SLAB))?;
            words.extend_from_slice(slab.rounded()?.contiguous()?.slice());
        }
        Ok(Array::from_words(self.dtype, words, &self.shape))
    }
}

/// Reads a term from end to end, converted to `dtype`.
pub(super) struct Slabs<'a> {
    term: &'a Term,
    dtype: DType,
    /// The current slab, and where it starts.
    slab: Option<(usize, Array)>,
    /// Where the next element is.
    at: usize,
}

impl<'a> Slabs<'a> {
    pub fn new(term: &'a Term, dtype: DType) -> Self {
        Self {
            term,
            dtype,
            slab: None,
            at: 0,
        }
    }
}

impl<T: Pod> Source<T> for Slabs<'_> {
    fn take(&mut self, count: usize) -> Result<&[T]> {
        let at = self.at;
        self.at += count;
        let suffices = |(start, slab): &(usize, Array)| at + count <= start + slab.shape[0];
        let current = match self.slab.take().filter(suffices) {
            Some(current) => current,
            None => {
                let end = self.term.shape().numel().min(at + SLAB);
                (at, self.term.slab(at..end)?.cast(self.dtype)?.contiguous()?)
            }
        };
        let (start, slab) = self.slab.insert(current);
        Ok(&slab.slice()[at - *start..][..count])
    }
}
