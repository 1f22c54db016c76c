//! npy: a header that is a Python dictionary, and then one array's elements, or for an array of
//! objects its pickle. npz is a zip of those.

use std::io::{Read, Seek};

use lockstep_core::{Device, HostData};
use py_literal::Value;

use crate::encoded::Pieces;
use crate::layout::numpy_elements;
use crate::pickle::{self, Pickle};
use crate::{Archive, Document, Element, Encoded, Error, Format, Id, Layout, Node, Result, Source};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// numpy's own limit.
const HEADER_LIMIT: u64 = 10_000;

/// The elements start at a multiple of this.
const ALIGNMENT: usize = 64;

const EXTENSION: &str = ".npy";

/// The length of the npy file that starts with this whole header, unless it holds a pickle.
pub fn npy_len(mut header: &[u8]) -> Result<Option<u64>> {
    let len = header.len() as u64;
    let source = &mut Source::new(&mut header, len);
    Ok(match Header::read(source)? {
        Header::Plain(layout) => Some(layout.bytes().saturating_add(len - source.left())),
        Header::Pickled => None,
    })
}

pub(crate) fn read(source: &mut Source, device: &Device) -> Result<Document> {
    match Header::read(source)? {
        Header::Plain(layout) => layout.read(source, device).map(Document::of_node),
        Header::Pickled => Pickle::read(source)?.into_document(),
    }
}

pub(crate) fn read_archive(
    mut archive: Archive<impl Read + Seek>,
    device: &Device,
) -> Result<Document> {
    let paths = archive.paths()?;
    if !paths.is_empty() && !paths.iter().any(|path| path.ends_with(EXTENSION)) {
        let kind = "a zip archive with neither arrays nor a checkpoint in it";
        return Err(Error::OtherFormat(kind.into()));
    }
    let array = |path: &String| Ok((name(path).into(), read_member(&mut archive, path, device)?));
    (paths.iter().map(array).collect::<Result<_>>()).map(Document::of_named)
}

/// The name of the array at this path in an archive.
pub(crate) fn name(path: &str) -> &str {
    path.strip_suffix(EXTENSION).unwrap_or(path)
}

/// As in numpy, a member that is no array is its bytes.
pub(crate) fn read_member(
    archive: &mut Archive<impl Read + Seek>,
    path: &str,
    device: &Device,
) -> Result<Document> {
    archive.read(path, |source| {
        if path.ends_with(EXTENSION) && !path.starts_with("__MACOSX/") {
            return read(source, device);
        }
        let (len, bytes) = (source.left(), source.bytes("its contents", source.left())?);
        match bytes.starts_with(MAGIC) {
            true => read(&mut Source::new(&mut &bytes[..], len), device),
            false => Ok(Document::of_node(Node::Bytes(bytes))),
        }
    })
}

/// What a header says will follow it.
pub(crate) enum Header {
    Plain(Layout),
    Pickled,
}

impl Header {
    pub fn read(source: &mut Source) -> Result<Self> {
        let [magic @ .., major, minor] = source.array::<8>("the signature")?;
        let len = match major {
            _ if magic != MAGIC => return Err(Error::malformed("it is not an npy array")),
            1 => u16::from_le_bytes(source.array("the header's length")?).into(),
            2 | 3 => u32::from_le_bytes(source.array("the header's length")?).into(),
            _ => {
                let problem = format!("npy has no version {major}.{minor}");
                return Err(Error::Malformed(problem));
            }
        };
        Self::parse(String::from_utf8_lossy(&source.header(len, HEADER_LIMIT)?).trim())
    }

    fn parse(text: &str) -> Result<Self> {
        // Only a structured type nests, and the parser's time doubles with each level.
        if text.matches(['{', '(', '[']).count() > 2 {
            let kind = if text.contains("[(") {
                "with named fields"
            } else {
                "of dates or durations"
            };
            return Err(Error::UnsupportedType(kind.into()));
        }
        // Python 2 wrote the sizes as `(2L, 3L)`.
        let Ok(Value::Dict(fields)) = text.replace("L,", ",").replace("L)", ")").parse() else {
            return Err(Error::malformed("the header is not a dictionary"));
        };
        let field = |name: &str| {
            let named = |key: &Value| key.as_string().is_some_and(|key| key == name);
            let found = fields.iter().find(|(key, _)| named(key));
            found.map(|(_, value)| value)
        };
        let invalid = |name| Error::Malformed(format!("the header has no valid '{name}'"));
        let size = |size: &Value| usize::try_from(size.as_integer()?).ok();
        let shape = field("shape").and_then(|shape| shape.as_tuple()?.iter().map(size).collect());
        let order = field("fortran_order").and_then(Value::as_boolean);
        let descr = field("descr").and_then(Value::as_string);
        let descr = descr.ok_or_else(|| invalid("descr"))?;
        let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
        if code.starts_with('O') {
            return Ok(Self::Pickled);
        }
        let unsupported = || Error::UnsupportedType(format!("{descr:?}"));
        Ok(Self::Plain(Layout {
            element: Element::of_numpy(code).ok_or_else(unsupported)?,
            big_endian: descr.starts_with('>'),
            column_major: order.ok_or_else(|| invalid("fortran_order"))?,
            shape: shape.ok_or_else(|| invalid("shape"))?,
        }))
    }
}

pub(crate) async fn encode(document: &Document) -> Result<Encoded> {
    match &document.named(Format::Npy)?.arrays[..] {
        [(_, id)] => Ok(Encoded::plain(encode_array(document, *id).await?)),
        several => Err(Error::Unrepresentable(format!(
            "an npy file holds one array, not {}: use npz",
            several.len()
        ))),
    }
}

pub(crate) async fn encode_archive(document: &Document) -> Result<Encoded> {
    let mut members = Vec::new();
    for (name, id) in document.named(Format::Npz)?.arrays {
        let pieces = encode_array(document, id).await;
        let pieces = pieces.map_err(|error| error.in_entry(&name))?;
        members.push((name + EXTENSION, pieces));
    }
    Ok(Encoded::zip(members))
}

async fn encode_array(document: &Document, id: Id) -> Result<Pieces> {
    Ok(match &document[id] {
        Node::Tensor(saved) => {
            let element = saved.element();
            let (order, code) = element.numpy()?;
            let (elements, column_major) = numpy_elements(saved).await?;
            let descr = format!("{order}{code}");
            vec![header(&descr, column_major, saved.shape()), elements]
        }
        Node::ObjectArray(shape, _) => {
            let array = Document::collect(id, |id| Ok(document[id].clone()))?;
            let program = pickle::write(&array, pickle::Dialect::Plain).await?.0;
            vec![header("|O", false, shape), HostData::from_vec(program)]
        }
        _ => return Err(Error::Unrepresentable("it is not an array".into())),
    })
}

fn header(descr: &str, column_major: bool, shape: &[usize]) -> HostData {
    let sizes = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    let comma = if shape.len() == 1 { "," } else { "" };
    let order = if column_major { "True" } else { "False" };
    let fields =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({sizes}{comma}), }}");
    let start = MAGIC.len() + 4;
    let len = (start + fields.len() + 1).next_multiple_of(ALIGNMENT) - start;
    let text = format!("{fields:0$}\n", len - 1);
    HostData::from_vec([MAGIC, &[1, 0], &(len as u16).to_le_bytes(), text.as_bytes()].concat())
}
