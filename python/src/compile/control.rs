//! Control flow: conditions, loops, `try` and `with`, and the jumps that leave them.

use ruff_python_ast::{self as ast, BoolOp, ExceptHandler, Expr, Stmt, UnaryOp};

use super::scope::Kind;
use super::{Compiler, Forward, Op};
use crate::object::{Result, Value};

/// A construct that `break`, `continue` and `return` must tidy up on their way out.
pub(super) enum Control<'a> {
    Loop {
        start: u32,
        breaks: Vec<Forward>,
        has_iterator: bool,
    },
    /// The body of a `try` that has handlers.
    Try,
    /// The handling of an exception, which may be bound to a name.
    Handler(Option<&'a str>),
    Finally(&'a [Stmt]),
    /// Has `__exit__` on the stack. The number is its line.
    With(u32),
}

impl<'a> Compiler<'a> {
    /// Jumps if the truth of `test` is `when`. Each operand's truth is asked for once.
    pub(super) fn branch(&mut self, test: &'a Expr, when: bool) -> Result<Vec<Forward>> {
        match test {
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => self.branch(&it.operand, !when),
            Expr::BoolOp(it) => {
                let decisive = it.op == BoolOp::Or;
                let (mut taken, mut passed) = (Vec::new(), Vec::new());
                for (index, operand) in it.values.iter().enumerate() {
                    if decisive == when || index + 1 == it.values.len() {
                        taken.extend(self.branch(operand, when)?);
                    } else {
                        passed.extend(self.branch(operand, decisive)?);
                    }
                }
                self.land(passed);
                Ok(taken)
            }
            _ => {
                self.expression(test)?;
                Ok(vec![self.jump(Op::PopJumpIf(when, 0))])
            }
        }
    }

    pub(super) fn conditional(&mut self, statement: &'a ast::StmtIf) -> Result<()> {
        let mut ends = Vec::new();
        let mut otherwise = self.branch(&statement.test, false)?;
        self.block(&statement.body)?;
        for clause in &statement.elif_else_clauses {
            ends.push(self.jump(Op::Jump(0)));
            self.land(std::mem::take(&mut otherwise));
            self.locate(clause);
            if let Some(test) = &clause.test {
                otherwise = self.branch(test, false)?;
            }
            self.block(&clause.body)?;
        }
        self.land(otherwise.into_iter().chain(ends));
        Ok(())
    }

    pub(super) fn while_loop(&mut self, statement: &'a ast::StmtWhile) -> Result<()> {
        let start = self.here();
        let done = self.branch(&statement.test, false)?;
        let breaks = self.loop_body(start, false, &statement.body)?;
        self.land(done);
        self.block(&statement.orelse)?;
        self.land(breaks);
        Ok(())
    }

    pub(super) fn for_loop(&mut self, statement: &'a ast::StmtFor) -> Result<()> {
        self.expression(&statement.iter)?;
        self.emit(Op::GetIter);
        let start = self.here();
        let done = self.jump(Op::ForIter(0));
        self.assign(&statement.target)?;
        let breaks = self.loop_body(start, true, &statement.body)?;
        self.land([done]);
        self.block(&statement.orelse)?;
        self.land(breaks);
        Ok(())
    }

    fn loop_body(
        &mut self,
        start: u32,
        has_iterator: bool,
        body: &'a [Stmt],
    ) -> Result<Vec<Forward>> {
        let line = self.line;
        self.scope.controls.push(Control::Loop {
            start,
            breaks: Vec::new(),
            has_iterator,
        });
        self.block(body)?;
        self.line = line;
        self.emit(Op::JumpBackward(start));
        match self.scope.controls.pop() {
            Some(Control::Loop { breaks, .. }) => Ok(breaks),
            _ => Ok(Vec::new()),
        }
    }

    /// Compiles `body` inside `control`, and then the way out of it.
    fn inside(
        &mut self,
        control: Control<'a>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.scope.controls.push(control);
        body(self)?;
        let control = self.scope.controls.pop();
        control.map_or(Ok(()), |control| self.tidy(&control))
    }

    /// Compiles a protected body. The code that follows handles its exceptions, and the jump that
    /// is returned is taken if it had none.
    fn protect(
        &mut self,
        control: Control<'a>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Forward> {
        let operands = matches!(control, Control::With(_)).into();
        let handler = self.jump(Op::SetupFinally(operands, 0));
        let first_temporary = self.scope.temporaries.len();
        self.inside(control, body)?;
        let success = self.jump(Op::Jump(0));
        self.land([handler]);
        // A comprehension that was cut short must not keep its last item alive.
        for index in first_temporary..self.scope.temporaries.len() {
            self.emit(Op::ClearFast(self.scope.temporaries[index]));
        }
        Ok(success)
    }

    fn tidy(&mut self, control: &Control<'a>) -> Result<()> {
        if !matches!(control, Control::Loop { .. }) {
            self.emit(Op::PopBlock);
        }
        match *control {
            Control::Loop {
                has_iterator: true, ..
            } => self.emit(Op::PopTop),
            Control::Loop { .. } | Control::Try | Control::Handler(None) => {}
            Control::Handler(Some(name)) => self.unbind(name),
            Control::Finally(body) => self.block(body)?,
            Control::With(line) => {
                self.line = line;
                self.constant(Value::Unbound);
                (0..3).for_each(|_| self.constant(Value::None));
                self.emit(Op::Call(3));
                self.emit(Op::PopTop);
            }
        }
        Ok(())
    }

    /// Tidies up all but the outermost `kept` constructs.
    fn leave(&mut self, kept: usize) -> Result<()> {
        let mut left = Vec::new();
        while self.scope.controls.len() > kept
            && let Some(control) = self.scope.controls.pop()
        {
            self.tidy(&control)?;
            left.push(control);
        }
        self.scope.controls.extend(left.into_iter().rev());
        Ok(())
    }

    pub(super) fn leave_iteration(&mut self, is_break: bool) -> Result<()> {
        let is_loop = |control: &Control| matches!(control, Control::Loop { .. });
        let Some(level) = self.scope.controls.iter().rposition(is_loop) else {
            return Err(self.error(match is_break {
                true => "'break' outside loop",
                false => "'continue' not properly in loop",
            }));
        };
        self.leave(if is_break { level } else { level + 1 })?;
        let jump = Forward(self.here() as usize);
        if let Control::Loop { start, breaks, .. } = &mut self.scope.controls[level] {
            let op = if is_break {
                Op::Jump(0)
            } else {
                Op::JumpBackward(*start)
            };
            breaks.extend(is_break.then_some(jump));
            self.emit(op);
        }
        Ok(())
    }

    pub(super) fn leave_function(&mut self, value: Option<&'a Expr>) -> Result<()> {
        if self.scope.kind != Kind::Function {
            return Err(self.error("'return' outside function"));
        }
        self.expression_or(value, Value::None)?;
        let is_loop = |control: &Control| matches!(control, Control::Loop { .. });
        if !self.scope.controls.iter().all(is_loop) {
            let slot = self.new_slot("<result>");
            self.emit(Op::StoreFast(slot));
            self.leave(0)?;
            self.emit(Op::LoadFast(slot));
        }
        self.emit(Op::Return);
        Ok(())
    }

    pub(super) fn try_finally(&mut self, statement: &'a ast::StmtTry) -> Result<()> {
        let last = &statement.finalbody[..];
        if last.is_empty() {
            return self.try_except(statement);
        }
        let success = self.protect(Control::Finally(last), |it| it.try_except(statement))?;
        self.inside(Control::Handler(None), |compiler| {
            compiler.block(last)?;
            compiler.emit(Op::Reraise);
            Ok(())
        })?;
        self.land([success]);
        Ok(())
    }

    fn try_except(&mut self, statement: &'a ast::StmtTry) -> Result<()> {
        if statement.handlers.is_empty() {
            return self.block(&statement.body);
        }
        let success = self.protect(Control::Try, |it| it.block(&statement.body))?;
        let mut ends = Vec::new();
        for ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            self.locate(handler);
            let mut mismatch = None;
            if let Some(class) = &handler.type_ {
                self.expression(class)?;
                mismatch = Some(self.jump(Op::JumpIfNotExcMatch(0)));
            }
            let name = handler.name.as_ref().map(|name| name.as_str());
            if let Some(name) = name {
                self.emit(Op::LoadException);
                self.store(name);
            }
            self.inside(Control::Handler(name), |it| it.block(&handler.body))?;
            ends.push(self.jump(Op::Jump(0)));
            self.land(mismatch);
        }
        self.emit(Op::Reraise);
        self.land([success]);
        self.block(&statement.orelse)?;
        self.land(ends);
        Ok(())
    }

    pub(super) fn with(&mut self, items: &'a [ast::WithItem], body: &'a [Stmt]) -> Result<()> {
        let Some((item, rest)) = items.split_first() else {
            return self.block(body);
        };
        self.locate(item);
        let line = self.line;
        self.expression(&item.context_expr)?;
        self.emit(Op::DupTop);
        self.named(Op::LoadSpecial, "__exit__");
        self.emit(Op::Rotate(1));
        self.named(Op::LoadSpecial, "__enter__");
        self.constant(Value::Unbound);
        self.emit(Op::Call(0));
        let success = self.protect(Control::With(line), |compiler| {
            match &item.optional_vars {
                Some(target) => compiler.assign(target)?,
                None => compiler.emit(Op::PopTop),
            }
            compiler.context.vm.nested(|| compiler.with(rest, body))
        })?;
        self.constant(Value::Unbound);
        self.emit(Op::LoadException);
        self.named(Op::LoadAttr, "__class__");
        self.emit(Op::LoadException);
        self.constant(Value::None);
        self.emit(Op::Call(3));
        let suppressed = self.jump(Op::PopJumpIf(true, 0));
        self.emit(Op::Reraise);
        self.land([suppressed]);
        self.emit(Op::PopBlock);
        self.land([success]);
        Ok(())
    }
}
