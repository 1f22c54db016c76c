//! Drops a long chain of shared nodes in a loop, since recursion would overflow the stack.

use std::sync::Arc;

use smallvec::SmallVec;

/// For a node's `drop`. `detach` moves all of a node's references to others into the list.
pub(crate) fn unlink<T>(node: &mut T, detach: impl Fn(&mut T, &mut SmallVec<[Arc<T>; 4]>)) {
    let mut orphans = SmallVec::new();
    detach(node, &mut orphans);
    while let Some(orphan) = orphans.pop() {
        if let Some(mut node) = Arc::into_inner(orphan) {
            detach(&mut node, &mut orphans);
        }
    }
}
