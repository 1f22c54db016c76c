//! safetensors: a header's length, the JSON header, and then each tensor's bytes with no gaps.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lockstep_core::{Device, HostData, Shape};
use safetensors::tensor::{Metadata, TensorInfo};
use serde_json::json;

use crate::{Document, Element, Encoded, Error, Format, Layout, Node, Result, Source};

/// The format's own limit.
const HEADER_LIMIT: u64 = 100_000_000;

const METADATA: &str = "__metadata__";

pub(crate) struct Header {
    /// In the file's order: each name, its offset from the header's end, and its layout, or else
    /// the name of a type that cannot be held.
    pub tensors: Vec<(String, u64, Result<Layout, String>)>,
    pub metadata: Option<BTreeMap<String, String>>,
}

impl Header {
    /// Also checks that the rest of the file is as long as the header says.
    pub fn read(source: &mut Source) -> Result<Self> {
        let len = u64::from_le_bytes(source.array("the header's length")?);
        // Parsing also checks that the offsets agree with the shapes and leave no gaps.
        let header: Metadata = serde_json::from_slice(&source.header(len, HEADER_LIMIT)?)
            .map_err(|error| Error::Malformed(format!("in the header, {error}")))?;
        let (needed, left) = (header.data_len() as u64, source.left());
        if needed > left {
            return Err(Error::truncated("the tensors' data", needed, left));
        }
        if needed < left {
            return Err(Error::malformed("bytes follow the last tensor"));
        }
        let mut infos: Vec<_> = header.tensors().into_iter().collect();
        infos.sort_by(|a, b| (a.1.data_offsets, &a.0).cmp(&(b.1.data_offsets, &b.0)));
        let tensor = |(name, info): (_, &TensorInfo)| {
            let element = Element::of_safetensors(info.dtype).ok_or_else(|| info.dtype.to_string());
            let layout = element.map(|it| Layout::new(it, Shape::from(&info.shape[..])));
            (name, info.data_offsets.0 as u64, layout)
        };
        Ok(Self {
            tensors: infos.into_iter().map(tensor).collect(),
            metadata: header.metadata().clone().map(FromIterator::from_iter),
        })
    }
}

pub(crate) fn read(source: &mut Source, device: &Device) -> Result<Document> {
    let header = Header::read(source)?;
    let tensors = header.tensors.into_iter().map(|(name, _, layout)| {
        let saved = (layout.map_err(Error::UnsupportedType)).and_then(|it| it.read(source, device));
        let saved = saved.map_err(|error| error.in_entry(&name))?;
        Ok((name, Document::of_node(saved)))
    });
    let mut document = Document::of_named(tensors.collect::<Result<_>>()?);
    document.metadata = header.metadata;
    Ok(document)
}

pub(crate) async fn encode(document: &Document) -> Result<Encoded> {
    let mut tensors = Vec::new();
    for (name, id) in document.named(Format::Safetensors)?.arrays {
        let Node::Tensor(saved) = &document[id] else {
            continue;
        };
        let element = saved.element();
        let Some(dtype) = element.safetensors() else {
            return Err(element.lacking_in("safetensors").in_entry(&name));
        };
        if name == METADATA {
            let problem = format!("safetensors keeps the name {METADATA} for itself");
            return Err(Error::Unrepresentable(problem));
        }
        tensors.push((Reverse(dtype), name, saved));
    }
    // The widest types go first, which aligns every tensor with no padding.
    tensors.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));

    let (mut header, mut pieces, mut end) = (serde_json::Map::new(), Vec::new(), 0);
    if let Some(metadata) = &document.metadata {
        header.insert(METADATA.into(), json!(metadata));
    }
    for (Reverse(dtype), name, saved) in tensors {
        let (data, start) = (saved.tensor.to_data().await?, end);
        end += data.bytes().len() as u64;
        let (dtype, shape) = (dtype.to_string(), saved.shape());
        let info = json!({ "dtype": dtype, "shape": shape, "data_offsets": [start, end] });
        header.insert(name, info);
        pieces.push(data);
    }
    let mut text = json!(header).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(8), b' ');
    let header = [&(text.len() as u64).to_le_bytes(), &text[..]].concat();
    pieces.insert(0, HostData::from_vec(header));
    Ok(Encoded::plain(pieces))
}
