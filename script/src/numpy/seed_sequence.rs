//! numpy's `SeedSequence`, after O'Neill's `seed_seq_fe`: seeds that are alike give states that
//! are not.

const POOL: usize = 4;

/// A hash whose multiplier changes with each use.
fn hasher(mut multiplier: u32, step: u32) -> impl FnMut(u32) -> u32 {
    move |word| {
        let word = word ^ multiplier;
        multiplier = multiplier.wrapping_mul(step);
        fold(word.wrapping_mul(multiplier))
    }
}

fn mix(into: &mut u32, word: u32) {
    let kept = into.wrapping_mul(0xca01_f9dd);
    *into = fold(kept.wrapping_sub(word.wrapping_mul(0x4973_f715)));
}

fn fold(word: u32) -> u32 {
    word ^ word >> 16
}

/// The endless words of state for `entropy`.
pub(super) fn expand(entropy: &[u32]) -> impl Iterator<Item = u32> + use<> {
    let mut hash = hasher(0x43b0_d7e5, 0x931e_8875);
    let mut pool: [u32; POOL] = std::array::from_fn(|at| hash(*entropy.get(at).unwrap_or(&0)));
    for from in 0..POOL {
        for to in (0..POOL).filter(|&to| to != from) {
            let word = hash(pool[from]);
            mix(&mut pool[to], word);
        }
    }
    for &word in entropy.iter().skip(POOL) {
        pool.iter_mut().for_each(|into| mix(into, hash(word)));
    }
    let output = hasher(0x8b51_f9dd, 0x58f3_8ded);
    pool.into_iter().cycle().map(output)
}
