//! Matrix products, through `matrixmultiply`, which reads strided operands as they lie.

use super::Array;
use super::number::Number;
use crate::host::filled;
use crate::{DType, Result, Shape};

/// `c = alpha · a · b + beta · c`, after the sizes `m`, `k` and `n`. Each matrix is a pointer, a
/// row stride and a column stride.
#[rustfmt::skip]
type Gemm<T> = unsafe fn(
    usize, usize, usize,
    T, *const T, isize, isize,
    *const T, isize, isize,
    T, *mut T, isize, isize,
);

pub(super) fn matmul(a: Array, b: Array, shape: &Shape) -> Result<Array> {
    let dtype = a.dtype;
    let (a, b) = (a.widened()?, b.widened()?);
    let product = match a.dtype {
        DType::F64 => multiply(&a, &b, shape, matrixmultiply::dgemm)?,
        _ => multiply(&a, &b, shape, matrixmultiply::sgemm)?,
    };
    product.cast(dtype)
}

/// One matrix of a batch.
struct Matrix<'a, T> {
    /// From its first element to its last.
    span: &'a [T],
    row_stride: isize,
    column_stride: isize,
}

impl<'a, T: Number> Matrix<'a, T> {
    fn of(array: &'a Array, mut batch: usize) -> Self {
        let (shape, strides) = (&array.shape, &array.layout.strides);
        let rows = shape.len() - 2;
        let mut first = array.layout.offset;
        for axis in (0..rows).rev() {
            first += batch % shape[axis] * strides[axis];
            batch /= shape[axis];
        }
        let reach = |axis: usize| (shape[axis] - 1).saturating_mul(strides[axis]);
        let stride = |axis: usize| if shape[axis] == 1 { 1 } else { strides[axis] };
        Self {
            span: &array.data.words()[first..][..=reach(rows).saturating_add(reach(rows + 1))],
            row_stride: stride(rows) as isize,
            column_stride: stride(rows + 1) as isize,
        }
    }
}

#[allow(unsafe_code, reason = "matrixmultiply has no interface for slices")]
fn multiply<T: Number + From<u8>>(
    a: &Array,
    b: &Array,
    shape: &Shape,
    gemm: Gemm<T>,
) -> Result<Array> {
    let (Some(&[m, k]), Some(&[depth, n])) = (a.shape.last_chunk(), b.shape.last_chunk()) else {
        unreachable!("Matmul takes matrices");
    };
    assert_eq!(k, depth, "Matmul takes matrices that fit");
    let mut results = filled(T::zeroed(), shape.numel())?;
    for (batch, c) in results.chunks_exact_mut(m * n).enumerate() {
        let (a, b) = (Matrix::of(a, batch), Matrix::of(b, batch));
        // SAFETY: each span is a slice that holds every element which its matrix's sizes and
        // strides reach, and `c` is `m * n` elements that nothing else borrows.
        unsafe {
            gemm(
                m,
                k,
                n,
                T::from(1),
                a.span.as_ptr(),
                a.row_stride,
                a.column_stride,
                b.span.as_ptr(),
                b.row_stride,
                b.column_stride,
                T::from(0),
                c.as_mut_ptr(),
                n as isize,
                1,
            );
        }
    }
    Ok(Array::from_words(a.dtype, results, shape))
}
