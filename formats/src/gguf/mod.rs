//! GGUF, llama.cpp's file: metadata that describes a model and its tokenizer, and then its tensors.

mod field;
mod write;

use std::io::{Cursor, Read, Seek, SeekFrom};

use lockstep_core::{DType, Device, HostData, Quantization, Shape, Tensor};

use crate::{Document, Error, Result, Saved, Source};
pub use field::Field;
pub use write::GgufWriter;

pub(crate) const MAGIC: &[u8] = b"GGUF";
/// Unless the metadata says otherwise, each tensor starts at a multiple of this.
const ALIGNMENT: u64 = 32;
/// The most bytes before the tensors' data. The largest vocabularies take 15 million.
const HEADER_LIMIT: u64 = 100_000_000;
const MAX_TENSORS: u64 = 1 << 16;
/// ggml's limit.
const MAX_RANK: u32 = 4;

/// How a tensor's elements are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// One after another.
    Plain(DType),
    /// In blocks, which never span two rows.
    Blocks(Quantization),
}

/// ggml's number for each.
const ENCODINGS: [(u32, Encoding); 16] = {
    use {Encoding::*, Quantization::*};
    [
        (0, Plain(DType::F32)),
        (1, Plain(DType::F16)),
        (2, Blocks(Q4_0)),
        (3, Blocks(Q4_1)),
        (6, Blocks(Q5_0)),
        (7, Blocks(Q5_1)),
        (8, Blocks(Q8_0)),
        (12, Blocks(Q4_K)),
        (13, Blocks(Q5_K)),
        (14, Blocks(Q6_K)),
        (24, Plain(DType::I8)),
        (25, Plain(DType::I16)),
        (26, Plain(DType::I32)),
        (27, Plain(DType::I64)),
        (28, Plain(DType::F64)),
        (30, Plain(DType::BF16)),
    ]
};

impl Encoding {
    fn numbered(number: u32) -> Result<Self> {
        if let Some(&(_, encoding)) = ENCODINGS.iter().find(|it| it.0 == number) {
            return Ok(encoding);
        }
        let name = match number {
            10 => "Q2_K",
            11 => "Q3_K",
            16..=23 | 29 => "IQ (an i-quant)",
            34 | 35 => "TQ (ternary)",
            39 => "MXFP4",
            _ => return Err(Error::UnsupportedType(format!("number {number}"))),
        };
        Err(Error::UnsupportedType(name.into()))
    }

    /// The bytes of so many elements, if they fill whole blocks. It saturates.
    fn bytes(self, len: usize) -> Option<u64> {
        let (block, bytes) = match self {
            Self::Plain(dtype) => (1, dtype.size()),
            Self::Blocks(format) => (format.block_len(), format.block_bytes()),
        };
        (len.is_multiple_of(block)).then(|| ((len / block) as u64).saturating_mul(bytes as u64))
    }
}

/// What the header says of one tensor.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Such as `blk.0.attn_q.weight`.
    pub name: String,
    /// Outermost first, which is the reverse of the file's order.
    pub shape: Shape,
    /// How its elements are stored.
    pub encoding: Encoding,
}

impl Entry {
    /// Its bytes, and those of one position of its first axis.
    fn bytes(&self) -> Result<[u64; 2]> {
        let lens = [self.shape.last().map_or(1, |&row| row), self.shape.numel()];
        match lens.map(|len| self.encoding.bytes(len)) {
            [Some(_), Some(all)] if all > 0 => {
                Ok([all, all / self.shape.first().map_or(1, |&rows| rows as u64)])
            }
            _ => Err(Error::malformed("its rows are not whole blocks").in_entry(&self.name)),
        }
    }
}

/// A file that stays open, so that each tensor is read only when it is asked for.
pub struct Gguf<File> {
    /// In the file's order.
    pub metadata: Vec<(String, Field)>,
    entries: Vec<Entry>,
    /// Where each tensor's bytes are.
    starts: Vec<u64>,
    file: File,
}

