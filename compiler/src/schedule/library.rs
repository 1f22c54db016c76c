//! Describes a product to the vendor's library, where that can take it, and finds the work after
//! a product that the library can do as its epilogue.

use super::{Group, KernelKind};
use crate::graph::{Binary, DType, Precision};
use crate::ir::{Expr, ExprKind};
use crate::kernels::Matrix;
use crate::library::{LibraryEpilogue, LibraryGemm, LibraryMatrix};
use crate::size::Size;
use crate::stages::Program;
use crate::trace::Op;

/// With fewer multiply-adds than this for each multiprocessor, our own float32 kernel is done before
/// the library's has got going.
const SMALL_PRODUCT: u64 = 1 << 19;

impl Program<'_> {
    /// The library's call for a product, still without offsets. It takes constant sizes only, one
    /// batch axis, and operands that are contiguous along rows or columns.
    pub fn library_call(&self, step: usize) -> Option<LibraryGemm> {
        self.capabilities.library.as_ref()?;
        let product = self.gemm(step).filter(|product| product.batch.len() <= 1)?;
        if product.a.quantization.or(product.b.quantization).is_some() {
            return None;
        }
        let (m, n, k) = (
            small(product.m())?,
            small(product.n())?,
            small(product.k())?,
        );
        let out = matrix(&product.out, m, n)?;
        let is_dense = !out.transposed
            && out.leading == n
            && (product.batch.is_empty() || out.batch_stride == m * n);
        // The library multiplies float32 on tensor cores only as TF32.
        let is_exact = (product.a.dtype, product.precision) == (DType::F32, Precision::Full);
        let is_small = product.len().upper().saturating_mul(k)
            < SMALL_PRODUCT * u64::from(self.capabilities.multiprocessors);
        if !is_dense || (is_exact && (is_small || product.gains_by_splitting(self.capabilities))) {
            return None;
        }
        let call = LibraryGemm {
            precision: product.precision,
            dtype: product.a.dtype,
            // The library puts the batch on an axis of its grid.
            batch: small(&product.matrices()).filter(|&batch| batch <= 65535)?,
            m,
            n,
            k,
            a: matrix(&product.a, m, k)?,
            b: matrix(&product.b, k, n)?,
            epilogue: None,
        };
        (!self.declined.contains(&call)).then_some(call)
    }

    /// Hands the library each bias, with or without an activation, that would otherwise have a kernel to
    /// itself. Only for half types: for the others the library launches such a kernel too.
    pub(super) fn fuse_library_epilogues(&self, groups: &mut Vec<Group>) {
        let mut readers = vec![0; self.steps.len()];
        for input in groups.iter().flat_map(|group| group.inputs(self)) {
            readers[input] += 1;
        }
        let mut is_absorbed = vec![false; self.steps.len()];
        for group in groups.iter_mut() {
            if let (KernelKind::Pointwise(_), &[stage]) = (&group.kind, &group.stages[..])
                && let Some((product, epilogue)) = self.epilogue_of(stage)
                && readers[product] == 1
                && !(self.steps[product].live_out || self.is_materialized(product))
            {
                group.stages.insert(0, product);
                group.kind = KernelKind::Library(product, Some(epilogue));
                is_absorbed[product] = true;
            }
        }
        groups.retain(
            |group| !matches!(group.kind, KernelKind::Library(it, None) if is_absorbed[it]),
        );
    }

    /// The product that `stage` is an epilogue of, that epilogue, and the step of its bias.
    fn epilogue_of(&self, stage: usize) -> Option<(usize, (LibraryEpilogue, usize))> {
        let dtype = self.steps[stage].dtype;
        let formulas = self.capabilities.library.as_ref()?.activations.iter();
        let (activation, argument) = (formulas.enumerate())
            .find_map(|(at, formula)| Some((at, self.argument_of(formula, stage)?)))
            .unzip();
        let sum = &self.steps[argument.unwrap_or(stage)];
        let (Op::Binary(Binary::Add), &[product, rows]) = (&sum.op, &sum.inputs[..]) else {
            return None;
        };
        let (call, Op::View(layout)) = (self.library_call(product)?, &self.steps[rows].op) else {
            return None;
        };
        let bias = self.steps[rows].inputs[0];
        let strides = layout.strides.iter().map(|&id| self.size(id));
        let axes = self.axes(rows).chain(strides).map(Size::constant);
        let mut leaves = [product, bias];
        leaves.sort_unstable();
        let fits = axes.eq([call.m, call.n, 0, 1].map(Some))
            && layout.offset.is_none()
            && self.subtree(stage).leaves[..] == leaves
            && (sum.dtype, call.batch) == (dtype, 1)
            && dtype.is_half();
        fits.then_some((product, (LibraryEpilogue { activation }, bias)))
    }

    /// The step that `step` is `formula` of, by way of a cast to float32 and back.
    fn argument_of(&self, formula: &Expr, step: usize) -> Option<usize> {
        let uncast =
            |step: usize| (self.steps[step].op == Op::Cast).then(|| self.steps[step].inputs[0]);
        let mut variable = None;
        self.spells(formula, uncast(step)?, &mut variable)
            .then_some(())?;
        uncast(variable?)
    }

    /// Whether `step` is `formula`, with one step throughout for its `variable`.
    fn spells(&self, formula: &Expr, step: usize, variable: &mut Option<usize>) -> bool {
        let op = match *formula.kind() {
            ExprKind::Variable(_) => return *variable.get_or_insert(step) == step,
            ExprKind::Literal(bits) => Op::Constant(bits),
            ExprKind::Unary(op, _) => Op::Unary(op),
            ExprKind::Binary(op, ..) => Op::Binary(op),
            _ => return false,
        };
        let mut operands = formula.operands().into_iter().zip(&self.steps[step].inputs);
        self.steps[step].op == op
            && operands.all(|(part, &input)| self.spells(part, input, variable))
    }
}

fn matrix(operand: &Matrix, rows: u64, columns: u64) -> Option<LibraryMatrix> {
    operand.borders.is_empty().then_some(())?;
    let down = (rows, small(operand.axes[0].stride()?)?);
    let across = (columns, small(operand.axes[1].stride()?)?);
    let leading = |(lines, between): (u64, u64), (length, step): (u64, u64)| {
        let between = if lines == 1 { length } else { between };
        ((length == 1 || step == 1) && between >= length).then_some(between)
    };
    let by_rows = leading(down, across);
    Some(LibraryMatrix {
        offset: 0,
        transposed: by_rows.is_none(),
        leading: by_rows.or(leading(across, down))?,
        batch_stride: operand.batch_strides.first().map_or(Some(0), small)?,
    })
}

fn small(size: &Size) -> Option<u64> {
    size.constant().filter(|&size| i32::try_from(size).is_ok())
}
