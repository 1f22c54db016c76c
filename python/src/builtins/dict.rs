//! `dict` and its views.

use std::rc::Rc;

use super::slots::{COLLECTION, MUTATION, SUBSCRIPT};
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
        // No Python runs between the items of a native iterator, so it can be drained first.
        let drained = match args.positional {
            [source @ Value::Iterator(_)] => Some(Value::list(vm.collect(source)?)),
            _ => None,
        };
        let positional = drained
            .as_ref()
            .map_or(args.positional, std::slice::from_ref);
        let args = Args { positional, ..args };
        let Some(entries) = entries(vm, args)? else {
            return vm.finish_in_runtime("new_dict", args);
        };
        dict.extend(vm, entries)?;
    }
    instance_of(class, dict.into())
}

fn update(vm: &Vm, args: Args) -> Result {
    let (this, rest) = args.split_first()?;
    match entries(vm, rest)? {
        Some(entries) => insert_all(vm, this, entries).map(Value::from),
        None => vm.finish_in_runtime("update_dict", args),
    }
}

/// `this |= source`.
pub(crate) fn merge(vm: &Vm, this: &Value, source: &Value) -> Result<()> {
    let operands = [this.clone(), source.clone()];
    match entries(vm, Args::new(&operands[1..], &[]))? {
        Some(entries) => insert_all(vm, this, entries),
        None => vm.call_runtime("update_dict", &operands).map(drop),
    }
}

fn insert_all(vm: &Vm, this: &Value, entries: Vec<(Value, Value)>) -> Result<()> {
    let parts = entries.iter().flat_map(|(key, value)| [key, value]);
    vm.collector.write_barrier_all(this.plain(), parts);
    as_dict(this)?.extend(vm, entries)
}

/// The entries of a dictionary or of a sequence of pairs, and then the keyword arguments. `None`
/// for any other source, whose entries have to go in one at a time.
fn entries(vm: &Vm, args: Args) -> Result<Option<Vec<(Value, Value)>>> {
    let pair = |item: &Value| match item {
        Value::Tuple(parts) if let [key, value] = &parts[..] => Some((key.clone(), value.clone())),
        _ => None,
    };
    let entries = match args.positional {
        [] => Some(Vec::new()),
        [source] if vm.is_lazy(source) => None,
        [source] if let Value::Dict(dict) = source.plain() => Some(dict.items()),
        [source] => source
            .with_items(|it| it.iter().map(pair).collect())
            .flatten(),
        _ => return Err(args.error("takes at most 1 positional argument")),
    };
    Ok(entries.map(|mut entries| {
        let names = args.names.iter().cloned().map(Value::Str);
        entries.extend(names.zip(args.keyword_values.iter().cloned()));
        entries
    }))
}

fn set_default(vm: &Vm, args: Args) -> Result {
    let values = args.between(2, 3)?;
    let (dict, key) = (as_dict(&values[0])?, &values[1]);
    if let Some(value) = dict.get(vm, key)? {
        return Ok(value);
    }
    let value = Value::from(values.get(2).cloned());
    vm.collector
        .write_barrier_all(values[0].plain(), [key, &value]);
    dict.insert(vm, key.clone(), value.clone())?;
    Ok(value)
}

fn from_keys(vm: &Vm, args: Args) -> Result {
    let ([keys], [value]) = args.parse(["iterable"], ["value"])?;
    let entries = vm.collect(keys)?.into_iter();
    let entries = entries.map(|key| (key, value.cloned().into()));
    Dict::of(vm, entries.collect()).map(Value::from)
}
