//! The one type that every Python object has in Rust.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use super::{
    Class, Dict, Exception, Function, Iter, Module, Object, Payload, Range, Result, Str, Trashcan,
};
use crate::eval::Generator;
use crate::native::{NativeFunction, NativeProperty};

/// The contents of a `list`.
pub(crate) type List = Trashcan<RefCell<Vec<Value>>>;

/// The most bytes that one string or container may take.
pub const MAX_BYTES: usize = (1 << 31) - 1;

/// A Python object: two words, of which numbers need no allocation.
///
/// The tag fills its word. With a narrower one, a copy is made in overlapping pieces, which stall
/// the processor.
#[derive(Clone, Default)]
#[repr(u64)]
#[allow(missing_docs, reason = "these are Python's types")]
pub enum Value {
    #[default]
    None,
    /// Marks an empty slot. Scripts never see it.
    Unbound,
    Ellipsis,
    NotImplemented,
    Bool(bool),
    Int(i64),
    Float(f64),
    Native(&'static NativeFunction),
    /// A native function in a class, which receives the instance first.
    NativeMethod(&'static NativeFunction),
    NativeProperty(&'static NativeProperty),
    Str(Rc<Str>),
    Bytes(Rc<Vec<u8>>),
    Tuple(Rc<Trashcan<Vec<Value>>>),
    List(Rc<List>),
    Dict(Rc<Dict>),
    Set(Rc<Dict>),
    FrozenSet(Rc<Dict>),
    /// These three are views of a dictionary.
    Keys(Rc<Dict>),
    Values(Rc<Dict>),
    Items(Rc<Dict>),
    Range(Rc<Range>),
    /// Start, stop and step.
    Slice(Rc<Trashcan<[Value; 3]>>),
    Function(Rc<Function>),
    /// A function and its first argument.
    Method(Rc<Trashcan<[Value; 2]>>),
    Class(Rc<Class>),
    /// An instance of a Python class or of a native one.
    Object(Rc<Object>),
    Module(Rc<Module>),
    Iterator(Rc<Trashcan<RefCell<Iter>>>),
    Generator(Rc<Generator>),
    /// A cell: a variable that closures share. Scripts never see it.
    Cell(Rc<Trashcan<RefCell<Value>>>),
}

impl Value {
    /// A new `tuple`.
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(Rc::new(Trashcan(items.into_iter().collect())))
    }

    /// A new `list`.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Rc::new(Trashcan(RefCell::new(items.into_iter().collect()))))
    }

    /// A new `bytes`.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Bytes(Rc::new(bytes.into()))
    }

    pub(crate) fn slice(start: Self, stop: Self, step: Self) -> Self {
        Self::Slice(Rc::new(Trashcan([start, stop, step])))
    }

    pub(crate) fn method(function: Self, receiver: Self) -> Self {
        Self::Method(Rc::new(Trashcan([function, receiver])))
    }

    /// An instance of `class` that holds Rust data, which [`Self::payload`] gives back.
    pub fn object(class: Rc<Class>, payload: impl Any) -> Self {
        Object::create(class, Payload::Native(Box::new(payload)))
    }

    /// An instance of a subclass of `tuple`, `dict` or another built-in type.
    pub fn derived(class: Rc<Class>, plain: Self) -> Self {
        Object::create(class, Payload::Plain(plain))
    }

    /// The Rust data in an instance of a native class, or of a Python subclass of one.
    #[inline]
    pub fn payload<T: Any>(&self) -> Option<&T> {
        match self {
            Self::Object(object) => match &*object.payload {
                Payload::Native(payload) => payload.downcast_ref(),
                _ => None,
            },
            _ => None,
        }
    }

    /// The built-in value inside an instance of a subclass of its type, or else this very value.
    #[inline]
    pub fn plain(&self) -> &Self {
        if let Self::Object(object) = self
            && let Payload::Plain(plain) = &*object.payload
        {
            return plain;
        }
        self
    }

    /// `clone`, for the inner loop, where it must not be a call that answers through memory.
    #[inline(always)]
    pub(crate) fn copy(&self) -> Self {
        macro_rules! copy {
            ($($bare:ident)*; $($holding:ident)*) => {
                match self {
                    $(Self::$bare => Self::$bare,)*
                    $(Self::$holding(it) => Self::$holding(Clone::clone(it)),)*
                }
            };
        }
        copy! {
            None Unbound Ellipsis NotImplemented;
            Bool Int Float Native NativeMethod NativeProperty Str Bytes Tuple List Dict Set
            FrozenSet Keys Values Items Range Slice Function Method Class Object Module Iterator
            Generator Cell
        }
    }

    /// Whether dropping it would do nothing, so that the call can be saved.
    #[inline(always)]
    pub(crate) fn owns_nothing(&self) -> bool {
        use Value::{Bool, Float, Int, Native, NativeMethod, None, Unbound};
        matches!(
            self,
            None | Unbound | Bool(_) | Int(_) | Float(_) | Native(_) | NativeMethod(_)
        )
    }

