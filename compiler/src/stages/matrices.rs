//! Describes matrix products to the kernels that compute them, at the sizes of one plan.

use super::Program;
use crate::ir::{Argument, Operand};
use crate::kernels::{FlashAttention, Gemm, Matrix};
use crate::trace::Op;

impl Program<'_> {
    fn matrices(&self, step: usize) -> impl Iterator<Item = Matrix> {
        let operands = self.steps[step].operands().iter();
        operands.map(|matrix| {
            let mut matrix = matrix.map(|&id| self.size(id).clone());
            if let Operand::Node(base) = matrix.operand
                && let (Op::Dequantize(format), false) =
                    (&self.steps[base].op, self.is_realized(base))
            {
                matrix.operand = Operand::Node(self.steps[base].inputs[0]);
                matrix.quantization = Some(*format);
            }
            matrix
        })
    }

    pub fn gemm(&self, step: usize) -> Option<Gemm> {
        let Op::Matmul(precision) = self.steps[step].op else {
            return None;
        };
        let [a, b, out] = Vec::from_iter(self.matrices(step)).try_into().ok()?;
        let batch = self.axes(step).cloned().collect();
        Some(Gemm {
            batch,
            a,
            b,
            out,
            precision,
        })
    }

    pub fn attention(&self, step: usize) -> Option<FlashAttention> {
        let Op::Attention { kind, scale } = self.steps[step].op else {
            return None;
        };
        let mut operands = Vec::from_iter(self.matrices(step));
        Some(FlashAttention {
            kind,
            scale: Argument::Scalar(scale as usize),
            batch: self.axes(step).cloned().collect(),
            out: operands.pop()?,
            operands,
        })
    }
}
