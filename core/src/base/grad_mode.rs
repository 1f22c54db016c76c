//! Whether this thread records operations for `backward`.

use std::cell::Cell;

thread_local! {
    static ENABLED: Cell<bool> = const { Cell::new(true) };
}

/// Whether this thread's operations are recorded for [`crate::Tensor::backward`].
pub fn is_grad_enabled() -> bool {
    ENABLED.get()
}

/// Turns this thread's recording on or off, and returns what it was.
pub fn set_grad_enabled(enabled: bool) -> bool {
    ENABLED.replace(enabled)
}

/// Runs `body` without recording its operations, which may then change leaves in place.
///
/// ```
/// use lockstep_core::{DType, Device, Tensor, no_grad};
///
/// let weight = Tensor::ones([2], DType::F32, &Device::cpu())?.with_grad()?;
/// no_grad(|| weight.sub_(0.25))?;
/// assert_eq!(weight.to_vec_blocking::<f32>()?, [0.75, 0.75]);
/// # Ok::<(), lockstep_core::Error>(())
/// ```
pub fn no_grad<T>(body: impl FnOnce() -> T) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            set_grad_enabled(self.0);
        }
    }

    let _restore = Restore(set_grad_enabled(false));
    body()
}
