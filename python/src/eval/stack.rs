//! The stack's operations, for the inner loop.
//!
//! A value that would have to be dropped by a panic is kept in memory, written there a word at a
//! time and read back whole, which stalls the processor. `ManuallyDrop` lets it stay in registers.

use std::mem::ManuallyDrop;

use crate::object::Value;

pub(super) trait Stack {
    fn put(&mut self, value: Value);

    /// Drops the top value.
    fn shed(&mut self);

    /// Pops into a place, and drops what was there.
    fn pop_into(&mut self, place: usize);

    /// Puts `result` in the place of the top `count` values.
    fn combine(&mut self, count: usize, result: Value);
}

impl Stack for Vec<Value> {
    #[inline(always)]
    fn put(&mut self, value: Value) {
        let value = ManuallyDrop::new(value);
        if self.len() == self.capacity() {
            self.reserve(1);
        }
        // `push` would own the value while it makes room, so it has to see that there is some.
        if self.len() != self.capacity() {
            self.push(ManuallyDrop::into_inner(value));
        }
    }

    #[inline(always)]
    fn shed(&mut self) {
        match self.last().is_none_or(Value::owns_nothing) {
            true => std::mem::forget(self.pop()),
            false => self.truncate(self.len() - 1),
        }
    }

    #[inline(always)]
    fn pop_into(&mut self, place: usize) {
        if let Some(value) = self.pop().map(ManuallyDrop::new) {
            self[place].assign(ManuallyDrop::into_inner(value));
        }
    }

    #[inline(always)]
    fn combine(&mut self, count: usize, result: Value) {
        let (result, place) = (ManuallyDrop::new(result), self.len() - count);
        self[place].assign(ManuallyDrop::into_inner(result));
        (1..count).for_each(|_| self.shed());
    }
}
