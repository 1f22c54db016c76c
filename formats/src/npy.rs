//! npy: a header that is a Python dictionary, and then one array's elements.

use std::io::Read;

use lockstep_core::{DType, HostData, Shape};
use py_literal::Value;

use crate::{Entry, Error, Result, Source};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// numpy's own limit.
const HEADER_LIMIT: u64 = 10_000;

pub(crate) fn read(reader: &mut dyn Read, len: u64) -> Result<Entry> {
    let mut source = Source { reader, left: len };
    Header::read(&mut source)?.read_data(&mut source)
}

pub(crate) struct Header {
    dtype: DType,
    big_endian: bool,
    column_major: bool,
    shape: Shape,
}

impl Header {
    pub fn read(source: &mut Source) -> Result<Self> {
        let [magic @ .., major, minor] = source.array::<8>("the signature")?;
        let len = match major {
            _ if magic != MAGIC => return Err(malformed("it is not an npy array")),
            1 => u16::from_le_bytes(source.array("the header's length")?).into(),
            2 | 3 => u32::from_le_bytes(source.array("the header's length")?).into(),
            _ => return Err(malformed(format!("npy has no version {major}.{minor}"))),
        };
        Self::parse(String::from_utf8_lossy(&source.header(len, HEADER_LIMIT)?).trim())
    }

    fn parse(text: &str) -> Result<Self> {
        // Only a structured type nests, and the parser's time doubles with each level.
        if text.matches(['{', '(', '[']).count() > 2 {
            return Err(Error::UnsupportedType("with named fields".into()));
        }
        let Ok(Value::Dict(fields)) = text.parse() else {
            return Err(malformed("the header is not a dictionary"));
        };
        let field = |name: &str| {
            let named = |key: &Value| key.as_string().is_some_and(|key| key == name);
            let found = fields.iter().find(|(key, _)| named(key));
            found.map(|(_, value)| value)
        };
        let invalid = |name| malformed(format!("the header has no valid '{name}'"));
        let size = |size: &Value| usize::try_from(size.as_integer()?).ok();
        let shape = field("shape").and_then(|shape| shape.as_tuple()?.iter().map(size).collect());
        let order = field("fortran_order").and_then(Value::as_boolean);
        let descr = field("descr").and_then(Value::as_string);
        let descr = descr.ok_or_else(|| invalid("descr"))?;
        Ok(Self {
            dtype: element_type(descr)?,
            big_endian: descr.starts_with('>'),
            column_major: order.ok_or_else(|| invalid("fortran_order"))?,
            shape: shape.ok_or_else(|| invalid("shape"))?,
        })
    }

    /// The bytes that the elements take, saturating.
    pub fn data_len(&self) -> u64 {
        (self.shape.numel() as u64).saturating_mul(self.dtype.size() as u64)
    }

    pub fn read_data(self, source: &mut Source) -> Result<Entry> {
        let part = format!("a {} array of shape {}", self.dtype, self.shape);
        source.claim(&part, self.data_len())?;
        let mut data = HostData::fill_with(self.dtype, self.shape.numel(), |bytes| {
            source.reader.read_exact(bytes)?;
            if self.big_endian {
                let elements = bytes.chunks_exact_mut(self.dtype.size());
                elements.for_each(<[u8]>::reverse);
            }
            Ok::<_, Error>(())
        })?;
        if self.column_major {
            data = to_row_major(&data, &self.shape)?;
        }
        let (name, shape) = (String::new(), self.shape);
        Ok(Entry { name, data, shape })
    }
}

fn element_type(descr: &str) -> Result<DType> {
    Ok(
        match descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr) {
            "b1" => DType::Bool,
            "u1" => DType::U8,
            "i1" => DType::I8,
            "i2" => DType::I16,
            "i4" => DType::I32,
            "i8" => DType::I64,
            "f2" => DType::F16,
            "f4" => DType::F32,
            "f8" => DType::F64,
            _ => return Err(Error::UnsupportedType(format!("{descr:?}"))),
        },
    )
}

fn to_row_major(columns: &HostData, shape: &Shape) -> Result<HostData> {
    let width = columns.dtype().size();
    HostData::fill_with(columns.dtype(), columns.len(), |rows| {
        for (mut position, element) in columns.bytes().chunks_exact(width).enumerate() {
            let mut target = 0;
            for size in shape.iter() {
                target = target * size + position % size;
                position /= size;
            }
            rows[target * width..][..width].copy_from_slice(element);
        }
        Ok(())
    })
}

fn malformed(problem: impl Into<String>) -> Error {
    Error::Malformed(problem.into())
}
