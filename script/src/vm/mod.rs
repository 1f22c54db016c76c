//! What Python's operations mean, and the state that one interpreter's natives share.
//!
//! Nothing here runs Python code. An operation that needs some asks the machine: see [`replay`].

mod arithmetic;
mod attribute;
mod call;
mod compare;
mod convert;
mod import;
mod iterate;
mod operators;
mod replay;
mod subscript;

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use lockstep_core::{Device, Site};
use rustc_hash::FxHashMap;

pub(crate) use arithmetic::{float_to_int, quick_arithmetic};
pub(crate) use compare::quick_compare;
pub(crate) use replay::{Answer, NativeCall, Request, Resumption, Task};
pub(crate) use subscript::position;

use crate::builtins::{self, exceptions};
use crate::compile::Source;
use crate::host::Host;
use crate::machine::Abandoned;
use crate::native::NativeClass;
use crate::object::{
    Class, Collector, Dict, Exception, ExceptionData, Name, Raised, Result, Str, TraceEntry, Value,
};

/// How deep Rust may recurse into nested containers, to compare, hash or print them.
const MAX_NESTING: usize = 200;

/// A handle to one interpreter's state. Clone it to move it into a future.
#[derive(Clone)]
pub(crate) struct Vm(Rc<State>);

pub(crate) struct State {
    pub(crate) device: Device,
    pub(crate) host: Rc<dyn Host>,
    pub(crate) arguments: Vec<String>,
    pub(crate) builtins: Rc<Dict>,
    /// The globals of `runtime.py`, which does for natives what they cannot do without Python.
    pub(crate) runtime: Rc<Dict>,
    /// `sys.modules`.
    pub(crate) modules: Rc<Dict>,
    /// `sys.path`.
    pub(crate) search_path: Value,
    pub(crate) recursion_limit: Cell<usize>,
    pub(crate) replay: replay::Replay,
    pub(crate) abandoned: Rc<Abandoned>,
    pub(crate) collector: Collector,
    /// The class `property`, which is written in Python.
    pub(crate) property: OnceCell<Rc<Class>>,
    classes: RefCell<Vec<Option<Rc<Class>>>>,
    names: RefCell<FxHashMap<Box<str>, Name>>,
    extensions: RefCell<Vec<Rc<dyn Any>>>,
    nesting: Cell<usize>,
    sources: Cell<u32>,
    /// The user's files, by name.
    pub(crate) scripts: RefCell<FxHashMap<Arc<str>, Rc<Source>>>,
}

impl Deref for Vm {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Vm {
    pub(crate) fn new(device: Device, host: Rc<dyn Host>, arguments: Vec<String>) -> Self {
        Self(Rc::new(State {
            device,
            host,
            arguments,
            builtins: Rc::default(),
            runtime: Rc::default(),
            modules: Rc::default(),
            search_path: Value::list([]),
            recursion_limit: Cell::new(1000),
            sources: Cell::new(0),
            scripts: RefCell::default(),
            replay: replay::Replay::default(),
            abandoned: Rc::default(),
            collector: Collector::default(),
            property: OnceCell::new(),
            classes: RefCell::default(),
            names: RefCell::default(),
            extensions: RefCell::default(),
            nesting: Cell::new(0),
        }))
    }

    /// This interpreter's one `T`, made on first use: a place for a module's own state.
    pub(crate) fn state<T: Any + Default>(&self) -> Rc<T> {
        let known = self
            .extensions
            .borrow()
            .iter()
            .find(|it| it.is::<T>())
            .cloned();
        known.and_then(|it| it.downcast().ok()).unwrap_or_else(|| {
            let state = Rc::new(T::default());
            self.extensions.borrow_mut().push(state.clone());
            state
        })
    }

    /// A number for a file that is being compiled, which no recent one has.
    pub(crate) fn number_source(&self) -> u32 {
        self.sources.replace(self.sources.get().wrapping_add(1))
    }

    pub(crate) fn intern(&self, text: &str) -> Name {
        let mut names = self.names.borrow_mut();
        names.get(text).cloned().unwrap_or_else(|| {
            let name = Str::new(text);
            names.insert(text.into(), name.clone());
            name
        })
    }

