//! npz: a zip archive with an npy file for each array.

use std::io::{Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::{Entry, Error, Result, Source, npy};

pub(crate) fn read(file: impl Read + Seek) -> Result<Vec<Entry>> {
    let mut archive = ZipArchive::new(file).map_err(|error| {
        Error::Malformed(format!("its zip directory is cut off or damaged ({error})"))
    })?;
    let entries = (0..archive.len()).map(|position| {
        let mut member = archive.by_index(position).map_err(damaged)?;
        let path = member.name().map_err(damaged)?.to_string();
        let name = path.strip_suffix(".npy").unwrap_or(&path).to_owned();
        match read_member(&mut member) {
            Ok(entry) => Ok(Entry { name, ..entry }),
            Err(error) => Err(error.in_entry(&path)),
        }
    });
    entries.collect()
}

/// An archive's own sizes can be wrong too, so memory grows only as bytes arrive.
fn read_member(member: &mut dyn Read) -> Result<Entry> {
    let mut source = Source {
        reader: member,
        left: u64::MAX,
    };
    let header = npy::Header::read(&mut source)?;
    let mut bytes = Vec::new();
    // Asking for one byte more reaches the end, which is where the checksum is verified.
    let needed = header.data_len();
    member
        .take(needed.saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > needed {
        return Err(Error::Malformed("bytes follow the array".into()));
    }
    header.read_data(&mut Source {
        reader: &mut &bytes[..],
        left: bytes.len() as u64,
    })
}

fn damaged(error: ZipError) -> Error {
    Error::Malformed(error.to_string())
}
