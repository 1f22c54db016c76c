//! PyTorch's checkpoints: a zip archive with one folder, in which `data.pkl` is a pickle and
//! `data/` has a member for each storage. [`legacy`] and [`tar`] are the forms before that.

pub(crate) mod legacy;
mod storages;
pub(crate) mod tar;

use std::io::{Read, Seek};

use lockstep_core::{DType, Device, HostData};

use crate::pickle::{self, Dialect, Pickle};
use crate::{Archive, Document, Encoded, Result, Source};
use storages::Storages;

const PICKLE: &str = "data.pkl";

/// The folder, with its slash, if the archive is a checkpoint.
pub(crate) fn folder(archive: &Archive<impl Read + Seek>) -> Result<Option<String>> {
    let paths = archive.paths()?;
    let folders = paths.iter().filter_map(|path| path.strip_suffix(PICKLE));
    let outermost = folders.filter(|folder| folder.ends_with('/'));
    Ok(outermost.min_by_key(|it| it.len()).map(String::from))
}

pub(crate) fn read(
    mut archive: Archive<impl Read + Seek>,
    folder: &str,
    device: &Device,
) -> Result<Document> {
    let order = format!("{folder}byteorder");
    let big_endian = archive.has(&order) && archive.read_small(&order)? == b"big";
    let program = archive.read_small(&format!("{folder}{PICKLE}"))?;
    let pickle = Pickle::read(&mut Source::new(&mut &program[..], program.len() as u64))?;

    let mut storages = Storages::of(&pickle)?;
    for (key, storage) in &mut storages.by_key {
        let path = format!("{folder}data/{key}");
        archive.read(&path, |source| storage.read(source, big_endian, device))?;
    }
    storages.into_document(pickle, device)
}

pub(crate) async fn encode(document: &Document) -> Result<Encoded> {
    let (program, storages) = pickle::write(document, Dialect::Zip).await?;
    let member = |name: &str, contents| (format!("archive/{name}"), vec![contents]);
    let text = |text: &str| HostData::from_bytes(DType::U8, text.as_bytes());
    let mut members = vec![
        member(PICKLE, HostData::from_vec(program)),
        member("byteorder", text("little")),
    ];
    for (key, elements) in storages.elements.into_iter().enumerate() {
        members.push(member(&format!("data/{key}"), elements));
    }
    members.push(member("version", text("3\n")));
    Ok(Encoded::zip(members))
}
