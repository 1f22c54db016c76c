//! Turning objects into text: `repr`, `str`, `format`, `str.format` and `%`.

pub(crate) mod characters;

mod number;
mod percent;
mod repr;
mod specification;
mod template;

pub(crate) use number::float_repr;
pub(crate) use percent::percent;
pub(crate) use repr::{plain_repr, repr};
pub(crate) use template::template;

use crate::object::{Exception, MAX_BYTES, Result, Value};
use crate::vm::Vm;
use specification::Specification;

/// Python's `str(value)`.
pub(crate) fn str(vm: &Vm, value: &Value) -> Result<String> {
    match (vm.call_special(value, "__str__", &[])?, value.plain()) {
        (Some(text), _) => Ok(text.str()?.to_owned()),
        (None, Value::Str(text)) => Ok(text.to_string()),
        (None, _) => repr(vm, value),
    }
}

/// Python's `format(value, specification)`.
pub(crate) fn format(vm: &Vm, value: &Value, specification: &str) -> Result<String> {
    match vm.special(value, "__format__") {
        Some(method) => {
            let text = vm.call_method(&method, value, &[specification.into()])?;
            Ok(text.str()?.to_owned())
        }
        None => plain_format(vm, value, specification),
    }
}

/// As [`format()`], passing over a subclass's `__format__`.
pub(crate) fn plain_format(vm: &Vm, value: &Value, specification: &str) -> Result<String> {
    if specification.is_empty() {
        return str(vm, value);
    }
    match (value.plain(), value.as_int()) {
        (_, Some(integer)) => Specification::parse(specification)?.integer(integer),
        (Value::Float(float), _) => Specification::parse(specification)?.float(*float),
        (Value::Str(text), _) => Specification::parse(specification)?.text(text),
        _ => Err(Exception::type_error(format!(
            "unsupported format string passed to {}.__format__",
            value.type_name()
        ))),
    }
}

/// Applies the `!s`, `!r` or `!a` of a replacement field.
pub(crate) fn convert(vm: &Vm, value: &Value, conversion: Option<char>) -> Result {
    match conversion {
        None => Ok(value.clone()),
        Some('s') if matches!(value, Value::Str(_)) => Ok(value.clone()),
        Some('s') => str(vm, value).map(Value::from),
        Some('r') => repr(vm, value).map(Value::from),
        Some('a') => Ok(repr::escape_non_ascii(&repr(vm, value)?).into()),
        Some(other) => Err(Exception::value_error(format!(
            "Unknown conversion specifier {other}"
        ))),
    }
}

/// An empty string with room for a length that a script chose, or `MemoryError`.
pub(crate) fn with_room(bytes: usize) -> Result<String> {
    let mut text = String::new();
    make_room(&mut text, bytes)?;
    Ok(text)
}

fn make_room(text: &mut String, more: usize) -> Result<()> {
    let length = text.len().saturating_add(more);
    if length > MAX_BYTES || text.try_reserve(more).is_err() {
        return Err(Exception::memory_error(length));
    }
    Ok(())
}

/// Adds a piece to text that a script can make as long as it likes.
fn push(text: &mut String, piece: &str) -> Result<()> {
    make_room(text, piece.len()).map(|()| text.push_str(piece))
}

/// Python's `separator.join(pieces)`.
pub(crate) fn join(separator: &str, pieces: &[Value]) -> Result {
    let mut length = separator
        .len()
        .saturating_mul(pieces.len().saturating_sub(1));
    for (index, piece) in pieces.iter().enumerate() {
        let text = piece.as_str().ok_or_else(|| {
            let found = piece.type_name();
            let message = format!("sequence item {index}: expected str instance, {found} found");
            Exception::type_error(message)
        })?;
        length = length.saturating_add(text.len());
    }
    let mut joined = with_room(length)?;
    for (index, piece) in pieces.iter().enumerate() {
        joined.push_str(if index > 0 { separator } else { "" });
        joined.push_str(piece.str()?);
    }
    Ok(joined.into())
}

/// `text` with this many of `fill` on each side.
pub(crate) fn pad(text: &str, fill: char, left: usize, right: usize) -> Result<String> {
    let padding = left.saturating_add(right).saturating_mul(fill.len_utf8());
    let mut padded = with_room(padding.saturating_add(text.len()))?;
    padded.extend(std::iter::repeat_n(fill, left));
    padded.push_str(text);
    padded.extend(std::iter::repeat_n(fill, right));
    Ok(padded)
}
