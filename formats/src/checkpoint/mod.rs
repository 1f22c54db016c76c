//! PyTorch's checkpoints: a zip archive with one folder, in which `data.pkl` is a pickle and
//! `data/` has a member for each storage.
//!
//! A pickle is a program. Ours is a reader of its instructions that calls nothing: [`rebuild`]
//! knows what a short list of Python's names would make, and refuses any other.

mod opcode;
mod pickle;
mod rebuild;
mod unpickle;

use std::collections::HashMap;
use std::io::{Read, Seek};

use lockstep_core::{DType, Device, HostData, Tensor};

use crate::source::Element;
use crate::storage::Storages;
use crate::{Archive, Document, Encoded, Error, Result, Role};

const PICKLE: &str = "data.pkl";

/// The class in `torch` of a storage of each type.
const STORAGE_CLASSES: [(DType, &str); 10] = [
    (DType::Bool, "BoolStorage"),
    (DType::U8, "ByteStorage"),
    (DType::I8, "CharStorage"),
    (DType::I16, "ShortStorage"),
    (DType::I32, "IntStorage"),
    (DType::I64, "LongStorage"),
    (DType::F16, "HalfStorage"),
    (DType::BF16, "BFloat16Storage"),
    (DType::F32, "FloatStorage"),
    (DType::F64, "DoubleStorage"),
];

/// The folder, with its slash, if the archive is a checkpoint.
pub(crate) fn folder(archive: &Archive<impl Read + Seek>) -> Result<Option<String>> {
    let paths = archive.paths()?;
    let folders = paths.iter().filter_map(|path| path.strip_suffix(PICKLE));
    let outermost = folders.filter(|folder| folder.ends_with('/'));
    Ok(outermost.min_by_key(|it| it.len()).map(String::from))
}

pub(crate) fn read(
    mut archive: Archive<impl Read + Seek>,
    folder: String,
    device: &Device,
) -> Result<Document> {
    if archive.has(&format!("{folder}constants.pkl")) {
        return Err(Error::NotData("a TorchScript program".into()));
    }
    let order = format!("{folder}byteorder");
    let big_endian = archive.has(&order) && archive.read_small(&order)? == b"big";
    let program = archive.read_small(&format!("{folder}{PICKLE}"))?;

    let mut storages = HashMap::<String, Tensor>::new();
    unpickle::run(&program, &mut |key, dtype, len| {
        if let Some(storage) = storages.get(key) {
            return match (storage.dtype(), storage.numel()) {
                known if known == (dtype, len) => Ok(storage.clone()),
                // PyTorch lets empty storages of several types share a key.
                (_, 0) if len == 0 => Ok(Tensor::zeros([0], dtype, device)?),
                _ => Err(Error::malformed("one storage has two types or lengths")),
            };
        }
        let element = Element { dtype, big_endian };
        let data = archive.read(&format!("{folder}data/{key}"), |source| {
            source.elements("the storage", element, len)
        })?;
        let storage = Tensor::from_data(data, [len], device)?;
        storages.insert(key.into(), storage.clone());
        Ok(storage)
    })
}

pub(crate) async fn encode(document: &Document) -> Result<Encoded> {
    let is_torch = |role| matches!(role, Role::Tensor | Role::Parameter);
    let storages = Storages::read(document, |saved| is_torch(saved.role)).await?;
    let program = pickle::write(document, &storages).await?;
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
