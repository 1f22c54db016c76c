//! Works out arithmetic on integer literals while compiling.
//!
//! Integers have 64 bits at run time, but scripts spell the ends of that range as `2**63 - 1` and
//! `-2**63`, which pass beyond it on the way.

use ruff_python_ast::{Expr, Number, Operator, UnaryOp};

/// Deeper expressions are left to run time, which keeps a long chain linear to compile.
const MAX_DEPTH: u32 = 8;

/// The value of an expression of integer literals alone, if it fits.
pub(super) fn integer(expression: &Expr) -> Option<i64> {
    wide(expression, MAX_DEPTH)?.try_into().ok()
}

fn wide(expression: &Expr, depth: u32) -> Option<i128> {
    let operand = |operand| wide(operand, depth.checked_sub(1)?);
    match expression {
        Expr::NumberLiteral(it) => match &it.value {
            Number::Int(magnitude) => magnitude.as_u64().map(i128::from),
            _ => None,
        },
        Expr::UnaryOp(it) if it.op == UnaryOp::USub => operand(&it.operand)?.checked_neg(),
        Expr::BinOp(it) => {
            let (left, right) = (operand(&it.left)?, operand(&it.right)?);
            match it.op {
                Operator::Add => left.checked_add(right),
                Operator::Sub => left.checked_sub(right),
                Operator::Mult => left.checked_mul(right),
                Operator::Pow => left.checked_pow(right.try_into().ok()?),
                Operator::LShift => left.checked_mul(2_i128.checked_pow(right.try_into().ok()?)?),
                _ => None,
            }
        }
        _ => None,
    }
}
