//! Zip archives, which npz files and PyTorch's checkpoints both are.

use std::io::{self, Read, Seek};

use zip::read::{ArchiveOffset, Config, ZipFile};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive, ZipReadOptions};

use crate::{Error, Result, Source};

/// The members together may take this many times the archive's own size, and [`SLACK`] more.
const MAX_INFLATION: u64 = 100;
/// An array of zeros shrinks a thousandfold.
const SLACK: u64 = 2 << 30;

pub(crate) struct Archive<File> {
    zip: ZipArchive<File>,
    /// The whole file's length.
    len: u64,
}

impl<File: Read + Seek> Archive<File> {
    pub fn open(file: File, len: u64) -> Result<Self> {
        // Left to guess where an archive starts, the library counts back from its last record. But
        // PyTorch puts 76 bytes of zip64 records before that one, so the count lands on the second
        // entry if the first takes 76 bytes too, as it does for a name of 21 characters.
        let archive_offset = ArchiveOffset::Known(0);
        let zip = ZipArchive::with_config(Config { archive_offset }, file).map_err(|error| {
            Error::Malformed(format!("its zip directory is cut off or damaged ({error})"))
        })?;
        let mut inflated = 0_u64;
        for number in 0..zip.len() {
            let member = zip.by_index_data(number).map_err(damaged)?;
            inflated = inflated.saturating_add(member.size());
        }
        let limit = len.saturating_mul(MAX_INFLATION).saturating_add(SLACK);
        Error::check_size("decompressed, the archive", inflated, limit)?;
        Ok(Self { zip, len })
    }

    /// The members' paths, in order.
    pub fn paths(&self) -> Result<Vec<String>> {
        let paths = self.zip.file_names();
        paths
            .map(|path| Ok(path.map_err(damaged)?.into()))
            .collect()
    }

    pub fn has(&self, path: &str) -> bool {
        self.zip.index_for_name(path).is_some()
    }

    /// What `parse` makes of a member, all of which it must read.
    pub fn read<T>(
        &mut self,
        path: &str,
        parse: impl FnOnce(&mut Source) -> Result<T>,
    ) -> Result<T> {
        let result = self.member_len(path).and_then(|len| {
            let mut member = self.member(path)?;
            let mut source = Source::new(&mut member, len);
            let parsed = parse(&mut source)?;
            source.finish("its contents").map(|()| parsed)
        });
        result.map_err(|error| error.in_entry(path))
    }

    /// A member that holds no tensor's elements, and so has no reason to outgrow the archive.
    pub fn read_small(&mut self, path: &str) -> Result<Vec<u8>> {
        let limit = self.len.max(16 << 20);
        self.read(path, |source| {
            Error::check_size("decompressed, it", source.left(), limit)?;
            source.bytes("its contents", source.left())
        })
    }

    /// PyTorch can be told to compute no checksums, and then writes zero for each.
    fn member(&mut self, path: &str) -> Result<ZipFile<'_, File>> {
        let number = self.zip.index_for_name(path);
        let number = number.ok_or_else(|| damaged(ZipError::FileNotFound))?;
        let checksum = self.zip.by_index_data(number).map_err(damaged)?.crc32();
        let options = ZipReadOptions::new().ignore_crc32(checksum == 0);
        (self.zip.by_index_with_options(number, options)).map_err(damaged)
    }

    /// The directory's sizes can lie too, so one that the file's own length does not vouch for is
    /// measured, by inflating the member once and keeping nothing.
    fn member_len(&mut self, path: &str) -> Result<u64> {
        let (file_len, member) = (self.len, self.member(path)?);
        match member.size() {
            len if len <= file_len => Ok(len),
            len if member.compression() == CompressionMethod::Stored => {
                Err(Error::truncated("the member", len, file_len))
            }
            len => Ok(io::copy(&mut member.take(len), &mut io::sink())?),
        }
    }
}

fn damaged(error: ZipError) -> Error {
    Error::Malformed(error.to_string())
}
