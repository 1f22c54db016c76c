//! A result as a recording holds it, and how far another lies from it.
//!
//! Distances are taken between compressed elements: about the logarithm for large ones, and linear
//! below a scale that is small for the result. So each element's relative error counts alike, and
//! a few huge values hide nothing. A sketch is a CountSketch of those, from which the distance can be
//! estimated whichever elements have changed or moved.

use serde::{Deserialize, Serialize};

use super::tolerance;
use crate::random::split_mix;
use crate::{DType, HostData, Result};

/// With fewer, a distance would too often be underestimated many times over.
const LEAST_BUCKETS: usize = 4;
/// The most that a sketch takes besides its buckets.
const SKETCH_OVERHEAD: usize = 4 + 2 + 5;
/// No digest has to be smaller.
pub(super) const LEAST_BYTES: usize = SKETCH_OVERHEAD + 4 * LEAST_BUCKETS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Digest {
    /// The reference never computed it.
    Absent,
    /// It has the bits of the result at this position, which is whole or a sketch.
    Same(u32),
    Whole(#[serde(with = "serde_bytes")] Vec<u8>),
    Sketch {
        hash: [u8; 4],
        scale: Scale,
        /// A power of two of them.
        buckets: Vec<f32>,
    },
}

impl Digest {
    /// The most faithful one that takes at most `room` bytes.
    pub fn of(data: &HostData, room: usize) -> Result<Self> {
        if whole_size(data.bytes().len()) <= room.max(LEAST_BYTES) {
            let mut whole = crate::base::allocate(data.bytes().len())?;
            whole.extend_from_slice(data.bytes());
            return Ok(Self::Whole(whole));
        }
        let scale = Scale::of(data)?;
        let buckets = sketch(data, scale, buckets_within(room))?;
        Ok(Self::Sketch {
            hash: hash(data.bytes()).to_le_bytes(),
            scale,
            buckets: buckets.into_iter().map(|sum| sum as f32).collect(),
        })
    }

    /// At least the bytes that it would take after [`Digest::shrink`].
    pub fn size_within(&self, room: usize) -> usize {
        match self {
            Self::Absent => 0,
            Self::Same(_) => 5,
            Self::Whole(bytes) if whole_size(bytes.len()) <= room.max(LEAST_BYTES) => {
                whole_size(bytes.len())
            }
            Self::Whole(_) => SKETCH_OVERHEAD + 4 * buckets_within(room),
            Self::Sketch { buckets, .. } => {
                SKETCH_OVERHEAD + 4 * buckets.len().min(buckets_within(room))
            }
        }
    }

    /// Makes it what [`Digest::of`] would have made with this `room`.
    pub fn shrink(&mut self, dtype: DType, room: usize) -> Result<()> {
        match self {
            Self::Whole(bytes) if whole_size(bytes.len()) > room.max(LEAST_BYTES) => {
                *self = Self::of(&HostData::from_bytes(dtype, bytes), room)?;
            }
            Self::Sketch { buckets, .. } => {
                while buckets.len() > buckets_within(room) {
                    let upper = buckets.split_off(buckets.len() / 2);
                    (buckets.iter_mut().zip(upper)).for_each(|(sum, more)| *sum += more);
                }
                buckets.shrink_to_fit();
            }
            _ => {}
        }
        Ok(())
    }

    pub fn whole(&self, dtype: DType) -> Option<HostData> {
        match self {
            Self::Whole(bytes) => Some(HostData::from_bytes(dtype, bytes)),
            _ => None,
        }
    }

    pub fn has_the_bits_of(&self, data: &HostData) -> bool {
        match self {
            Self::Whole(bytes) => bytes == data.bytes(),
            Self::Sketch { hash: kept, .. } => *kept == hash(data.bytes()).to_le_bytes(),
            Self::Absent | Self::Same(_) => false,
        }
    }

    /// The root mean square by which the compressed `data` lies from it, and the scale for that.
    pub fn distance(&self, data: &HostData) -> Result<(f64, Scale)> {
        let wanted = match self {
            Self::Sketch { scale, buckets, .. } if buckets.iter().any(|&sum| sum != 0.0) => {
                let sums = sketch(data, *scale, buckets.len())?;
                let kept = || buckets.iter().map(|&sum| f64::from(sum));
                let gaps = kept().zip(sums).map(|(kept, sum)| kept - sum);
                let blur = 2.0 * f64::from(f32::EPSILON) * rms(kept(), data.len());
                return Ok(((rms(gaps, data.len()) - blur).max(0.0), *scale));
            }
            Self::Whole(bytes) => HostData::from_bytes(data.dtype(), bytes),
            _ => HostData::from_bytes(data.dtype(), &crate::base::filled(0, data.bytes().len())?),
        };
        let scale = match wanted.bytes().iter().all(|&byte| byte == 0) {
            true => Scale::of(data)?,
            false => Scale::of(&wanted)?,
        };
        Ok((scale.distance(&wanted, data)?, scale))
    }
}

/// The exponent of a power of two: the size below which errors count absolutely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Scale(i16);

impl Scale {
    /// About the lower quartile of the distinct magnitudes, so that neither zeros nor a value that
    /// fills a mask can set it.
    pub fn of(data: &HostData) -> Result<Self> {
        // For each exponent, its latest magnitude, and how often that has changed.
        let mut binades = vec![(0_u64, 0_usize); 0x7ff];
        for x in reals(data)?.words::<f64>() {
            let bits = x.abs().to_bits();
            if let Some((latest, count)) = binades.get_mut((bits >> 52) as usize) {
                *count += usize::from(std::mem::replace(latest, bits) != bits && bits != 0);
            }
        }
        let quartile = binades.iter().map(|(_, count)| count).sum::<usize>() / 4;
        let mut below = 0;
        let exponent = binades.iter().position(|(_, count)| {
            below += count;
            below > quartile
        });
        // Under this, flushing a subnormal would count for more than rounding does.
        let least = match data.dtype().is_float() {
            true => tolerance::underflow(data.dtype()) / tolerance::ulp(data.dtype()),
            false => 1.0,
        };
        let exponent = exponent.unwrap_or(0).max((least.to_bits() >> 52) as usize);
        Ok(Self(exponent as i16 - 1023))
    }

    pub fn size(self) -> f64 {
        f64::from_bits(((i64::from(self.0).clamp(-1022, 1023) + 1023) as u64) << 52)
    }

    /// The logarithm is the piecewise linear one that a float's bits spell, which is the same on
    /// every machine. An infinity comes out above every number, and NaN above that.
    fn compressor(self) -> impl Fn(f64) -> f64 {
        const STEP: f64 = std::f64::consts::LN_2 / (1_u64 << 52) as f64;
        let inverse = 1.0 / self.size();
        move |x| match x.is_nan() {
            true => 1000.0,
            false => {
                let steps = (1.0 + x.abs() * inverse).to_bits() - 1_f64.to_bits();
                (steps as f64 * STEP).copysign(x)
            }
        }
    }

    pub fn distance(self, first: &HostData, second: &HostData) -> Result<f64> {
        Ok(rms(self.gaps(first, second)?.into_iter(), first.len()))
    }

    /// Between each pair of compressed elements.
    pub fn gaps(self, first: &HostData, second: &HostData) -> Result<Vec<f64>> {
        let (compress, first, second) = (self.compressor(), reals(first)?, reals(second)?);
        let pairs = first.words::<f64>().iter().zip(second.words::<f64>());
        Ok(Vec::from_iter(
            pairs.map(|(&x, &y)| (compress(x) - compress(y)).abs()),
        ))
    }
}

pub(super) fn hash(bytes: &[u8]) -> u32 {
    xxhash_rust::xxh3::xxh3_64(bytes) as u32
}

/// SplitMix64's finaliser.
pub(super) fn scramble(number: u64) -> u64 {
    split_mix(&mut number.wrapping_mul(0x9e37_79b9_7f4a_7c15), 0)
}

pub(super) fn reals(data: &HostData) -> Result<HostData> {
    data.clone().cast(DType::F64)
}

/// An element's position decides its bucket and its sign there.
fn sketch(data: &HostData, scale: Scale, buckets: usize) -> Result<Vec<f64>> {
    let (compress, mut sums) = (scale.compressor(), vec![0.0; buckets]);
    for (position, &x) in (0..).zip(reals(data)?.words::<f64>()) {
        let bits = scramble(position);
        let term = f64::from_bits(compress(x).to_bits() ^ (bits & 1 << 63));
        sums[bits as usize & (buckets - 1)] += term;
    }
    Ok(sums)
}

fn rms(terms: impl Iterator<Item = f64>, count: usize) -> f64 {
    (terms.map(|term| term * term).sum::<f64>() / count.max(1) as f64).sqrt()
}

fn buckets_within(room: usize) -> usize {
    let most = room.saturating_sub(SKETCH_OVERHEAD) / 4;
    1 << most.max(LEAST_BUCKETS).ilog2()
}

/// With its length.
pub(super) fn whole_size(bytes: usize) -> usize {
    bytes + 1 + bytes.max(1).ilog2() as usize / 7
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(len: usize) -> Vec<f32> {
        (0..len).map(|at| (at as f32).sin()).collect()
    }

    fn distance(reference: Vec<f32>, candidate: Vec<f32>, room: usize) -> Result<f64> {
        let digest = Digest::of(&HostData::from_vec(reference), room)?;
        Ok(digest.distance(&HostData::from_vec(candidate))?.0)
    }

    #[test]
    fn the_smallest_sketch_sees_two_elements_swapped() -> Result<()> {
        let mut swapped = ramp(4096);
        swapped.swap(10, 14);
        swapped.swap(20, 23);
        assert!(distance(ramp(4096), swapped, 0)? > 1e-3);
        assert!(distance(ramp(4096), ramp(4096), 0)? < 1e-9);
        Ok(())
    }

    #[test]
    fn a_mask_hides_no_score() -> Result<()> {
        let mut scores = ramp(65536);
        scores[100..].fill(-1e9);
        let mut wrong = scores.clone();
        wrong[..50].iter_mut().for_each(|score| *score *= 1.5);
        assert!(distance(scores, wrong, 0)? > 1e-3);
        Ok(())
    }

    #[test]
    fn shrinking_gives_the_smaller_sketch() -> Result<()> {
        let data = HostData::from_vec(ramp(4096));
        let mut digest = Digest::of(&data, 4000)?;
        let promised = digest.size_within(100);
        digest.shrink(DType::F32, 100)?;
        assert!(postcard::to_allocvec(&digest).is_ok_and(|bytes| bytes.len() <= promised + 1));
        assert!(promised <= 100 && digest.distance(&data)?.0 < 1e-6);
        Ok(())
    }
}
