//! safetensors: a header's length, the JSON header, and then each tensor's bytes with no gaps.

use std::io::Read;

use lockstep_core::{DType, HostData, Shape};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

use crate::{Entry, Error, Result, Source};

/// The format's own limit.
const HEADER_LIMIT: u64 = 100_000_000;

pub(crate) fn read(reader: &mut dyn Read, len: u64) -> Result<Vec<Entry>> {
    let mut source = Source { reader, left: len };
    let header_len = u64::from_le_bytes(source.array("the header's length")?);
    // Parsing also checks that the offsets agree with the shapes and leave no gaps.
    let header: Metadata = serde_json::from_slice(&source.header(header_len, HEADER_LIMIT)?)
        .map_err(|error| Error::Malformed(format!("in the header, {error}")))?;
    source.claim("the tensors' data", header.data_len() as u64)?;
    if source.left > 0 {
        let problem = format!("{} bytes follow the last tensor", source.left);
        return Err(Error::Malformed(problem));
    }
    let mut tensors: Vec<_> = header.tensors().into_iter().collect();
    tensors.sort_by(|a, b| (a.1.data_offsets, &a.0).cmp(&(b.1.data_offsets, &b.0)));
    let entries = tensors.into_iter().map(|(name, info)| {
        let (data, shape) = tensor(source.reader, info).map_err(|error| error.in_entry(&name))?;
        Ok(Entry { name, data, shape })
    });
    entries.collect()
}

fn tensor(reader: &mut dyn Read, info: &TensorInfo) -> Result<(HostData, Shape)> {
    let dtype = match info.dtype {
        Dtype::BOOL => DType::Bool,
        Dtype::U8 => DType::U8,
        Dtype::I8 => DType::I8,
        Dtype::I16 => DType::I16,
        Dtype::I32 => DType::I32,
        Dtype::I64 => DType::I64,
        Dtype::F16 => DType::F16,
        Dtype::BF16 => DType::BF16,
        Dtype::F32 => DType::F32,
        Dtype::F64 => DType::F64,
        other => return Err(Error::UnsupportedType(other.to_string())),
    };
    let shape = Shape::from(&info.shape[..]);
    let fill = |bytes: &mut [u8]| reader.read_exact(bytes).map_err(Error::from);
    Ok((HostData::fill_with(dtype, shape.numel(), fill)?, shape))
}
