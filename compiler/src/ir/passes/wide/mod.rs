//! Holds each 64-bit number as a pair of words, low word first.
//!
//! int64 has all its arithmetic. float64 is moved, selected and converted, and any other use of
//! it is left for the shader's compiler to refuse.

mod convert;
pub(super) mod integer;
mod lanes;

use super::rewrite::{Pass, rewrite, word};
use crate::ir::{Binary, Builder, Expr, ExprKind, Kernel, Number, Stmt, Storage, Type, Unary};

const PAIR: Type = Type {
    number: Number::U32,
    lanes: 2,
};

fn is_wide(number: Number) -> bool {
    matches!(number, Number::I64 | Number::F64)
}

fn pair(low: Expr, high: Expr) -> Expr {
    Expr::vector(&[low, high])
}

fn constant(bits: u64) -> Expr {
    pair(word(bits as u32), word((bits >> 32) as u32))
}

pub(super) fn emulate(kernel: Kernel) -> Kernel {
    let mut kernel = rewrite(lanes::separate(kernel), Pairs);
    let variables = kernel.variables.iter_mut().map(|variable| &mut variable.ty);
    let arrays = kernel.shared.iter_mut().map(|array| &mut array.ty);
    for ty in variables.chain(arrays).filter(|ty| is_wide(ty.number)) {
        *ty = PAIR;
    }
    for buffer in &mut kernel.buffers {
        if is_wide(buffer.storage.number()) {
            buffer.storage = Storage::U32;
        }
    }
    kernel
}

struct Pairs;

impl Pass for Pairs {
    fn expression(&mut self, b: &mut Builder, old: &Expr, new: Expr) -> Expr {
        let from = old.operands().first().map(|operand| operand.number());
        let to = old.number();
        if !is_wide(to) && !from.is_some_and(is_wide) {
            return new;
        }
        match (new.kind(), from) {
            (ExprKind::Literal(bits), _) => constant(*bits),
            (ExprKind::Parameter(at), _) => {
                let [low, high] = [*at, at + 1].map(ExprKind::Parameter);
                pair(Expr::new(Number::U32, low), Expr::new(Number::U32, high))
            }
            // No buffer of such a device has 2³² elements, so an index is its low word.
            (ExprKind::Load(memory, index), _) => {
                let ty = if is_wide(to) { PAIR } else { old.ty() };
                Expr::new(ty, ExprKind::Load(*memory, index.lane(0)))
            }
            (ExprKind::Bitcast(x), _) => x.clone(),
            (ExprKind::Cast(x), Some(from)) => convert::cast(b, x, from, to),
            (ExprKind::Unary(op, x), Some(Number::I64)) => match op {
                Unary::Neg => integer::negate(b, x),
                Unary::Abs => integer::abs(b, x),
                _ => integer::binary(b, Binary::Xor, x, &constant(u64::MAX)),
            },
            (ExprKind::Binary(op, x, y), Some(Number::I64)) => integer::binary(b, *op, x, y),
            (ExprKind::Unary(..) | ExprKind::Binary(..), _) => {
                new.map_operands(|x| Expr::new(Number::F64, ExprKind::Bitcast(x.clone())))
            }
            (kind, _) => Expr::new(PAIR, kind.clone()),
        }
    }

    fn statement(&mut self, b: &mut Builder, mut statement: Stmt) {
        if let Stmt::Store { index, .. } | Stmt::Atomic { index, .. } = &mut statement {
            *index = index.lane(0);
        }
        match statement {
            Stmt::For {
                counter,
                start,
                end,
                step,
                body,
            } if start.ty() == PAIR => {
                let value = Expr::new(PAIR, ExprKind::Variable(counter));
                b.push(Stmt::Let(counter, start));
                b.repeat("turn", (word(0), word(u32::MAX), 1), |b, _| {
                    let done = integer::binary(b, Binary::Le, &end, &value);
                    b.when(done, |b| b.push(Stmt::Break));
                    b.kernel.body.extend(body);
                    let next = integer::add(b, &value, &step);
                    b.assign(&value, next);
                });
            }
            other => b.push(other),
        }
    }
}
