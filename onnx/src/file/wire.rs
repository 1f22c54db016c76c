//! Protocol Buffers' wire format, read from a file so that long fields can be passed over.
//!
//! The crates for it decode a message that is whole in memory, and a model may be 2 GB.

use std::io::{BufReader, Read, SeekFrom};
use std::ops::Range;

use super::Reader;
use crate::error::{LoadError, Result};

/// How deep messages may nest. A subgraph takes three levels.
const MAX_DEPTH: usize = 100;
/// How many messages and strings a file may have. Each takes more memory than the two bytes that
/// can declare it, and the largest real graphs have a few hundred thousand.
const MAX_ITEMS: usize = 1 << 20;

/// Positions in the file.
pub(super) type Span = Range<u64>;

/// A field's value.
pub(super) enum Field {
    Varint(u64),
    Fixed32([u8; 4]),
    Fixed64([u8; 8]),
    /// A string, a message or packed numbers.
    Delimited(Span),
}

impl Field {
    pub fn int(&self) -> Result<i64> {
        match self {
            Self::Varint(bits) => Ok(bits.cast_signed()),
            _ => Err(mistyped()),
        }
    }

    pub fn float(&self) -> Result<f32> {
        match self {
            Self::Fixed32(bytes) => Ok(f32::from_le_bytes(*bytes)),
            _ => Err(mistyped()),
        }
    }

    pub fn span(&self) -> Result<Span> {
        match self {
            Self::Delimited(span) => Ok(span.clone()),
            _ => Err(mistyped()),
        }
    }
}

fn mistyped() -> LoadError {
    LoadError::damaged("a field has the wrong type")
}

/// Hears of each field of a message, with its number.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Wire<'a>, u64, Field) -> Result<()>;

pub(super) struct Wire<'a> {
    file: BufReader<&'a mut dyn Reader>,
    position: u64,
    depth: usize,
    items: usize,
}

impl<'a> Wire<'a> {
    /// With the message that is the whole file.
    pub fn open(file: &'a mut dyn Reader) -> Result<(Self, Field)> {
        let len = file.seek(SeekFrom::End(0))?;
        file.rewind()?;
        let wire = Self {
            file: BufReader::new(file),
            position: 0,
            depth: 0,
            items: 0,
        };
        Ok((wire, Field::Delimited(0..len)))
    }

    /// Gives `visit` each field of `message`. What it does not read is passed over.
    pub fn fields(&mut self, message: Field, visit: Visit<'_, 'a>) -> Result<()> {
        let Span { start, end } = message.span()?;
        self.count_item()?;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(LoadError::Invalid("its subgraphs nest too deeply".into()));
        }
        self.go_to(start)?;
        while self.position < end {
            let key = self.varint(end)?;
            let field = match key & 7 {
                _ if key >> 3 == 0 => return Err(self.unreadable()),
                0 => Field::Varint(self.varint(end)?),
                1 => Field::Fixed64(self.array(end)?),
                2 => {
                    let len = self.varint(end)?;
                    self.expect(len, end)?;
                    Field::Delimited(self.position..self.position + len)
                }
                5 => Field::Fixed32(self.array(end)?),
                _ => return Err(self.unreadable()),
            };
            let next = field.span().map_or(self.position, |span| span.end);
            visit(self, key >> 3, field)?;
            self.go_to(next)?;
        }
        self.depth -= 1;
        Ok(())
    }

    pub fn bytes(&mut self, field: Field) -> Result<Vec<u8>> {
        let span = match field {
            Field::Fixed32(bytes) => return Ok(bytes.into()),
            Field::Fixed64(bytes) => return Ok(bytes.into()),
            _ => field.span()?,
        };
        self.go_to(span.start)?;
        let mut bytes = Vec::new();
        let mut part = self.file.by_ref().take(span.end - span.start);
        self.position += part.read_to_end(&mut bytes)? as u64;
        Ok(bytes)
    }

    pub fn text(&mut self, field: Field) -> Result<String> {
        self.count_item()?;
        let bytes = self.bytes(Field::Delimited(field.span()?))?;
        String::from_utf8(bytes).map_err(|_| LoadError::damaged("a name is not UTF-8"))
    }

    /// Adds the one or many integers of a repeated field.
    pub fn ints(&mut self, field: Field, all: &mut Vec<i64>) -> Result<()> {
        let Field::Delimited(span) = field else {
            all.push(field.int()?);
            return Ok(());
        };
        while self.position < span.end {
            let room = all.try_reserve(1);
            room.map_err(|_| std::io::Error::from(std::io::ErrorKind::OutOfMemory))?;
            all.push(self.varint(span.end)?.cast_signed());
        }
        Ok(())
    }

    fn count_item(&mut self) -> Result<()> {
        self.items += 1;
        match self.items > MAX_ITEMS {
            true => Err(LoadError::Invalid(format!(
                "it has over {MAX_ITEMS} nodes, names and attributes"
            ))),
            false => Ok(()),
        }
    }

    fn go_to(&mut self, position: u64) -> Result<()> {
        let distance = position.wrapping_sub(self.position).cast_signed();
        self.position = position;
        Ok(self.file.seek_relative(distance)?)
    }

    fn expect(&self, len: u64, end: u64) -> Result<()> {
        let (position, left) = (self.position, end - self.position);
        match len > left {
            true => Err(LoadError::Damaged(format!(
                "a field at byte {position} takes {len} bytes, and only {left} are left"
            ))),
            false => Ok(()),
        }
    }

    fn array<const LEN: usize>(&mut self, end: u64) -> Result<[u8; LEN]> {
        self.expect(LEN as u64, end)?;
        let mut bytes = [0; LEN];
        self.file.read_exact(&mut bytes)?;
        self.position += LEN as u64;
        Ok(bytes)
    }

    fn varint(&mut self, end: u64) -> Result<u64> {
        let mut bits = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let [byte] = self.array(end)?;
            bits |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(bits);
            }
        }
        Err(self.unreadable())
    }

    fn unreadable(&self) -> LoadError {
        LoadError::Damaged(format!("no field ends at byte {}", self.position))
    }
}
