//! Primitives that make, check or follow positions.

use std::ops::Range;

use bytemuck::Pod;

use super::deferred::Slabs;
use super::number::{Number, by_number, by_size, working_type};
use super::reader::{Reader, Rows, Source, blocks};
use super::{Array, Term};
use crate::base::{allocate, filled};
use crate::{DType, HostData, Result, Shape};
use lockstep_compiler::graph::{Check, Combine, Layout};

/// More slices than this could collide often enough to wear float32 down, so they add in float64.
const FEW_SLICES: usize = 256;

/// A vector of the numbers in `range`.
pub(super) fn count(range: Range<usize>, dtype: DType) -> Result<Array> {
    let shape = [range.len()].into();
    let mut positions = allocate(range.len())?;
    positions.extend(range.map(|position| position as i64));
    Array::from_words(DType::I64, positions, &shape).cast(dtype)
}

/// Where each element of a view lies in its base, which is what a view of `Primitive::Iota` holds.
pub(super) fn places(layout: &Layout, dtype: DType, shape: &Shape) -> Result<Array> {
    let axes = shape.iter().zip(&layout.strides);
    let distinct: Shape = axes
        .map(|(&size, &stride)| if stride == 0 { 1 } else { size })
        .collect();
    let (mut rows, mut places) = (Rows::new(&distinct, layout), allocate(distinct.numel())?);
    for _ in 0..distinct.numel() / rows.len {
        let start = rows.next_offset();
        places.extend((0..rows.len).map(|i| (start + i * rows.stride) as i64));
    }
    let places = Array::from_words(DType::I64, places, &distinct);
    Ok(places.cast(dtype)?.broadcast(shape))
}

pub(super) fn check(check: &Check, x: Array, refused: &mut Option<i64>) -> Result<Array> {
    let (dtype, shape) = (x.dtype, x.shape.clone());
    let x = x.distinct();
    let distinct = x.shape.clone();
    let mut data = x.cast(DType::I64)?.into_data()?;
    for element in data.words_mut::<i64>()? {
        let (accepted, substitute) = match *check {
            Check::Divisor | Check::Holds(_) => (Some(*element).filter(|&it| it != 0), 1),
            Check::Index { bound, from_end } => {
                let bound = i64::try_from(bound).unwrap_or(i64::MAX);
                let index = *element + if from_end && *element < 0 { bound } else { 0 };
                ((0..bound).contains(&index).then_some(index), -1)
            }
        };
        *element = accepted.unwrap_or_else(|| {
            refused.get_or_insert(*element);
            substitute
        });
    }
    Ok(Array::new(data, &distinct).cast(dtype)?.broadcast(&shape))
}

pub(super) fn write(base: Array, layout: &Layout, source: Array) -> Result<Array> {
    let shape = base.shape.clone();
    let (mut data, source) = (base.into_data()?, source.rounded()?);
    by_size!(source.dtype, Word => write_words::<Word>(data.words_mut()?, layout, &source));
    Ok(Array::new(data, &shape))
}

fn write_words<T: Pod>(base: &mut [T], layout: &Layout, source: &Array) {
    let mut rows = Rows::new(&source.shape, layout);
    let mut reader = Reader::new(source);
    for _ in 0..source.shape.numel() / rows.len {
        let mut at = rows.next_offset();
        for count in blocks(rows.len) {
            let block = reader.next(count);
            if rows.stride == 1 {
                base[at..at + count].copy_from_slice(block);
            } else {
                for (i, &element) in block.iter().enumerate() {
                    base[at + i * rows.stride] = element;
                }
            }
            at += count * rows.stride;
        }
    }
}

/// Writes `source` into a stack of zeros, and adds up its planes, each of `shape`, in float64. The
/// stack is never stored. This is the gradient of overlapping windows.
pub(super) fn sum_of_planes(layout: &Layout, source: &Term, shape: &Shape) -> Result<Array> {
    let plane = shape.numel();
    let mut sums = filled(0.0, plane)?;
    let (mut rows, mut slabs) = (
        Rows::new(source.shape(), layout),
        Slabs::new(source, DType::F64),
    );
    let step = rows.stride % plane;
    for _ in 0..source.shape().numel() / rows.len {
        let mut at = rows.next_offset() % plane;
        for count in blocks(rows.len) {
            for term in Source::<f64>::take(&mut slabs, count)? {
                sums[at] += term;
                at = (at + step).checked_sub(plane).unwrap_or(at + step);
            }
        }
    }
    Ok(Array::from_words(DType::F64, sums, shape))
}

