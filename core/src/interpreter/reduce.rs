//! Primitives that look along whole axes: reductions, scans and sorting.

use std::ops::Range;

use super::deferred::Slabs;
use super::number::{Number, by_number, working_type};
use super::reader::{BLOCK, Reader, Source, blocks};
use super::{Array, Term};
use crate::base::{allocate, filled};
use crate::{DType, Result, Shape};
use lockstep_compiler::graph::Reduction;

/// The most elements combined one after another. Longer runs are halved, and the halves combined,
/// so that a sum's error grows with the logarithm of its length.
const CHAIN: usize = 32;
/// Chains that advance together, for the processor to overlap.
const LANES: usize = 8;

/// Evaluates the body with `$combine` as the function of the reduction `$op`.
macro_rules! by_reduction {
    ($op:expr, $combine:ident => $body:expr) => {
        by_reduction!($op, $combine => $body; Sum plus, Product times, Max greatest, Min least)
    };
    ($op:expr, $combine:ident => $body:expr; $($variant:ident $method:ident),*) => {
        match $op {
            $(Reduction::$variant => {
                let $combine = Number::$method;
                $body
            })*
        }
    };
}

pub(super) fn reduce(op: Reduction, x: Array, axes: u64) -> Result<Array> {
    let dtype = x.dtype;
    let mut x = x.widened()?;
    while let Some(run) = innermost_run(&x.shape, axes) {
        x = by_number!(x.dtype, T => {
            reduce_run::<T>(op, &mut Reader::new(&x), (x.dtype, &x.shape), run)?
        });
    }
    x.cast(dtype)
}

/// As [`reduce`], and in the same order, of elements of `dtype` that arrive a slab at a time.
pub(super) fn reduce_slabs(op: Reduction, x: &Term, dtype: DType, axes: u64) -> Result<Array> {
    let Some(run) = innermost_run(x.shape(), axes) else {
        return x.clone().into_array();
    };
    let working = working_type(dtype);
    let partial = by_number!(working, T => {
        reduce_run::<T>(op, &mut Slabs::new(x, working), (working, x.shape()), run)?
    });
    reduce(op, partial, axes)?.cast(dtype)
}

/// Neighbouring axes are reduced together, innermost first; those of size 1 part no others.
fn innermost_run(shape: &Shape, axes: u64) -> Option<Range<usize>> {
    let reduced = |axis: usize| axes >> axis & 1 == 1;
    let last = (0..shape.len()).rfind(|&axis| reduced(axis) && shape[axis] > 1)?;
    let kept = (0..last).rfind(|&axis| !reduced(axis) && shape[axis] > 1);
    Some(kept.map_or(0, |axis| axis + 1)..last + 1)
}

fn reduce_run<T: Number>(
    op: Reduction,
    source: &mut dyn Source<T>,
    (dtype, shape): (DType, &Shape),
    run: Range<usize>,
) -> Result<Array> {
    let count = Shape::from(&shape[run.clone()]).numel();
    let mut shape = shape.clone();
    shape.0[run.clone()].fill(1);
    let mut results = filled(T::zeroed(), shape.numel())?;
    let width: usize = shape[run.end..].iter().product();
    by_reduction!(op, combine => {
        for row in results.chunks_exact_mut(width) {
            match row {
                [single] => *single = fold(source, count, combine)?,
                _ => fold_rows(source, count, row, combine)?,
            }
        }
    });
    Ok(Array::from_words(dtype, results, &shape))
}

/// Combines the next `count` elements.
fn fold<T: Number>(
    source: &mut dyn Source<T>,
    count: usize,
    combine: impl Fn(T, T) -> T + Copy,
) -> Result<T> {
    if count > CHAIN * LANES {
        let first = fold(source, count / 2, combine)?;
        return Ok(combine(first, fold(source, count - count / 2, combine)?));
    }
    let chain = |elements: &[T]| elements[1..].iter().copied().fold(elements[0], combine);
    let (groups, rest) = source.take(count)?.as_chunks::<LANES>();
    let Some((&(mut lanes), groups)) = groups.split_first() else {
        return Ok(chain(rest));
    };
    for group in groups {
        accumulate(&mut lanes, group, combine);
    }
    accumulate(&mut lanes, rest, combine);
    Ok(chain(&lanes))
}

/// Combines the next `count` rows, each as long as `totals`, column by column.
fn fold_rows<T: Number>(
    source: &mut dyn Source<T>,
    count: usize,
    totals: &mut [T],
    combine: impl Fn(T, T) -> T + Copy,
) -> Result<()> {
    if count > CHAIN {
        fold_rows(source, count / 2, totals, combine)?;
        let mut second = filled(T::zeroed(), totals.len())?;
        fold_rows(source, count - count / 2, &mut second, combine)?;
        accumulate(totals, &second, combine);
        return Ok(());
    }
    for block in totals.chunks_mut(BLOCK) {
        block.copy_from_slice(source.take(block.len())?);
    }
    for _ in 1..count {
        for block in totals.chunks_mut(BLOCK) {
            accumulate(block, source.take(block.len())?, combine);
        }
    }
    Ok(())
}

#[inline]
fn accumulate<T: Copy>(totals: &mut [T], terms: &[T], combine: impl Fn(T, T) -> T) {
    for (total, &term) in totals.iter_mut().zip(terms) {
        *total = combine(*total, term);
    }
}

/// Floats run in float64, as PyTorch's do, since a scan is one long chain.
pub(super) fn scan(op: Reduction, x: Array) -> Result<Array> {
    let (dtype, shape) = (x.dtype, x.shape.clone());
    let working = match dtype.is_float() {
        true => DType::F64,
        false => working_type(dtype),
    };
    let len = shape.last().copied().unwrap_or(1);
    let mut data = x.cast(working)?.into_data()?;
    by_number!(working, T => by_reduction!(op, combine => {
        for row in data.words_mut::<T>()?.chunks_exact_mut(len) {
            for i in 1..len {
                row[i] = combine(row[i - 1], row[i]);
            }
        }
    }));
    Array::new(data, &shape).cast(dtype)
}

pub(super) fn argsort(x: Array, descending: bool, shape: &Shape) -> Result<Array> {
    let keys = match x.dtype.is_float() {
        true => x.cast(DType::F64)?.map(DType::I64, |keys, block| {
            keys.extend(block.iter().copied().map(sort_key));
        })?,
        false => x.cast(DType::I64)?,
    };
    let len = keys.shape.last().copied().unwrap_or(1);
    let (wanted, mut positions) = (shape.last().copied().unwrap_or(1), allocate(shape.numel())?);
    let mut row = allocate::<(i64, i64)>(len)?;
    let mut reader = Reader::<i64>::new(&keys);
    let flip = if descending { !0 } else { 0 };
    for _ in 0..keys.shape.numel() / len {
        for count in blocks(len) {
            let block = reader.next(count).iter().map(|key| key ^ flip);
            row.extend(block.zip(row.len() as i64..));
        }
        // Positions break ties, which makes the sort stable without memory of its own.
        if wanted < len {
            row.select_nth_unstable(wanted);
            row.truncate(wanted);
        }
        row.sort_unstable();
        positions.extend(row.drain(..).map(|(_, position)| position));
    }
    Ok(Array::from_words(DType::I64, positions, shape))
}

/// An integer that orders as `x` does, with NaN greatest and the two zeros equal.
fn sort_key(x: f64) -> i64 {
    let magnitude = x.abs().to_bits() as i64;
    match x {
        _ if x.is_nan() => i64::MAX,
        ..0.0 => -magnitude,
        _ => magnitude,
    }
}
