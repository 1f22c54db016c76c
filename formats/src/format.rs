//! The formats, and how a file's first bytes tell them apart.

use std::fmt;
use std::io::{Read, Seek, SeekFrom};

use crate::checkpoint::legacy;
use crate::{Error, Result, gguf, npy};

/// A kind of tensor file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Named tensors after a JSON header.
    Safetensors,
    /// One numpy array, which has no name.
    Npy,
    /// A zip archive of npy files.
    Npz,
    /// What `torch.save` writes: a zip archive of a pickle and its storages.
    Checkpoint,
    /// What `torch.save` wrote before PyTorch 1.6: pickles, and then the storages. Its very first
    /// form, a tar archive, is read as one of these too.
    LegacyCheckpoint,
    /// What Torch7's `torch.save` writes in binary mode.
    T7,
    /// A model as llama.cpp keeps it. Its tensors may be quantised.
    Gguf,
}

impl Format {
    /// The format to write for a file name's extension.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match &extension.to_ascii_lowercase()[..] {
            "safetensors" => Self::Safetensors,
            "npy" => Self::Npy,
            "npz" => Self::Npz,
            "pt" | "pth" | "ckpt" | "bin" => Self::Checkpoint,
            "t7" => Self::T7,
            _ => return None,
        })
    }

    /// Whether it holds only tensors, with no containers or other values.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Safetensors | Self::Npy | Self::Npz)
    }
}

impl fmt::Display for Format {
    /// Its usual extension.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Safetensors => "safetensors",
            Self::Npy => "npy",
            Self::Npz => "npz",
            Self::Checkpoint | Self::LegacyCheckpoint => "pt",
            Self::T7 => "t7",
            Self::Gguf => "gguf",
        })
    }
}

/// What a file starts as.
pub(crate) enum Signature {
    Safetensors,
    Npy,
    Zip,
    Legacy,
    Tar,
    T7,
    Gguf,
}

impl Signature {
    /// Also gives the file's length, and leaves it at its start.
    pub fn read(file: &mut (impl Read + Seek)) -> Result<(Self, u64)> {
        let (len, mut start) = (file.seek(SeekFrom::End(0))?, Vec::new());
        file.rewind()?;
        file.by_ref().take(32).read_to_end(&mut start)?;
        file.rewind()?;
        Ok((Self::of(&start)?, len))
    }

    fn of(start: &[u8]) -> Result<Self> {
        let refuse = |what: &str| Err(Error::OtherFormat(what.into()));
        match start[..] {
            _ if start.starts_with(npy::MAGIC) => Ok(Self::Npy),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Ok(Self::Zip),
            // A header's length can start as any other format does, but its upper half is zero.
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] => Ok(Self::Safetensors),
            _ if start.starts_with(gguf::MAGIC) => Ok(Self::Gguf),
            [0..=8, 0, 0, 0, ..] => Ok(Self::T7),
            [_, _, _, _, _, _, _, _, b'{', ..] => Ok(Self::Safetensors),
            _ if start.len() < 9 => {
                let left = start.len() as u64;
                Err(Error::truncated("any tensor file's header", 9, left))
            }
            _ if start.starts_with(b"././@PaxHeader") => Ok(Self::Tar),
            [0x80, ..] if legacy::has_magic(start) => Ok(Self::Legacy),
            [0x80, 2..=5, ..] => refuse("a plain pickle, which torch.save did not write"),
            [b'1'..=b'5', b'\n', b'0'..=b'9', ..] => {
                refuse("in Torch7's text format: save it again in binary mode")
            }
            _ if start.starts_with(b"version https://git-lfs") => {
                refuse("only a Git LFS pointer: fetch the real one with `git lfs pull`")
            }
            _ => refuse("not a safetensors, npy, npz, PyTorch or Torch7 file"),
        }
    }
}
