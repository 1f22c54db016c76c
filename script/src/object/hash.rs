//! Hashes. A table files a key under the [`mix`] of what Python's `hash` gives for it.

use std::hash::Hasher;

use rustc_hash::FxHasher;

#[inline]
pub(crate) fn mix(words: impl IntoIterator<Item = u64>) -> u64 {
    let mut hasher = FxHasher::default();
    words.into_iter().for_each(|word| hasher.write_u64(word));
    hasher.finish()
}

#[inline]
pub(crate) fn of_bytes(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}
