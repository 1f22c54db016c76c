//! Views that take a storage's bytes for elements of another type.

use crate::graph::{Geometry, Primitive, Value};
use crate::{DType, Error, Operation, Result, Shape, Tensor};

/// How much greater float32's exponent bias is than float16's, at float32's exponent field.
const REBIAS: f64 = ((127 - 15) << 23) as f64;
/// How many of the least positive float16 make 1.
const HALF_SUBNORMALS: f64 = (1 << 24) as f64;

/// The integer type of this type's size.
fn word(dtype: DType) -> DType {
    match dtype.size() {
        1 => DType::U8,
        2 => DType::I16,
        4 => DType::I32,
        _ => DType::I64,
    }
}

impl Value {
    fn bitcast(&self, dtype: DType) -> Self {
        self.map(Primitive::Bitcast, dtype)
    }

    /// Each element's bits, as an integer of its size.
    pub(super) fn bits(&self) -> Self {
        let single = || self.upcast().bitcast(DType::I32);
        let bits = match self.dtype {
            DType::F32 | DType::F64 => self.bitcast(word(self.dtype)),
            DType::BF16 => single().shr(16.0),
            DType::F16 => {
                let (size, single) = (self.upcast().abs(), single());
                let magnitude = single.and(f64::from(i32::MAX));
                let finite = magnitude.lt(f64::from(f32::INFINITY.to_bits()));
                let normal = finite.select(&(&magnitude - REBIAS), &magnitude).shr(13.0);
                let subnormal = (&size * HALF_SUBNORMALS).cast(DType::I32);
                let small = size.lt(f64::from(half::f16::MIN_POSITIVE));
                let sign = single.shr(16.0).and(f64::from(0x8000));
                small
                    .select(&subnormal, normal.and(f64::from(0x7fff)))
                    .or(sign)
            }
            _ => self.clone(),
        };
        bits.cast(word(self.dtype))
    }

    /// The reverse of [`Value::bits`].
    pub(super) fn decoded(&self, dtype: DType) -> Self {
        let single = match dtype {
            DType::F32 | DType::F64 => return self.bitcast(dtype),
            DType::BF16 => self.cast(DType::I32).shl(16.0),
            DType::F16 => {
                let bits = self.cast(DType::I32);
                let magnitude = bits.and(f64::from(0x7fff));
                let moved = magnitude.shl(13.0);
                let special = moved.or(f64::from(f32::INFINITY.to_bits()));
                let normal = magnitude
                    .lt(f64::from(0x7c00))
                    .select(&(moved + REBIAS), special);
                let subnormal = (magnitude.cast(DType::F32) / HALF_SUBNORMALS).bitcast(DType::I32);
                let sign = bits.and(f64::from(0x8000)).shl(16.0);
                magnitude
                    .lt(f64::from(0x400))
                    .select(&subnormal, normal)
                    .or(sign)
            }
            _ => return self.cast(dtype),
        };
        single.bitcast(DType::F32).cast(dtype)
    }

    /// The bytes of these integers as a vector of the integers of `like`'s size, least significant
    /// first. Bytes that do not fill a last one are left out.
    pub(super) fn regrouped(&self, like: DType) -> Self {
        let (dtype, count) = (word(like), self.shape.numel());
        let (from, to) = (self.dtype.size(), dtype.size());
        let shifts = |dtype, shape: &Shape| {
            Self::positions(&self.device, dtype, shape, 1) * (8 * from.min(to)) as f64
        };
        let result = match from.cmp(&to) {
            std::cmp::Ordering::Equal => self.clone(),
            std::cmp::Ordering::Greater => {
                let whole = self.cast(self.dtype.max(DType::I32));
                let shifts = shifts(whole.dtype, &[count, from / to].into());
                whole.reshape(&[count, 1].into()).shr(shifts)
            }
            std::cmp::Ordering::Less => {
                let shape = [count / (to / from), to / from].into();
                let parts = self.view(&Geometry::row_major(&shape));
                let parts = parts.cast(dtype.max(DType::I32));
                let unsigned = parts.and(((1_u64 << (8 * from)) - 1) as f64);
                unsigned.shl(shifts(parts.dtype, &shape)).sum(0b10)
            }
        };
        result.cast(dtype).flat()
    }
}

impl Tensor {
    /// See [`crate::binding::view_as_type`].
    pub(crate) fn view_as_type(&self, dtype: DType) -> Result<Self> {
        let _op = Operation::enter("view");
        let (from, to, mut geometry) = (self.dtype().size(), dtype.size(), self.geometry().clone());
        if from != to {
            let refuse = || {
                let problem =
                    format!("the last axis must be whole elements of {dtype}, side by side");
                Error::shape(problem, &[self.shape()])
            };
            let (Some(size), Some((1, outer))) = (
                geometry.shape.0.last_mut(),
                geometry.strides.split_last_mut(),
            ) else {
                return Err(refuse());
            };
            for count in outer.iter_mut().chain([size, &mut geometry.offset]) {
                let bytes = count.checked_mul(from).filter(|bytes| bytes % to == 0);
                *count = bytes.ok_or_else(refuse)? / to;
            }
        }
        Ok(Self::on(
            self.0.storage.clone(),
            dtype,
            geometry,
            Default::default(),
        ))
    }
}
