//! Conversions of any object to a Rust value. Each may call a special method.

use crate::object::hash::{self, mix, of_bytes};
use crate::object::{Exception, Result, Value};
use crate::vm::Vm;

impl Vm {
    /// An integer, from anything with `__index__`.
    #[inline]
    pub fn int(&self, value: &Value) -> Result<i64> {
        if let Some(integer) = value.as_int() {
            return Ok(integer);
        }
        match self.call_special(value, "__index__", &[])? {
            Some(result) => result.as_int().ok_or_else(|| result.expected("int")),
            None => Err(Exception::type_error(format!(
                "'{}' object cannot be interpreted as an integer",
                value.type_name()
            ))),
        }
    }

    /// A float, from anything with `__float__` or `__index__`.
    pub fn float(&self, value: &Value) -> Result<f64> {
        if let Some(float) = value.as_float() {
            return Ok(float);
        }
        for name in ["__float__", "__index__"] {
            if let Some(result) = self.call_special(value, name, &[])? {
                return result.as_float().ok_or_else(|| result.expected("float"));
            }
        }
        let message = format!("must be real number, not {}", value.type_name());
        Err(Exception::type_error(message))
    }

    /// Python's `bool(value)`.
    pub fn truth(&self, value: &Value) -> Result<bool> {
        match self.call_special(value, "__bool__", &[])? {
            Some(Value::Bool(truth)) => return Ok(truth),
            Some(other) => return Err(other.expected("__bool__ to return bool")),
            None => {}
        }
        if let Some(length) = self.call_special(value, "__len__", &[])? {
            return Ok(self.int(&length)? != 0);
        }
        Ok(match value.plain() {
            Value::None => false,
            Value::Bool(truth) => *truth,
            Value::Int(integer) => *integer != 0,
            Value::Float(float) => *float != 0.0,
            plain => plain_length(plain) != Some(0),
        })
    }

    /// The truth of an optional argument, which is false if it is absent.
    pub(crate) fn flag(&self, value: Option<&Value>) -> Result<bool> {
        value.map_or(Ok(false), |value| self.truth(value))
    }

    /// Python's `len(value)`.
    pub(crate) fn len(&self, value: &Value) -> Result<i64> {
        if let Some(length) = self.call_special(value, "__len__", &[])? {
            return match self.int(&length)? {
                ..0 => Err(Exception::value_error("__len__() should return >= 0")),
                length => Ok(length),
            };
        }
        match plain_length(value.plain()) {
            Some(length) => i64::try_from(length).map_err(|_| Exception::overflow()),
            None => Err(Exception::type_error(format!(
                "object of type '{}' has no len()",
                value.type_name()
            ))),
        }
    }

    /// What a table files a key under.
    pub(crate) fn hash(&self, value: &Value) -> Result<u64> {
        Ok(match value {
            Value::Str(text) => text.key().hash,
            Value::Int(integer) => mix([hash::of_integer(*integer).cast_unsigned()]),
            _ => mix([self.visible_hash(value)?.cast_unsigned()]),
        })
    }

    /// Python's `hash(value)`, which equal objects share.
    pub(crate) fn visible_hash(&self, value: &Value) -> Result<i64> {
        match self.special(value, "__hash__") {
            Some(Value::None) => Err(unhashable(value)),
            Some(method) => match self.int(&self.call_method(&method, value, &[])?)? {
                -1 => Ok(-2),
                hash => Ok(hash),
            },
            None => self.plain_hash(value),
        }
    }

    /// As [`Self::visible_hash`], passing over `__hash__`. Instances then hash by identity.
    pub(crate) fn plain_hash(&self, value: &Value) -> Result<i64> {
        let hash_all = |items: &[Value]| {
            self.nested(|| hash::of_tuple(items.iter().map(|item| self.visible_hash(item))))
        };
        let hash = match value.plain() {
            Value::Int(integer) => return Ok(hash::of_integer(*integer)),
            Value::Bool(truth) => return Ok((*truth).into()),
            Value::Float(float) => return Ok(hash::of_float(*float)),
            Value::None => return Ok(hash::OF_NONE),
            Value::Str(text) => of_bytes(text.as_bytes()),
            Value::Bytes(bytes) => of_bytes(bytes),
            Value::Tuple(items) => return hash_all(items),
            Value::Slice(parts) => return hash_all(&parts[..]),
            Value::Range(range) => range.len(),
            Value::Method(parts) => parts[1].address().unwrap_or(0) as u64,
            Value::FrozenSet(set) => set.members_hash(),
            Value::List(_)
            | Value::Dict(_)
            | Value::Set(_)
            | Value::Keys(_)
            | Value::Values(_)
            | Value::Items(_) => return Err(unhashable(value)),
            other => other.address().unwrap_or(0) as u64,
        };
        Ok(hash.cast_signed())
    }
}

fn unhashable(value: &Value) -> Exception {
    Exception::type_error(format!("unhashable type: '{}'", value.type_name()))
}

fn plain_length(value: &Value) -> Option<u64> {
    let length = match value {
        Value::Str(text) => text.characters(),
        Value::Bytes(bytes) => bytes.len(),
        Value::Tuple(items) => items.len(),
        Value::List(items) => items.borrow().len(),
        Value::Dict(it)
        | Value::Set(it)
        | Value::FrozenSet(it)
        | Value::Keys(it)
        | Value::Values(it)
        | Value::Items(it) => it.len(),
        Value::Range(range) => return Some(range.len()),
        _ => return None,
    };
    Some(length as u64)
}
