//! Writes a GGUF file one tensor at a time, and quantises as ggml does.

use std::io::Write;

use half::f16;
use lockstep_core::{Quantization, Tensor};

use super::field::kind;
use super::{ALIGNMENT, ENCODINGS, Encoding, Entry, Field, MAGIC};
use crate::{Error, Result};

const VERSION: u32 = 3;

/// A file whose header has been written, and which awaits each tensor's elements in turn.
pub struct GgufWriter<'a> {
    file: &'a mut dyn Write,
    entries: std::slice::Iter<'a, Entry>,
}

impl<'a> GgufWriter<'a> {
    /// Of the quantised encodings, Q8_0 and Q4_0 can be written.
    pub fn start(
        file: &'a mut dyn Write,
        metadata: &[(String, Field)],
        entries: &'a [Entry],
    ) -> Result<Self> {
        let mut header = Header([MAGIC, &VERSION.to_le_bytes()].concat());
        header.long(entries.len() as u64);
        header.long(metadata.len() as u64);
        for (key, field) in metadata {
            header.text(key);
            header.word(kind_of(field, kind::U32));
            header
                .value(field, kind::U32)
                .map_err(|error| error.in_entry(key))?;
        }
        let mut offset = 0;
        for entry in entries {
            let known = ENCODINGS.iter().find(|it| it.1 == entry.encoding);
            let (number, _) = known.ok_or_else(|| cannot_write(entry))?;
            header.text(&entry.name);
            header.word(entry.shape.len() as u32);
            (entry.shape.iter().rev()).for_each(|&size| header.long(size as u64));
            header.word(*number);
            header.long(offset);
            offset += entry.bytes()?[0].next_multiple_of(ALIGNMENT);
        }
        let entries = entries.iter();
        let mut writer = Self { file, entries };
        writer.padded(&header.0)?;
        Ok(writer)
    }

    /// Encodes the next entry's elements, which are of any type.
    pub async fn tensor(&mut self, tensor: &Tensor) -> Result<()> {
        let entry = self
            .entries
            .next()
            .filter(|entry| entry.shape.numel() == tensor.numel());
        let entry =
            entry.ok_or_else(|| Error::Unrepresentable("a tensor is not as listed".into()))?;
        let encode = match entry.encoding {
            Encoding::Plain(dtype) => {
                return self.padded(tensor.to_dtype(dtype)?.to_data().await?.bytes());
            }
            Encoding::Blocks(Quantization::Q8_0) => q8_0,
            Encoding::Blocks(Quantization::Q4_0) => q4_0,
            Encoding::Blocks(_) => return Err(cannot_write(entry)),
        };
        let (data, mut bytes) = (tensor.to_vec::<f32>().await?, Vec::new());
        for block in data.as_chunks().0 {
            let start = bytes.len();
            encode(block, &mut bytes);
            let scale = f16::from_le_bytes([bytes[start], bytes[start + 1]]);
            if !(scale.is_finite() && block.iter().all(|x| x.is_finite())) {
                let problem = "it has a value that is too large to quantise, or is no number";
                return Err(Error::Unrepresentable(problem.into()).in_entry(&entry.name));
            }
        }
        self.padded(&bytes)
    }

    fn padded(&mut self, bytes: &[u8]) -> Result<()> {
        let padding = bytes.len().next_multiple_of(ALIGNMENT as usize) - bytes.len();
        self.file.write_all(bytes)?;
        Ok(self.file.write_all(&vec![0; padding])?)
    }
}

fn cannot_write(entry: &Entry) -> Error {
    Error::Unrepresentable(format!("{:?} cannot be written", entry.encoding)).in_entry(&entry.name)
}

/// Adds a block's scale, which is a function of its extreme, and gives the reciprocal.
fn scale(block: &[f32; 32], of_extreme: impl Fn(f32) -> f32, bytes: &mut Vec<u8>) -> f32 {
    let larger = |most: f32, &x: &f32| if x.abs() > most.abs() { x } else { most };
    let scale = of_extreme(block.iter().fold(0.0, larger));
    bytes.extend(f16::from_f32(scale).to_le_bytes());
    if scale == 0.0 { 0.0 } else { scale.recip() }
}

fn q8_0(block: &[f32; 32], bytes: &mut Vec<u8>) {
    let inverse = scale(block, |most| most.abs() / 127.0, bytes);
    bytes.extend(block.map(|x| ((x * inverse).round() as i8).cast_unsigned()));
}

fn q4_0(block: &[f32; 32], bytes: &mut Vec<u8>) {
    let inverse = scale(block, |most| most / -8.0, bytes);
    let codes = block.map(|x| ((x * inverse + 8.5) as u8).min(15));
    bytes.extend((0..16).map(|at| codes[at] | codes[at + 16] << 4));
}

/// `integer` is the kind for an integer there.
fn kind_of(field: &Field, integer: u32) -> u32 {
    match field {
        Field::Int(_) => integer,
        Field::Float(_) => kind::F32,
        Field::Bool(_) => kind::BOOL,
        Field::Text(_) => kind::TEXT,
        Field::List(_) => kind::LIST,
    }
}

struct Header(Vec<u8>);

impl Header {
    fn word(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    fn long(&mut self, long: u64) {
        self.0.extend(long.to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.long(text.len() as u64);
        self.0.extend(text.bytes());
    }

    fn value(&mut self, field: &Field, integer: u32) -> Result<()> {
        let misfit = || Error::Unrepresentable(format!("{field:?} does not fit its type"));
        match field {
            &Field::Int(number) if integer == kind::U32 => {
                self.word(number.try_into().map_err(|_| misfit())?)
            }
            &Field::Int(number) => {
                self.word(i32::try_from(number).map_err(|_| misfit())?.cast_unsigned())
            }
            &Field::Float(number) => self.word((number as f32).to_bits()),
            &Field::Bool(truth) => self.0.push(truth.into()),
            Field::Text(text) => self.text(text),
            Field::List(items) => {
                let kind = items
                    .first()
                    .map_or(kind::TEXT, |it| kind_of(it, kind::I32));
                if kind == kind::LIST || items.iter().any(|it| kind_of(it, kind::I32) != kind) {
                    return Err(Error::Unrepresentable(
                        "a list must be of one plain type".into(),
                    ));
                }
                self.word(kind);
                self.long(items.len() as u64);
                items
                    .iter()
                    .try_for_each(|item| self.value(item, kind::I32))?;
            }
        }
        Ok(())
    }
}
