//! The inner loop: instructions, and cases of them, that cannot fail, call or build a tensor.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Block, Machine};
use crate::compile::{NameUse, Op};
use crate::object::{Shallow, Value};
use crate::vm::{position, quick_arithmetic, quick_compare};

/// Drops a value, without a call if it is a number.
#[inline(always)]
fn discard(value: Value) {
    if matches!(value, Value::Int(_) | Value::Float(_) | Value::Bool(_)) {
        std::mem::forget(value);
    }
}

#[inline(always)]
fn pop(stack: &mut Vec<Value>) -> Value {
    stack.pop().unwrap_or_default()
}

/// Puts `result` in the place of the top two values.
#[inline(always)]
fn combine(stack: &mut Vec<Value>, result: Value) {
    discard(pop(stack));
    if let Some(top) = stack.last_mut() {
        discard(std::mem::replace(top, result));
    }
}

#[inline(always)]
fn plain_truth(value: Option<&Value>) -> Option<bool> {
    match value? {
        Value::Bool(truth) => Some(*truth),
        Value::Int(integer) => Some(*integer != 0),
        Value::None => Some(false),
        _ => None,
    }
}

#[inline]
fn plain_item(container: &Value, index: &Value) -> Option<Value> {
    let item = |items: &[Value], index| Some(items[position(index, items.len())?].clone());
    match (container, index) {
        (Value::List(items), &Value::Int(index)) => item(&items.borrow(), index),
        (Value::Tuple(items), &Value::Int(index)) => item(items, index),
        (Value::Dict(dict), Value::Str(key)) => dict.get_name(key),
        _ => None,
    }
}

/// A module's global, or an instance's own attribute that no descriptor could be hiding.
#[inline]
fn plain_attribute(owner: &Value, NameUse { name, hint }: &NameUse) -> Option<Value> {
    match owner {
        Value::Module(module) => module.globals.get_hinted(name, hint),
        Value::Object(object) => {
            let value = object.attributes.get()?.get_hinted(name, hint)?;
            object.class.lookup(name).is_none().then_some(value)
        }
        _ => None,
    }
}

