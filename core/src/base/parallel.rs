//! Shares a batch of compilations among the host's cores.

/// What `work` gives for each of `items`, in order. A browser has one thread, and compiles in the
/// background by itself.
#[cfg(target_arch = "wasm32")]
pub fn on_every_core<T, U>(items: &[T], work: impl Fn(&T) -> U) -> Vec<U> {
    items.iter().map(work).collect()
}

/// What `work` gives for each of `items`, in order.
#[cfg(not(target_arch = "wasm32"))]
pub fn on_every_core<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    use std::sync::LazyLock;

    use rayon::prelude::*;
    use rayon::{ThreadPool, ThreadPoolBuilder};

    /// Compilers recurse through long expressions, so these threads have large stacks.
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(32 << 20).build().ok());

    let Some(pool) = &*POOL else {
        return items.iter().map(work).collect();
    };
    // A caller that is in a rayon pool of its own would take up other jobs while it waited there,
    // and one of those might want the device's lock, which it holds. So a plain thread waits.
    let run = || pool.install(|| items.par_iter().with_max_len(1).map(&work).collect());
    let joined = std::thread::scope(|scope| scope.spawn(run).join());
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