    /// The Python class for a native one.
    #[inline]
    pub(crate) fn class(&self, native: &'static NativeClass) -> Rc<Class> {
        if let Some(Some(class)) = self.classes.borrow().get(native.number()) {
            return class.clone();
        }
        self.define_class(native)
    }

    #[cold]
    fn define_class(&self, native: &'static NativeClass) -> Rc<Class> {
        let mut bases: Vec<_> = native.bases.iter().map(|base| self.class(base)).collect();
        if bases.is_empty() && !std::ptr::eq(native, &builtins::OBJECT) {
            bases.push(self.class(&builtins::OBJECT));
        }
        let attributes = Dict::default();
        attributes.set_name("__module__", native.module);
        for method in
            builtins::value_methods(native).chain(native.methods.iter().copied().flatten())
        {
            match method.name {
                // These are static methods.
                "__new__" | "from_bytes" | "fromhex" | "fromkeys" | "maketrans" => {
                    attributes.set_name(method.name, Value::Native(method))
                }
                name => attributes.set_name(name, Value::NativeMethod(method)),
            }
        }
        for property in native.properties {
            attributes.set_name(property.name, Value::NativeProperty(property));
        }
        let Ok(class) = Class::new(Str::new(native.name), bases, attributes, Some(native)) else {
            unreachable!("the bases of the native class {} conflict", native.name);
        };
        let mut classes = self.classes.borrow_mut();
        let length = classes.len().max(native.number() + 1);
        classes.resize(length, None);
        classes[native.number()] = Some(class.clone());
        class
    }

    /// An instance of a native class that holds `payload`.
    pub(crate) fn object(&self, class: &'static NativeClass, payload: impl Any) -> Value {
        Value::object(self.class(class), payload)
    }

    /// Python's `type(value)`.
    #[inline]
    pub(crate) fn class_of(&self, value: &Value) -> Rc<Class> {
        match value {
            Value::Object(object) => object.class.clone(),
            Value::Class(class) if let Some(metaclass) = class.metaclass.get() => metaclass.clone(),
            _ => self.class(builtins::class_of(value)),
        }
    }

    /// The Python object for an exception.
    pub(crate) fn exception_object(&self, exception: Exception) -> Value {
        match *exception.0 {
            Raised::Object(object) => object,
            Raised::New {
                class,
                arguments,
                missing,
                site,
            } => {
                let object = exceptions::create(self.class(class), &arguments);
                if let Some(data) = object.payload::<ExceptionData>() {
                    data.missing.replace(missing);
                    data.trace.replace(
                        site.and_then(|site| self.line_at(&site))
                            .into_iter()
                            .collect(),
                    );
                }
                object
            }
            Raised::Request(_) => self.exception_object(Exception::runtime_error(
                "Python code cannot be called while the machine is waiting",
            )),
        }
    }

    fn line_at(&self, site: &Site) -> Option<TraceEntry> {
        Some(TraceEntry {
            source: self.scripts.borrow().get(site.file())?.clone(),
            line: site.line(),
            function: None,
        })
    }

    /// Runs `descend` one level deeper in a nested structure, or raises `RecursionError`.
    pub(crate) fn nested<T>(&self, descend: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.nesting.get();
        if depth >= MAX_NESTING {
            return Err(Exception::recursion("nested data", MAX_NESTING));
        }
        self.nesting.set(depth + 1);
        let result = descend();
        self.nesting.set(depth);
        result
    }

    /// Raises `KeyboardInterrupt` if the user has asked for that. It is for natives that take long.
    pub(crate) fn check_interrupt(&self) -> Result<()> {
        match self.host.take_interrupt() {
            true => Err(Exception::interrupt()),
            false => Ok(()),
        }
    }

    /// Breaks the cycles between modules, classes and functions, so that their tensors are freed.
    pub(crate) fn dismantle(&self) {
        for (_, module) in self.modules.items() {
            if let Value::Module(module) = module {
                module.globals.clear();
            }
        }
        self.class(&builtins::OBJECT).dismantle();
        self.modules.clear();
        self.runtime.clear();
        self.builtins.clear();
        self.extensions.take();
        loop {
            self.collector.collect(&self.abandoned);
            if self.abandoned.take().is_empty() {
                break;
            }
        }
    }
}
