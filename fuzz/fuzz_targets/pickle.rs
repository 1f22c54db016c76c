//! Checkpoints and npz files. An input is an archive's names and contents by turns, which are
//! zipped here, so that the checksums are right.

#![no_main]

use std::io::{Cursor, Read, Write};

use libfuzzer_sys::fuzz_target;
use lockstep_fuzz::{convert, samples, seed};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const SEPARATOR: &[u8] = b"\n--\n";

fuzz_target!(init: seed("pickle", seeds), |input: &[u8]| {
    if let Ok(archive) = zip(input) {
        convert(&archive);
    }
});

fn seeds() -> Vec<Vec<u8>> {
    let archives = samples("formats/tests/fixtures", &["pt", "npz"]);
    archives.iter().flat_map(|file| unzip(file)).collect()
}

fn unzip(file: &[u8]) -> ZipResult<Vec<u8>> {
    let (mut archive, mut parts) = (ZipArchive::new(Cursor::new(file))?, Vec::new());
    for number in 0..archive.len() {
        let (mut member, mut contents) = (archive.by_index(number)?, Vec::new());
        member.read_to_end(&mut contents)?;
        parts.extend([member.name_raw().to_vec(), contents]);
    }
    Ok(parts.join(SEPARATOR))
}

fn zip(mut input: &[u8]) -> ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    while !input.is_empty() {
        archive.start_file(String::from_utf8_lossy(take_part(&mut input)), options)?;
        archive.write_all(take_part(&mut input))?;
    }
    Ok(archive.finish()?.into_inner())
}

fn take_part<'a>(input: &mut &'a [u8]) -> &'a [u8] {
    let end = (input.windows(SEPARATOR.len())).position(|bytes| bytes == SEPARATOR);
    let (part, rest) = input.split_at(end.unwrap_or(input.len()));
    *input = rest.strip_prefix(SEPARATOR).unwrap_or_default();
    part
}
