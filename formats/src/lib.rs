//! Reads and writes tensor files: safetensors, numpy's npy and npz, PyTorch's checkpoints and
//! Torch7's t7. Each is read into a [`Document`], and written from one.
//!
//! A file's content decides its format, never its name. Sizes in a header are checked against the
//! bytes that follow before memory is set aside for them, and nothing in a file is ever run.

mod archive;
mod checkpoint;
mod document;
mod encoded;
mod error;
mod format;
mod npy;
mod safetensors;
mod source;
mod storage;
mod t7;

use std::io::{Read, Seek, SeekFrom};

use archive::Archive;
pub use document::{Document, Id, Mapping, Named, Node, Role, Saved, Sequence};
pub use encoded::Encoded;
pub use error::{Error, Result};
pub use format::Format;
use format::Signature;
use lockstep_core::Device;
use source::Source;
pub use storage::strided;

/// Reads a whole file, from its start. Its tensors belong to `device`, but stay in host memory
/// until they are used. numpy's values in a checkpoint belong to [`Device::cpu`].
pub fn read(mut file: impl Read + Seek, device: &Device) -> Result<(Format, Document)> {
    let len = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    let signature = Signature::read(&mut file)?;
    file.rewind()?;
    let source = &mut Source::new(&mut file, len);
    Ok(match signature {
        Signature::Safetensors => (Format::Safetensors, safetensors::read(source, device)?),
        Signature::Npy => (Format::Npy, npy::read(source, device)?),
        Signature::T7 => (Format::T7, t7::read(source, device)?),
        Signature::Zip => {
            let archive = Archive::open(file, len)?;
            match checkpoint::folder(&archive)? {
                Some(folder) => (
                    Format::Checkpoint,
                    checkpoint::read(archive, folder, device)?,
                ),
                None => (Format::Npz, npy::read_archive(archive, device)?),
            }
        }
    })
}

/// Brings a document's tensors to the host, and lays them out as a file. All that can go wrong
/// with the contents does so here, before a file is touched.
///
/// Safetensors, npy and npz hold only what [`Document::named`] finds.
pub async fn encode(document: &Document, format: Format) -> Result<Encoded> {
    if !format.is_flat() {
        document.check_repeats()?;
    }
    match format {
        Format::Safetensors => safetensors::encode(document).await,
        Format::Npy => npy::encode(document).await,
        Format::Npz => npy::encode_archive(document).await,
        Format::Checkpoint => checkpoint::encode(document).await,
        Format::T7 => t7::encode(document).await,
    }
}
