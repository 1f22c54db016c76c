//! Checkpoints from before PyTorch 1.6. Five pickles follow each other: a magic number, a version,
//! the machine's sizes, the contents, and the keys of the storages. Then comes each storage, after
//! its length. All is little-endian.

use lockstep_core::{Device, HostData};

use super::Storages;
use crate::pickle::{self, Dialect, Pickle};
use crate::{Document, Encoded, Error, Node, Result, Source};

/// The instruction that gives the magic number.
const MAGIC: &[u8] = b"\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";

/// The pickles of the version, 1001, and of the machine's sizes, which PyTorch does not read.
const VERSION_AND_SIZES: &[u8] = b"\x80\x02M\xe9\x03.\x80\x02}.";

pub(crate) fn has_magic(start: &[u8]) -> bool {
    start.windows(MAGIC.len()).any(|bytes| bytes == MAGIC)
}

pub(crate) fn read(source: &mut Source, device: &Device) -> Result<Document> {
    for _magic_version_and_sizes in 0..3 {
        Pickle::read(source)?;
    }
    let (contents, keys) = (Pickle::read(source)?, Pickle::read(source)?);
    let mut storages = Storages::of(&contents)?;
    for &key in keys.items(keys.root)? {
        let len = u64::from_le_bytes(source.array("a storage's length")?);
        match storages.by_key.get_mut(keys.text(key)?) {
            Some(storage) if storage.len() as u64 == len => storage.read(source, false, device)?,
            _ => return Err(Error::malformed("a storage is not as the pickle says")),
        }
    }
    storages.into_document(contents, device)
}

pub(crate) async fn encode(document: &Document) -> Result<Encoded> {
    let (contents, storages) = pickle::write(document, Dialect::Legacy).await?;
    let count = storages.elements.len();
    let keys = Document::collect(count, |id| match id < count {
        true => Ok(Node::Str(id.to_string())),
        false => Ok(Node::List((0..count).collect())),
    });
    let keys = pickle::write(&keys?, Dialect::Plain).await?.0;
    let start = [b"\x80\x02", MAGIC, b".", VERSION_AND_SIZES].concat();
    let mut pieces = Vec::from([start, contents, keys].map(HostData::from_vec));

    let mut lens = vec![0; count];
    for (&id, placement) in &storages.placements {
        if let Node::Tensor(saved) = &document[id] {
            let words = storages.elements[placement.storage].len();
            lens[placement.storage] = (words / saved.element().words()) as i64;
        }
    }
    for (len, elements) in lens.into_iter().zip(storages.elements) {
        pieces.extend([HostData::from_vec(vec![len]), elements]);
    }
    Ok(Encoded::plain(pieces))
}
