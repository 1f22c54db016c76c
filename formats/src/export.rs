//! What `torch.export.save` writes: a zip archive with one folder, in which JSON describes a graph and
//! each storage is a member of raw bytes. Only `torch.export` in a script knows what the graph means.

use std::io::{Read, Seek};

use lockstep_core::{DType, Device, HostData, Tensor};

use crate::{Archive, Encoded, Error, Result, Signature};

/// The member that marks such an archive.
const MARK: &str = "archive_format";

/// An exported program's archive. Its members go by their paths from its one folder.
pub struct Export<File> {
    archive: Archive<File>,
    /// With its slash.
    folder: String,
}

impl<File: Read + Seek> Export<File> {
    /// Reads no more than the archive's directory.
    pub fn open(mut file: File) -> Result<Self> {
        let refuse = |what: &str| Err(Error::OtherFormat(what.into()));
        let (signature, len) = match Signature::read(&mut file) {
            Err(Error::OtherFormat(what)) if what.starts_with("not ") => (None, 0),
            read => read.map(|(signature, len)| (Some(signature), len))?,
        };
        let Some(Signature::Zip) = signature else {
            return refuse("not one that torch.export.save wrote");
        };
        let archive = Archive::open(file, len)?;
        match folder(&archive)? {
            Some(folder) => Ok(Self { archive, folder }),
            None if archive.has("serialized_exported_program.json") => {
                refuse("from PyTorch 2.7 or earlier: export it again with 2.9 or later")
            }
            None => refuse("an archive, but not one that torch.export.save wrote"),
        }
    }

    /// The members' paths, in order.
    pub fn paths(&self) -> Result<Vec<String>> {
        let paths = self.archive.paths()?;
        let own = paths.iter().filter_map(|it| it.strip_prefix(&self.folder));
        Ok(own.map(String::from).collect())
    }

    /// A member that is no storage.
    pub fn bytes(&mut self, path: &str) -> Result<Vec<u8>> {
        self.archive.read_small(&format!("{}{path}", self.folder))
    }

    /// A member, as a tensor with one axis.
    pub fn storage(&mut self, path: &str, dtype: DType, device: &Device) -> Result<Tensor> {
        let words = self.words(path, dtype)?;
        let len = words.len();
        Ok(Tensor::from_data(words, [len], device)?)
    }

    fn words(&mut self, path: &str, dtype: DType) -> Result<HostData> {
        (self.archive).read(&format!("{}{path}", self.folder), |source| {
            let count = usize::try_from(source.left() / dtype.size() as u64);
            source.words("a storage", dtype, count.unwrap_or(usize::MAX), false)
        })
    }

    /// A member as it is published. A graph's stack traces then have neither the folders of the
    /// machine that exported it nor the text of their lines.
    pub fn public_member(&mut self, path: &str) -> Result<HostData> {
        match path.starts_with("models/") {
            true => Ok(HostData::from_vec(without_folders(&self.bytes(path)?)?)),
            false => self.words(path, DType::U8),
        }
    }

    /// The archive of its [public members](Self::public_member).
    pub fn to_public(&mut self) -> Result<Encoded> {
        let mut members = Vec::new();
        for path in self.paths()? {
            members.push((format!("archive/{path}"), vec![self.public_member(&path)?]));
        }
        Ok(Encoded::zip(members))
    }
}

/// The folder, with its slash, if the archive is an exported program.
pub(crate) fn folder(archive: &Archive<impl Read + Seek>) -> Result<Option<String>> {
    let paths = archive.paths()?;
    let mut folders = paths.iter().filter_map(|path| path.strip_suffix(MARK));
    let is_outermost = |it: &&str| it.split_once('/').is_some_and(|(_, rest)| rest.is_empty());
    Ok(folders.find(is_outermost).map(String::from))
}

/// It edits the text, since parsing and printing the JSON could change a float.
fn without_folders(json: &[u8]) -> Result<Vec<u8>> {
    const KEY: &str = "\"stack_trace\":";
    let damaged = || Error::malformed("its graph is not JSON");
    let mut parts = str::from_utf8(json).map_err(|_| damaged())?.split(KEY);
    let mut public = String::from(parts.next().unwrap_or_default());
    for part in parts {
        let mut values = serde_json::Deserializer::from_str(part).into_iter::<String>();
        let trace = values.next().and_then(Result::ok).ok_or_else(damaged)?;
        let frames = String::from_iter(trace.lines().filter_map(public_frame));
        let frames = serde_json::Value::from(frames).to_string();
        public.extend([KEY, &frames, &part[values.byte_offset()..]]);
    }
    Ok(public.into())
}

/// A traceback's line that names a file, with a package's file named from its package, and any other
/// by its name alone.
fn public_frame(line: &str) -> Option<String> {
    let (path, rest) = (line.trim().strip_prefix("File \"")?).rsplit_once("\", line ")?;
    let path = path.replace('\\', "/");
    let name = match path.rsplit_once("-packages/") {
        Some((_, name)) => format!("site-packages/{name}"),
        None => path.rsplit('/').next()?.into(),
    };
    Some(format!("File \"{name}\", line {rest}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stack_traces_lose_their_folders_once_and_for_all() {
        let json = r#"[{"stack_trace": "File \"C:\\Users\\ann\\net.py\", line 3, in forward\n    x @ y\n  File \"/home/ann/lib/site-packages/timm/layers/mlp.py\", line 7, in f\n    g()"}, 1e-05]"#;
        let wanted = r#"[{"stack_trace":"File \"net.py\", line 3, in forward\nFile \"site-packages/timm/layers/mlp.py\", line 7, in f\n"}, 1e-05]"#;
        for given in [json, wanted] {
            let public = without_folders(given.as_bytes()).unwrap();
            assert_eq!(str::from_utf8(&public).unwrap(), wanted);
        }
    }
}
