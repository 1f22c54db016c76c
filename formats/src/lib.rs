//! Reads and writes tensor files: safetensors, numpy's npy and npz, PyTorch's checkpoints and
//! Torch7's t7. Each is read into a [`Document`], and written from one. A [`Catalog`] reads one
//! array, or part of one, at a time. So does [`Gguf`], from a file of llama.cpp's.
//!
//! A file's content decides its format, never its name. Sizes in a header are checked against the
//! bytes that follow before memory is set aside for them, and nothing in a file is ever run.

mod archive;
#[cfg(not(target_arch = "wasm32"))]
mod atomic;
mod catalog;
mod checkpoint;
mod document;
mod element;
mod encoded;
mod error;
mod export;
mod format;
mod gguf;
mod layout;
mod names;
mod npy;
mod pickle;
mod safetensors;
mod source;
mod storage;
mod t7;

use std::io::{Read, Seek};

use archive::Archive;
#[cfg(not(target_arch = "wasm32"))]
pub use atomic::replace_file;
pub use catalog::Catalog;
pub use document::{Document, Id, Node, Object, Role, Saved};
pub use element::Element;
pub use encoded::Encoded;
pub use error::{Error, Result};
pub use export::Export;
pub use format::Format;
use format::Signature;
pub use gguf::{Encoding, Entry, Field, Gguf, GgufWriter};
pub use layout::{Layout, Pick};
use lockstep_core::Device;
pub use names::Named;
pub use npy::npy_len;
use source::Source;
pub use storage::strided;

/// Reads a whole file, from its start. Its tensors belong to `device`, but stay in host memory
/// until they are used. numpy's values in a checkpoint belong to [`Device::cpu`].
///
/// An npy array or a legacy checkpoint may have others after it, and the file is left at its end.
pub fn read(mut file: impl Read + Seek, device: &Device) -> Result<(Format, Document)> {
    let (signature, len) = Signature::read(&mut file)?;
    let source = &mut Source::new(&mut file, len);
    Ok(match signature {
        Signature::Safetensors => (Format::Safetensors, safetensors::read(source, device)?),
        Signature::Npy => (Format::Npy, npy::read(source, device)?),
        Signature::Gguf => (Format::Gguf, gguf::read(file, device)?),
        Signature::T7 => (Format::T7, t7::read(source, device)?),
        Signature::Legacy => {
            let document = checkpoint::legacy::read(source, device)?;
            (Format::LegacyCheckpoint, document)
        }
        Signature::Tar => {
            let document = checkpoint::tar::read(file, len, device)?;
            (Format::LegacyCheckpoint, document)
        }
        Signature::Zip => {
            let archive = Archive::open(file, len)?;
            if export::folder(&archive)?.is_some() {
                let advice = "an exported program, which torch.export.load reads";
                return Err(Error::OtherFormat(advice.into()));
            }
            match checkpoint::folder(&archive)? {
                Some(folder) => (
                    Format::Checkpoint,
                    checkpoint::read(archive, &folder, device)?,
                ),
                None => (Format::Npz, npy::read_archive(archive, device)?),
            }
        }
    })
}

/// Brings a document's tensors to the host, and lays them out as a file. All that can go wrong
/// with the contents does so here, before a file is touched.
///
/// Safetensors, npy and npz hold only the arrays that [`Document::named`] finds.
pub async fn encode(document: &Document, format: Format) -> Result<Encoded> {
    match format {
        Format::Safetensors => safetensors::encode(document).await,
        Format::Npy => npy::encode(document).await,
        Format::Npz => npy::encode_archive(document).await,
        Format::Checkpoint => checkpoint::encode(document).await,
        Format::LegacyCheckpoint => checkpoint::legacy::encode(document).await,
        Format::T7 => t7::encode(document).await,
        Format::Gguf => Err(Error::Unrepresentable(
            "GGUF holds a whole model, and not just tensors".into(),
        )),
    }
}
