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
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;

    /// Compilers recurse through long expressions, and the caller's stack may be a small one.
    const STACK_BYTES: usize = 32 << 20;

    let next = AtomicUsize::new(0);
    let results = parking_lot::Mutex::new(Vec::new());
    let worker = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for position in claims.take_while(|&position| position < items.len()) {
            let result = work(&items[position]);
            results.lock().push((position, result));
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 0..cores.min(items.len()) {
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, worker).ok();
        }
    });
    // Nothing is left, unless no thread could start.
    worker();
    let mut results = results.into_inner();
    results.sort_unstable_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}
