//! `dict` and its views.

use std::rc::Rc;

use super::protocol::{COLLECTION, MUTATION, SUBSCRIPT};
use super::{as_class, instance_of};
use crate::native::{Args, NativeClass, NativeFunction, function};
use crate::object::{Dict, Exception, Result, Value};
use crate::vm::Vm;

pub(crate) static DICT: NativeClass =
    NativeClass::sealed("dict").methods(&[METHODS, COLLECTION, SUBSCRIPT, MUTATION]);
pub(super) static KEYS: NativeClass = NativeClass::sealed("dict_keys").methods(&[COLLECTION]);
pub(super) static VALUES: NativeClass = NativeClass::sealed("dict_values").methods(&[COLLECTION]);
pub(super) static ITEMS: NativeClass = NativeClass::sealed("dict_items").methods(&[COLLECTION]);

static METHODS: &[NativeFunction] = &[
    function("__new__", new),
    function("__init__", update),
    function("update", update),
    function("keys", |_, args| view(args, Value::Keys)),
    function("values", |_, args| view(args, Value::Values)),
    function("items", |_, args| view(args, Value::Items)),
    function("get", |vm, args| {
        let values = args.between(2, 3)?;
        let found = as_dict(&values[0])?.get(vm, &values[1])?;
        Ok(found.or_else(|| values.get(2).cloned()).into())
    }),
    function("pop", |vm, args| {
        let values = args.between(2, 3)?;
        let found = as_dict(&values[0])?.remove(vm, &values[1])?;
        (found.or_else(|| values.get(2).cloned())).ok_or_else(|| Exception::key_error(&values[1]))
    }),
    function("setdefault", set_default),
    function("popitem", |_, args| {
        let empty = || Exception::key_error(&"popitem(): dictionary is empty".into());
        let (key, value) = as_dict(&args.exactly::<1>()?[0])?
            .pop(true)
            .ok_or_else(empty)?;
        Ok(Value::tuple([key, value]))
    }),
    function("clear", |_, args| {
        as_dict(&args.exactly::<1>()?[0])?.clear();
        Ok(Value::None)
    }),
    function("copy", |_, args| {
        Ok(as_dict(&args.exactly::<1>()?[0])?.copy().into())
    }),
    function("fromkeys", from_keys),
];

pub(super) fn as_dict(value: &Value) -> Result<&Rc<Dict>> {
    match value.plain() {
        Value::Dict(dict) => Ok(dict),
        _ => Err(value.expected("dict")),
    }
}

fn view(args: Args, view: fn(Rc<Dict>) -> Value) -> Result {
    let [this] = args.exactly()?;
    Ok(view(as_dict(this)?.clone()))
}

fn new(vm: &Vm, args: Args) -> Result {
    let (class, args) = args.split_first()?;
    let dict = Dict::default();
    if as_class(class)?.is(&DICT) {
        dict.extend(vm, entries(vm, args)?)?;
    }
    instance_of(class, dict.into())
}

fn update(vm: &Vm, args: Args) -> Result {
    let (this, args) = args.split_first()?;
    as_dict(this)?
        .extend(vm, entries(vm, args)?)
        .map(Value::from)
}

/// The entries of a mapping or of an iterable of pairs, and then the keyword arguments.
fn entries(vm: &Vm, args: Args) -> Result<Vec<(Value, Value)>> {
    let mut entries = Vec::new();
    match args.positional {
        [] => {}
        [source] if vm.class_of(source).lookup("keys").is_some() => {
            entries = vm.mapping_items(source)?;
        }
        [source] => {
            for pair in vm.collect(source)? {
                let mut pair = vm.unpack(&pair, 2)?.into_iter();
                entries.extend(pair.next().zip(pair.next()));
            }
        }
        _ => return Err(args.error("takes at most 1 positional argument")),
    }
    let names = args.names.iter().cloned().map(Value::Str);
    entries.extend(names.zip(args.keyword_values.iter().cloned()));
    Ok(entries)
}

fn set_default(vm: &Vm, args: Args) -> Result {
    let values = args.between(2, 3)?;
    let (dict, key) = (as_dict(&values[0])?, &values[1]);
    if let Some(value) = dict.get(vm, key)? {
        return Ok(value);
    }
    let value = Value::from(values.get(2).cloned());
    dict.insert(vm, key.clone(), value.clone())?;
    Ok(value)
}

fn from_keys(vm: &Vm, args: Args) -> Result {
    let ([keys], [value]) = args.parse(["iterable"], ["value"])?;
    let entries = vm.collect(keys)?.into_iter();
    let entries = entries.map(|key| (key, value.cloned().into()));
    Dict::of(vm, entries.collect()).map(Value::from)
}