    /// `*self = value`.
    #[inline(always)]
    pub(crate) fn assign(&mut self, value: Self) {
        match self.owns_nothing() {
            true => std::mem::forget(std::mem::replace(self, value)),
            false => *self = value,
        }
    }

    /// Whether it is Python's `None`.
    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    pub(crate) fn is_unbound(&self) -> bool {
        matches!(self, Self::Unbound)
    }

    /// `None` for Python's `None`.
    #[inline]
    pub fn given(&self) -> Option<&Self> {
        (!self.is_none()).then_some(self)
    }

    /// The value of an `int` or a `bool`.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        match *self.plain() {
            Self::Int(value) => Some(value),
            Self::Bool(value) => Some(value.into()),
            _ => None,
        }
    }

    /// The value of a `float`, an `int` or a `bool`.
    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        match *self.plain() {
            Self::Float(value) => Some(value),
            _ => self.as_int().map(|value| value as f64),
        }
    }

    /// The text of a `str`.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self.plain() {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The text of a `str`, or a `TypeError`.
    pub fn str(&self) -> Result<&str> {
        self.as_str().ok_or_else(|| self.expected("str"))
    }

    /// Shows `read` the items of a list or a tuple, without copying them.
    pub fn with_items<T>(&self, read: impl FnOnce(&[Self]) -> T) -> Option<T> {
        match self.plain() {
            Self::Tuple(items) => Some(read(items)),
            Self::List(items) => Some(read(&items.borrow())),
            _ => None,
        }
    }

    /// The `TypeError` for this value where `wanted` should be.
    pub fn expected(&self, wanted: &str) -> Exception {
        Exception::type_error(format!("expected {wanted}, not {}", self.type_name()))
    }

    /// The name of this value's class.
    pub fn type_name(&self) -> &str {
        match self {
            Self::Object(object) => &object.class.name,
            _ => crate::builtins::class_of(self).name,
        }
    }

    /// Where the object lives, unless it is a number or a singleton.
    #[inline]
    pub fn address(&self) -> Option<usize> {
        Some(match self {
            Self::None | Self::Unbound | Self::Ellipsis | Self::NotImplemented => return None,
            Self::Bool(_) | Self::Int(_) | Self::Float(_) => return None,
            Self::Native(it) | Self::NativeMethod(it) => std::ptr::from_ref(*it).addr(),
            Self::NativeProperty(it) => std::ptr::from_ref(*it).addr(),
            Self::Str(it) => Rc::as_ptr(it).addr(),
            Self::Bytes(it) => Rc::as_ptr(it).addr(),
            Self::Tuple(it) => Rc::as_ptr(it).addr(),
            Self::List(it) => Rc::as_ptr(it).addr(),
            Self::Dict(it) | Self::Set(it) | Self::FrozenSet(it) => Rc::as_ptr(it).addr(),
            Self::Keys(it) => Rc::as_ptr(it).addr() + 1,
            Self::Values(it) => Rc::as_ptr(it).addr() + 2,
            Self::Items(it) => Rc::as_ptr(it).addr() + 3,
            Self::Range(it) => Rc::as_ptr(it).addr(),
            Self::Slice(it) => Rc::as_ptr(it).addr(),
            Self::Function(it) => Rc::as_ptr(it).addr(),
            Self::Method(it) => Rc::as_ptr(it).addr(),
            Self::Class(it) => Rc::as_ptr(it).addr(),
            Self::Object(it) => Rc::as_ptr(it).addr(),
            Self::Module(it) => Rc::as_ptr(it).addr(),
            Self::Iterator(it) => Rc::as_ptr(it).addr(),
            Self::Generator(it) => Rc::as_ptr(it).addr(),
            Self::Cell(it) => Rc::as_ptr(it).addr(),
        })
    }

    /// Python's `is`.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::None, other) | (other, Self::None) => other.is_none(),
            (Self::Class(a), Self::Class(b)) => Rc::ptr_eq(a, b),
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            _ => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
                    && self.address() == other.address()
            }
        }
    }
}

/// Makes room for `more` items whose number a script chose, or raises `MemoryError`.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if more <= items.capacity() - items.len() {
        return Ok(());
    }
    let length = items.len().saturating_add(more);
    if length.saturating_mul(size_of::<T>()) > MAX_BYTES || items.try_reserve(more).is_err() {
        return Err(Exception::memory_error(length));
    }
    Ok(())
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::None
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<usize> for Value {
    /// For lengths and positions, which always fit.
    fn from(value: usize) -> Self {
        Self::Int(i64::try_from(value).unwrap_or(i64::MAX))
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(Str::new(text))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Str(Str::new(text))
    }
}

impl From<char> for Value {
    fn from(character: char) -> Self {
        Self::Str(Str::of_character(character))
    }
}

impl From<Dict> for Value {
    fn from(dict: Dict) -> Self {
        Self::Dict(Rc::new(dict))
    }
}

impl From<Iter> for Value {
    fn from(iterator: Iter) -> Self {
        Self::Iterator(Rc::new(Trashcan(RefCell::new(iterator))))
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
