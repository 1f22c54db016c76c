//! Element types, and single numbers of them.

use std::cell::Cell;
use std::fmt;

thread_local! {
    static DEFAULT_FLOAT: Cell<DType> = const { Cell::new(DType::F32) };
}

/// Chooses the type that integers become in this thread's real functions, and beside a number that
/// is a float. Returns the one before.
pub fn set_default_float(dtype: DType) -> DType {
    DEFAULT_FLOAT.replace(dtype)
}

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DType {
    /// One byte, 0 or 1.
    Bool,
    /// `uint8`.
    U8,
    /// `int8`.
    I8,
    /// `int16`.
    I16,
    /// `int32`.
    I32,
    /// `int64`.
    I64,
    /// IEEE `float16`.
    F16,
    /// `bfloat16`, the upper half of a `float32`.
    BF16,
    /// `float32`.
    F32,
    /// `float64`.
    F64,
}

impl DType {
    /// Every element type.
    pub const ALL: &[Self] = &[
        Self::Bool,
        Self::U8,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::F16,
        Self::BF16,
        Self::F32,
        Self::F64,
    ];

    /// The bytes that one element takes.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::I16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// The type in which two tensors of these types are combined.
    pub fn promote(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::U8, Self::I8) => Self::I16,
            (Self::F16, Self::BF16) => Self::F32,
            (_, wider) => wider,
        }
    }

    /// Orders bool, whole and real numbers. A result fits a tensor of its own or a later kind.
    pub(crate) fn kind(self) -> u8 {
        u8::from(self != Self::Bool) + u8::from(self.is_float())
    }

    /// The type of a real function of this type.
    pub(crate) fn real(self) -> Self {
        match self.is_float() {
            true => self,
            false => DEFAULT_FLOAT.get(),
        }
    }

    /// The type for intermediate results: float32 in place of the half types.
    pub(crate) fn wide(self) -> Self {
        match self {
            Self::F16 | Self::BF16 => Self::F32,
            other => other,
        }
    }

    /// PyTorch's name for it, without `torch.`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::U8 => "uint8",
            Self::I8 => "int8",
            Self::I16 => "int16",
            Self::I32 => "int32",
            Self::I64 => "int64",
            Self::F16 => "float16",
            Self::BF16 => "bfloat16",
            Self::F32 => "float32",
            Self::F64 => "float64",
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One number, as Python has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// A truth value.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A real number.
    Float(f64),
}

macro_rules! scalars {
    ($($rust:ty => $variant:ident),*) => {
        $(impl From<$rust> for Scalar {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}
scalars!(bool => Bool, i32 => Int, i64 => Int, f32 => Float, f64 => Float);

impl Scalar {
    /// The type of a tensor made from it: bool, int64 or float32.
    pub const fn dtype(self) -> DType {
        match self {
            Self::Bool(_) => DType::Bool,
            Self::Int(_) => DType::I64,
            Self::Float(_) => DType::F32,
        }
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(u8::from(value)),
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Truncates towards zero and saturates; NaN gives 0.
    pub fn to_i64(self) -> i64 {
        match self {
            Self::Bool(value) => i64::from(value),
            Self::Int(value) => value,
            Self::Float(value) => value as i64,
        }
    }

    /// Refuses a number that an integer type has no room for. As in PyTorch, uint8 also takes
    /// negative ones down to -255.
    pub(crate) fn expect_room_in(self, dtype: DType) -> crate::Result<()> {
        let (least, greatest) = match dtype {
            DType::U8 => (-255, 255),
            DType::I8 => (i8::MIN.into(), i8::MAX.into()),
            DType::I16 => (i16::MIN.into(), i16::MAX.into()),
            DType::I32 => (i32::MIN.into(), i32::MAX.into()),
            DType::I64 => (i64::MIN, i64::MAX),
            _ => return Ok(()),
        };
        let number = self.to_f64();
        if (least as f64..=greatest as f64).contains(&number) {
            return Ok(());
        }
        Err(self.overflow(dtype))
    }

    pub(crate) fn overflow(self, dtype: DType) -> crate::Error {
        let number = self.to_f64();
        crate::Error::argument(format!(
            "{number} cannot be converted to {dtype} without overflow"
        ))
    }

    /// This number as an element of `dtype` would hold it, by the rules of the converting copy.
    pub fn cast(self, dtype: DType) -> Self {
        let single = || match self {
            Self::Int(value) => value as f32,
            other => other.to_f64() as f32,
        };
        let word = || match self {
            Self::Float(value) => value as i32,
            other => other.to_i64() as i32,
        };
        match dtype {
            DType::Bool => Self::Bool(self.to_f64() != 0.0),
            DType::U8 => Self::Int((word() as u8).into()),
            DType::I8 => Self::Int((word() as i8).into()),
            DType::I16 => Self::Int((word() as i16).into()),
            DType::I32 => Self::Int(word().into()),
            DType::I64 => Self::Int(self.to_i64()),
            DType::F16 => Self::Float(half::f16::from_f32(single()).into()),
            DType::BF16 => Self::Float(half::bf16::from_f32(single()).into()),
            DType::F32 => Self::Float(single().into()),
            DType::F64 => Self::Float(self.to_f64()),
        }
    }
}
