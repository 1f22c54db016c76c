//! Kernels that fusion cannot derive, written once in the kernel IR for every back end.
//!
//! Any [`Size`] here may be a parameter: grids and scratch are sized by its upper bound, and the
//! kernels check against its value in this run. No size is zero.

mod attention;
mod dequantize;
mod gemm;
mod grid;
mod matrix;
mod mma;
mod radix;
mod scan;
mod scatter;
mod sort;
mod tiles;

use crate::graph::DType;
use crate::ir::{Access, Builder, Expr, Launch, Memory, Number, Operand, Storage};
use crate::size::Size;

pub(crate) use attention::{FlashAttention, attention};
pub(crate) use dequantize::dequantize;
pub(crate) use gemm::{Gemm, Place, gemm};
pub(crate) use matrix::{Axis, Border, Matrix, Offset, Run};
pub(crate) use mma::Format;
pub(crate) use scan::scan;
pub(crate) use scatter::{Scatter, scatter};
pub(crate) use sort::argsort;

/// Launches that run in order, with the scratch memory that they share.
#[derive(Debug, Default)]
pub(crate) struct Routine {
    /// The bytes of each [`Operand::Scratch`]. Their first contents are junk.
    pub scratch: Vec<u64>,
    pub launches: Vec<Launch>,
}

/// A whole row-major tensor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dense {
    pub operand: Operand,
    pub dtype: DType,
}

/// Threads in a workgroup: as many as every device allows.
const THREADS: u32 = 256;

impl Routine {
    /// Adds scratch for `count` numbers, which are not bools.
    fn numbers(&mut self, number: Number, count: u64) -> Numbers {
        let storage = match number {
            Number::Bool | Number::I32 => Storage::I32,
            Number::U32 => Storage::U32,
            Number::I64 => Storage::I64,
            Number::F32 => Storage::F32,
            Number::F64 => Storage::F64,
        };
        let operand = Operand::Scratch(self.scratch.len());
        self.scratch.push(count * storage.size());
        Numbers { operand, storage }
    }
}

/// A tensor or scratch, with the type of its elements.
#[derive(Clone, Copy)]
struct Numbers {
    operand: Operand,
    storage: Storage,
}

impl Numbers {
    fn read(self, builder: &mut Builder, name: &str) -> Memory {
        builder.buffer(name, self.operand, self.storage, Access::Read)
    }

    fn write(self, builder: &mut Builder, name: &str) -> Memory {
        builder.buffer(name, self.operand, self.storage, Access::Write)
    }
}

impl From<Dense> for Numbers {
    fn from(Dense { operand, dtype }: Dense) -> Self {
        let storage = dtype.into();
        Self { operand, storage }
    }
}

/// The last position below `size` in this run.
fn last(builder: &mut Builder, size: &Size) -> Expr {
    match size.constant() {
        Some(size) => builder.index(size - 1),
        None => builder.size(size) - 1,
    }
}

/// The sum of one lane of some vectors, taken in pairs.
fn tree_sum(vectors: &[Expr], lane: u8) -> Expr {
    match vectors {
        [single] => single.lane(lane),
        _ => {
            let (first, second) = vectors.split_at(vectors.len() / 2);
            tree_sum(first, lane) + tree_sum(second, lane)
        }
    }
}
