//! Reads tensor files: safetensors, and numpy's npy and npz.
//!
//! A file's content decides its format, never its name. Sizes in a header are checked against the
//! bytes that follow before memory is set aside for them.

mod error;
mod npy;
mod npz;
mod safetensors;

use std::io::{Cursor, Read, Seek, SeekFrom};

pub use error::{Error, Result};
use lockstep_core::{HostData, Shape};

/// A kind of tensor file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Named tensors after a JSON header.
    Safetensors,
    /// One numpy array, which has no name.
    Npy,
    /// A zip archive of npy files.
    Npz,
}

/// One tensor of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Empty in an npy file.
    pub name: String,
    /// The elements in row-major order, whatever order the file has.
    pub data: HostData,
    /// The sizes of its axes.
    pub shape: Shape,
}

/// Everything in a tensor file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    /// What kind of file it was.
    pub format: Format,
    /// Its tensors, in the order in which it stores them.
    pub entries: Vec<Entry>,
}

/// Reads a whole file, from its start.
pub fn read(mut file: impl Read + Seek) -> Result<Contents> {
    let len = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let mut start = Vec::new();
    file.by_ref().take(9).read_to_end(&mut start)?;
    file.rewind()?;
    let (format, entries) = match start[..] {
        _ if start.starts_with(npy::MAGIC) => (Format::Npy, vec![npy::read(&mut file, len)?]),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => (Format::Npz, npz::read(file)?),
        [_, _, _, _, _, _, _, _, b'{'] => (Format::Safetensors, safetensors::read(&mut file, len)?),
        _ if start.len() < 9 => return Err(Error::truncated("any tensor file's header", 9, len)),
        _ => return Err(Error::UnknownFormat),
    };
    Ok(Contents { format, entries })
}

/// Reads a file that is already in memory.
pub fn from_bytes(bytes: &[u8]) -> Result<Contents> {
    read(Cursor::new(bytes))
}

/// The rest of a file, whose length is known.
struct Source<'a> {
    reader: &'a mut dyn Read,
    left: u64,
}

impl Source<'_> {
    /// Sets aside the next `len` bytes for `part`, if the file has them.
    fn claim(&mut self, part: &str, len: u64) -> Result<()> {
        let left = self.left.checked_sub(len);
        self.left = left.ok_or_else(|| Error::truncated(part, len, self.left))?;
        Ok(())
    }

    fn array<const LEN: usize>(&mut self, part: &str) -> Result<[u8; LEN]> {
        self.claim(part, LEN as u64)?;
        let mut bytes = [0; LEN];
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn header(&mut self, len: u64, limit: u64) -> Result<Vec<u8>> {
        self.claim("the header", len)?;
        if len > limit {
            let problem = format!("the header takes {len} bytes, and the limit is {limit}");
            return Err(Error::Malformed(problem));
        }
        let mut bytes = vec![0; len as usize];
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
