//! Where each name lives: in a slot, in a class's namespace or among the globals.

use std::borrow::Cow;
use std::rc::Rc;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Alias, Comprehension, ExceptHandler, Expr, ExprContext, Pattern, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::Control;
use super::{Code, Compiler, Op, push};
use crate::object::{Name, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Module,
    Class,
    Function,
    GeneratorExpression,
}

/// A body that is being compiled.
pub(super) struct Scope<'a> {
    pub(super) kind: Kind,
    pub(super) code: Code,
    pub(super) controls: Vec<Control<'a>>,
    /// The variables of the comprehensions that are open, which are inlined. Innermost last.
    pub(super) inlined: Vec<(&'a str, u32)>,
    /// Every slot that a comprehension has used.
    pub(super) temporaries: Vec<u32>,
    slots: FxHashMap<&'a str, u32>,
    /// The slots that hold cells: its own that closures share, and its free variables.
    cells: FxHashSet<u32>,
    members: FxHashSet<&'a str>,
    globals: Vec<&'a str>,
}

#[derive(Clone, Copy)]
enum Place {
    Slot(u32),
    Name,
    Global,
}

impl<'a> Scope<'a> {
    pub(super) fn new(kind: Kind, code: Code) -> Self {
        Self {
            kind,
            code,
            controls: Vec::new(),
            inlined: Vec::new(),
            temporaries: Vec::new(),
            slots: FxHashMap::default(),
            cells: FxHashSet::default(),
            members: FxHashSet::default(),
            globals: Vec::new(),
        }
    }

    pub(super) fn first_parameter(&self) -> Option<&'a str> {
        let has_one = self.kind == Kind::Function && self.code.signature.positional > 0;
        let first = self.slots.iter().find(|&(_, &slot)| has_one && slot == 0);
        first.map(|(&name, _)| name)
    }

    pub(super) fn make_cell(&mut self, slot: u32) {
        if self.cells.insert(slot) {
            self.code.cellvars.push(slot);
        }
    }

    /// Only now is it known which slots closures share, so their instructions are rewritten.
    pub(super) fn finish(mut self) -> Rc<Code> {
        let is_cell = |slot| self.cells.contains(&slot);
        for op in &mut self.code.ops {
            *op = match *op {
                Op::LoadFast(slot) if is_cell(slot) => Op::LoadDeref(slot),
                Op::StoreFast(slot) if is_cell(slot) => Op::StoreDeref(slot),
                Op::DeleteFast(slot) if is_cell(slot) => Op::DeleteDeref(slot),
                other => other,
            };
        }
        Rc::new(self.code)
    }

    /// Where this scope keeps `name`, for its own code or for code nested in it.
    fn find(&self, name: &str, is_own: bool) -> Option<Place> {
        if let Some(&(_, slot)) = self.inlined.iter().rfind(|it| it.0 == name) {
            return Some(Place::Slot(slot));
        }
        let sees_class = self.kind != Kind::Class || (is_own && self.inlined.is_empty());
        if sees_class && self.globals.contains(&name) {
            return Some(Place::Global);
        }
        if sees_class && self.members.contains(name) {
            return Some(Place::Name);
        }
        self.slots.get(name).copied().map(Place::Slot)
    }

    fn bind(&mut self, name: &'a str, interned: Name) -> u32 {
        let slots = &mut self.code.slots;
        *(self.slots.entry(name)).or_insert_with(|| push(slots, interned))
    }
}

impl<'a> Compiler<'a> {
    /// A slot that no name refers to.
    pub(super) fn new_slot(&mut self, label: &str) -> u32 {
        push(&mut self.scope.code.slots, self.context.vm.intern(label))
    }

    pub(super) fn declare(&mut self, name: &'a str) -> u32 {
        self.scope.bind(name, self.context.vm.intern(name))
    }

    /// Declares what the body of the current function or class binds.
    pub(super) fn declare_all(&mut self, bindings: Bindings<'a>) -> Result<()> {
        for name in &bindings.nonlocals {
            if !matches!(self.resolve(name), Place::Slot(_)) {
                return Err(self.error(&format!("no binding for nonlocal '{name}' found")));
            }
        }
        for name in bindings.bound {
            if bindings.globals.contains(&name) || bindings.nonlocals.contains(&name) {
                continue;
            }
            if self.scope.kind == Kind::Class {
                self.scope.members.insert(name);
            } else {
                self.declare(name);
            }
        }
        self.scope.globals = bindings.globals;
        Ok(())
    }

