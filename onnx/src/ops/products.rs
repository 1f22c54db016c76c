//! Matrix products.

use lockstep_core::{Result, Tensor};

use super::call::dims;
use super::{ANY, Call, Operator, op};

pub(super) static STANDARD: &[Operator] = &[
    op("Einsum", ANY, "equation", |c| {
        let operands = c.all_inputs()?;
        Tensor::einsum(c.text("equation", "")?, &operands)?.to_dtype(operands[0].dtype())
    }),
    op("Gemm", 3, "alpha beta transA transB", gemm),
    op("MatMul", 2, "", |c| c.input(0)?.matmul(&c.input(1)?)),
];

pub(super) static MICROSOFT: &[Operator] = &[op(
    "FusedMatMul",
    2,
    "alpha transA transB transBatchA transBatchB",
    |c| {
        c.only("transBatchA", 0)?;
        c.only("transBatchB", 0)?;
        scaled_product(c)
    },
)];

/// `x` times the attribute `factor`.
fn scaled(c: &Call, x: Tensor, factor: &str) -> Result<Tensor> {
    match c.float(factor, 1.0)? {
        1.0 => Ok(x),
        factor => x.mul(factor)?.to_dtype(x.dtype()),
    }
}

fn scaled_product(c: &Call) -> Result<Tensor> {
    let operand = |at, transposed| match c.input(at)? {
        x if x.rank() > 1 && c.flag(transposed)? => x.transpose(-2, -1),
        x => Ok(x),
    };
    scaled(
        c,
        operand(0, "transA")?.matmul(&operand(1, "transB")?)?,
        "alpha",
    )
}

fn gemm(c: &Call) -> Result<Tensor> {
    let product = scaled_product(c)?;
    dims::<2>(&product)?;
    match c.optional(2)? {
        Some(term) if c.float("beta", 1.0)? != 0.0 => product.add(scaled(c, term, "beta")?),
        _ => Ok(product),
    }
}
