//! Python functions and modules.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Dict, Name, Trashcan, Value};
use crate::compile::Code;

/// A function written in Python. The bodies of modules and classes are functions too.
pub struct Function {
    pub(crate) code: Rc<Code>,
    pub(crate) globals: Rc<Dict>,
    /// One for each named parameter, `Unbound` where it has none; or empty if none has one.
    pub(crate) defaults: Trashcan<Vec<Value>>,
    /// A cell for each of the code's `freevars`.
    pub(crate) closure: Vec<Value>,
    pub(crate) attributes: OnceCell<Rc<Dict>>,
}

impl Function {
    /// Whether its body has `yield`.
    pub fn is_generator(&self) -> bool {
        self.code.is_generator
    }

    /// A function with no defaults and no closure.
    pub(crate) fn new(code: Rc<Code>, globals: Rc<Dict>) -> Self {
        Self {
            code,
            globals,
            defaults: Trashcan::default(),
            closure: Vec::new(),
            attributes: OnceCell::new(),
        }
    }
}

/// An imported module.
pub struct Module {
    pub(crate) name: Name,
    pub(crate) globals: Rc<Dict>,
}

impl Module {
    /// Defines a global.
    pub fn set(&self, name: &str, value: impl Into<Value>) {
        self.globals.set_name(name, value);
    }
}
