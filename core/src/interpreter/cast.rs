//! The converting copy, by the rules of [`crate::Scalar::cast`].

use bytemuck::Pod;
use half::{bf16, f16};

use super::Array;
use super::number::{with_type, working_type};
use crate::{DType, HostData, Result};

/// Every element is exactly an `i64` or an `f64`, so each conversion passes through one of them.
trait Convert: Pod + PartialEq + Send + Sync {
    fn from_int(value: i64) -> Self;
    fn from_float(value: f64) -> Self;
    fn convert<U: Convert>(self) -> U;
}

macro_rules! conversions {
    ($($type:ty: $exact:ident, |$value:ident| $from_int:expr, $from_float:expr;)*) => {
        $(impl Convert for $type {
            #[inline]
            fn from_int($value: i64) -> Self {
                $from_int
            }

            #[inline]
            fn from_float($value: f64) -> Self {
                $from_float
            }

            #[inline]
            fn convert<U: Convert>(self) -> U {
                U::$exact(self.into())
            }
        })*
    };
}

conversions! {
    u8: from_int, |x| x as u8, x as i32 as u8;
    i8: from_int, |x| x as i8, x as i32 as i8;
    i16: from_int, |x| x as i16, x as i32 as i16;
    i32: from_int, |x| x as i32, x as i32;
    i64: from_int, |x| x, x as i64;
    f16: from_float, |x| f16::from_f32(x as f32), f16::from_f32(x as f32);
    bf16: from_float, |x| bf16::from_f32(x as f32), bf16::from_f32(x as f32);
    f32: from_float, |x| x as f32, x as f32;
    f64: from_float, |x| x as f64, x;
}

macro_rules! by_element {
    ($dtype:expr, $element:ident => $body:expr) => {
        with_type!($dtype, $element => $body;
            DType::Bool | DType::U8 => u8, DType::I8 => i8, DType::I16 => i16,
            DType::I32 => i32, DType::I64 => i64, DType::F16 => f16, DType::BF16 => bf16,
            DType::F32 => f32, DType::F64 => f64)
    };
}

impl Array {
    /// Converts its data, which costs nothing if that is of `dtype` already.
    pub(crate) fn cast(self, dtype: DType) -> Result<Self> {
        let held = self.data.dtype();
        if held == dtype {
            return Ok(Self { dtype, ..self });
        }
        let shape = self.shape.clone();
        let distinct = self.distinct();
        let converted = by_element!(held, Source => convert::<Source>(&distinct, dtype)?);
        Ok(converted.broadcast(&shape))
    }

    /// Its elements in the type that arithmetic on them uses.
    pub(super) fn widened(self) -> Result<Self> {
        let dtype = working_type(self.dtype);
        self.cast(dtype)
    }
}

fn convert<T: Convert>(array: &Array, dtype: DType) -> Result<Array> {
    if dtype == DType::Bool {
        return array.map::<T, u8>(dtype, |results, block| {
            results.extend(block.iter().map(|&x| u8::from(x != T::zeroed())));
        });
    }
    by_element!(dtype, Target => array.map::<T, Target>(dtype, |results, block| {
        results.extend(block.iter().map(|x| x.convert::<Target>()));
    }))
}

impl HostData {
    /// The elements converted to `dtype`, which costs a device neither a kernel nor a type that it lacks.
    pub(crate) fn cast(self, dtype: DType) -> Result<Self> {
        let shape = [self.len()].into();
        Array::new(self, &shape).cast(dtype)?.into_data()
    }
}
