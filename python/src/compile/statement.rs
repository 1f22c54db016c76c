//! Simple statements: assignment, deletion, imports and raising.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::scope::{Kind, imported_name};
use super::{Compiler, Op, Unit, pasted};
use crate::builtins::exceptions;
use crate::object::{Result, Value};

impl<'a> Compiler<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) -> Result<()> {
        for statement in body {
            self.locate(statement);
            self.check_size()?;
            self.statement(statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Stmt) -> Result<()> {
        match statement {
            Stmt::Expr(it)
                if let Some((word, is_idle)) =
                    pasted::command(&self.context.source.text[it.start().to_usize()..]) =>
            {
                match is_idle {
                    true => self.note(&format!("skipped the notebook command `{word}`")),
                    false => self.unsupported(&format!("notebook commands such as `{word}`")),
                }
            }
            Stmt::Expr(it) if self.context.source.is_session && self.scope.kind == Kind::Module => {
                self.runtime_function("display");
                self.expression(&it.value)?;
                self.emit(Op::Call(1));
                self.emit(Op::PopTop);
            }
            Stmt::Expr(it) if it.value.is_string_literal_expr() => {}
            Stmt::Expr(it) => {
                self.expression(&it.value)?;
                self.emit(Op::PopTop);
            }
            Stmt::Assign(it) => {
                self.expression(&it.value)?;
                for (index, target) in it.targets.iter().enumerate() {
                    if index + 1 < it.targets.len() {
                        self.emit(Op::DupTop);
                    }
                    self.assign(target)?;
                }
            }
            Stmt::AugAssign(it) => self.augmented_assignment(it)?,
            Stmt::AnnAssign(it) => self.annotated_assignment(it)?,
            Stmt::Delete(it) => it.targets.iter().try_for_each(|it| self.delete(it))?,
            Stmt::Import(it) => it.names.iter().for_each(|alias| self.import(alias)),
            Stmt::ImportFrom(it) => self.import_from(it)?,
            Stmt::Raise(it) => self.raise(it)?,
            Stmt::Assert(it) => self.assertion(it)?,
            Stmt::FunctionDef(it) => self.function_definition(it)?,
            Stmt::ClassDef(it) => self.class_definition(it)?,
            Stmt::If(it) => self.conditional(it)?,
            Stmt::While(it) => self.while_loop(it)?,
            Stmt::For(it) if it.is_async => self.unsupported("`async for`"),
            Stmt::For(it) => self.for_loop(it)?,
            Stmt::With(it) if it.is_async => self.unsupported("`async with`"),
            Stmt::With(it) => self.with(&it.items, &it.body)?,
            Stmt::Try(it) if it.is_star => self.unsupported("`except*`"),
            Stmt::Try(it) => self.try_finally(it)?,
            Stmt::Return(it) => self.leave_function(it.value.as_deref())?,
            Stmt::Break(_) => self.leave_iteration(true)?,
            Stmt::Continue(_) => self.leave_iteration(false)?,
            Stmt::Pass(_) | Stmt::Global(_) | Stmt::Nonlocal(_) => {}
            Stmt::Match(it) => self.match_statement(it)?,
            Stmt::TypeAlias(_) => self.unsupported("`type` statements"),
            Stmt::IpyEscapeCommand(_) => self.unsupported("notebook commands"),
        }
        Ok(())
    }

    /// Pops a value into `target`.
    pub(super) fn assign(&mut self, target: &'a Expr) -> Result<()> {
        match target {
            Expr::Name(it) => self.store(it.id.as_str()),
            Expr::Attribute(it) => {
                self.expression(&it.value)?;
                self.attribute(Op::StoreAttr, it);
            }
            Expr::Subscript(it) => {
                self.expressions([&*it.value, &*it.slice])?;
                self.emit(Op::StoreSubscr);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.unpack(elts)?;
            }
            _ => return Err(self.error("cannot assign to this expression")),
        }
        Ok(())
    }

    fn unpack(&mut self, targets: &'a [Expr]) -> Result<()> {
        let star = targets.iter().position(Expr::is_starred_expr);
        let count = |count| u16::try_from(count).map_err(|_| self.error("too many targets"));
        self.emit(match star {
            Some(star) => Op::UnpackEx(count(star)?, count(targets.len() - star - 1)?),
            None => Op::UnpackSequence(targets.len() as u32),
        });
        for (index, target) in targets.iter().enumerate() {
            match target {
                Expr::Starred(it) if star == Some(index) => self.assign(&it.value)?,
                _ => self.assign(target)?,
            }
        }
        Ok(())
    }

    fn augmented_assignment(&mut self, statement: &'a ast::StmtAugAssign) -> Result<()> {
        match &*statement.target {
            Expr::Attribute(it) => {
                self.expression(&it.value)?;
                self.emit(Op::DupTop);
                self.attribute(Op::LoadAttr, it);
            }
            Expr::Subscript(it) => {
                self.expressions([&*it.value, &*it.slice])?;
                self.emit(Op::DupTopTwo);
                self.emit(Op::BinarySubscr);
            }
            other => self.expression(other)?,
        }
        self.expression(&statement.value)?;
        self.emit(Op::InPlace(statement.op));
        match &*statement.target {
            Expr::Attribute(it) => {
                self.emit(Op::Rotate(1));
                self.attribute(Op::StoreAttr, it);
            }
            Expr::Subscript(_) => {
                self.emit(Op::Rotate(2));
                self.emit(Op::StoreSubscr);
            }
            other => self.assign(other)?,
        }
        Ok(())
    }

    /// A class keeps the text of its fields' annotations, for `dataclass` and `NamedTuple`.
    fn annotated_assignment(&mut self, statement: &'a ast::StmtAnnAssign) -> Result<()> {
        if let Some(value) = &statement.value {
            self.expression(value)?;
            self.assign(&statement.target)?;
        }
        if let (Kind::Class, Expr::Name(name)) = (self.scope.kind, &*statement.target) {
            self.runtime_function("annotate");
            self.emit(Op::LoadFast(0));
            self.text(name.id.as_str());
            self.text(&self.context.source.text[statement.annotation.range()]);
            self.emit(Op::Call(3));
            self.emit(Op::PopTop);
        }
        Ok(())
    }

    fn delete(&mut self, target: &'a Expr) -> Result<()> {
        match target {
            Expr::Name(it) => {
                // Loading raises if the name is not bound.
                self.load(it.id.as_str());
                self.emit(Op::PopTop);
                self.unbind(it.id.as_str());
            }
            Expr::Attribute(it) => {
                self.expression(&it.value)?;
                self.attribute(Op::DeleteAttr, it);
            }
            Expr::Subscript(it) => {
                self.expressions([&*it.value, &*it.slice])?;
                self.emit(Op::DeleteSubscr);
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                elts.iter().try_for_each(|target| self.delete(target))?;
            }
            _ => return Err(self.error("cannot delete this expression")),
        }
        Ok(())
    }

    /// Pushes a module. Embedded Python never gets a user's file in place of the module it means.
    fn load_module(&mut self, name: &str, level: u32) {
        if level > 0 {
            self.runtime_function("import_relative");
            self.text(name);
            self.named(Op::LoadGlobal, "__package__");
            self.constant(Value::Int(level.into()));
            self.emit(Op::Call(3));
        } else {
            self.runtime_function("import_module");
            self.text(name);
            self.constant(Value::Bool(self.context.unit != Unit::Embedded));
            self.emit(Op::Call(2));
        }
    }

    fn import(&mut self, alias: &'a ast::Alias) {
        let name = imported_name(alias);
        self.load_module(alias.name.as_str(), 0);
        if alias.asname.is_none() && name != alias.name.as_str() {
            self.emit(Op::PopTop);
            self.load_module(name, 0);
        }
        self.store(name);
    }

    fn import_from(&mut self, statement: &'a ast::StmtImportFrom) -> Result<()> {
        let module = statement.module.as_ref().map_or("", |it| it.as_str());
        for alias in &statement.names {
            match (alias.name.as_str(), self.scope.kind) {
                ("*", Kind::Module) => {
                    self.runtime_function("import_all");
                    self.load_module(module, statement.level);
                    self.runtime_function("globals");
                    self.emit(Op::Call(0));
                    self.emit(Op::Call(2));
                    self.emit(Op::PopTop);
                }
                ("*", _) => return Err(self.error("import * only allowed at module level")),
                (name, _) => {
                    self.runtime_function("import_name");
                    self.load_module(module, statement.level);
                    self.text(name);
                    self.emit(Op::Call(2));
                    self.store(imported_name(alias));
                }
            }
        }
        Ok(())
    }

    fn raise(&mut self, statement: &'a ast::StmtRaise) -> Result<()> {
        let Some(exception) = &statement.exc else {
            self.emit(Op::Reraise);
            return Ok(());
        };
        self.expression(exception)?;
        self.expression_or(statement.cause.as_deref(), Value::Unbound)?;
        self.emit(Op::Raise);
        Ok(())
    }

    fn assertion(&mut self, statement: &'a ast::StmtAssert) -> Result<()> {
        let holds = self.branch(&statement.test, true)?;
        let class = self.context.vm.class(&exceptions::ASSERTION_ERROR);
        self.constant(Value::Class(class));
        if let Some(message) = &statement.msg {
            self.constant(Value::Unbound);
            self.expression(message)?;
            self.emit(Op::Call(1));
        }
        self.constant(Value::Unbound);
        self.emit(Op::Raise);
        self.land(holds);
        Ok(())
    }
}
