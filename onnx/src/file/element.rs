//! ONNX's element types, by their numbers.

use std::fmt;

use lockstep_core::DType;

/// Each one's name, and the type that holds it here.
const TYPES: [(&str, Option<DType>); 27] = [
    ("undefined", None),
    ("float", Some(DType::F32)),
    ("uint8", Some(DType::U8)),
    ("int8", Some(DType::I8)),
    ("uint16", None),
    ("int16", Some(DType::I16)),
    ("int32", Some(DType::I32)),
    ("int64", Some(DType::I64)),
    ("string", None),
    ("bool", Some(DType::Bool)),
    ("float16", Some(DType::F16)),
    ("double", Some(DType::F64)),
    ("uint32", None),
    ("uint64", None),
    ("complex64", None),
    ("complex128", None),
    ("bfloat16", Some(DType::BF16)),
    ("float8e4m3fn", None),
    ("float8e4m3fnuz", None),
    ("float8e5m2", None),
    ("float8e5m2fnuz", None),
    ("uint4", None),
    ("int4", None),
    ("float4e2m1", None),
    ("float8e8m0", None),
    ("uint2", None),
    ("int2", None),
];

/// A value of `TensorProto.DataType`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ElementType(pub i64);

impl ElementType {
    pub const FLOAT: Self = Self(1);
    pub const UINT4: Self = Self(21);
    pub const INT4: Self = Self(22);

    pub fn of(dtype: DType) -> Self {
        Self(TYPES.iter().position(|it| it.1 == Some(dtype)).unwrap_or(0) as i64)
    }

    fn entry(self) -> Option<&'static (&'static str, Option<DType>)> {
        TYPES.get(usize::try_from(self.0).ok()?)
    }

    /// The error says what is lacking.
    pub fn dtype(self) -> Result<DType, String> {
        let dtype = self.entry().and_then(|entry| entry.1);
        dtype.ok_or_else(|| format!("tensors of {self}"))
    }

    /// Whether two elements share a byte. Only weights can be of such a type.
    pub fn is_nibble(self) -> bool {
        matches!(self, Self::UINT4 | Self::INT4)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.entry() {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "type {}", self.0),
        }
    }
}
