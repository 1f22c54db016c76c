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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_panics_are_kept_from_the_hook() {
        thread_local!(static HEARD: Cell<u32> = const { Cell::new(0) });
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |about| {
            HEARD.set(HEARD.get() + 1);
            usual(about);
        }));
        assert_eq!(unless_it_panics(|| 7), Some(7));
        assert_eq!(unless_it_panics(|| panic!("lost")), None::<()>);
        assert_eq!(HEARD.get(), 0);
        assert!(panic::catch_unwind(|| panic!("another")).is_err());
        assert_eq!(HEARD.get(), 1);
    }
}
