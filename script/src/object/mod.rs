//! Python's objects. All are reference-counted, so a tensor dies with its last reference.

pub(crate) mod hash;

mod class;
mod cycles;
mod dict;
mod exception;
mod function;
mod iterator;
mod set_order;
mod shallow;
mod string;
mod value;

pub(crate) use class::{Class, Object, Payload};
pub(crate) use cycles::Collector;
pub(crate) use dict::Dict;
pub(crate) use exception::{Exception, ExceptionData, Missing, Raised, Result, TraceEntry};
pub(crate) use function::{Function, Module, Variable};
pub(crate) use iterator::{Iter, Range, View};
pub(crate) use set_order::members_in_order;
pub(crate) use shallow::Shallow;
pub(crate) use string::{Key, Name, Str};
pub(crate) use value::{List, MAX_BYTES, Value, reserve};
