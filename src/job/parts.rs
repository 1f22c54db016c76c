//! Reads a file that is held elsewhere a part at a time, so that it is never all in our memory.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};

use crate::script::Reader;

/// Each part costs a round trip, so small reads share one.
pub(super) const MIN_BYTES: usize = 1 << 18;
/// A part is copied on its way, so a large read is several.
const MAX_BYTES: usize = 1 << 22;

/// A file of `len` bytes. `fetch` fills a buffer with those from a position on.
pub fn open(len: u64, fetch: impl Fn(u64, &mut [u8]) -> io::Result<()> + 'static) -> impl Reader {
    let parts = Parts {
        len,
        position: 0,
        fetch: Box::new(fetch),
    };
    BufReader::with_capacity(MIN_BYTES, parts)
}

type Fetch = dyn Fn(u64, &mut [u8]) -> io::Result<()>;

struct Parts {
    len: u64,
    position: u64,
    fetch: Box<Fetch>,
}

impl Read for Parts {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.len.saturating_sub(self.position);
        let count = left.min(buffer.len().min(MAX_BYTES) as u64) as usize;
        if count > 0 {
            (self.fetch)(self.position, &mut buffer[..count])?;
            self.position += count as u64;
        }
        Ok(count)
    }
}

impl Seek for Parts {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
