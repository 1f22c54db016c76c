//! wgpu panics if it finds the device lost while it polls. That panic is caught and becomes an
//! error, but the process's panic hook would first print it as a crash.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static HUSHED: Cell<bool> = const { Cell::new(false) };
}

/// What `call` returns, unless it panics. Any other panic still goes to the hook that was there.
pub(super) fn unless_it_panics<T>(call: impl FnOnce() -> T) -> Option<T> {
    static HOOKED: Once = Once::new();
    // A thread that is unwinding may not change the hook.
    if !std::thread::panicking() {
        HOOKED.call_once(|| {
            let outer = panic::take_hook();
            panic::set_hook(Box::new(move |about| {
                if !HUSHED.get() {
                    outer(about);
                }
            }));
        });
    }
    HUSHED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    HUSHED.set(false);
    result.ok()
}
