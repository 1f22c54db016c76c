//! Why an operation gave no value: it raised, or it needs the evaluator to do something first.

use std::cell::{Cell, RefCell};
use std::error::Error;
use std::rc::Rc;

use super::{Name, Value};
use crate::builtins::exceptions as classes;
use crate::compile::Source;
use crate::native::NativeClass;
use crate::protocol::Request;

/// The result of anything that can raise.
pub type Result<T = Value> = std::result::Result<T, Exception>;

/// A Python exception, or a request on its way to the evaluator.
///
/// Since it may be a request, always pass it on, unless [`Self::is`] says that it is the one
/// that you mean to handle.
pub struct Exception(pub(crate) Box<Raised>);

pub(crate) enum Raised {
    /// An exception for which no Python object has been needed yet.
    New {
        class: &'static NativeClass,
        arguments: Vec<Value>,
        missing: Option<Missing>,
        /// See [`Exception::at_line`].
        origin: Option<(String, u32)>,
    },
    /// An error of the embedder's, which [`Embedder::translate`](crate::Embedder::translate) has
    /// yet to give a class.
    Foreign(Box<dyn Error>),
    Object(Value),
    Request(Request),
}

/// A name that was not found. Its nearest names are worked out only if a traceback is shown.
#[derive(Clone)]
pub(crate) enum Missing {
    /// With the object that lacks it.
    Attribute(String, Value),
    /// With the names that there are.
    Among(String, Vec<String>),
}

/// The payload of an exception object. It holds no frame, so it keeps no local alive.
#[derive(Default)]
pub(crate) struct ExceptionData {
    /// Innermost first.
    pub(crate) traceback: RefCell<Vec<TracebackEntry>>,
    pub(crate) missing: RefCell<Option<Missing>>,
    /// For a syntax error, the characters between its line's indent and the fault.
    pub(crate) column: Cell<Option<usize>>,
}

/// A line of a user's file that an exception passed through.
#[derive(Clone)]
pub(crate) struct TracebackEntry {
    pub(crate) source: Rc<Source>,
    pub(crate) line: u32,
    /// `None` for the place of a syntax error, or of deferred work that failed later.
    pub(crate) function: Option<Name>,
}

impl Exception {
    /// An exception of a native class, such as those in [`exceptions`](crate::exceptions).
    pub fn new(class: &'static NativeClass, message: impl Into<String>) -> Self {
        Self::with_arguments(class, vec![message.into().into()])
    }

    pub(crate) fn with_arguments(class: &'static NativeClass, arguments: Vec<Value>) -> Self {
        Self(Box::new(Raised::New {
            class,
            arguments,
            missing: None,
            origin: None,
        }))
    }

    pub(crate) fn from_object(object: Value) -> Self {
        Self(Box::new(Raised::Object(object)))
    }

    /// A `TypeError`.
    pub fn type_error(message: impl Into<String>) -> Self {
        Self::new(&classes::TYPE_ERROR, message)
    }

    /// A `ValueError`.
    pub fn value_error(message: impl Into<String>) -> Self {
        Self::new(&classes::VALUE_ERROR, message)
    }

    /// An `IndexError`.
    pub fn index_error(message: impl Into<String>) -> Self {
        Self::new(&classes::INDEX_ERROR, message)
    }

    /// A `RuntimeError`.
    pub fn runtime_error(message: impl Into<String>) -> Self {
        Self::new(&classes::RUNTIME_ERROR, message)
    }

    pub(crate) fn attribute_error(message: impl Into<String>) -> Self {
        Self::new(&classes::ATTRIBUTE_ERROR, message)
    }

    /// A `NotImplementedError`.
    pub fn not_implemented(message: impl Into<String>) -> Self {
        Self::new(&classes::NOT_IMPLEMENTED_ERROR, message)
    }

    pub(crate) fn key_error(key: &Value) -> Self {
        Self::with_arguments(&classes::KEY_ERROR, vec![key.clone()])
    }

    /// The `OverflowError` for an integer past 64 bits.
    pub fn overflow() -> Self {
        let message = "the result does not fit in a 64-bit integer";
        Self::new(&classes::OVERFLOW_ERROR, message)
    }

    /// The `MemoryError` for an object of `length` items.
    pub fn memory_error(length: usize) -> Self {
        let message =
            format!("cannot make room for {length} items; one object can take up to 2 GiB");
        Self::new(&classes::MEMORY_ERROR, message)
    }

    /// `what` can be nested `limit` deep.
    pub(crate) fn recursion(what: &str, limit: usize) -> Self {
        let message = format!("maximum recursion depth exceeded: the limit for {what} is {limit}");
        Self::new(&classes::RECURSION_ERROR, message)
    }

    pub(crate) fn interrupt() -> Self {
        Self::with_arguments(&classes::KEYBOARD_INTERRUPT, Vec::new())
    }

    /// The `OSError` for a failure of the host on the file at `path`.
    pub fn os_error(error: &std::io::Error, path: &str) -> Self {
        use std::io::ErrorKind as Kind;
        let (class, number, text) = match error.kind() {
            Kind::NotFound => (
                &classes::FILE_NOT_FOUND_ERROR,
                2,
                "No such file or directory",
            ),
            Kind::PermissionDenied => (&classes::PERMISSION_ERROR, 13, "Permission denied"),
            Kind::AlreadyExists => (&classes::FILE_EXISTS_ERROR, 17, "File exists"),
            Kind::NotADirectory => (&classes::NOT_A_DIRECTORY_ERROR, 20, "Not a directory"),
            Kind::DirectoryNotEmpty => (&classes::OS_ERROR, 39, "Directory not empty"),
            Kind::IsADirectory => (&classes::IS_A_DIRECTORY_ERROR, 21, "Is a directory"),
            _ => return Self::new(&classes::OS_ERROR, format!("{error}: '{path}'")),
        };
        Self::with_arguments(class, vec![Value::Int(number), text.into(), path.into()])
    }

    /// Notes what was not found, so that a traceback can suggest its nearest names.
    pub(crate) fn about(mut self, missing: Missing) -> Self {
        let found = Some(missing);
        match &mut *self.0 {
            Raised::New { missing, .. } => *missing = found,
            Raised::Object(object) => {
                if let Some(data) = object.payload::<ExceptionData>() {
                    let known = data.missing.take();
                    data.missing.replace(known.or(found));
                }
            }
            Raised::Foreign(_) | Raised::Request(_) => {}
        }
        self
    }

    /// Blames a line of the user's that may have run long ago, for work that was deferred.
    pub fn at_line(mut self, file: &str, line: u32) -> Self {
        if let Raised::New { origin, .. } = &mut *self.0 {
            *origin = Some((file.to_owned(), line));
        }
        self
    }

    /// The message of an exception that Rust made and no script has seen.
    pub fn message(&self) -> Option<&str> {
        match &*self.0 {
            Raised::New { arguments, .. } if let [message] = &arguments[..] => message.as_str(),
            _ => None,
        }
    }

    /// Whether `except class:` would catch this. An untranslated Rust error is of no class.
    pub fn is(&self, class: &NativeClass) -> bool {
        match &*self.0 {
            Raised::New { class: own, .. } => own.inherits(class),
            Raised::Object(Value::Object(object)) => object.class.inherits(class),
            Raised::Object(_) | Raised::Foreign(_) | Raised::Request(_) => false,
        }
    }
}

impl<E: Error + 'static> From<E> for Exception {
    #[cold]
    fn from(error: E) -> Self {
        Self(Box::new(Raised::Foreign(Box::new(error))))
    }
}
