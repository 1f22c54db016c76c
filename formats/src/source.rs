//! Reading that checks each size against what is left, before it allocates.

use std::io::Read;

use lockstep_core::{DType, HostData};

use crate::{Error, Result};

/// The rest of a file, whose length is known.
pub(crate) struct Source<'a> {
    reader: &'a mut dyn Read,
    left: u64,
}

impl<'a> Source<'a> {
    pub fn new(reader: &'a mut dyn Read, left: u64) -> Self {
        Self { reader, left }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    /// Sets aside the next `len` bytes for `part`, if the file has them.
    fn claim(&mut self, part: &str, len: u64) -> Result<()> {
        let left = self.left.checked_sub(len);
        self.left = left.ok_or_else(|| Error::truncated(part, len, self.left))?;
        Ok(())
    }

    pub fn array<const LEN: usize>(&mut self, part: &str) -> Result<[u8; LEN]> {
        self.claim(part, LEN as u64)?;
        let mut bytes = [0; LEN];
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn bytes(&mut self, part: &str, len: u64) -> Result<Vec<u8>> {
        self.claim(part, len)?;
        let mut bytes = Vec::new();
        self.reader.take(len).read_to_end(&mut bytes)?;
        match bytes.len() as u64 {
            read if read < len => Err(Error::truncated(part, len, read)),
            _ => Ok(bytes),
        }
    }

    pub fn header(&mut self, len: u64, limit: u64) -> Result<Vec<u8>> {
        if len <= self.left {
            Error::check_size("the header", len, limit)?;
        }
        self.bytes("the header", len)
    }

    /// Reads `count` words straight into their final place.
    pub fn words(
        &mut self,
        part: &str,
        word: DType,
        count: usize,
        big_endian: bool,
    ) -> Result<HostData> {
        self.claim(part, (count as u64).saturating_mul(word.size() as u64))?;
        HostData::fill_with(word, count, |bytes| {
            self.reader.read_exact(bytes)?;
            if big_endian {
                swap_bytes(bytes, word);
            }
            Ok(())
        })
    }

    /// Refuses bytes after `part`. Reaching the end is also what verifies a zip's checksum.
    pub fn finish(&mut self, part: &str) -> Result<()> {
        match self.reader.read(&mut [0])? {
            0 => Ok(()),
            _ => Err(Error::Malformed(format!("bytes follow {part}"))),
        }
    }
}

pub(crate) fn swap_bytes(bytes: &mut [u8], word: DType) {
    let words = bytes.chunks_exact_mut(word.size());
    words.for_each(<[u8]>::reverse);
}
