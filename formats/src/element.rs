//! The element types of files, which are more than those of tensors.

use std::borrow::Cow;
use std::fmt;

use lockstep_core::{DType, Shape, Tensor};
use safetensors::tensor::Dtype as Safe;

use crate::{Error, Result};

/// How a file's elements are held in a tensor. Where tensors lack their type, each element's bits
/// fill one word of another type, or several words along an extra last axis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    name: Cow<'static, str>,
    word: DType,
    /// The length of the extra axis, if there is one.
    words: Option<usize>,
}

/// PyTorch's name, the word, numpy's code, PyTorch's class of storage, and safetensors' name.
/// A name is empty where there is none.
type Row = (
    &'static str,
    DType,
    &'static str,
    &'static str,
    Option<Safe>,
);

#[rustfmt::skip]
const NUMBERS: [Row; 26] = [
    ("bool",            DType::Bool, "b1",  "BoolStorage",          Some(Safe::BOOL)),
    ("uint8",           DType::U8,   "u1",  "ByteStorage",          Some(Safe::U8)),
    ("int8",            DType::I8,   "i1",  "CharStorage",          Some(Safe::I8)),
    ("int16",           DType::I16,  "i2",  "ShortStorage",         Some(Safe::I16)),
    ("int32",           DType::I32,  "i4",  "IntStorage",           Some(Safe::I32)),
    ("int64",           DType::I64,  "i8",  "LongStorage",          Some(Safe::I64)),
    ("float16",         DType::F16,  "f2",  "HalfStorage",          Some(Safe::F16)),
    ("bfloat16",        DType::BF16, "",    "BFloat16Storage",      Some(Safe::BF16)),
    ("float32",         DType::F32,  "f4",  "FloatStorage",         Some(Safe::F32)),
    ("float64",         DType::F64,  "f8",  "DoubleStorage",        Some(Safe::F64)),
    ("uint16",          DType::I16,  "u2",  "",                     Some(Safe::U16)),
    ("uint32",          DType::I32,  "u4",  "",                     Some(Safe::U32)),
    ("uint64",          DType::I64,  "u8",  "",                     Some(Safe::U64)),
    ("complex32",       DType::F16,  "",    "",                     None),
    ("complex64",       DType::F32,  "c8",  "ComplexFloatStorage",  Some(Safe::C64)),
    ("complex128",      DType::F64,  "c16", "ComplexDoubleStorage", None),
    ("float8_e4m3fn",   DType::U8,   "",    "",                     Some(Safe::F8_E4M3)),
    ("float8_e5m2",     DType::U8,   "",    "",                     Some(Safe::F8_E5M2)),
    ("float8_e4m3fnuz", DType::U8,   "",    "",                     Some(Safe::F8_E4M3FNUZ)),
    ("float8_e5m2fnuz", DType::U8,   "",    "",                     Some(Safe::F8_E5M2FNUZ)),
    ("float8_e8m0fnu",  DType::U8,   "",    "",                     Some(Safe::F8_E8M0)),
    ("qint8",           DType::I8,   "",    "QInt8Storage",         None),
    ("quint8",          DType::U8,   "",    "QUInt8Storage",        None),
    ("qint32",          DType::I32,  "",    "QInt32Storage",        None),
    ("quint4x2",        DType::U8,   "",    "QUInt4x2Storage",      None),
    ("quint2x4",        DType::U8,   "",    "QUInt2x4Storage",      None),
];

impl Element {
    /// A number's type by PyTorch's name, such as `uint16`, or a string's by numpy's code: `U5`
    /// for five characters, and `S5` for five bytes.
    pub fn named(name: &str) -> Option<Self> {
        Self::find(|row| row.0 == name).or_else(|| Self::string(name))
    }

    /// What one of numpy's codes, such as `f4`, stands for.
    pub fn of_numpy(code: &str) -> Option<Self> {
        Self::find(|row| !code.is_empty() && row.2 == code).or_else(|| Self::string(code))
    }

    pub(crate) fn of_storage(class: &str) -> Option<Self> {
        Self::find(|row| !class.is_empty() && row.3 == class)
    }

    pub(crate) fn of_safetensors(dtype: Safe) -> Option<Self> {
        Self::find(|row| row.4 == Some(dtype))
    }

    fn find(is_wanted: impl Fn(&Row) -> bool) -> Option<Self> {
        let &(name, word, ..) = NUMBERS.iter().find(|row| is_wanted(row))?;
        Some(Self {
            name: name.into(),
            word,
            words: name.starts_with("complex").then_some(2),
        })
    }

