//! Python functions, the variables that they close over, and modules.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::{Dict, Name, Shallow, Value};
use crate::compile::Code;

/// A variable shared between a function and those nested in it.
pub(crate) type Variable = Shallow<RefCell<Value>>;

/// A function written in Python. The bodies of modules and classes are functions too.
pub(crate) struct Function {
    pub(crate) code: Rc<Code>,
    pub(crate) globals: Rc<Dict>,
    /// One for each named parameter, `Unbound` where it has none; or empty if none has one.
    pub(crate) defaults: Shallow<Vec<Value>>,
    /// The variables named by the code's `captures`.
    pub(crate) closure: Vec<Value>,
    pub(crate) attributes: OnceCell<Rc<Dict>>,
}

impl Function {
    /// A function with no defaults and no closure.
    pub(crate) fn new(code: Rc<Code>, globals: Rc<Dict>) -> Self {
        Self {
            code,
            globals,
            defaults: Shallow::default(),
            closure: Vec::new(),
            attributes: OnceCell::new(),
        }
    }
}

/// An imported module.
pub(crate) struct Module {
    pub(crate) name: Name,
    pub(crate) globals: Rc<Dict>,
}

impl Module {
    /// Defines a global.
    pub(crate) fn set(&self, name: &str, value: impl Into<Value>) {
        self.globals.set_name(name, value);
    }
}
