//! Visits and rebuilds the parts of a kernel.

use super::{Expr, ExprKind, Kernel, Memory, Stmt};

impl Kernel {
    /// For each buffer, the most lanes that any load or store of it has.
    pub fn widest_accesses(&self) -> Vec<u8> {
        let mut widest = vec![1; self.buffers.len()];
        let mut note = |memory, value: &Expr| {
            if let Memory::Buffer(at) = memory {
                widest[at] = value.ty().lanes.max(widest[at]);
            }
        };
        let mut statements = Vec::from_iter(&self.body);
        let mut expressions = Vec::new();
        while let Some(statement) = statements.pop() {
            match statement {
                Stmt::Let(_, value) | Stmt::Assign(_, value) => expressions.push(value),
                Stmt::Store {
                    memory,
                    index,
                    value,
                }
                | Stmt::Atomic {
                    memory,
                    index,
                    value,
                    ..
                } => {
                    note(*memory, value);
                    expressions.extend([index, value]);
                }
                Stmt::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    expressions.push(condition);
                    statements.extend(then.iter().chain(otherwise));
                }
                Stmt::For {
                    start,
                    end,
                    step,
                    body,
                    ..
                } => {
                    expressions.extend([start, end, step]);
                    statements.extend(body);
                }
                Stmt::Bound { index, limit } => expressions.extend([index, limit]),
                Stmt::Return(value) => expressions.extend(value),
                Stmt::Mma(_) | Stmt::Break | Stmt::Barrier => {}
            }
        }
        while let Some(expr) = expressions.pop() {
            if let ExprKind::Load(memory, _) = expr.kind() {
                note(*memory, expr);
            }
            expressions.extend(expr.operands());
        }
        widest
    }
}

impl Expr {
    /// The expressions directly below this one.
    pub(crate) fn operands(&self) -> Vec<&Self> {
        use ExprKind::*;
        match self.kind() {
            Literal(_) | Variable(_) | Builtin(_) | Parameter(_) => Vec::new(),
            Load(_, x) | Unary(_, x) | Cast(x) | Bitcast(x) | Lane(x, _) => vec![x],
            Binary(_, a, b) => vec![a, b],
            Select(condition, a, b) => vec![condition, a, b],
            Vector(all) | Intrinsic(_, all) | Call(_, all) => all.iter().collect(),
        }
    }

    /// This expression, of the same type, with each operand replaced.
    pub(crate) fn map_operands(&self, mut f: impl FnMut(&Self) -> Self) -> Self {
        use ExprKind::*;
        let kind = match self.kind() {
            Literal(_) | Variable(_) | Builtin(_) | Parameter(_) => return self.clone(),
            Load(memory, index) => Load(*memory, f(index)),
            Unary(op, x) => Unary(*op, f(x)),
            Binary(op, a, b) => Binary(*op, f(a), f(b)),
            Select(condition, a, b) => Select(f(condition), f(a), f(b)),
            Cast(x) => Cast(f(x)),
            Bitcast(x) => Bitcast(f(x)),
            Vector(lanes) => Vector(lanes.iter().map(f).collect()),
            Lane(vector, lane) => Lane(f(vector), *lane),
            Intrinsic(intrinsic, all) => Intrinsic(*intrinsic, all.iter().map(f).collect()),
            Call(function, all) => Call(*function, all.iter().map(f).collect()),
        };
        Self::new(self.ty(), kind)
    }
}
