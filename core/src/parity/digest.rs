//! A result as a recording holds it: whole, or as a hash with block sums and samples.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{DType, HostData, Scalar};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Digest {
    Whole(#[serde(with = "serde_bytes")] Vec<u8>),
    Summary {
        hash: u32,
        /// Of equal runs of elements. Only floats have them: other results are exact.
        sums: Vec<f64>,
        /// The elements at [`sample_position`]s.
        #[serde(with = "serde_bytes")]
        samples: Vec<u8>,
    },
}

impl Digest {
    /// A summary with `points` sums and as many samples.
    pub fn summarise(data: &HostData, points: usize) -> Self {
        let (points, size) = (points.min(data.len()), data.dtype().size());
        let blocks = if data.dtype().is_float() { points } else { 0 };
        let sample = |point| &data.bytes()[size * sample_position(point, data.len())..][..size];
        Self::Summary {
            hash: hash(data.bytes()),
            sums: (0..blocks)
                .map(|at| block_sum(data, block(at, blocks, data.len())))
                .collect(),
            samples: (0..points).flat_map(sample).copied().collect(),
        }
    }

    pub fn whole(&self, dtype: DType) -> Option<HostData> {
        match self {
            Self::Whole(bytes) => Some(HostData::from_bytes(dtype, bytes)),
            Self::Summary { .. } => None,
        }
    }

    pub fn has_the_bits_of(&self, data: &HostData) -> bool {
        match self {
            Self::Whole(bytes) => bytes == data.bytes(),
            Self::Summary { hash: recorded, .. } => *recorded == hash(data.bytes()),
        }
    }
}

pub(super) fn hash(bytes: &[u8]) -> u32 {
    xxhash_rust::xxh3::xxh3_64(bytes) as u32
}

/// The last element, where a dropped tail shows, and then others spread by a large prime.
pub(super) fn sample_position(point: usize, len: usize) -> usize {
    len - 1 - (point as u64 * 2_654_435_761 % len as u64) as usize
}

pub(super) fn block(at: usize, blocks: usize, len: usize) -> Range<usize> {
    let edge = |at: usize| (at as u64 * len as u64 / blocks as u64) as usize;
    edge(at)..edge(at + 1)
}

/// An element that is not finite counts as a small prime, so that it hides no other.
pub(super) fn block_sum(data: &HostData, block: Range<usize>) -> f64 {
    let term = |element: Scalar| match element.to_f64() {
        f64::INFINITY => 5.0,
        f64::NEG_INFINITY => -7.0,
        number if number.is_nan() => 3.0,
        number => number,
    };
    block.filter_map(|at| data.get(at)).map(term).sum()
}
