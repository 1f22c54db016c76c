//! Tensor files: safetensors, PyTorch's checkpoints, numpy's npy and npz, and Torch7's t7.
//!
//! A file is read as its tensors by name. Those inside a checkpoint's containers have the keys and
//! positions that lead to them, joined by dots. Its other values are left out, and nothing in it is run.
//!
//! ```
//! use lockstep::files::{self, Tensors};
//! use lockstep::{Device, Tensor};
//!
//! let device = Device::cpu();
//! let bias = Tensor::from_vec(vec![1.0f32, 2.0], [2], &device)?;
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("model.safetensors");
//! files::save_blocking(&path, &Tensors::from([("bias".into(), bias)]))?;
//!
//! let loaded = files::load(&path, &device)?;
//! assert_eq!(loaded["bias"].to_vec_blocking::<f32>()?, [1.0, 2.0]);
//! # Ok::<(), files::Error>(())
//! ```

use std::collections::BTreeMap;
use std::io::{Read, Seek, Write};

use lockstep_formats::{Document, Encoded, Node};
pub use lockstep_formats::{Error, Format, Result};

use crate::{Device, Tensor};

/// Tensors by name.
pub type Tensors = BTreeMap<String, Tensor>;

/// Reads a file of any format, which its contents tell. In a browser, give it a
/// [`Cursor`](std::io::Cursor) over the bytes.
///
/// An npy file's one array is called `tensor`. An element type that tensors lack becomes a wider one,
/// or is refused if there is none.
pub fn read(file: impl Read + Seek, device: &Device) -> Result<Tensors> {
    let (_, document) = lockstep_formats::read(file, device)?;
    let mut tensors = Tensors::new();
    for (name, id) in document.named(Format::Safetensors)?.arrays {
        let Node::Tensor(saved) = &document[id] else {
            continue;
        };
        let mut tensor = saved.values()?;
        if let Some(element) = &saved.foreign
            && element.widen(&saved.tensor)?.is_none()
        {
            let cause = Error::UnsupportedType(element.to_string()).into();
            return Err(Error::Entry { name, cause });
        }
        // A checkpoint's numpy arrays come on the CPU interpreter, which never has to wait.
        if tensor.device() != device {
            tensor = ready(tensor.to_device(device))?;
        }
        tensors.insert(name, tensor);
    }
    Ok(tensors)
}

fn ready(moving: impl Future<Output = crate::Result<Tensor>>) -> Result<Tensor> {
    use std::task::{Context, Poll, Waker};
    match std::pin::pin!(moving).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(moved) => Ok(moved?),
        Poll::Pending => Err(std::io::Error::from(std::io::ErrorKind::WouldBlock).into()),
    }
}

/// Writes `tensors` in `format`. A checkpoint or a t7 file then holds one dictionary.
pub async fn write(mut file: impl Write, tensors: &Tensors, format: Format) -> Result<()> {
    Ok(encode(tensors, format).await?.write(&mut file)?)
}

async fn encode(tensors: &Tensors, format: Format) -> Result<Encoded> {
    let mut nodes = vec![Node::Dict((1..=2 * tensors.len()).collect())];
    for (name, tensor) in tensors {
        nodes.extend([
            Node::Str(name.clone()),
            Node::Tensor(Box::new(tensor.detach().into())),
        ]);
    }
    let document = Document::collect(0, |id| Ok(std::mem::replace(&mut nodes[id], Node::None)))?;
    lockstep_formats::encode(&document, format).await
}

#[cfg(not(target_arch = "wasm32"))]
pub use disk::{load, save, save_blocking};

#[cfg(not(target_arch = "wasm32"))]
mod disk {
    use std::fs::File;
    use std::io::{self, BufReader};
    use std::path::Path;

    use super::{Device, Error, Format, Result, Tensors, encode, read};

    /// [`read`] from the file at `path`.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Tensors> {
        let file = File::open(&path).map_err(|error| naming(path.as_ref(), &error))?;
        read(BufReader::new(file), device)
    }

    /// Writes `tensors` in the format that the extension of `path` stands for. An earlier file is
    /// replaced in one step, and is as it was if this fails.
    pub async fn save(path: impl AsRef<Path>, tensors: &Tensors) -> Result<()> {
        let path = path.as_ref();
        let format = (path.extension()).and_then(|it| Format::of_extension(it.to_str()?));
        let format = format.ok_or_else(|| {
            let (path, known) = (path.display(), ".safetensors, .pt, .npz, .npy or .t7");
            Error::Unrepresentable(format!("{path} must end in {known}"))
        })?;
        let encoded = encode(tensors, format).await?;
        let replaced = lockstep_formats::replace_file(path, &|file| encoded.write(file));
        replaced.map_err(|error| naming(path, &error))
    }

    /// [`save`], blocking this thread.
    pub fn save_blocking(path: impl AsRef<Path>, tensors: &Tensors) -> Result<()> {
        pollster::block_on(save(path, tensors))
    }

    fn naming(path: &Path, error: &io::Error) -> Error {
        io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
    }
}
