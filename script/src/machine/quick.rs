//! The inner loop: instructions, and cases of them, that cannot fail, call or build a tensor.

use std::cell::RefCell;
use std::rc::Rc;

use ruff_python_ast::UnaryOp;

use super::stack::Stack;
use super::{Block, Machine, plain};
use crate::compile::{NameUse, Op};
use crate::object::{Shallow, Value};
use crate::vm::quick_arithmetic;

#[inline(always)]
fn pop(stack: &mut Vec<Value>) -> Value {
    stack.pop().unwrap_or_default()
}

impl Machine {
    /// Runs what it can, and returns the first instruction that needs [`Self::step`], or `None` if
    /// something has died that needs [`Self::finalize`].
    pub(super) fn run_quickly(&mut self) -> Option<Op> {
        loop {
            let op = self.run_frame()?;
            let is_done = match op {
                Op::Call(count) => self.call_quickly(count as usize),
                Op::Return => self.return_quickly(),
                Op::Next(target) => self.resume_quickly(target),
                Op::Yield => self.yield_quickly(),
                _ => false,
            };
            if !is_done {
                return Some(op);
            }
        }
    }

    /// The same, as far as the running frame goes.
    #[inline(always)]
    fn run_frame(&mut self) -> Option<Op> {
        let abandoned = &*self.vm.abandoned;
        let has_abandoned = || !abandoned.borrow().is_empty();
        if has_abandoned() {
            return None;
        }
        let Self { stack, frame, .. } = self;
        let function = &*frame.function;
        let code = &*function.code;
        let (ops, base) = (&code.ops[..], frame.base);
        let mut next = frame.position;
        loop {
            let op = &ops[next];
            next += 1;
            match *op {
                Op::Constant(index) => stack.put(code.constants[index as usize].copy()),
                Op::Pop => stack.shed(),
                Op::Duplicate => stack.put(stack[stack.len() - 1].copy()),
                Op::DuplicateTwo => stack.extend_from_within(stack.len() - 2..),
                Op::Sink(depth) => {
                    let top = stack.len() - 1;
                    (top - depth as usize..top)
                        .rev()
                        .for_each(|at| stack.swap(at, at + 1));
                }
                Op::LoadLocal(slot) => match &stack[base + slot as usize] {
                    Value::Unbound => break,
                    value => stack.put(value.copy()),
                },
                Op::StoreLocal(slot) => stack.pop_into(base + slot as usize),
                Op::ResetLocal(slot) => stack[base + slot as usize] = Value::Unbound,
                Op::LoadVariable(slot) => stack.put(stack[base + slot as usize].clone()),
                Op::LoadShared(slot) => {
                    let Value::Variable(variable) = &stack[base + slot as usize] else {
                        break;
                    };
                    let value = variable.borrow().copy();
                    if value.is_unbound() {
                        break;
                    }
                    stack.put(value);
                }
                Op::StoreShared(slot) | Op::UnbindShared(slot) => {
                    let value = match *op {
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
                // A finalizer may change what these read.
                Op::LoadGlobal(_) | Op::LoadAttribute(_) if has_abandoned() => break,
                Op::LoadGlobal(index) => {
                    let NameUse { name, hint, .. } = &code.names[index as usize];
                    if let Some(value) = function.globals.get_hinted(name, hint) {
                        stack.put(value);
                    } else if let Some(value) = self.vm.builtins.get_hinted(name, hint) {
                        stack.put(value);
                    } else {
                        break;
                    }
                }
                Op::StoreGlobal(index) => {
                    let NameUse { name, hint, .. } = &code.names[index as usize];
                    function.globals.set_hinted(name, hint, pop(stack));
                }
                Op::LoadAttribute(index) => match &stack[..] {
                    [.., top]
                        if let Some(value) = plain::attribute(top, &code.names[index as usize]) =>
                    {
                        stack.combine(1, value);
                    }
                    _ => break,
                },
                Op::LoadMethod(index) => {
                    let (top, used) = (stack.len() - 1, &code.names[index as usize]);
                    if let Some(method) = plain::method(&self.vm, &stack[top], used) {
                        let receiver = std::mem::replace(&mut stack[top], method);
                        stack.put(receiver);
                    } else if let Some(value) = plain::attribute(&stack[top], used) {
                        stack[top] = value;
                        stack.put(Value::Unbound);
                    } else {
                        break;
                    }
                }
                Op::StoreAttribute(index) => match &stack[..] {
                    [.., value, owner]
                        if plain::set_attribute(owner, &code.names[index as usize], value) =>
                    {
                        (0..2).for_each(|_| stack.shed());
                    }
                    _ => break,
                },
                Op::StoreItem => match &stack[..] {
                    [.., value, container, index] if plain::set_item(container, index, value) => {
                        (0..3).for_each(|_| stack.shed());
                    }
                    _ => break,
                },
                Op::Append(depth) => {
                    let Value::List(list) = &stack[stack.len() - 2 - depth as usize] else {
                        break;
                    };
                    let list = list.clone();
                    let mut items = list.borrow_mut();
                    if items.len() == items.capacity() {
                        break;
                    }
                    items.push(pop(stack));
                }
                Op::Unary(operator) => match (operator, stack.last_mut()) {
                    (UnaryOp::USub, Some(Value::Float(float))) => *float = -*float,
                    (UnaryOp::USub, Some(Value::Int(it))) if *it != i64::MIN => *it = -*it,
                    (UnaryOp::Not, Some(Value::Bool(truth))) => *truth = !*truth,
                    _ => break,
                },
                Op::LoadItem => match &stack[..] {
                    [.., container, index] if let Some(item) = plain::item(container, index) => {
                        stack.combine(2, item);
                    }
                    _ => break,
                },
                Op::Binary(operator) | Op::InPlace(operator) => match &stack[..] {
                    [.., a, b] if let Some(result) = quick_arithmetic(operator, a, b) => {
                        stack.combine(2, result);
                    }
                    _ => break,
                },
                Op::Compare(operator) => match &stack[..] {
                    [.., a, b] if let Some(result) = plain::compare(operator, a, b) => {
                        stack.combine(2, Value::Bool(result));
                    }
                    _ => break,
                },
                Op::Jump(target) => next = target as usize,
                Op::Loop(target) => {
                    let device = &self.vm.device;
                    if self.may_have_work {
                        self.may_have_work = false;
                        if self.interrupts.ask(&self.vm)
                            || self.vm.collector.is_due()
                            || device.is_backlogged()
                            || device.is_saturated()
                        {
                            break;
                        }
                    } else if self.interrupts.count(&self.vm) {
                        break;
                    }
                    next = target as usize;
                }
                Op::Branch(when, target) | Op::ShortCircuit(when, target) => {
                    let Some(truth) = stack.last().and_then(plain::truth) else {
                        break;
                    };
                    if truth != when || matches!(op, Op::Branch(..)) {
                        stack.shed();
                    }
                    if truth == when {
                        next = target as usize;
                    }
                }
                Op::Next(target) => {
                    let Some(Value::Iterator(iterator)) = stack.last() else {
                        break;
                    };
                    let item = iterator.borrow_mut().step();
                    match item {
                        Ok(Some(item)) => stack.put(item),
                        Ok(None) => {
                            stack.pop();
                            next = target as usize;
                        }
                        // It fails again there.
                        Err(_) => break,
                    }
                }
                Op::BuildTuple(count) => {
                    let tuple = Value::tuple(stack.split_off(stack.len() - count as usize));
                    stack.put(tuple);
                }
                Op::BuildList(count) => {
                    let list = Value::list(stack.drain(stack.len() - count as usize..));
                    stack.put(list);
                }
                Op::BuildSlice => {
                    let (step, stop, start) = (pop(stack), pop(stack), pop(stack));
                    stack.put(Value::slice(start, stop, step));
                }
                Op::Unpack(count) => match stack.last() {
                    Some(Value::Tuple(items)) if items.len() == count as usize => {
                        let items = items.clone();
                        stack.pop();
                        items.iter().rev().for_each(|item| stack.put(item.copy()));
                    }
                    _ => break,
                },
                Op::Try(operands, handler) => {
                    let height = stack.len() - base - usize::from(operands);
                    frame.blocks.push(Block::Try { handler, height });
                }
                Op::EndBlock => drop(frame.blocks.pop()),
                _ => break,
            }
        }
        if has_abandoned() {
            frame.position = next - 1;
            return None;
        }
        frame.position = next;
        Some(ops[next - 1])
    }
}

/// A new variable that closures can share.
pub(super) fn share(value: Value) -> Value {
    Value::Variable(Rc::new(Shallow(RefCell::new(value))))
}
