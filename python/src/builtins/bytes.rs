//! `bytes`, and their conversions to and from text.

use super::exceptions::{LOOKUP_ERROR, UNICODE_DECODE_ERROR, UNICODE_ENCODE_ERROR};
use super::instance_of;
use super::slots::{COLLECTION, SUBSCRIPT};
use crate::native::{Args, NativeClass, function};
use crate::object::{Exception, Result, Value, reserve};
use crate::vm::Vm;

pub(crate) static BYTES: NativeClass = NativeClass::sealed("bytes").methods(&[
    &[
        function("__new__", new),
        function("decode", decode),
        function("hex", |_, args| {
            let bytes = as_bytes(&args.exactly::<1>()?[0])?.iter();
            Ok(String::from_iter(bytes.map(|byte| format!("{byte:02x}"))).into())
        }),
        function("join", join),
        function("find", find),
        function("count", seldom),
        function("endswith", seldom),
        function("fromhex", seldom),
        function("index", seldom),
        function("lower", seldom),
        function("lstrip", seldom),
        function("partition", seldom),
        function("replace", seldom),
        function("rstrip", seldom),
        function("split", seldom),
        function("splitlines", seldom),
        function("startswith", seldom),
        function("strip", seldom),
        function("upper", seldom),
    ],
    COLLECTION,
    SUBSCRIPT,
]);

/// The contents of a `bytes`, or a `TypeError`.
pub fn as_bytes(value: &Value) -> Result<&[u8]> {
    match value.plain() {
        Value::Bytes(bytes) => Ok(bytes),
        _ => Err(value.expected("bytes")),
    }
}

fn seldom(vm: &Vm, args: Args) -> Result {
    super::in_python(vm, "bytes", args)
}

fn find(vm: &Vm, args: Args) -> Result {
    let ([this, part], [start, stop]) = args.parse(["self", "sub"], ["start", "end"])?;
    let bytes = as_bytes(this)?;
    let byte = part
        .as_int()
        .and_then(|it| u8::try_from(it).ok())
        .map(|it| [it]);
    let part = byte.as_ref().map_or_else(|| as_bytes(part), |it| Ok(it))?;
    let bounds = [start.cloned().into(), stop.cloned().into(), Value::None];
    let places = vm.slice_indices(&bounds, bytes.len() as i64)?;
    let bytes = &bytes[..places.stop as usize];
    let found = (places.start as usize..=bytes.len()).find(|&at| bytes[at..].starts_with(part));
    Ok(found.map_or(Value::Int(-1), Value::from))
}

fn new(vm: &Vm, args: Args) -> Result {
    let (class, args) = args.split_first()?;
    let mut bytes = Vec::new();
    match args.positional {
        [] => {}
        [Value::Str(_), ..] => return instance_of(class, encode(vm, args)?),
        [Value::Int(count)] => {
            let count =
                usize::try_from(*count).map_err(|_| Exception::value_error("negative count"))?;
            reserve(&mut bytes, count)?;
            bytes.resize(count, 0);
        }
        [given] if let Ok(contents) = as_bytes(given) => {
            reserve(&mut bytes, contents.len())?;
            bytes.extend_from_slice(contents);
        }
        _ => {
            for item in vm.collect(&args.exactly::<1>()?[0])? {
                let outside = |_| Exception::value_error("bytes must be in range(0, 256)");
                bytes.push(u8::try_from(vm.int(&item)?).map_err(outside)?);
            }
        }
    }
    instance_of(class, Value::bytes(bytes))
}

fn join(vm: &Vm, args: Args) -> Result {
    let [separator, pieces] = args.exactly()?;
    let (separator, mut joined) = (as_bytes(separator)?, Vec::new());
    for (index, piece) in vm.collect(pieces)?.iter().enumerate() {
        reserve(&mut joined, separator.len() + as_bytes(piece)?.len())?;
        joined.extend_from_slice(if index > 0 { separator } else { &[] });
        joined.extend_from_slice(as_bytes(piece)?);
    }
    Ok(Value::bytes(joined))
}

/// An encoding, and what is done about text that it cannot hold.
struct Codec<'a> {
    name: &'a str,
    /// The last character of an encoding with one byte for each. `None` for UTF-8.
    last: Option<char>,
    has_mark: bool,
    errors: &'a str,
}

impl<'a> Codec<'a> {
    /// Also returns the value to convert.
    fn parse(args: Args<'a>) -> Result<(&'a Value, Self)> {
        let ([this], [name, errors]) = args.parse(["object"], ["encoding", "errors"])?;
        let name = name.map_or(Ok("utf-8"), Value::str)?;
        let (last, has_mark) = match name.to_lowercase().replace(['-', '_'], "").as_str() {
            "utf8" => (None, false),
            "utf8sig" => (None, true),
            "ascii" => (Some('\x7f'), false),
            "latin1" | "iso88591" => (Some('\u{ff}'), false),
            _ => {
                return Err(Exception::new(
                    &LOOKUP_ERROR,
                    format!("unknown encoding: {name}"),
                ));
            }
        };
        let errors = errors.map_or(Ok("strict"), Value::str)?;
        Ok((
            this,
            Self {
                name,
                last,
                has_mark,
                errors,
            },
        ))
    }

    /// What stands for something that cannot be converted.
    fn substitute<T>(
        &self,
        replacement: T,
        class: &'static NativeClass,
        problem: String,
    ) -> Result<Option<T>> {
        match self.errors {
            "ignore" => Ok(None),
            "replace" => Ok(Some(replacement)),
            _ => Err(Exception::new(
                class,
                format!("'{}' codec can't {problem}", self.name),
            )),
        }
    }
}

pub(super) fn encode(_: &Vm, args: Args) -> Result {
    let (this, codec) = Codec::parse(args)?;
    let Some(last) = codec.last else {
        let mark = if codec.has_mark { "\u{feff}" } else { "" };
        return Ok(Value::bytes([mark, this.str()?].concat()));
    };
    let mut bytes = Vec::new();
    for (index, character) in this.str()?.chars().enumerate() {
        if character <= last {
            bytes.push(character as u8);
        } else {
            let problem = format!("encode character {character:?} in position {index}");
            bytes.extend(codec.substitute(b'?', &UNICODE_ENCODE_ERROR, problem)?);
        }
    }
    Ok(Value::bytes(bytes))
}

pub(super) fn decode(_: &Vm, args: Args) -> Result {
    let (this, codec) = Codec::parse(args)?;
    let bytes = as_bytes(this)?;
    let substitute = |index: usize| {
        let problem = format!("decode byte {:#04x} in position {index}", bytes[index]);
        codec.substitute(char::REPLACEMENT_CHARACTER, &UNICODE_DECODE_ERROR, problem)
    };
    let mut text = String::new();
    if let Some(last) = codec.last {
        for (index, character) in bytes.iter().copied().map(char::from).enumerate() {
            text.extend(if character <= last {
                Some(character)
            } else {
                substitute(index)?
            });
        }
        return Ok(text.into());
    }
    let mut index = 0;
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        index += chunk.valid().len();
        if !chunk.invalid().is_empty() {
            text.extend(substitute(index)?);
            index += chunk.invalid().len();
        }
    }
    let unmarked = text.strip_prefix('\u{feff}').filter(|_| codec.has_mark);
    Ok(unmarked.unwrap_or(&text).into())
}
