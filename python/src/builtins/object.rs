//! `object`.

use ruff_python_ast::CmpOp;

use super::{as_class, slots};
use crate::native::{Args, NativeClass, NativeFunction, function, property};
use crate::object::{Exception, Name, Result, Value};
use crate::text;
use crate::vm::Vm;

pub(crate) static OBJECT: NativeClass = NativeClass::sealed("object")
    .methods(&[METHODS])
    .properties(&[
        property("__class__", |vm, this| Ok(Value::Class(vm.class_of(this)))).setter(fixed_class),
        property("__dict__", namespace).setter(set_namespace),
    ]);

static METHODS: &[NativeFunction] = &[
    function("__new__", new),
    function("__init__", initialize),
    function("__getattribute__", |vm, args| {
        let [this, name] = args.exactly()?;
        vm.attribute_without_fallback(this, name.str()?)
    }),
    function("__setattr__", |vm, args| {
        let [this, name, value] = args.exactly()?;
        vm.store_without_hook(this, &as_name(name)?.into(), value)
            .map(Value::from)
    }),
    function("__delattr__", |vm, args| {
        let [this, name] = args.exactly()?;
        vm.delete_without_hook(this, name.str()?).map(Value::from)
    }),
    function("__repr__", |vm, args| {
        text::plain_repr(vm, &args.exactly::<1>()?[0]).map(Value::from)
    }),
    function("__str__", |vm, args| match &args.exactly::<1>()?[0] {
        this if this.as_str().is_some() => Ok(this.plain().clone()),
        this => text::repr(vm, this).map(Value::from),
    }),
    function("__format__", |vm, args| {
        let [this, specification] = args.exactly()?;
        text::plain_format(vm, this, specification.str()?).map(Value::from)
    }),
    function("__hash__", |vm, args| {
        vm.plain_hash(&args.exactly::<1>()?[0]).map(Value::from)
    }),
    function("__eq__", |vm, args| slots::compare(vm, args, CmpOp::Eq)),
    function("__ne__", |vm, args| {
        let [this, other] = args.exactly()?;
        Ok((!vm.satisfies(CmpOp::Eq, this, other)?).into())
    }),
    function("__lt__", |vm, args| slots::compare(vm, args, CmpOp::Lt)),
    function("__le__", |vm, args| slots::compare(vm, args, CmpOp::LtE)),
    function("__gt__", |vm, args| slots::compare(vm, args, CmpOp::Gt)),
    function("__ge__", |vm, args| slots::compare(vm, args, CmpOp::GtE)),
    function("__init_subclass__", |_, args| {
        args.only_keywords([]).map(|_| Value::None)
    }),
];

/// Whether a class's attribute is only what every class inherits.
pub(crate) fn is_method_of_object(attribute: &Value) -> bool {
    let (Value::Native(native) | Value::NativeMethod(native)) = attribute else {
        return false;
    };
    METHODS.as_ptr_range().contains(&std::ptr::from_ref(native))
}

/// Those of `object`'s methods that a type such as `list` has of its own in CPython, so that they
/// win over the methods of a mixin that is named after it.
pub(crate) fn value_methods(class: &NativeClass) -> impl Iterator<Item = &'static NativeFunction> {
    let is_value = class.sealed
        && matches!(
            class.name,
            "bytes" | "dict" | "float" | "frozenset" | "int" | "list" | "set" | "str" | "tuple"
        );
    let is_text = matches!(class.name, "bytes" | "str");
    METHODS.iter().filter(move |method| match method.name {
        "__repr__" | "__hash__" | "__eq__" | "__ne__" => is_value,
        "__lt__" | "__le__" | "__gt__" | "__ge__" => is_value,
        "__str__" => is_value && is_text,
        _ => false,
    })
}

pub(super) fn as_name(value: &Value) -> Result<Name> {
    match value.plain() {
        Value::Str(name) => Ok(name.clone()),
        _ => Err(value.expected("str")),
    }
}

fn new(vm: &Vm, args: Args) -> Result {
    let class = as_class(args.split_first()?.0)?;
    if let Some(native) = class
        .mro()
        .find(|it| it.native.is_some() && !it.is(&OBJECT))
    {
        let (name, native) = (&class.name, &native.name);
        let message = format!("object.__new__({name}) is not safe, use {native}.__new__()");
        return Err(Exception::type_error(message));
    }
    Ok(vm.blank_instance(class))
}

fn initialize(_: &Vm, args: Args) -> Result {
    args.exactly::<1>().map(|_| Value::None)
}

fn fixed_class(_: &Vm, _: &Value, _: &Value) -> Result<()> {
    Err(Exception::type_error("an object's class cannot be changed"))
}

fn namespace(vm: &Vm, this: &Value) -> Result {
    vm.namespace(this).cloned().map(Value::Dict).ok_or_else(|| {
        let message = format!("'{}' object has no attribute '__dict__'", this.type_name());
        Exception::attribute_error(message)
    })
}

/// An instance with no attributes yet shares the dictionary, as `self.__dict__ = self` needs.
fn set_namespace(vm: &Vm, this: &Value, value: &Value) -> Result<()> {
    let new = super::dict::as_dict(value)?;
    vm.collector.write_barrier(this, value);
    let is_shared = matches!(this, Value::Object(it) if it.attributes.set(new.clone()).is_ok());
    if !is_shared && let Value::Dict(own) = namespace(vm, this)? {
        own.replace(new.copy());
    }
    Ok(())
}
