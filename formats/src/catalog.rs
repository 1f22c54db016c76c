//! A file that stays open, so that each array is read only when it is asked for.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

use lockstep_core::Device;

use crate::npy::{self, Header};
use crate::{
    Archive, Document, Error, Format, Layout, Pick, Result, Signature, Source, checkpoint,
    safetensors,
};

/// The arrays of a safetensors, npy or npz file. A file in another format lists none.
pub struct Catalog<File> {
    /// The file's format.
    pub format: Format,
    /// The arrays' names, in the file's order. An npy file's one array has an empty name.
    pub names: Vec<String>,
    /// Notes that only safetensors has a place for.
    pub metadata: Option<BTreeMap<String, String>>,
    arrays: Arrays<File>,
}

enum Arrays<File> {
    /// With each array's start and layout, or the name of its type if that cannot be held.
    Flat(File, Vec<(u64, Result<Layout, String>)>),
    /// With each array's path.
    Zipped(Archive<File>, Vec<String>),
    /// What can only be read all at once.
    Whole(File),
}

impl<File: Read + Seek> Catalog<File> {
    /// Reads no more than the file's header or directory.
    pub fn open(mut file: File) -> Result<Self> {
        let (signature, len) = Signature::read(&mut file)?;
        let source = &mut Source::new(&mut file, len);
        Ok(match signature {
            Signature::Safetensors => {
                let header = safetensors::Header::read(source)?;
                let start = len - source.left();
                let placed = |(name, offset, layout)| (name, (start + offset, layout));
                let (names, arrays) = header.tensors.into_iter().map(placed).unzip();
                Self {
                    metadata: header.metadata,
                    ..Self::new(Format::Safetensors, names, Arrays::Flat(file, arrays))
                }
            }
            Signature::Npy => match Header::read(source)? {
                Header::Plain(layout) => {
                    let start = len - source.left();
                    Self::of_bare_array(file, start, layout)?
                }
                Header::Pickled => Self::new(Format::Npy, vec![String::new()], Arrays::Whole(file)),
            },
            Signature::Zip => {
                let archive = Archive::open(file, len)?;
                let (format, paths) = match checkpoint::folder(&archive)? {
                    Some(_) => (Format::Checkpoint, Vec::new()),
                    None => (Format::Npz, archive.paths()?),
                };
                let names = paths.iter().map(|path| npy::name(path).into()).collect();
                Self::new(format, names, Arrays::Zipped(archive, paths))
            }
            Signature::Gguf => Self::new(Format::Gguf, Vec::new(), Arrays::Whole(file)),
            Signature::T7 => Self::new(Format::T7, Vec::new(), Arrays::Whole(file)),
            Signature::Legacy | Signature::Tar => {
                Self::new(Format::LegacyCheckpoint, Vec::new(), Arrays::Whole(file))
            }
        })
    }

    /// One array, which the caller describes, and whose elements are the bytes from `start` on.
    pub fn of_bare_array(mut file: File, start: u64, layout: Layout) -> Result<Self> {
        layout.check_fits(file.seek(SeekFrom::End(0))?.saturating_sub(start))?;
        let arrays = Arrays::Flat(file, vec![(start, Ok(layout))]);
        Ok(Self::new(Format::Npy, vec![String::new()], arrays))
    }

    fn new(format: Format, names: Vec<String>, arrays: Arrays<File>) -> Self {
        Self {
            format,
            names,
            metadata: None,
            arrays,
        }
    }

    /// The layout of the array at this place in `names`, if it can be read in parts.
    pub fn layout(&self, number: usize) -> Option<&Layout> {
        match &self.arrays {
            Arrays::Flat(_, arrays) => arrays.get(number)?.1.as_ref().ok(),
            _ => None,
        }
    }

    /// The array at this place in `names`. If it has a [layout](Self::layout), `picks` may choose
    /// positions along its first axes.
    pub fn read(&mut self, number: usize, picks: &[Pick], device: &Device) -> Result<Document> {
        let Some(name) = self.names.get(number) else {
            let problem = format!("the file has no array number {number}");
            return Err(Error::Unrepresentable(problem));
        };
        match &mut self.arrays {
            Arrays::Flat(file, arrays) => match &arrays[number] {
                (start, Ok(layout)) => {
                    (layout.read_part(file, *start, picks, device)).map(Document::of_node)
                }
                (_, Err(dtype)) => Err(Error::UnsupportedType(dtype.clone()).in_entry(name)),
            },
            Arrays::Zipped(archive, paths) => npy::read_member(archive, &paths[number], device),
            Arrays::Whole(file) => {
                let len = Signature::read(file)?.1;
                npy::read(&mut Source::new(file, len), device)
            }
        }
    }
}