impl<File: Read + Seek> Gguf<File> {
    /// Reads the header, and checks that the file has all that it lists.
    pub fn open(mut file: File) -> Result<Self> {
        let len = file.seek(SeekFrom::End(0))?;
        file.rewind()?;
        let mut header = field::Reader::new(Source::new(&mut file, len));
        let [tensors, fields] = header.preamble()?;
        if tensors > MAX_TENSORS {
            let problem = format!("it lists {tensors} tensors, and the limit is {MAX_TENSORS}");
            return Err(Error::Malformed(problem));
        }
        let mut metadata = Vec::new();
        for _ in 0..fields {
            let key = header.text()?;
            let field = header.field().map_err(|error| error.in_entry(&key))?;
            metadata.push((key, field));
        }
        let (mut entries, mut starts) = (Vec::new(), Vec::new());
        for _ in 0..tensors {
            let name = header.text()?;
            let (shape, encoding) = header.form().map_err(|error| error.in_entry(&name))?;
            starts.push(header.long()?);
            entries.push(Entry {
                name,
                shape,
                encoding,
            });
        }

        let alignment = match metadata.iter().find(|it| it.0 == "general.alignment") {
            None => ALIGNMENT,
            Some((_, Field::Int(bytes @ 1..=0xffff_ffff))) => bytes.cast_unsigned(),
            Some(_) => return Err(Error::malformed("its alignment is not a positive number")),
        };
        let data = header.position().next_multiple_of(alignment);
        let mut end = data;
        for (entry, start) in entries.iter().zip(&mut starts) {
            *start = start.saturating_add(data);
            let (bytes, left) = (entry.bytes()?[0], len.saturating_sub(*start));
            if bytes > left {
                return Err(Error::truncated("its data", bytes, left).in_entry(&entry.name));
            }
            if std::mem::replace(&mut end, *start + bytes) > *start {
                return Err(Error::malformed("it overlaps the one before").in_entry(&entry.name));
            }
        }
        Ok(Self {
            metadata,
            entries,
            starts,
            file,
        })
    }

    /// Its tensors, in order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The tensor at this place in [`Self::entries`], [still quantised](Tensor::quantized) if it was.
    /// `order` may list every position of its first axis, to be read in that order.
    pub fn read(
        &mut self,
        number: usize,
        order: Option<&[usize]>,
        device: &Device,
    ) -> Result<Tensor> {
        let Some(entry) = self.entries.get(number) else {
            return Err(Error::Unrepresentable(format!(
                "the file has no tensor number {number}"
            )));
        };
        self.file.seek(SeekFrom::Start(self.starts[number]))?;
        let mut reordered = order
            .map(|it| reorder(&mut self.file, entry, it))
            .transpose()?;
        let source: &mut dyn Read = match &mut reordered {
            Some(rows) => rows,
            None => &mut self.file,
        };
        let (shape, mut fill) = (&entry.shape, |bytes: &mut [u8]| {
            Ok(source.read_exact(bytes)?)
        });
        match entry.encoding {
            Encoding::Blocks(format) => Tensor::quantized(format, shape.clone(), device, &mut fill),
            Encoding::Plain(dtype) => {
                let data = HostData::fill_with(dtype, shape.numel(), fill)?;
                Ok(Tensor::from_data(data, shape.clone(), device)?)
            }
        }
    }
}

fn reorder(file: &mut dyn Read, entry: &Entry, order: &[usize]) -> Result<Cursor<Vec<u8>>> {
    let [all, row] = entry.bytes()?;
    let is_whole = entry.shape.len() > 1 && order.len() == entry.shape[0];
    let is_plain =
        matches!(entry.encoding, Encoding::Plain(_)) && order.len() == entry.shape.numel();
    if !(is_whole || is_plain) || order.iter().any(|&at| at >= order.len()) {
        let problem = format!("its shape {} has other rows than expected", entry.shape);
        return Err(Error::Malformed(problem).in_entry(&entry.name));
    }
    let (bytes, row) = (Source::new(file, all).bytes("a tensor", all)?, row as usize);
    let rows = Vec::from_iter(order.iter().map(|at| &bytes[at * row..][..row]));
    Ok(Cursor::new(rows.concat()))
}

/// All its tensors by name, without the metadata.
pub(crate) fn read(file: impl Read + Seek, device: &Device) -> Result<Document> {
    let mut file = Gguf::open(file)?;
    let tensors = (0..file.entries.len()).map(|number| {
        let saved = Saved::from(file.read(number, None, device)?);
        Ok((file.entries[number].name.clone(), Document::of_node(saved)))
    });
    Ok(Document::of_named(tensors.collect::<Result<_>>()?))
}
