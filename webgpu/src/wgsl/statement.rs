//! Prints statements.

use lockstep_core::ir::{Atomic, Stmt};

use super::Scope;
use super::expression::Entries;

impl Scope<'_> {
    pub(super) fn block(&self, statements: &[Stmt], depth: usize) -> String {
        let indent = "    ".repeat(depth);
        let line = |statement| format!("{indent}{}\n", self.statement(statement, depth));
        statements.iter().map(line).collect()
    }

    fn braces(&self, statements: &[Stmt], depth: usize) -> String {
        let block = self.block(statements, depth + 1);
        format!("{{\n{block}{}}}", "    ".repeat(depth))
    }

    fn statement(&self, statement: &Stmt, depth: usize) -> String {
        match statement {
            Stmt::Let(id, value) => {
                let keyword = match self.variables[id.0].mutable {
                    true => "var",
                    false => "let",
                };
                format!("{keyword} {} = {};", self.names[id.0], self.value(value))
            }
            Stmt::Assign(id, value) => format!("{} = {};", self.names[id.0], self.value(value)),
            Stmt::Store {
                memory,
                index,
                value,
            } => {
                let (place, value) = (self.place(*memory, index), self.value(value));
                match self.entries_of(*memory) {
                    Entries::Plain => format!("{place} = {value};"),
                    Entries::Atomic => format!("atomicStore(&{place}, {value});"),
                    Entries::Halves => format!("coop_set_chunk({}, {value});", self.value(index)),
                }
            }
            Stmt::Mma(mma) => self.mma(mma).join(&format!("\n{}", "    ".repeat(depth))),
            Stmt::Atomic {
                op,
                memory,
                index,
                value,
                previous,
            } => {
                let function = match op {
                    Atomic::Add => "atomicAdd",
                    Atomic::Min => "atomicMin",
                    Atomic::And => "atomicAnd",
                    Atomic::Or => "atomicOr",
                    Atomic::Exchange => "atomicExchange",
                };
                let (place, value) = (self.place(*memory, index), self.value(value));
                let call = format!("{function}(&{place}, {value});");
                match previous {
                    Some(id) => format!("let {} = {call}", self.names[id.0]),
                    None => call,
                }
            }
            Stmt::If {
                condition,
                then,
                otherwise,
            } => {
                let head = format!("if {} {}", self.value(condition), self.braces(then, depth));
                match otherwise.is_empty() {
                    true => head,
                    false => format!("{head} else {}", self.braces(otherwise, depth)),
                }
            }
            Stmt::For {
                counter,
                start,
                end,
                step,
                body,
            } => format!(
                "for (var {counter} = {}; {counter} < {}; {counter} += {}) {}",
                self.value(start),
                self.operand(end),
                self.value(step),
                self.braces(body, depth),
                counter = self.names[counter.0],
            ),
            Stmt::Break => "break;".into(),
            Stmt::Barrier => "workgroupBarrier();".into(),
            Stmt::Bound { index, limit } => {
                let (index, limit) = (self.operand(index), self.operand(limit));
                format!("if {index} >= {limit} {{ return; }}")
            }
            Stmt::Return(None) => "return;".into(),
            Stmt::Return(Some(value)) => format!("return {};", self.value(value)),
        }
    }
}
