//! Describes a product to our own kernel, and to the vendor's library where that can take it.

use super::{Op, Program};
use crate::backend::{BufferId, LibraryMatmul, Matrix};
use crate::ir::Operand;
use crate::kernels::{Factor, Product};
use crate::size::Size;

impl Program<'_> {
    pub fn product(&self, step: usize) -> Option<Product> {
        let Op::Matmul(matmul) = &self.steps[step].op else {
            return None;
        };
        let [left, right] = [0, 1].map(|side| {
            let (strides, offset) = &matmul.factors[side];
            let mut strides: Vec<_> = strides.iter().map(|&id| self.size(id).clone()).collect();
            let matrix = strides.split_off(matmul.batch.len());
            Factor {
                operand: Operand::Node(self.steps[step].inputs[side]),
                offset: *offset,
                batch_strides: strides,
                row_stride: matrix[0].clone(),
                column_stride: matrix[1].clone(),
            }
        });
        let [m, n, k] = matmul.mnk.map(|id| self.size(id).clone());
        Some(Product {
            dtype: self.steps[step].dtype,
            batch: matmul
                .batch
                .iter()
                .map(|&id| self.size(id).clone())
                .collect(),
            m,
            n,
            k,
            left,
            right,
        })
    }

    /// The library's call for a product, still without buffers and offsets. It takes constant
    /// sizes only, one batch axis, and factors that are contiguous along rows or columns.
    pub fn library_call(&self, step: usize) -> Option<LibraryMatmul> {
        self.capabilities.library_matmul?;
        let product = self
            .product(step)
            .filter(|product| product.batch.len() <= 1)?;
        let (m, n, k) = (small(&product.m)?, small(&product.n)?, small(&product.k)?);
        Some(LibraryMatmul {
            dtype: product.dtype,
            // The library puts the batch on an axis of its grid.
            batch: small(&product.batch.iter().product()).filter(|&batch| batch <= 65535)?,
            m,
            n,
            k,
            left: matrix(&product.left, m, k)?,
            right: matrix(&product.right, k, n)?,
            out: BufferId(0),
            workspace: BufferId(0),
        })
    }
}

fn matrix(factor: &Factor, rows: u64, columns: u64) -> Option<Matrix> {
    let down = (rows, small(&factor.row_stride)?);
    let across = (columns, small(&factor.column_stride)?);
    let leading = |(lines, between): (u64, u64), (length, step): (u64, u64)| {
        let between = if lines == 1 { length } else { between };
        ((length == 1 || step == 1) && between >= length).then_some(between)
    };
    let by_rows = leading(down, across);
    Some(Matrix {
        buffer: BufferId(0),
        offset: 0,
        transposed: by_rows.is_none(),
        leading: by_rows.or(leading(across, down))?,
        batch_stride: factor.batch_strides.first().map_or(Some(0), small)?,
    })
}

fn small(size: &Size) -> Option<u64> {
    size.constant().filter(|&size| i32::try_from(size).is_ok())
}
