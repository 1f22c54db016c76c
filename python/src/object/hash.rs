//! Hashes. A table files a key under the [`mix`] of what Python's `hash` gives for it.
//!
//! Those of numbers, `None` and tuples are CPython's own, which are the same on every run.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::Value;

/// A number hashes to its value modulo this prime, so that equal numbers of any type hash alike.
const MODULUS: i64 = (1 << 61) - 1;

pub(crate) const OF_NONE: i64 = 0xfca8_6420;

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

/// No hash is -1.
#[inline]
pub(crate) fn of_integer(integer: i64) -> i64 {
    match integer {
        0..MODULUS => integer,
        _ if integer % MODULUS == -1 => -2,
        _ => integer % MODULUS,
    }
}

pub(crate) fn of_float(float: f64) -> i64 {
    if !float.is_finite() {
        return if float.is_nan() {
            0
        } else {
            314_159 * float.signum() as i64
        };
    }
    let (fraction, exponent) = libm::frexp(float);
    // Two to the 61st is 1.
    let scaled = (libm::ldexp(fraction, 53) as i128) << (exponent - 53).rem_euclid(61);
    of_integer((scaled % i128::from(MODULUS)) as i64)
}

/// The rounds of xxHash, over the hashes of the items.
pub(crate) fn of_tuple<E>(items: impl ExactSizeIterator<Item = Result<i64, E>>) -> Result<i64, E> {
    const PRIMES: [u64; 3] = [
        0x9e37_79b1_85eb_ca87,
        0xc2b2_ae3d_27d4_eb4f,
        0x27d4_eb2f_1656_67c5,
    ];
    let (mut hash, length) = (PRIMES[2], items.len() as u64);
    for item in items {
        let sum = hash.wrapping_add(item?.cast_unsigned().wrapping_mul(PRIMES[1]));
        hash = sum.rotate_left(31).wrapping_mul(PRIMES[0]);
    }
    Ok(hash
        .wrapping_add(length ^ PRIMES[2] ^ 3_527_539)
        .cast_signed())
}

/// The hash of a number, of `None`, or of tuples of those that are not nested far.
pub(super) fn if_fixed(value: &Value, depth: usize) -> Option<i64> {
    match value.plain() {
        Value::None => Some(OF_NONE),
        Value::Float(float) => Some(of_float(*float)),
        Value::Tuple(items) if depth < 8 => {
            of_tuple(items.iter().map(|item| if_fixed(item, depth + 1).ok_or(()))).ok()
        }
        other => other.as_int().map(of_integer),
    }
}
