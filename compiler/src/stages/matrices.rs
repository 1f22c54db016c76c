//! Describes matrix products to the kernels that compute them, at the sizes of one plan.

use super::Program;
use crate::ir::{Argument, Operand};
use crate::kernels::{FlashAttention, Gemm, Matrix};
use crate::trace::Op;

impl Program<'_> {
    pub fn gemm(&self, step: usize) -> Option<Gemm> {
        let (Op::Matmul, [a, b]) = (&self.steps[step].op, self.steps[step].operands()) else {
            return None;
        };
        let [a, b] = [a, b].map(|matrix| matrix.map(|&id| self.size(id).clone()));
        let batch = self.axes(step).cloned().collect();
        Some(Gemm { batch, a, b })
    }

    pub fn attention(&self, step: usize) -> Option<FlashAttention> {
        let Op::Attention { kind, scale } = self.steps[step].op else {
            return None;
        };
        let sized = |matrix: &Matrix<_>| matrix.map(|&id| self.size(id).clone());
        Some(FlashAttention {
            kind,
            scale: Argument::Scalar(scale as usize),
            batch: self.axes(step).cloned().collect(),
            operands: self.steps[step].operands().iter().map(sized).collect(),
            out: Operand::Node(step),
        })
    }
}
