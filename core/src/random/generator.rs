//! The generator, and the samplers that turn each draw into one number.

use std::fmt;

use super::Twister;
use super::seeds::{fresh_seed, split_mix};
use crate::base::allocate;
use crate::{DType, Element, HostData, Result};

/// The least range for which a whole number takes two words, which keeps the modulo's bias small.
const WIDE_RANGE: u64 = 1 << 28;

/// A seeded stream of random numbers: PyTorch's Mersenne Twister on the CPU.
///
/// Numbers are drawn on the host, so a seed gives the same tensors on every device.
#[derive(Clone, PartialEq)]
pub struct Generator {
    pub(super) twister: Twister,
    pub(super) seed: u64,
    /// Normal numbers come in pairs, and the second waits here for the next call.
    pub(super) spare_normal: Option<f64>,
    /// Advances with each dropout mask, apart from the stream.
    pub(super) masks: u64,
}

impl Generator {
    /// The seed of a new `torch.Generator()`.
    #[doc(hidden)]
    pub const INITIAL_SEED: u64 = 67_280_421_310_721;

    /// The stream after `torch.manual_seed(seed)`, which depends on the low 32 bits alone.
    pub fn new(seed: u64) -> Self {
        Self {
            twister: Twister::new(seed as u32),
            seed,
            spare_normal: None,
            masks: 0,
        }
    }

    /// The seed that it started from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Draws 64 random bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.twister.next_u64()
    }

    /// The key of dropout's next mask. It takes nothing from the stream.
    pub(crate) fn next_key(&mut self) -> u64 {
        split_mix(&mut self.masks, self.seed)
    }

    /// A number in `0..1`, with as many random bits as a float of `digits` binary digits holds.
    #[inline]
    pub(super) fn unit_f32(&mut self, digits: u32) -> f32 {
        let steps = 1u32 << digits;
        (self.twister.next_u32() & (steps - 1)) as f32 / steps as f32
    }

    #[inline]
    pub(super) fn unit_f64(&mut self) -> f64 {
        let steps = 1u64 << f64::MANTISSA_DIGITS;
        (self.next_u64() & (steps - 1)) as f64 / steps as f64
    }

    pub(super) fn draw<T>(&mut self, len: usize, one: impl Fn(&mut Self) -> T) -> Result<Vec<T>> {
        let mut numbers = allocate(len)?;
        numbers.extend((0..len).map(|_| one(self)));
        Ok(numbers)
    }

    /// `len` floats in `low..high`.
    pub(crate) fn uniform(
        &mut self,
        dtype: DType,
        len: usize,
        low: f64,
        high: f64,
    ) -> Result<HostData> {
        if dtype == DType::F64 {
            let numbers = self.draw(len, |stream| stream.unit_f64() * (high - low) + low)?;
            return convert(numbers, dtype);
        }
        // PyTorch fuses the multiplication and the addition, and float64 holds their exact result.
        let [low, high] = [low, high].map(|end| crate::Scalar::Float(end).cast(dtype).to_f64());
        let (width, digits) = (f64::from((high - low) as f32), digits(dtype));
        let one = |stream: &mut Self| (f64::from(stream.unit_f32(digits)) * width + low) as f32;
        convert(self.draw(len, one)?, dtype)
    }

    /// `len` whole numbers in `low..high`, which must not be empty.
    pub(crate) fn randint(
        &mut self,
        dtype: DType,
        len: usize,
        low: i64,
        high: i64,
    ) -> Result<HostData> {
        let range = high.abs_diff(low).max(1);
        let numbers = self.draw(len, |stream| {
            let bits = match range {
                WIDE_RANGE.. => stream.next_u64(),
                _ => stream.twister.next_u32().into(),
            };
            low.wrapping_add_unsigned(bits % range)
        })?;
        convert(numbers, dtype)
    }

    /// `len` whole numbers from 0 to the greatest up to which `dtype` holds them all.
    pub(crate) fn random(&mut self, dtype: DType, len: usize) -> Result<HostData> {
        let range = match dtype {
            DType::Bool => 2,
            DType::U8 => 1 << u8::BITS,
            DType::F64 => (1 << f64::MANTISSA_DIGITS) + 1,
            _ if dtype.is_float() => (1 << digits(dtype)) + 1,
            _ => 1 << (8 * dtype.size() - 1),
        };
        let numbers = self.draw(len, |stream| {
            let bits = match dtype.size() {
                8 => stream.next_u64(),
                _ => stream.twister.next_u32().into(),
            };
            (bits % range).cast_signed()
        })?;
        convert(numbers, dtype)
    }

    /// `len` numbers that are 1 with this `probability`, and otherwise 0.
    pub(crate) fn bernoulli(
        &mut self,
        dtype: DType,
        len: usize,
        probability: f64,
    ) -> Result<HostData> {
        let numbers = self.draw(len, |stream| u8::from(stream.unit_f64() < probability))?;
        convert(numbers, dtype)
    }

    /// The int64 numbers in `0..len`, shuffled.
    pub(crate) fn randperm(&mut self, len: usize) -> Result<HostData> {
        let mut order = allocate(len)?;
        order.extend(0..len as i64);
        for i in 0..len.saturating_sub(1) {
            order.swap(i, i + self.twister.next_u32() as usize % (len - i));
        }
        Ok(HostData::from_vec(order))
    }

    /// `len` waiting times with the mean `1 / rate`.
    pub(crate) fn exponential(&mut self, dtype: DType, len: usize, rate: f64) -> Result<HostData> {
        let numbers = self.draw(len, |stream| -libm::log1p(-stream.unit_f64()) / rate)?;
        convert(numbers, dtype)
    }
}

impl Default for Generator {
    /// A stream that is seeded from the system's entropy, and so differs from run to run. Both runs
    /// of [`crate::parity::compare`] get the same one.
    fn default() -> Self {
        Self::new(fresh_seed().unwrap_or(Self::INITIAL_SEED))
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Generator(seed {})", self.seed)
    }
}

/// The binary digits of a float type no wider than float32.
pub(super) fn digits(dtype: DType) -> u32 {
    match dtype {
        DType::F16 => half::f16::MANTISSA_DIGITS,
        DType::BF16 => half::bf16::MANTISSA_DIGITS,
        _ => f32::MANTISSA_DIGITS,
    }
}

pub(super) fn convert<T: Element>(numbers: Vec<T>, dtype: DType) -> Result<HostData> {
    HostData::from_vec(numbers).cast(dtype)
}