    /// Finds a name, and passes it down through the closures in between if it is in a function.
    fn resolve(&mut self, name: &'a str) -> Place {
        if let Some(place) = self.scope.find(name, true) {
            return place;
        }
        let mut scopes = self.enclosing.iter().enumerate().rev();
        let found = scopes.find_map(|(level, scope)| Some((level, scope.find(name, false)?)));
        let Some((level, Place::Slot(mut slot))) = found else {
            return Place::Global;
        };
        self.enclosing[level].make_cell(slot);
        let between = self.enclosing[level + 1..].iter_mut();
        for scope in between.chain([&mut self.scope]) {
            let inner = scope.bind(name, self.context.vm.intern(name));
            scope.code.freevars.push((slot, inner));
            scope.cells.insert(inner);
            slot = inner;
        }
        Place::Slot(slot)
    }

    /// An attribute's name, with its class's in front if it is private.
    pub(super) fn mangle<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if !name.starts_with("__") || name.ends_with("__") {
            return name.into();
        }
        let mut scopes = self.enclosing.iter().chain([&self.scope]);
        match scopes.rfind(|scope| scope.kind == Kind::Class) {
            Some(class) => format!("_{}{name}", class.code.name.trim_start_matches('_')).into(),
            None => name.into(),
        }
    }

    fn access(&mut self, name: &'a str, [local, member, global]: [fn(u32) -> Op; 3]) {
        match self.resolve(name) {
            Place::Slot(slot) => self.emit(local(slot)),
            Place::Name => self.named(member, &self.mangle(name)),
            Place::Global => self.named(global, name),
        }
    }

    pub(super) fn load(&mut self, name: &'a str) {
        // A class's namespace may hold names that its body does not bind.
        let scope = &self.scope;
        let is_in_class = scope.kind == Kind::Class && scope.inlined.is_empty();
        let global = match is_in_class && !scope.globals.contains(&name) {
            true => Op::LoadName,
            false => Op::LoadGlobal,
        };
        self.access(name, [Op::LoadFast, Op::LoadName, global]);
    }

    pub(super) fn store(&mut self, name: &'a str) {
        self.access(name, [Op::StoreFast, Op::StoreName, Op::StoreGlobal]);
    }

    /// Unbinds a name, whether it is bound or not.
    pub(super) fn unbind(&mut self, name: &'a str) {
        self.access(name, [Op::DeleteFast, Op::DeleteName, Op::DeleteGlobal]);
    }
}

/// The names that some code binds, leaving out the scopes nested in it.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    pub(super) bound: Vec<&'a str>,
    globals: Vec<&'a str>,
    nonlocals: Vec<&'a str>,
}

impl<'a> Bindings<'a> {
    pub(super) fn of_body(body: &'a [Stmt]) -> Self {
        let mut bindings = Self::default();
        bindings.visit_body(body);
        bindings
    }

    pub(super) fn of_expression(expression: &'a Expr) -> Self {
        let mut bindings = Self::default();
        bindings.visit_expr(expression);
        bindings
    }
}

/// The name that `import a.b as c` or `import a.b` binds.
pub(super) fn imported_name(alias: &Alias) -> &str {
    let name = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
    name.split_once('.').map_or(name, |(package, _)| package)
}

impl<'a> Visitor<'a> for Bindings<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.bound.push(function.name.as_str()),
            Stmt::ClassDef(class) => self.bound.push(class.name.as_str()),
            Stmt::Global(it) => self.globals.extend(it.names.iter().map(|it| it.as_str())),
            Stmt::Nonlocal(it) => self.nonlocals.extend(it.names.iter().map(|it| it.as_str())),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx != ExprContext::Load => self.bound.push(name.id.as_str()),
            Expr::Lambda(_) => {}
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_comprehension(&mut self, clause: &'a Comprehension) {
        for condition in &clause.ifs {
            self.visit_expr(condition);
        }
    }

    fn visit_alias(&mut self, alias: &'a Alias) {
        self.bound.push(imported_name(alias));
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let name = match pattern {
            Pattern::MatchAs(it) => &it.name,
            Pattern::MatchStar(it) => &it.name,
            Pattern::MatchMapping(it) => &it.rest,
            _ => &None,
        };
        self.bound.extend(name.iter().map(|it| it.as_str()));
        visitor::walk_pattern(self, pattern);
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        self.bound.extend(clause.name.iter().map(|it| it.as_str()));
        visitor::walk_except_handler(self, handler);
    }
}