impl Machine {
    /// Runs what it can, and returns the first instruction that needs [`Self::step`].
    pub(super) fn run_quickly(&mut self) -> Op {
        let Self { stack, frame, .. } = self;
        let function = &*frame.function;
        let code = &*function.code;
        let base = frame.base;
        let mut next = frame.position;
        let op = loop {
            let op = code.ops[next];
            next += 1;
            match op {
                Op::Constant(index) => stack.push(code.constants[index as usize].clone()),
                Op::Pop => discard(pop(stack)),
                Op::Duplicate => stack.extend_from_within(stack.len() - 1..),
                Op::DuplicateTwo => stack.extend_from_within(stack.len() - 2..),
                Op::Sink(depth) => {
                    let start = stack.len() - 1 - depth as usize;
                    stack[start..].rotate_right(1);
                }
                Op::LoadLocal(slot) => match &stack[base + slot as usize] {
                    Value::Unbound => break op,
                    value => stack.push(value.clone()),
                },
                Op::StoreLocal(slot) => {
                    let value = pop(stack);
                    discard(std::mem::replace(&mut stack[base + slot as usize], value));
                }
                Op::ResetLocal(slot) => stack[base + slot as usize] = Value::Unbound,
                Op::LoadVariable(slot) => stack.push(stack[base + slot as usize].clone()),
                Op::LoadShared(slot) => {
                    let Value::Variable(variable) = &stack[base + slot as usize] else {
                        break op;
                    };
                    let value = variable.borrow().clone();
                    if value.is_unbound() {
                        break op;
                    }
                    stack.push(value);
                }
                Op::StoreShared(slot) | Op::UnbindShared(slot) => {
                    let value = match op {
                        Op::StoreShared(_) => pop(stack),
                        _ => Value::Unbound,
                    };
                    if let Value::Variable(variable) = &stack[base + slot as usize] {
                        variable.replace(value);
                    }
                }
                Op::Release(slot) => {
                    let slot = &mut stack[base + slot as usize];
                    *slot = match slot {
                        Value::Variable(_) => share(Value::Unbound),
                        _ => Value::Unbound,
                    };
                }
                Op::LoadGlobal(index) => {
                    let NameUse { name, hint } = &code.names[index as usize];
                    let global = function.globals.get_hinted(name, hint);
                    match global.or_else(|| self.vm.builtins.get_hinted(name, hint)) {
                        Some(value) => stack.push(value),
                        None => break op,
                    }
                }
                Op::StoreGlobal(index) => {
                    let NameUse { name, hint } = &code.names[index as usize];
                    function.globals.set_hinted(name, hint, pop(stack));
                }
                Op::LoadAttribute(index) | Op::LoadMethod(index) => {
                    let top = stack.len() - 1;
                    match plain_attribute(&stack[top], &code.names[index as usize]) {
                        Some(value) => stack[top] = value,
                        None => break op,
                    }
                    if matches!(op, Op::LoadMethod(_)) {
                        stack.push(Value::Unbound);
                    }
                }
                Op::LoadItem => match &stack[..] {
                    [.., container, index] if let Some(item) = plain_item(container, index) => {
                        combine(stack, item);
                    }
                    _ => break op,
                },
                Op::Binary(operator) | Op::InPlace(operator) => match &stack[..] {
                    [.., a, b] if let Some(result) = quick_arithmetic(operator, a, b) => {
                        combine(stack, result);
                    }
                    _ => break op,
                },
                Op::Compare(operator) => match &stack[..] {
                    [.., a, b] if let Some(result) = quick_compare(operator, a, b) => {
                        combine(stack, Value::Bool(result));
                    }
                    _ => break op,
                },
                Op::Jump(target) => next = target as usize,
                Op::Loop(target) => {
                    let device = &self.vm.device;
                    if std::mem::take(&mut self.may_have_work)
                        && (device.is_backlogged() || device.is_saturated())
                    {
                        break op;
                    }
                    next = target as usize;
                }
                Op::Branch(when, target) => {
                    let Some(truth) = plain_truth(stack.last()) else {
                        break op;
                    };
                    discard(pop(stack));
                    if truth == when {
                        next = target as usize;
                    }
                }
                Op::Next(target) => {
                    let Some(Value::Iterator(iterator)) = stack.last() else {
                        break op;
                    };
                    let item = iterator.borrow_mut().step();
                    match item {
                        Ok(Some(item)) => stack.push(item),
                        Ok(None) => {
                            stack.pop();
                            next = target as usize;
                        }
                        // It fails again there.
                        Err(_) => break op,
                    }
                }
                Op::BuildTuple(count) => {
                    let tuple = Value::tuple(stack.drain(stack.len() - count as usize..));
                    stack.push(tuple);
                }
                Op::BuildList(count) => {
                    let list = Value::list(stack.drain(stack.len() - count as usize..));
                    stack.push(list);
                }
                Op::BuildSlice => {
                    let (step, stop, start) = (pop(stack), pop(stack), pop(stack));
                    stack.push(Value::slice(start, stop, step));
                }
                Op::Unpack(count) => match stack.last() {
                    Some(Value::Tuple(items)) if items.len() == count as usize => {
                        let items = items.clone();
                        stack.pop();
                        stack.extend(items.iter().rev().cloned());
                    }
                    _ => break op,
                },
                Op::Try(operands, handler) => {
                    let height = stack.len() - base - usize::from(operands);
                    frame.blocks.push(Block::Try { handler, height });
                }
                Op::EndBlock => drop(frame.blocks.pop()),
                _ => break op,
            }
        };
        frame.position = next;
        op
    }
}

/// A new variable that closures can share.
pub(super) fn share(value: Value) -> Value {
    Value::Variable(Rc::new(Shallow(RefCell::new(value))))
}
