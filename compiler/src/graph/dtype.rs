//! Element types, and single numbers of them.

use std::fmt;

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

    /// Whether this is float16 or bfloat16.
    pub const fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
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
    #[doc(hidden)]
    pub fn kind(self) -> u8 {
        u8::from(self != Self::Bool) + u8::from(self.is_float())
    }

    /// The type that sums and other intermediate results are kept in: float32 for the half types.
    #[doc(hidden)]
    pub fn accumulator(self) -> Self {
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
