//! Describes a product to the vendor's library, where that can take it, and finds the
//! work after a product that the library can do on the way.

use super::{Form, Group, Op, Program};
use crate::backend::{BufferId, Finish, LibraryMatmul, Matrix};
use crate::graph::{Binary, Unary};
use crate::kernels::Factor;
use crate::ops::{CUBIC, SQRT_2_OVER_PI};
use crate::size::Size;

impl Program<'_> {
    /// The library's call for a product, still without buffers and offsets. It takes constant
    /// sizes only, one batch axis, and factors that are contiguous along rows or columns.
    pub fn library_call(&self, step: usize) -> Option<LibraryMatmul> {
        self.capabilities.library_matmul?;
        let product = self
            .product(step)
            .filter(|product| product.batch.len() <= 1)?;
        let (m, n, k) = (
            small(product.m())?,
            small(product.n())?,
            small(product.k())?,
        );
        let call = LibraryMatmul {
            dtype: product.left.dtype,
            // The library puts the batch on an axis of its grid.
            batch: small(&product.matrices()).filter(|&batch| batch <= 65535)?,
            m,
            n,
            k,
            left: matrix(&product.left, m, k)?,
            right: matrix(&product.right, k, n)?,
            finish: None,
            out: BufferId(0),
            workspace: BufferId(0),
        };
        (!self.declined.contains(&call)).then_some(call)
    }

    /// Hands the library each bias, with or without a GELU, that would otherwise have a kernel to
    /// itself. Only for half types: for the others the library launches such a kernel too.
    pub(super) fn finish_in_library(&self, groups: &mut Vec<Group>) {
        let mut readers = vec![0; self.steps.len()];
        for input in groups.iter().flat_map(|group| group.inputs(self)) {
            readers[input] += 1;
        }
        let mut is_absorbed = vec![false; self.steps.len()];
        for group in groups.iter_mut() {
            if let (Form::Pointwise(_), &[stage]) = (&group.form, &group.stages[..])
                && let Some((product, finish)) = self.finish_of(stage)
                && readers[product] == 1
                && !(self.steps[product].kept || self.is_sealed(product))
            {
                group.stages.insert(0, product);
                group.form = Form::Library(product, Some(finish));
                is_absorbed[product] = true;
            }
        }
        groups.retain(|group| !matches!(group.form, Form::Library(it, None) if is_absorbed[it]));
    }

    /// The product that `stage` finishes, and how. The bias is given by its step.
    fn finish_of(&self, stage: usize) -> Option<(usize, Finish<usize>)> {
        let dtype = self.steps[stage].dtype;
        let before_gelu = self.gelu_of(stage);
        let sum = &self.steps[before_gelu.unwrap_or(stage)];
        let (Op::Binary(Binary::Add), &[product, rows]) = (&sum.op, &sum.inputs[..]) else {
            return None;
        };
        let (call, Op::View(window)) = (self.library_call(product)?, &self.steps[rows].op) else {
            return None;
        };
        let bias = self.steps[rows].inputs[0];
        let axes = window.axes.iter().flat_map(|axis| [axis.0, axis.1]);
        let axes = axes.map(|id| self.size(id).constant());
        let mut leaves = [product, bias];
        leaves.sort_unstable();
        let fits = axes.eq([call.m, 0, call.n, 1].map(Some))
            && window.offset.is_none()
            && self.cone(stage).leaves[..] == leaves
            && (sum.dtype, call.batch) == (dtype, 1)
            && dtype != dtype.wide();
        let gelu = before_gelu.is_some();
        fits.then_some((product, Finish { bias, gelu }))
    }

    /// What `step` is the GELU of, in the form with a hyperbolic tangent, by way of float32.
    fn gelu_of(&self, step: usize) -> Option<usize> {
        let only =
            |op: Op, step: usize| (self.steps[step].op == op).then(|| self.steps[step].inputs[0]);
        let both = |op: Binary, step: usize| {
            let inputs = &self.steps[step].inputs;
            (self.steps[step].op == Op::Binary(op)).then(|| (inputs[0], inputs[1]))
        };
        let beside = |op: Binary, number: f64, step: usize| {
            let (x, other) = both(op, step)?;
            (self.steps[other].op == Op::Constant((number as f32).to_bits().into())).then_some(x)
        };
        let (halved, gate) = both(Binary::Mul, only(Op::Cast, step)?)?;
        let x = beside(Binary::Mul, 0.5, halved)?;
        let angle = only(Op::Unary(Unary::Tanh), beside(Binary::Add, 1.0, gate)?)?;
        let (linear, cubic) = both(Binary::Add, beside(Binary::Mul, SQRT_2_OVER_PI, angle)?)?;
        let (square, third) = both(Binary::Mul, beside(Binary::Mul, CUBIC, cubic)?)?;
        let (first, second) = both(Binary::Mul, square)?;
        only(Op::Cast, x).filter(|_| [linear, first, second, third] == [x; 4])
    }
}

fn matrix(factor: &Factor, rows: u64, columns: u64) -> Option<Matrix> {
    let down = (rows, small(factor.axes[0].stride()?)?);
    let across = (columns, small(factor.axes[1].stride()?)?);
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
