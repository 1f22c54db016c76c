//! Where a generator's seed comes from when the program gives it none.
//!
//! That is the system's entropy. Whatever relates two runs of a program gives both one [`Seeding`],
//! under which every such seed follows from a single number.

use std::cell::Cell;
use std::marker::PhantomData;

#[derive(Clone, Copy)]
enum Source {
    Entropy,
    /// SplitMix64's counter.
    Derived(u64),
    /// Each is this one, which another runtime can match in whatever order it asks.
    Fixed(u64),
    /// A recording that has no seed is being checked.
    Absent,
}

thread_local! {
    static SOURCE: Cell<Source> = const { Cell::new(Source::Entropy) };
}

/// Decides this thread's [`fresh_seed`]s until it is dropped.
pub struct Seeding {
    outer: Source,
    on_this_thread: PhantomData<*const ()>,
}

impl Seeding {
    /// Derives them from `seed`. `None` is for a recording that has no seed.
    pub fn start(seed: Option<u64>) -> Self {
        Self {
            outer: SOURCE.replace(seed.map_or(Source::Absent, Source::Derived)),
            on_this_thread: PhantomData,
        }
    }

    /// Makes each of them `seed` itself.
    pub fn fixed(seed: u64) -> Self {
        Self {
            outer: SOURCE.replace(Source::Fixed(seed)),
            on_this_thread: PhantomData,
        }
    }

    /// A seed with which a run that starts now can be repeated. From entropy, it fits a float.
    pub fn for_new_run() -> u64 {
        match SOURCE.get() {
            Source::Derived(seed) | Source::Fixed(seed) => seed,
            Source::Entropy | Source::Absent => entropy() >> (u64::BITS - f64::MANTISSA_DIGITS),
        }
    }
}

impl Drop for Seeding {
    fn drop(&mut self) {
        SOURCE.set(self.outer);
    }
}

/// 63 new bits, which Python's integers can hold. There are none while a recording without a seed
/// is checked: each generator must then start as it did when those were made.
pub fn fresh_seed() -> Option<u64> {
    match SOURCE.get() {
        Source::Entropy => Some(entropy() >> 1),
        Source::Derived(mut counter) => {
            let seed = split_mix(&mut counter, 0);
            SOURCE.set(Source::Derived(counter));
            Some(seed >> 1)
        }
        Source::Fixed(seed) => Some(seed),
        Source::Absent => None,
    }
}

/// Advances SplitMix64's `counter`, and gives the next number of the sequence for `seed`.
pub(crate) fn split_mix(counter: &mut u64, seed: u64) -> u64 {
    *counter = counter.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = counter.wrapping_add(seed);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

fn entropy() -> u64 {
    getrandom::u64().expect("every supported system and browser has a source of entropy")
}
