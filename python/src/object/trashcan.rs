//! Dropping deeply nested objects without overflowing the stack, as CPython's trashcan does.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

/// How many drops may be nested before the rest are deferred until the outermost one ends.
const MAX_DEPTH: u32 = 32;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static ANY_DEFERRED: Cell<bool> = const { Cell::new(false) };
    static DEFERRED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Contents that drop on a bounded stack. Whatever can own a value keeps it in one of these.
#[derive(Default)]
pub struct Trashcan<T: Default + 'static>(pub T);

impl<T: Default + 'static> Drop for Trashcan<T> {
    fn drop(&mut self) {
        let contents = std::mem::take(&mut self.0);
        let depth = DEPTH.get();
        if depth >= MAX_DEPTH {
            ANY_DEFERRED.set(true);
            // This fails only while the thread ends, and then the contents drop here.
            let _ = DEFERRED.try_with(|queue| queue.borrow_mut().push(Box::new(contents)));
            return;
        }
        DEPTH.with(|it| it.set(depth + 1));
        drop(contents);
        if depth == 0 && ANY_DEFERRED.get() {
            while let Ok(Some(next)) = DEFERRED.try_with(|queue| queue.borrow_mut().pop()) {
                drop(next);
            }
            ANY_DEFERRED.set(false);
        }
        DEPTH.with(|it| it.set(depth));
    }
}

impl<T: Default + 'static> Deref for Trashcan<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Default + 'static> DerefMut for Trashcan<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
