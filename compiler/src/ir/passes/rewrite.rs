//! What the passes share: one walk over a kernel's body, and a way to add functions to it.
//!
//! An expression is printed as a tree. A pass that needs an operand twice therefore passes it to
//! a function or defines a variable, and the kernel grows by a constant for each node.

use std::mem;

use crate::ir::{Builder, Expr, ExprKind, Function, Intrinsic, Kernel, Number, Stmt};

/// A rewrite from the leaves up. Whatever a method adds to `b` comes before the statement that is
/// being rewritten, and so before the loop if that is a `For`.
pub(super) trait Pass {
    /// Replaces `old`. `new` is `old` with its operands already replaced.
    fn expression(&mut self, _b: &mut Builder, _old: &Expr, new: Expr) -> Expr {
        new
    }

    /// Adds what stands for a statement whose expressions and blocks are already replaced.
    fn statement(&mut self, b: &mut Builder, statement: Stmt) {
        b.push(statement);
    }
}

pub(super) fn rewrite(mut kernel: Kernel, mut pass: impl Pass) -> Kernel {
    let body = mem::take(&mut kernel.body);
    let mut b = Builder::new("", "", Number::U32);
    b.kernel = kernel;
    rewrite_block(&mut b, &mut pass, body);
    b.kernel
}

fn rewrite_block(b: &mut Builder, pass: &mut impl Pass, statements: Vec<Stmt>) {
    for mut statement in statements {
        let (expressions, blocks) = match &mut statement {
            Stmt::Let(_, value) | Stmt::Assign(_, value) => (vec![value], vec![]),
            Stmt::Store { index, value, .. } | Stmt::Atomic { index, value, .. } => {
                (vec![index, value], vec![])
            }
            Stmt::If {
                condition,
                then,
                otherwise,
            } => (vec![condition], vec![then, otherwise]),
            Stmt::For {
                start,
                end,
                step,
                body,
                ..
            } => (vec![start, end, step], vec![body]),
            Stmt::Bound { index, limit } => (vec![index, limit], vec![]),
            Stmt::Return(value) => (Vec::from_iter(value), vec![]),
            Stmt::Mma(mma) => (mma.expressions(), vec![]),
            Stmt::Break | Stmt::Barrier => (vec![], vec![]),
        };
        for expr in expressions {
            *expr = rewrite_expression(b, pass, expr);
        }
        for block in blocks {
            *block = b.block(|b| rewrite_block(b, pass, mem::take(block)));
        }
        pass.statement(b, statement);
    }
}

fn rewrite_expression(b: &mut Builder, pass: &mut impl Pass, old: &Expr) -> Expr {
    let new = old.map_operands(|operand| rewrite_expression(b, pass, operand));
    pass.expression(b, old, new)
}

impl Builder {
    /// Calls the function `name`. If the kernel lacks it, `build` writes it and gives its result.
    pub(super) fn call<const N: usize>(
        &mut self,
        name: &str,
        arguments: [(&str, &Expr); N],
        build: impl FnOnce(&mut Self, [Expr; N]) -> Expr,
    ) -> Expr {
        let mut known = self.kernel.functions.iter();
        let known = known.position(|function| function.name == name);
        let at = known.unwrap_or_else(|| {
            let outer = mem::take(&mut self.kernel.variables);
            let inputs = arguments.map(|(name, value)| self.declare(name, value.ty(), false).1);
            let mut result = Number::Bool.into();
            let body = self.block(|b| {
                let value = build(b, inputs);
                result = value.ty();
                b.push(Stmt::Return(Some(value)));
            });
            self.kernel.functions.push(Function {
                name: name.into(),
                arguments: N,
                result,
                variables: mem::replace(&mut self.kernel.variables, outer),
                body,
            });
            self.kernel.functions.len() - 1
        });
        let values = arguments.map(|(_, value)| value.clone());
        let call = ExprKind::Call(at, values.into());
        Expr::new(self.kernel.functions[at].result, call)
    }

    /// Returns `value` from the function being written if `condition` holds.
    pub(super) fn return_if(&mut self, condition: Expr, value: Expr) {
        self.return_with(condition, |_| value);
    }

    /// As [`Self::return_if`], for a value that takes statements to compute.
    pub(super) fn return_with(&mut self, condition: Expr, value: impl FnOnce(&mut Self) -> Expr) {
        self.when(condition, |b| {
            let value = value(b);
            b.push(Stmt::Return(Some(value)));
        });
    }
}

/// The sign bit of a float's high word.
pub(super) const SIGN: u32 = 0x8000_0000;

/// The bits of float32's infinity. Any larger magnitude is a NaN.
pub(super) const INFINITY: u32 = 0x7f80_0000;

/// A `U32` literal.
pub(super) fn word(value: u32) -> Expr {
    Expr::int(Number::U32, value.into())
}

/// An `F32` literal.
pub(super) fn real(value: f64) -> Expr {
    Expr::float(Number::F32, value)
}

impl Expr {
    /// The bits of a 32-bit number.
    pub(super) fn bits(&self) -> Self {
        self.bitcast(Number::U32)
    }

    /// The bits of an `F32` without its sign, which order as its absolute value does.
    pub(super) fn magnitude(&self) -> Self {
        self.bits() & !SIGN
    }

    pub(super) fn opaque(&self) -> Self {
        self.apply(Intrinsic::Opaque)
    }

    pub(super) fn leading_zeros(&self) -> Self {
        self.apply(Intrinsic::LeadingZeros)
    }
}
