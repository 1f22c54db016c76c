//! Edge values, and seeded random ones.

/// The SplitMix64 generator adds this to its state at each step.
pub const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// What that generator gives for a state.
pub fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

pub fn random(seed: u64, count: usize) -> impl Iterator<Item = u64> {
    (1..=count as u64).map(move |step| mix((seed << 32 | step).wrapping_mul(STEP)))
}

pub fn uniform(seed: u64, count: usize, low: f64, high: f64) -> impl Iterator<Item = f32> {
    random(seed, count).map(move |z| (low + (high - low) * (z as f64 / u64::MAX as f64)) as f32)
}

/// Normal float32s of every size and sign.
pub fn normal_floats(seed: u64, count: usize) -> impl Iterator<Item = f32> {
    let floats = random(seed, 2 * count).map(|z| f32::from_bits(z as u32));
    floats.filter(|x| x.is_normal()).take(count)
}

/// Numbers of every length, and both signs.
pub fn integers(seed: u64, count: usize) -> impl Iterator<Item = i64> {
    random(seed, count).map(|z| z as i64 >> (z % 64))
}

/// The neighbours of the powers of two at which words, signs and floats' digits run out.
pub fn edge_integers() -> Vec<i64> {
    let powers = [0, 1, 7, 8, 15, 16, 24, 25, 31, 32, 33, 53, 54, 62, 63].map(|bit| 1i64 << bit);
    let near = |power: i64| [-1, 0, 1, 3].map(|step| power.wrapping_add(step));
    let near = powers.into_iter().flat_map(near);
    near.flat_map(|x| [x, x.wrapping_neg()]).collect()
}

pub fn edge_floats() -> Vec<f32> {
    let ordinary = [0.0, 1e-30, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 100.0, 1e8, 1e38];
    let extreme = [3e38, f32::MAX, f32::INFINITY, f32::NAN];
    let sizes = ordinary.into_iter().chain(extreme);
    sizes.flat_map(|x| [x, -x]).collect()
}

/// Every ordered pair of `values`, as two lists.
pub fn pairs<T: Copy>(values: &[T]) -> (Vec<T>, Vec<T>) {
    let with = |&a| values.iter().map(move |&b| (a, b));
    values.iter().flat_map(with).unzip()
}
