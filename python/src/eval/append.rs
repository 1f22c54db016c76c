//! `text += more`, which would take quadratic time in a loop if it made a copy each time.

use std::rc::Rc;

use ruff_python_ast::Operator::Add;

use super::Evaluator;
use crate::compile::{CachedName, Op};
use crate::object::{MAX_BYTES, Value};

/// A shorter string is as quick to copy.
const LEAST_BYTES: usize = 256;

impl Evaluator {
    /// Grows the left operand where it lies, if `op` adds two strings and nothing else holds that
    /// one but the variable which gets the sum. Says whether it did.
    #[inline]
    pub(super) fn append_in_place(&mut self, op: Op) -> bool {
        match (op, &self.stack[..]) {
            (Op::Binary(Add) | Op::InPlace(Add), [.., Value::Str(text), Value::Str(more)]) => {
                (LEAST_BYTES..=MAX_BYTES.saturating_sub(more.len())).contains(&text.len())
                    && Rc::strong_count(text) == 2
                    && self.append()
            }
            _ => false,
        }
    }

    fn append(&mut self) -> bool {
        let Some(old) = self.swap_target(Value::None) else {
            return false;
        };
        if !old.is(self.operand(1)) {
            self.swap_target(old);
            return false;
        }
        drop(old);
        let has_grown = match &mut self.stack[..] {
            [.., Value::Str(text), Value::Str(more)] => {
                Rc::get_mut(text).is_some_and(|text| text.push(more))
            }
            _ => false,
        };
        match has_grown {
            true => self.stack.pop(),
            false => self.swap_target(self.operand(1).clone()),
        };
        has_grown
    }

    /// Exchanges the value of the variable that the next instruction stores to, if it is one.
    fn swap_target(&mut self, value: Value) -> Option<Value> {
        let (function, base) = (&self.frame.function, self.frame.base);
        match function.code.ops[self.frame.position] {
            Op::StoreFast(slot) => Some(std::mem::replace(
                &mut self.stack[base + slot as usize],
                value,
            )),
            Op::StoreGlobal(index) => {
                let CachedName { name, hint, .. } = &function.code.names[index as usize];
                let old = function.globals.get_hinted(name, hint)?;
                function.globals.set_hinted(name, hint, value);
                Some(old)
            }
            _ => None,
        }
    }
}
