//! Leaves no arithmetic for a shader's compiler to do on constants.
//!
//! WGSL evaluates such arithmetic as it compiles, and refuses the shader if it overflows or
//! divides by zero. Index arithmetic is done here instead, and the rest is left until run time.

use super::rewrite::{Pass, rewrite, word};
use crate::ir::expr::fold_words;
use crate::ir::{Binary, Builder, Expr, ExprKind, Intrinsic, Kernel, Number};

pub(super) fn defuse(kernel: Kernel) -> Kernel {
    rewrite(kernel, Constants)
}

struct Constants;

impl Pass for Constants {
    fn expression(&mut self, _: &mut Builder, _: &Expr, new: Expr) -> Expr {
        if let Some(folded) = fold(&new) {
            return folded;
        }
        let can_fail = match new.kind() {
            ExprKind::Binary(op @ (Binary::Div | Binary::Rem), a, divisor)
                if divisor.literal() == Some(0) =>
            {
                return a.binary(*op, divisor.opaque());
            }
            ExprKind::Binary(op, ..) => !op.compares(),
            ExprKind::Unary(..) | ExprKind::Cast(_) | ExprKind::Bitcast(_) => true,
            ExprKind::Intrinsic(..) => true,
            _ => false,
        };
        match can_fail && is_constant(&new) {
            true => new.map_operands(|operand| match operand.number() {
                Number::Bool => operand.clone(),
                _ => operand.opaque(),
            }),
            false => new,
        }
    }
}

fn is_constant(expr: &Expr) -> bool {
    match expr.kind() {
        ExprKind::Literal(_) => true,
        ExprKind::Variable(_)
        | ExprKind::Builtin(_)
        | ExprKind::Parameter(_)
        | ExprKind::Load(..)
        | ExprKind::Call(..)
        | ExprKind::Intrinsic(Intrinsic::Opaque, _) => false,
        _ => expr.operands().into_iter().all(is_constant),
    }
}

fn fold(expr: &Expr) -> Option<Expr> {
    let is_word = |expr: &Expr| matches!(expr.number(), Number::I32 | Number::U32);
    let retyped = |x: &Expr| Some(Expr::new(expr.ty(), ExprKind::Literal(x.literal()?)));
    match expr.kind() {
        ExprKind::Select(condition, then, otherwise) => match condition.literal()? {
            0 => Some(otherwise.clone()),
            _ => Some(then.clone()),
        },
        ExprKind::Lane(vector, lane) => Some(vector.lane(*lane)),
        ExprKind::Bitcast(x) => retyped(x),
        ExprKind::Cast(x) if is_word(x) && is_word(expr) => retyped(x),
        ExprKind::Binary(op, a, b) if expr.number() == Number::U32 => {
            fold_words(*op, a.literal()? as u32, b.literal()? as u32).map(word)
        }
        _ => None,
    }
}
