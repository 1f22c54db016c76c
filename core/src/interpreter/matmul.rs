//! Matrix products, through `matrixmultiply`, which reads strided operands as they lie.

use std::ops::Range;

use super::number::Number;
use super::{Array, Term};
use crate::base::filled;
use crate::{DType, Result, Shape};
use lockstep_compiler::graph::Layout;

/// `c = alpha · a · b + beta · c`, after the sizes `m`, `k` and `n`. Each matrix is a pointer, a
/// row stride and a column stride.
#[rustfmt::skip]
type Gemm<T> = unsafe fn(
    usize, usize, usize,
    T, *const T, isize, isize,
    *const T, isize, isize,
    T, *mut T, isize, isize,
);

/// A slab of the right operand has about this many elements,
const SLAB_ELEMENTS: usize = 1 << 20;
/// but rows enough to be worth a pass over the result.
const FEWEST_ROWS: usize = 8;

/// The product, in the type that it is summed in.
pub(super) fn matmul(a: Array, b: Array, shape: &Shape) -> Result<Array> {
    let (b, k) = (b.widened()?, a.shape[shape.len() - 1]);
    product(a, shape, k, &|batch, _| Ok(b.matrix(batch)))
}

/// As [`matmul`], but takes in some rows of `b` at a time.
pub(super) fn matmul_by_slabs(a: Array, b: &Term, shape: &Shape) -> Result<Array> {
    let (k, n) = (a.shape[shape.len() - 1], shape[shape.len() - 1]);
    let depth = (SLAB_ELEMENTS / n).max(FEWEST_ROWS);
    product(a, shape, depth, &|batch, rows| {
        let slab = b.slab((batch * k + rows.start) * n..(batch * k + rows.end) * n)?;
        Ok(slab
            .widened()?
            .contiguous()?
            .reshaped(&[rows.len(), n].into()))
    })
}

/// Gives some rows of one of the right operand's matrices, in the working type.
type Rows<'a> = &'a dyn Fn(usize, Range<usize>) -> Result<Array>;

/// Asks for `depth` of the right operand's rows at a time.
fn product(a: Array, shape: &Shape, depth: usize, b: Rows) -> Result<Array> {
    let a = a.widened()?;
    match a.dtype {
        DType::F64 => multiply(&a, b, shape, depth, matrixmultiply::dgemm),
        _ => multiply(&a, b, shape, depth, matrixmultiply::sgemm),
    }
}

impl Array {
    /// One matrix of a batch.
    fn matrix(&self, mut batch: usize) -> Self {
        let (rows, strides) = (self.shape.len() - 2, &self.layout.strides);
        let mut offset = self.layout.offset;
        for axis in (0..rows).rev() {
            offset += batch % self.shape[axis] * strides[axis];
            batch /= self.shape[axis];
        }
        let strides = strides[rows..].into();
        Self {
            dtype: self.dtype,
            data: self.data.clone(),
            shape: self.shape[rows..].into(),
            layout: Layout { strides, offset },
        }
    }

    /// A matrix's data from its first element to its last, and its two strides there.
    fn span<T: Number>(&self) -> (&[T], [isize; 2]) {
        let (shape, Layout { strides, offset }) = (&self.shape, &self.layout);
        let reach = |axis: usize| (shape[axis] - 1).saturating_mul(strides[axis]);
        let stride = |axis: usize| {
            if shape[axis] == 1 {
                1
            } else {
                strides[axis] as isize
            }
        };
        let span = &self.data.words()[*offset..][..=reach(0).saturating_add(reach(1))];
        (span, [0, 1].map(stride))
    }
}

fn multiply<T: Number + From<u8>>(
    a: &Array,
    b: Rows,
    shape: &Shape,
    depth: usize,
    gemm: Gemm<T>,
) -> Result<Array> {
    let last = shape.len() - 1;
    let (mut results, k) = (filled(T::zeroed(), shape.numel())?, a.shape[last]);
    let matrices = results.chunks_exact_mut(shape[last - 1] * shape[last]);
    for (batch, c) in matrices.enumerate() {
        for start in (0..k).step_by(depth) {
            let along = start..k.min(start + depth);
            let a = a.matrix(batch).narrowed(1, along.clone());
            update(&a, &b(batch, along)?, c, T::from(u8::from(start > 0)), gemm);
        }
    }
    Ok(Array::from_words(a.dtype, results, shape))
}

/// `c = a · b + beta · c`.
#[allow(unsafe_code, reason = "matrixmultiply has no interface for slices")]
fn update<T: Number + From<u8>>(a: &Array, b: &Array, c: &mut [T], beta: T, gemm: Gemm<T>) {
    let (m, k, n) = (a.shape[0], a.shape[1], b.shape[1]);
    assert_eq!((k, m * n), (b.shape[0], c.len()), "the matrices fit");
    let ((a, a_strides), (b, b_strides)) = (a.span(), b.span());
    // SAFETY: each span is a slice that holds every element which its matrix's sizes and strides
    // reach, and `c` is `m * n` elements that nothing else borrows.
    unsafe {
        gemm(
            m,
            k,
            n,
            T::from(1),
            a.as_ptr(),
            a_strides[0],
            a_strides[1],
            b.as_ptr(),
            b_strides[0],
            b_strides[1],
            beta,
            c.as_mut_ptr(),
            n as isize,
            1,
        );
    }
}
