//! Special methods and properties that are written in Python.
//!
//! The protocol would request their calls, and restart the instruction with the answer. Where the
//! answer is the instruction's result, the frame is started here at once.

use std::rc::Rc;

use super::{Evaluator, Exit, Frame};
use crate::compile::Op;
use crate::object::{Function, Object, Result, Value};

impl Evaluator {
    /// Starts the Python function that does all that `op` has to, and says whether there is one.
    #[inline]
    pub(super) fn enter_special(&mut self, op: Op) -> Result<bool> {
        let top = self.stack.len();
        let (function, operands, exit) = match (op, &self.stack[..]) {
            (Op::BinarySubscr, [.., Value::Object(owner), _]) => {
                (owner.class.special("__getitem__"), 2, Exit::Push)
            }
            (Op::LoadAttr(name), [.., Value::Object(owner)]) => {
                (self.getter(owner, name), 1, Exit::Push)
            }
            (Op::Binary(operator), [.., Value::Object(left), right]) if goes_first(left, right) => {
                (left.class.special(operator.dunder()), 2, Exit::Operator)
            }
            _ => return Ok(false),
        };
        let Some(function) = function.and_then(ordinary) else {
            return Ok(false);
        };
        let mut base = top - operands;
        if matches!(exit, Exit::Operator) {
            self.stack.extend_from_within(base..);
            base = top;
        }
        self.enter(Frame::new(function, base, base, exit), &[])?;
        Ok(true)
    }

    /// What reads a built-in `property`, unless `__getattr__` would have to hear of its failure.
    fn getter(&self, owner: &Object, name: u32) -> Option<Value> {
        let getter = |attribute: &Value| match attribute {
            Value::Object(it) if Rc::ptr_eq(&it.class, self.vm.property.get()?) => {
                it.attributes.get()?.get_name("fget")
            }
            _ => None,
        };
        let used = &self.frame.function.code.names[name as usize];
        let has_hook =
            || owner.class.hooks().getattr || owner.class.special("__getattr__").is_some();
        owner
            .class
            .lookup_cached(used, getter)
            .filter(|_| !has_hook())
    }
}

/// An operand on the right might go first if its class is another, by deriving from the left's.
fn goes_first(left: &Object, right: &Value) -> bool {
    !matches!(right, Value::Object(it) if !Rc::ptr_eq(&it.class, &left.class))
}

fn ordinary(method: Value) -> Option<Rc<Function>> {
    match method {
        Value::Function(function) if !function.code.is_generator => Some(function),
        _ => None,
    }
}
