//! The five types that the interpreter computes in, and how an element type picks one.

use bytemuck::Pod;

use crate::DType;

/// The type in which elements of `dtype` are computed. Wrapping to a narrow integer afterwards
/// gives what wrapping at each step would.
pub(super) fn working_type(dtype: DType) -> DType {
    match dtype {
        DType::I8 | DType::I16 => DType::I32,
        DType::F16 | DType::BF16 => DType::F32,
        other => other,
    }
}

/// Evaluates the body with `$word` as an unsigned integer of `$dtype`'s size, for moving bits.
macro_rules! by_size {
    ($dtype:expr, $word:ident => $body:expr) => {
        $crate::interpreter::number::with_type!($dtype.size(), $word => $body;
            1 => u8, 2 => u16, 4 => u32, _ => u64)
    };
}

/// Evaluates the body with `$number` as the [`Number`] for the working type `$dtype`.
macro_rules! by_number {
    ($dtype:expr, $number:ident => $body:expr) => {
        $crate::interpreter::number::with_type!($dtype, $number => $body;
            DType::F32 => f32, DType::F64 => f64, DType::I32 => i32, DType::I64 => i64, _ => u8)
    };
}

/// A `match` whose arms differ only in the type that `$name` stands for.
macro_rules! with_type {
    ($key:expr, $name:ident => $body:expr; $($pattern:pat => $type:ty),*) => {
        match $key {
            $($pattern => {
                type $name = $type;
                $body
            })*
        }
    };
}

pub(super) use {by_number, by_size, with_type};

/// Arithmetic as the primitives define it: integers wrap, and NaN wins a comparison.
pub(super) trait Number: Pod + PartialOrd + Send + Sync {
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    #[inline]
    fn greatest(self, other: Self) -> Self {
        if self > other || self.is_unordered() {
            self
        } else {
            other
        }
    }

    #[inline]
    fn least(self, other: Self) -> Self {
        if self < other || self.is_unordered() {
            self
        } else {
            other
        }
    }

    #[inline]
    fn is_unordered(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
}

macro_rules! numbers {
    ($($type:ty),* => $plus:path, $times:path) => {
        $(impl Number for $type {
            #[inline]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline]
            fn times(self, other: Self) -> Self {
                $times(self, other)
            }
        })*
    };
}
numbers!(u8, i32, i64 => Self::wrapping_add, Self::wrapping_mul);
numbers!(f32, f64 => std::ops::Add::add, std::ops::Mul::mul);