    fn string(code: &str) -> Option<Self> {
        let (word, len) = match code.split_at_checked(1)? {
            ("U", len) => (DType::I32, len),
            ("S", len) => (DType::U8, len),
            _ => return None,
        };
        Some(Self {
            name: code.to_owned().into(),
            word,
            words: Some(len.parse().ok()?),
        })
    }

    fn row(&self) -> Option<&'static Row> {
        NUMBERS.iter().find(|row| row.0 == self.name)
    }

    /// The type of the tensor that holds such elements.
    pub fn word(&self) -> DType {
        self.word
    }

    /// Whether tensors have this very type.
    pub fn is_native(&self) -> bool {
        self.name == self.word.name()
    }

    pub(crate) fn is_string(&self) -> bool {
        self.row().is_none()
    }

    /// The words in one element.
    pub(crate) fn words(&self) -> usize {
        self.words.unwrap_or(1)
    }

    /// The bytes in one element.
    pub(crate) fn size(&self) -> usize {
        self.words().saturating_mul(self.word.size())
    }

    /// The shape of the tensor that holds an array of this `shape`.
    pub(crate) fn held_shape(&self, shape: &[usize]) -> Shape {
        shape.iter().copied().chain(self.words).collect()
    }

    /// A holding tensor's sizes or strides, without those of the extra axis.
    pub(crate) fn own_axes<'a>(&self, axes: &'a [usize]) -> &'a [usize] {
        &axes[..axes.len().saturating_sub(self.words.iter().len())]
    }

    /// The two parts of numpy's description: the byte order, and the code.
    pub(crate) fn numpy(&self) -> Result<(&'static str, &str)> {
        let order = if self.word.size() == 1 { "|" } else { "<" };
        match self.row().map_or(&self.name[..], |row| row.2) {
            "" => Err(self.lacking_in("numpy")),
            code => Ok((order, code)),
        }
    }

    pub(crate) fn storage_class(&self) -> Option<&'static str> {
        self.row().map(|row| row.3).filter(|it| !it.is_empty())
    }

    /// Its name in a safetensors header.
    pub fn safetensors(&self) -> Option<impl fmt::Display + Ord + Copy + use<>> {
        self.row()?.4
    }

    pub(crate) fn lacking_in(&self, format: &str) -> Error {
        let advice = match self.name.contains("float") {
            true => ": convert it to float32",
            false => "",
        };
        Error::Unrepresentable(format!("{format} has no {self}{advice}"))
    }

    /// The values that `bits` holds, in a wider type that has them all, if there is one.
    pub fn widen(&self, bits: &Tensor) -> Result<Option<Tensor>> {
        let float8 = |value: fn(u8) -> f32| {
            let values = Vec::from_iter((0..=u8::MAX).map(value));
            let table = Tensor::from_vec(values, [256], bits.device())?.to_dtype(DType::BF16)?;
            let codes = bits.to_dtype(DType::I32)?.flatten(0, -1)?;
            table.index_select(0, &codes)?.view(bits.shape())
        };
        Ok(Some(match &self.name[..] {
            "uint16" => bits.to_dtype(DType::I32)?.bitwise_and(0xffff_i64)?,
            "uint32" => bits.to_dtype(DType::I64)?.bitwise_and(0xffff_ffff_i64)?,
            "float8_e4m3fn" => float8(e4m3fn)?,
            "float8_e5m2" => float8(e5m2)?,
            _ => return Ok(None),
        }))
    }
}

impl From<DType> for Element {
    fn from(word: DType) -> Self {
        let (name, words) = (word.name().into(), None);
        Self { name, word, words }
    }
}

impl fmt::Display for Element {
    /// What [`Element::named`] takes.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn e4m3fn(bits: u8) -> f32 {
    match bits & 0x7f {
        0x7f => f32::NAN,
        _ => finite_float8(bits, 3),
    }
}

fn e5m2(bits: u8) -> f32 {
    match bits & 0x7f {
        0x7c => f32::INFINITY.copysign(bits.cast_signed().into()),
        0x7d.. => f32::NAN,
        _ => finite_float8(bits, 2),
    }
}

fn finite_float8(bits: u8, mantissa_bits: i32) -> f32 {
    let (one, bias) = (1 << mantissa_bits, (1 << (6 - mantissa_bits)) - 1);
    let (exponent, mantissa) = (i32::from((bits & 0x7f) / one), bits % one);
    let significand = if exponent == 0 { 0 } else { one } + mantissa;
    let scale = 2_f32.powi(exponent.max(1) - bias - mantissa_bits);
    (f32::from(significand) * scale).copysign(bits.cast_signed().into())
}