/// An index into one axis of a row-major table.
struct Slices {
    index: HostData,
    /// The size of that axis.
    bound: usize,
    /// The elements in one slice: the product of the later axes.
    width: usize,
}

impl Slices {
    fn new(table: &Shape, axis: usize, index: Array) -> Result<Self> {
        Ok(Self {
            index: index.cast(DType::I64)?.into_data()?,
            bound: table[axis],
            width: table[axis + 1..].iter().product(),
        })
    }

    /// The elements that one position of the earlier axes spans.
    fn plane(&self) -> usize {
        self.bound * self.width
    }

    /// Where each named slice starts in a plane, if it is inside the table.
    fn starts(&self) -> impl Iterator<Item = Option<usize>> {
        self.index.words::<i64>().iter().map(|&index| {
            let index = usize::try_from(index).ok()?;
            (index < self.bound).then(|| index * self.width)
        })
    }

    fn gather<T: Pod>(&self, table: &[T], len: usize) -> Result<Vec<T>> {
        let mut results = allocate(len)?;
        for plane in table.chunks_exact(self.plane()) {
            if self.width == 1 {
                let pick = |start: Option<usize>| start.map_or(T::zeroed(), |start| plane[start]);
                results.extend(self.starts().map(pick));
                continue;
            }
            for start in self.starts() {
                match start {
                    Some(start) => results.extend_from_slice(&plane[start..start + self.width]),
                    None => results.resize(results.len() + self.width, T::zeroed()),
                }
            }
        }
        Ok(results)
    }

    fn scatter<T: Pod>(&self, base: &mut [T], source: &Array, combine: impl Fn(&mut [T], &[T])) {
        let mut slices = source.slice::<T>().chunks_exact(self.width);
        for plane in base.chunks_exact_mut(self.plane()) {
            for (start, slice) in self.starts().zip(&mut slices) {
                if let Some(start) = start {
                    combine(&mut plane[start..start + self.width], slice);
                }
            }
        }
    }
}

pub(super) fn gather(table: Array, axis: usize, index: Array, shape: &Shape) -> Result<Array> {
    let slices = Slices::new(&table.shape, axis, index)?;
    let table = table.rounded()?.contiguous()?;
    Ok(by_size!(table.dtype, Word => {
        let words = slices.gather::<Word>(table.slice(), shape.numel())?;
        Array::from_words(table.dtype, words, shape)
    }))
}

/// As [`gather`], from the row-major elements of `strided` at the shape `table`, where they lie.
pub(super) fn gather_strided(
    strided: &Array,
    table: &Shape,
    axis: usize,
    index: Array,
    shape: &Shape,
) -> Result<Array> {
    let slices = Slices::new(table, axis, index)?;
    let mut rows = Rows::new(&strided.shape, &strided.layout);
    let mut offsets = allocate(shape.numel())?;
    for plane in (0..table.numel()).step_by(slices.plane()) {
        for start in slices.starts() {
            let offset = |i| start.map_or(-1, |start| rows.offset_of(plane + start + i) as i64);
            offsets.extend((0..slices.width).map(offset));
        }
    }
    let all = Array::new(strided.data.clone(), &[strided.data.len()].into());
    gather(all, 0, Array::from_words(DType::I64, offsets, shape), shape)
}

pub(super) fn scatter(
    base: Array,
    axis: usize,
    index: Array,
    source: Array,
    combine: Combine,
) -> Result<Array> {
    let (dtype, shape) = (base.dtype, base.shape.clone());
    let slices = Slices::new(&shape, axis, index)?;
    let working = match combine {
        Combine::Replace => dtype,
        Combine::Add if dtype.is_float() && slices.index.len() > FEW_SLICES => DType::F64,
        Combine::Add => working_type(dtype),
    };
    let mut data = base.cast(working)?.into_data()?;
    let source = source.cast(working)?.contiguous()?;
    match combine {
        Combine::Replace => by_size!(working, Word => {
            slices.scatter(data.words_mut()?, &source, <[Word]>::copy_from_slice);
        }),
        Combine::Add => by_number!(working, T => {
            slices.scatter(data.words_mut()?, &source, add::<T>);
        }),
    }
    Array::new(data, &shape).cast(dtype)
}

fn add<T: Number>(sums: &mut [T], terms: &[T]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum = sum.plus(term);
    }
}
