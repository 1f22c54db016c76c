//! The first checkpoints, among which are torchvision's original ResNets: a tar archive whose
//! members `storages` and `tensors` list what its member `pickle` refers to by number.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};

use lockstep_core::Device;

use super::storages::{class_at, element_of};
use crate::pickle::{Pickle, unexpected};
use crate::{Document, Error, Id, Layout, Node, Result, Role, Saved, Source, strided};

/// The size of a member's header, and what its contents are padded to.
const BLOCK: u64 = 512;

/// The storages and the tensors, by their numbers.
type Numbered = HashMap<i64, Saved>;

pub(crate) fn read(mut file: impl Read + Seek, len: u64, device: &Device) -> Result<Document> {
    let mut known = Numbered::new();
    read_storages(&mut member(&mut file, len, "storages")?, &mut known, device)?;
    read_tensors(&mut member(&mut file, len, "tensors")?, &mut known)?;
    let mut pickle = Pickle::read(&mut member(&mut file, len, "pickle")?)?;
    pickle.resolve(|pickle, _, description| match pickle.node(description)? {
        Node::Tuple(layer) if let [class, ..] = layer[..] => class_at(pickle, class),
        _ => Ok(find(&known, pickle, description)?.clone().into()),
    })?;
    pickle.into_document()
}

fn member<'a>(file: &'a mut (impl Read + Seek), len: u64, name: &str) -> Result<Source<'a>> {
    let field = |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        text.trim_matches(['\0', ' ']).to_owned()
    };
    let mut start = 0;
    loop {
        file.seek(SeekFrom::Start(start))?;
        let source = &mut Source::new(file, len.saturating_sub(start));
        let header = source.array::<{ BLOCK as usize }>("a tar header")?;
        let Ok(size) = u64::from_str_radix(&field(&header[124..136]), 8) else {
            let kind = "a tar archive, which torch.save did not write";
            return Err(Error::OtherFormat(kind.into()));
        };
        if field(&header[..100]) == name {
            let size = size.min(source.left());
            return Ok(Source::new(file, size));
        }
        start += BLOCK + size.next_multiple_of(BLOCK);
    }
}

fn read_storages(source: &mut Source, known: &mut Numbered, device: &Device) -> Result<()> {
    for _ in 0..count(source)? {
        let about = Pickle::read(source)?;
        let &[key, location, class] = about.items(about.root)? else {
            return Err(unexpected("a storage's description"));
        };
        let shape = [long(source)?].into();
        let layout = Layout::new(element_of(about.global(class).1)?, shape);
        let storage = Saved {
            role: Role::Storage,
            on_cuda: about.text(location)?.starts_with("cuda"),
            ..layout.read(source, device)?
        };
        known.insert(number(&about, key)?, storage);
    }
    let parts = Pickle::read(source)?;
    for &part in parts.items(parts.root)? {
        let &[key, whole, offset, len] = parts.items(part)? else {
            return Err(unexpected("a part of a storage"));
        };
        let mut storage = find(known, &parts, whole)?.clone();
        storage.tensor =
            (storage.tensor).narrow(0, parts.size(offset)? as i64, parts.size(len)?)?;
        known.insert(number(&parts, key)?, storage);
    }
    Ok(())
}

fn read_tensors(source: &mut Source, known: &mut Numbered) -> Result<()> {
    for _ in 0..count(source)? {
        let about = Pickle::read(source)?;
        let &[key, storage, _class] = about.items(about.root)? else {
            return Err(unexpected("a tensor's description"));
        };
        let [rank @ .., _, _, _, _] = source.array::<8>("a tensor's rank")?;
        let mut longs = || {
            (0..u32::from_le_bytes(rank))
                .map(|_| long(source))
                .collect()
        };
        let (shape, strides): (Result<Vec<_>>, Result<Vec<_>>) = (longs(), longs());
        let storage = find(known, &about, storage)?;
        if storage.foreign.is_some() || storage.role != Role::Storage {
            return Err(unexpected("a storage of a plain type"));
        }
        let tensor = Saved {
            tensor: strided(&storage.tensor, &shape?, &strides?, long(source)?)?,
            role: Role::Tensor,
            ..storage.clone()
        };
        known.insert(number(&about, key)?, tensor);
    }
    Ok(())
}

fn count(source: &mut Source) -> Result<usize> {
    let count = Pickle::read(source)?;
    count.size(count.root)
}

fn long(source: &mut Source) -> Result<usize> {
    let long = u64::from_le_bytes(source.array("a size")?);
    usize::try_from(long).map_err(|_| Error::Malformed(format!("a size is {long}")))
}

/// A number was an address, and may be written as text.
fn number(pickle: &Pickle, id: Id) -> Result<i64> {
    match pickle.node(id)? {
        Node::Int(number) => Ok(*number),
        Node::Str(text) if let Ok(number) = text.parse() => Ok(number),
        _ => Err(unexpected("a number")),
    }
}

fn find<'a>(known: &'a Numbered, pickle: &Pickle, id: Id) -> Result<&'a Saved> {
    let saved = known.get(&number(pickle, id)?);
    saved.ok_or_else(|| Error::malformed("a storage or a tensor is missing"))
}
