//! Common operations, specialised to the operands for which they run no Python and cannot fail.
//!
//! Each gives `None` or `false` for any other case, having changed nothing.

use ruff_python_ast::CmpOp;

use crate::builtins;
use crate::compile::CachedName;
use crate::object::{Collector, Value};
use crate::protocol::{fast_compare, position};
use crate::vm::Vm;

#[inline(always)]
pub(super) fn truth(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(truth) => Some(*truth),
        Value::Int(integer) => Some(*integer != 0),
        Value::Float(float) => Some(*float != 0.0),
        Value::None => Some(false),
        Value::Str(text) => Some(!text.is_empty()),
        Value::Tuple(items) => Some(!items.is_empty()),
        Value::List(items) => Some(!items.borrow().is_empty()),
        Value::Dict(dict) => Some(!dict.is_empty()),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn compare(operator: CmpOp, a: &Value, b: &Value) -> Option<bool> {
    match (operator, a, b) {
        (CmpOp::In | CmpOp::NotIn, Value::Str(key), Value::Dict(table) | Value::Set(table))
            if !table.has_instance_keys() =>
        {
            Some(table.get_name(key).is_some() == (operator == CmpOp::In))
        }
        _ => fast_compare(operator, a, b),
    }
}

#[inline(always)]
pub(super) fn item(container: &Value, index: &Value) -> Option<Value> {
    let item = |items: &[Value], index| Some(items[position(index, items.len())?].copy());
    match (container, index) {
        (Value::List(items), &Value::Int(index)) => item(&items.borrow(), index),
        (Value::Tuple(items), &Value::Int(index)) => item(items, index),
        (Value::Dict(dict), Value::Str(key)) => dict.get_name(key),
        _ => None,
    }
}

#[inline]
pub(super) fn set_item(container: &Value, index: &Value, value: &Value) -> bool {
    match (container, index) {
        _ if Collector::needs_tracking(container, value) => false,
        (Value::List(items), &Value::Int(index)) => {
            let mut items = items.borrow_mut();
            let place = position(index, items.len());
            place
                .map(|place| items[place].assign(value.clone()))
                .is_some()
        }
        (Value::Dict(dict), Value::Str(key)) if !dict.has_instance_keys() => {
            dict.set_hinted(key, &0.into(), value.clone());
            true
        }
        _ => false,
    }
}

/// Whether a class's attribute may have something to say when an instance's is read or written.
#[inline(always)]
fn may_be_descriptor(attribute: &Value) -> bool {
    matches!(
        attribute,
        Value::Object(_) | Value::Class(_) | Value::NativeProperty(_)
    )
}

/// A module's global, or an instance's own attribute that no descriptor could be hiding.
#[inline(always)]
pub(super) fn attribute(owner: &Value, used: &CachedName) -> Option<Value> {
    let namespace = match owner {
        Value::Module(module) => &module.globals,
        Value::Object(it) if it.class.hooks().getattr => return None,
        Value::Object(it) if !it.class.lookup_cached(used, may_be_descriptor) => {
            it.attributes.get()?
        }
        _ => return None,
    };
    namespace.get_hinted(&used.name, &used.hint)
}

/// A function of the owner's class, which the owner does not hide.
#[inline]
pub(super) fn method(vm: &Vm, owner: &Value, used: &CachedName) -> Option<Value> {
    let function =
        |it: &Value| matches!(it, Value::Function(_) | Value::NativeMethod(_)).then(|| it.clone());
    match owner {
        Value::Object(object) if !object.class.hooks().getattr => {
            let method = object.class.lookup_cached(used, function)?;
            let own = object
                .attributes
                .get()
                .and_then(|it| it.get_name(&used.name));
            own.is_none().then_some(method)
        }
        Value::Str(_) | Value::List(_) | Value::Dict(_) | Value::Set(_) => vm
            .class(builtins::class_of(owner))
            .lookup_cached(used, function),
        _ => None,
    }
}

#[inline]
pub(super) fn set_attribute(owner: &Value, used: &CachedName, value: &Value) -> bool {
    match owner {
        _ if Collector::needs_tracking(owner, value) => false,
        Value::Object(it)
            if !it.class.hooks().setattr && !it.class.lookup_cached(used, may_be_descriptor) =>
        {
            it.dict().set_hinted(&used.name, &used.hint, value.clone());
            true
        }
        _ => false,
    }
}
