//! `repr`.

use super::float_repr;
use crate::object::{Dict, Range, Result, Value};
use crate::vm::Vm;

/// Python's `repr(value)`.
pub(crate) fn repr(vm: &Vm, value: &Value) -> Result<String> {
    match vm.call_special(value, "__repr__", &[])? {
        Some(text) => Ok(text.str()?.to_owned()),
        None => plain_repr(vm, value),
    }
}

/// As [`repr`], passing over the `__repr__` of the value itself, but not of what it holds.
pub(crate) fn plain_repr(vm: &Vm, value: &Value) -> Result<String> {
    let mut writer = Writer {
        vm,
        text: String::new(),
        open: Vec::new(),
        gaps: Vec::new(),
    };
    writer.plain(value.plain())?;
    if writer.gaps.is_empty() {
        return Ok(writer.text);
    }
    // One request for all the gaps, however many there are.
    let (offsets, values): (Vec<_>, Vec<_>) = writer.gaps.into_iter().unzip();
    let fillings = vm.collect(&vm.call_runtime("repr_each", &[Value::list(values)])?)?;
    let (mut text, mut done) = (String::new(), 0);
    for (offset, filling) in offsets.into_iter().zip(fillings) {
        text.push_str(&writer.text[done..offset]);
        super::push(&mut text, filling.str()?)?;
        done = offset;
    }
    Ok(text + &writer.text[done..])
}

struct Writer<'a> {
    vm: &'a Vm,
    text: String,
    /// The containers that are being written, so that one inside itself is noticed.
    open: Vec<Option<usize>>,
    /// Where the results of `__repr__` methods belong in the text.
    gaps: Vec<(usize, Value)>,
}

impl Writer<'_> {
    fn any(&mut self, value: &Value) -> Result<()> {
        if self.vm.special(value, "__repr__").is_some() {
            self.gaps.push((self.text.len(), value.clone()));
            return Ok(());
        }
        self.vm.nested(|| self.plain(value.plain()))
    }

    fn plain(&mut self, value: &Value) -> Result<()> {
        let name = value.type_name();
        match value {
            Value::List(items) => self.container(value, "[", "]", |it| it.items(&items.borrow())),
            Value::Tuple(items) => {
                let close = if items.len() == 1 { ",)" } else { ")" };
                self.container(value, "(", close, |it| it.items(items))
            }
            Value::Dict(dict) => self.container(value, "{", "}", |it| it.entries(dict)),
            Value::Set(set) if !set.is_empty() => {
                self.container(value, "{", "}", |it| it.items(&it.vm.collect(value)?))
            }
            Value::FrozenSet(set) if !set.is_empty() => {
                self.container(value, "frozenset({", "})", |it| {
                    it.items(&it.vm.collect(value)?)
                })
            }
            Value::Keys(_) | Value::Values(_) | Value::Items(_) => {
                let items = self.vm.collect(value)?;
                self.container(value, &format!("{name}(["), "])", |it| it.items(&items))
            }
            Value::Slice(parts) => self.container(value, "slice(", ")", |it| it.items(&parts[..])),
            Value::Method(parts) => {
                let open = match &parts[0] {
                    Value::Function(it) => format!("<bound method {} of ", it.code.qualified_name),
                    Value::NativeMethod(it) => format!("<built-in method {} of ", it.name),
                    _ => "<bound method ? of ".to_owned(),
                };
                self.container(value, &open, ">", |it| it.any(&parts[1]))
            }
            _ => super::push(&mut self.text, &leaf(value)),
        }
    }

    fn container(
        &mut self,
        value: &Value,
        open: &str,
        close: &str,
        contents: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.text.push_str(open);
        if self.open.contains(&value.address()) {
            self.text.push_str("...");
        } else {
            self.open.push(value.address());
            contents(self)?;
            self.open.pop();
        }
        // Shared containers can print as far more than they hold.
        super::push(&mut self.text, close)
    }

    fn items(&mut self, items: &[Value]) -> Result<()> {
        for (index, item) in items.iter().enumerate() {
            self.text.push_str(if index > 0 { ", " } else { "" });
            self.any(item)?;
        }
        Ok(())
    }

    fn entries(&mut self, dict: &Dict) -> Result<()> {
        for (index, (key, value)) in dict.items().iter().enumerate() {
            self.text.push_str(if index > 0 { ", " } else { "" });
            self.any(key)?;
            self.text.push_str(": ");
            self.any(value)?;
        }
        Ok(())
    }
}

/// The text of a value that shows no other.
fn leaf(value: &Value) -> String {
    let address = value.address().unwrap_or(0);
    match value {
        Value::None => "None".to_owned(),
        Value::Ellipsis => "Ellipsis".to_owned(),
        Value::NotImplemented => "NotImplemented".to_owned(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
        Value::Int(integer) => integer.to_string(),
        Value::Float(float) => float_repr(*float),
        Value::Str(text) => quote(text, is_printable),
        Value::Bytes(bytes) => {
            let text: String = bytes.iter().map(|&byte| char::from(byte)).collect();
            format!("b{}", quote(&text, |it| (' '..='~').contains(&it)))
        }
        Value::Set(_) | Value::FrozenSet(_) => format!("{}()", value.type_name()),
        Value::Range(range) => match **range {
            Range {
                start,
                stop,
                step: 1,
            } => format!("range({start}, {stop})"),
            Range { start, stop, step } => format!("range({start}, {stop}, {step})"),
        },
        Value::Class(class) => format!("<class '{}'>", class.full_name()),
        Value::Module(module) => format!("<module '{}'>", module.name),
        Value::Function(it) => format!("<function {} at {address:#x}>", it.code.qualified_name),
        Value::Native(it) | Value::NativeMethod(it) => format!("<built-in function {}>", it.name),
        Value::Object(it) => format!("<{} object at {address:#x}>", it.class.full_name()),
        _ => format!("<{} object at {address:#x}>", value.type_name()),
    }
}

/// Rust and Python agree on what is printable. Rust escapes a combining mark only at the start.
fn is_printable(character: char) -> bool {
    if character.is_ascii() {
        return !character.is_ascii_control();
    }
    String::from_iter(['a', character]).escape_debug().count() == 2
}

fn quote(text: &str, is_printable: fn(char) -> bool) -> String {
    let mark = if text.contains('\'') && !text.contains('"') {
        '"'
    } else {
        '\''
    };
    let mut quoted = String::from(mark);
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' | '\\' => quoted.extend(character.escape_default()),
            _ if character == mark => quoted.extend(['\\', mark]),
            _ if is_printable(character) => quoted.push(character),
            _ => quoted.push_str(&escape(character)),
        }
    }
    quoted.push(mark);
    quoted
}

fn escape(character: char) -> String {
    match u32::from(character) {
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ 0x100..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}

pub(super) fn escape_non_ascii(text: &str) -> String {
    let piece = |it: char| {
        if it.is_ascii() {
            it.to_string()
        } else {
            escape(it)
        }
    };
    text.chars().map(piece).collect()
}
