//! The quick path of `json.loads`, for a model's megabytes of JSON.
//!
//! It gives up on all that is wrong or unusual. The reader in `json.py` then takes the text, and so
//! has every error message and hook to itself.

use crate::native::{Args, NativeModule, function};
use crate::object::{Dict, Result, Value};
use crate::vm::Vm;

pub(super) static JSON: NativeModule = crate::module!("json", "python/json.py")
    .functions(&[&[function("_read_quickly", read_quickly)]]);

const MAX_DEPTH: usize = 100;

/// The value of a text, or `NotImplemented`.
fn read_quickly(vm: &Vm, args: Args) -> Result {
    let [text] = args.exactly()?;
    let mut reader = text.as_str().map(|rest| Reader { vm, rest });
    let value = reader.as_mut().and_then(|reader| {
        let value = reader.value(0)?;
        reader.skip_space();
        reader.rest.is_empty().then_some(value)
    });
    Ok(value.unwrap_or(Value::NotImplemented))
}

struct Reader<'a> {
    vm: &'a Vm,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Takes the bytes from here on that pass a test, which must treat all but ASCII alike.
    fn run(&mut self, passes: fn(u8) -> bool) -> &'a str {
        let end = self.rest.bytes().position(|byte| !passes(byte));
        let run;
        (run, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        run
    }

    fn skip_space(&mut self) {
        self.run(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
    }

    fn take(&mut self, mark: char) -> Option<()> {
        self.skip_space();
        self.rest = self.rest.strip_prefix(mark)?;
        Some(())
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if self.take('"').is_some() {
            return self.string();
        }
        if depth < MAX_DEPTH && self.take('[').is_some() {
            let mut items = Vec::new();
            while self.has_more(']', items.is_empty())? {
                items.push(self.value(depth + 1)?);
            }
            return Some(Value::list(items));
        }
        if depth < MAX_DEPTH && self.take('{').is_some() {
            let entries = Dict::default();
            while self.has_more('}', entries.is_empty())? {
                let key = self.take('"').and_then(|()| self.string())?;
                let item = self.take(':').and_then(|()| self.value(depth + 1))?;
                entries.insert(self.vm, key, item).ok()?;
            }
            return Some(entries.into());
        }
        match self.run(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)) {
            "null" => Some(Value::None),
            "true" => Some(true.into()),
            "false" => Some(false.into()),
            word => number(word),
        }
    }

    /// Takes the comma before an item, or the `end` of the container.
    fn has_more(&mut self, end: char, is_first: bool) -> Option<bool> {
        match self.take(end) {
            Some(()) => Some(false),
            None if is_first => Some(true),
            None => self.take(',').map(|()| true),
        }
    }

    /// After its opening quote.
    fn string(&mut self) -> Option<Value> {
        let mut text = String::new();
        loop {
            text.push_str(self.run(|byte| byte >= b' ' && byte != b'"' && byte != b'\\'));
            let (escaped, length) = match self.rest.as_bytes() {
                [b'"', ..] => break self.take('"').map(|()| text.into()),
                [b'\\', b'u', first, ..] if first.is_ascii_hexdigit() => {
                    let code = u32::from_str_radix(self.rest.get(2..6)?, 16).ok()?;
                    (char::from_u32(code)?, 6)
                }
                [b'\\', letter, ..] => {
                    let place = b"\"\\/bfnrt".iter().position(|it| it == letter)?;
                    (b"\"\\/\x08\x0c\n\r\t"[place].into(), 2)
                }
                _ => break None,
            };
            text.push(escaped);
            self.rest = &self.rest[length..];
        }
    }
}

fn number(word: &str) -> Option<Value> {
    let digits = word.strip_prefix('-').unwrap_or(word).as_bytes();
    let whole = digits.iter().take_while(|it| it.is_ascii_digit()).count();
    match digits.split_at(whole) {
        ([] | [b'0', _, ..], _) => None,
        (_, []) => word.parse().ok().map(Value::Int),
        (_, [b'.', b'0'..=b'9', ..] | [b'e' | b'E', ..]) => word.parse().ok().map(Value::Float),
        _ => None,
    }
}
