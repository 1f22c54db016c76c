//! Ctrl+C, as CPython's eval breaker sees it.
//!
//! Whatever runs for long must loop, call or wait, so those are where the host is asked.

use crate::object::{Exception, Result};
use crate::vm::Vm;

/// How many calls and iterations of a plain loop go by between two questions.
const STEPS: u32 = 1024;

#[derive(Default)]
pub(super) struct Interrupts {
    steps_left: u32,
    /// The host has said yes, and nothing has been raised yet.
    is_pending: bool,
}

impl Interrupts {
    /// Counts a step that takes no time to speak of, and says whether to [`Self::raise`].
    #[inline(always)]
    pub(super) fn count(&mut self, vm: &Vm) -> bool {
        let ran_out;
        (self.steps_left, ran_out) = self.steps_left.overflowing_sub(1);
        ran_out && self.ask(vm)
    }

    /// Asks the host at once, after work that may have taken long, and says whether to raise.
    #[inline(never)]
    pub(super) fn ask(&mut self, vm: &Vm) -> bool {
        self.is_pending = self.is_pending || vm.host.take_interrupt();
        self.steps_left = if self.is_pending { 0 } else { STEPS };
        self.is_pending
    }

    #[inline]
    pub(super) fn raise(&mut self) -> Result<()> {
        match std::mem::take(&mut self.is_pending) {
            true => Err(Exception::interrupt()),
            false => Ok(()),
        }
    }
}
