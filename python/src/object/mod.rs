//! Python's objects. All are reference-counted, so each dies with its last reference.

pub(crate) mod hash;

mod class;
mod dict;
mod exception;
mod function;
mod gc;
mod iterator;
mod set_order;
mod string;
mod trashcan;
mod value;

pub(crate) use class::Payload;
pub use class::{Class, Object};
pub use dict::Dict;
pub use exception::{Exception, Result};
pub(crate) use exception::{ExceptionData, Missing, Raised, TracebackEntry};
pub(crate) use function::Function;
pub use function::Module;
pub(crate) use gc::Collector;
pub(crate) use iterator::{Iter, Range, View};
pub(crate) use set_order::members_in_order;
pub(crate) use string::{Key, Name, Str};
pub(crate) use trashcan::Trashcan;
pub(crate) use value::List;
pub use value::{MAX_BYTES, Value, reserve};
