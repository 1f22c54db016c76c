//! The values in a GGUF file's header.

use lockstep_core::Shape;

use super::{Encoding, HEADER_LIMIT, MAGIC, MAX_RANK};
use crate::{Error, Result, Source};

/// Each takes far more memory than its one byte in a file might. A vocabulary has four for a token.
const MAX_VALUES: usize = 1 << 22;

/// The file's numbers for the types that are written.
pub(super) mod kind {
    pub const U32: u32 = 4;
    pub const I32: u32 = 5;
    pub const F32: u32 = 6;
    pub const BOOL: u32 = 7;
    pub const TEXT: u32 = 8;
    pub const LIST: u32 = 9;
}

/// A value of the metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// Of any width. It is written as llama.cpp expects: as uint32, or in a list as int32.
    Int(i64),
    /// It is written as float32.
    Float(f64),
    /// True or false.
    Bool(bool),
    /// UTF-8.
    Text(String),
    /// Values of one type, which are not lists.
    List(Vec<Field>),
}

pub(super) struct Reader<'a> {
    source: Source<'a>,
    len: u64,
    values: usize,
}

impl<'a> Reader<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let (len, values) = (source.left(), 0);
        Self {
            source,
            len,
            values,
        }
    }

    pub fn position(&self) -> u64 {
        self.len - self.source.left()
    }

    /// How many tensors and how many fields there are.
    pub fn preamble(&mut self) -> Result<[u64; 2]> {
        if self.bytes::<4>()? != MAGIC {
            return Err(Error::OtherFormat("not a GGUF file".into()));
        }
        match self.word()? {
            2 | 3 => Ok([self.long()?, self.long()?]),
            version if version.swap_bytes() <= 3 && version != 0 => Err(Error::OtherFormat(
                "big-endian GGUF, which cannot be read".into(),
            )),
            version => Err(Error::OtherFormat(format!(
                "GGUF version {version}, and not 2 or 3"
            ))),
        }
    }

    pub fn long(&mut self) -> Result<u64> {
        self.bytes().map(u64::from_le_bytes)
    }

    pub fn text(&mut self) -> Result<String> {
        let len = self.long()?;
        if len <= self.source.left() {
            Error::check_size("the header", self.position() + len, HEADER_LIMIT)?;
        }
        let text = String::from_utf8(self.source.bytes("a string", len)?);
        text.map_err(|_| Error::malformed("a string is not UTF-8"))
    }

    /// A tensor's shape and encoding.
    pub fn form(&mut self) -> Result<(Shape, Encoding)> {
        let rank = self.word()?;
        if rank > MAX_RANK {
            return Err(Error::Malformed(format!("it has {rank} axes")));
        }
        let sizes = (0..rank).map(|_| Ok(self.long()?.try_into().unwrap_or(usize::MAX)));
        let sizes: Vec<usize> = sizes.collect::<Result<_>>()?;
        Ok((
            sizes.into_iter().rev().collect(),
            Encoding::numbered(self.word()?)?,
        ))
    }

    pub fn field(&mut self) -> Result<Field> {
        let kind = self.word()?;
        if kind != kind::LIST {
            return self.value(kind);
        }
        let (kind, len) = (self.word()?, self.long()?);
        let items = (0..len).map(|_| self.value(kind));
        items.collect::<Result<_>>().map(Field::List)
    }

    fn value(&mut self, kind: u32) -> Result<Field> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(Error::Malformed(format!(
                "its header has over {MAX_VALUES} values"
            )));
        }
        Ok(match kind {
            0 => Field::Int(u8::from_le_bytes(self.bytes()?).into()),
            1 => Field::Int(i8::from_le_bytes(self.bytes()?).into()),
            2 => Field::Int(u16::from_le_bytes(self.bytes()?).into()),
            3 => Field::Int(i16::from_le_bytes(self.bytes()?).into()),
            kind::U32 => Field::Int(self.word()?.into()),
            kind::I32 => Field::Int(self.word()?.cast_signed().into()),
            kind::F32 => Field::Float(f32::from_bits(self.word()?).into()),
            kind::BOOL => Field::Bool(self.bytes()? != [0]),
            kind::TEXT => Field::Text(self.text()?),
            10 => {
                let number = self.long()?;
                number
                    .try_into()
                    .map_or(Field::Float(number as f64), Field::Int)
            }
            11 => Field::Int(self.long()?.cast_signed()),
            12 => Field::Float(f64::from_bits(self.long()?)),
            kind::LIST => return Err(Error::UnsupportedType("list of lists".into())),
            _ => {
                return Err(Error::Malformed(format!(
                    "there is no type of value {kind}"
                )));
            }
        })
    }

    fn word(&mut self) -> Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn bytes<const LEN: usize>(&mut self) -> Result<[u8; LEN]> {
        self.source.array("the header")
    }
}
