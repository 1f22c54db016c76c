//! `object` and `type`.

use std::rc::Rc;

use ruff_python_ast::CmpOp;

use super::descriptors::{self, Wrapper};
use super::{as_class, protocol};
use crate::compile::NameUse;
use crate::native::{Args, NativeClass, NativeFunction, function, property};
use crate::object::{Class, Dict, Exception, Name, Object, Payload, Result, Value};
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
        let (name, hint) = (as_name(name)?, 0.into());
        vm.store_without_hook(this, &NameUse { name, hint }, value)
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
        match args.exactly::<1>()?[0].plain() {
            this @ Value::Object(_) => Ok(this.address().into()),
            this => vm.visible_hash(this).map(Value::from),
        }
    }),
    function("__eq__", |vm, args| protocol::compare(vm, args, CmpOp::Eq)),
    function("__ne__", |vm, args| {
        let [this, other] = args.exactly()?;
        Ok((!vm.satisfies(CmpOp::Eq, this, other)?).into())
    }),
    function("__lt__", |vm, args| protocol::compare(vm, args, CmpOp::Lt)),
    function("__le__", |vm, args| protocol::compare(vm, args, CmpOp::LtE)),
    function("__gt__", |vm, args| protocol::compare(vm, args, CmpOp::Gt)),
    function("__ge__", |vm, args| protocol::compare(vm, args, CmpOp::GtE)),
    function("__init_subclass__", |_, args| {
        args.only_keywords([]).map(|_| Value::None)
    }),
];

pub(crate) static TYPE: NativeClass = NativeClass::sealed("type")
    .methods(&[&[
        function("__new__", new_type),
        function("mro", |_, args| {
            mro(&args.exactly::<1>()?[0]).map(Value::list)
        }),
        function("__subclasses__", subclasses),
    ]])
    .properties(&[
        property("__name__", |_, it| {
            Ok(Value::Str(as_class(it)?.name.clone()))
        }),
        property("__qualname__", |_, it| {
            Ok(Value::Str(as_class(it)?.qualified_name.clone()))
        }),
        property("__mro__", |_, it| mro(it).map(Value::tuple)),
        property("__bases__", |_, it| {
            Ok(Value::tuple(
                as_class(it)?.bases.iter().cloned().map(Value::Class),
            ))
        }),
        property("__dict__", |_, it| {
            Ok(as_class(it)?.attributes.copy().into())
        }),
    ]);

/// Whether a class's attribute is only what every class inherits.
pub(crate) fn is_method_of_object(attribute: &Value) -> bool {
    let (Value::Native(native) | Value::NativeMethod(native)) = attribute else {
        return false;
    };
    METHODS.as_ptr_range().contains(&std::ptr::from_ref(native))
}

fn as_name(value: &Value) -> Result<Name> {
    match value.plain() {
        Value::Str(name) => Ok(name.clone()),
        _ => Err(value.expected("str")),
    }
}

fn new(_: &Vm, args: Args) -> Result {
    let class = as_class(args.split_first()?.0)?;
    if let Some(native) = class
        .mro()
        .find(|it| it.native.is_some() && !it.is(&OBJECT))
    {
        let (name, native) = (&class.name, &native.name);
        let message = format!("object.__new__({name}) is not safe, use {native}.__new__()");
        return Err(Exception::type_error(message));
    }
    Ok(Object::create(class.clone(), Payload::None))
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

fn set_namespace(vm: &Vm, this: &Value, value: &Value) -> Result<()> {
    match (namespace(vm, this)?, value) {
        (Value::Dict(own), Value::Dict(new)) => own.replace(new.copy()),
        _ => return Err(value.expected("dict")),
    }
    Ok(())
}

fn mro(class: &Value) -> Result<Vec<Value>> {
    let ancestors = as_class(class)?.ancestors.iter().cloned().map(Value::Class);
    Ok(std::iter::once(class.clone()).chain(ancestors).collect())
}

fn subclasses(_: &Vm, args: Args) -> Result {
    let class = as_class(&args.exactly::<1>()?[0])?;
    let is_child = |it: &Rc<Class>| it.bases.iter().any(|base| Rc::ptr_eq(base, class));
    Ok(Value::list(
        class
            .descendants()
            .into_iter()
            .filter(is_child)
            .map(Value::Class),
    ))
}

fn new_type(vm: &Vm, args: Args) -> Result {
    if let [_, value] = args.positional {
        return Ok(Value::Class(vm.class_of(value)));
    }
    let [metaclass, name, bases, members] = args.exactly()?;
    if !as_class(metaclass)?.is(&TYPE) {
        return Err(Exception::not_implemented(
            "Lockstep's Python does not have metaclasses",
        ));
    }
    let base = |base: &Value| as_class(base).cloned();
    let mut bases = vm
        .collect(bases)?
        .iter()
        .map(base)
        .collect::<Result<Vec<_>>>()?;
    if bases.is_empty() {
        bases.push(vm.class(&OBJECT));
    }
    let attributes = Dict::default();
    attributes.extend(vm, vm.mapping_items(members)?)?;
    if attributes.get_name("__eq__").is_some() && attributes.get_name("__hash__").is_none() {
        attributes.set_name("__hash__", ());
    }
    if let Some(hook @ Value::Function(_)) = attributes.get_name("__class_getitem__") {
        let hook = vm.object(&descriptors::CLASS_METHOD, Wrapper::Class(hook));
        attributes.set_name("__class_getitem__", hook);
    }
    Class::new(as_name(name)?, bases, attributes, None).map(Value::Class)
}
