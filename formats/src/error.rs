//! Everything that can go wrong in reading a file.

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The file starts as no known format does.
    #[error("not a safetensors, npy or npz file")]
    UnknownFormat,
    /// The file was cut short, or its header claims more than it holds.
    #[error("the file is truncated: {part} needs {needed} bytes, but {left} are left")]
    Truncated {
        part: String,
        needed: u64,
        left: u64,
    },
    /// The file breaks its format's rules.
    #[error("the file is malformed: {0}")]
    Malformed(String),
    /// The file is sound, but its elements are of a type that tensors cannot hold.
    #[error("the element type {0} is not supported")]
    UnsupportedType(String),
    /// One tensor of several is at fault.
    #[error("{name:?}: {cause}")]
    Entry { name: String, cause: Box<Self> },
    /// The bytes could not be read, or failed an archive's checksum.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Memory ran out.
    #[error(transparent)]
    Memory(#[from] lockstep_core::Error),
}

impl Error {
    pub(crate) fn truncated(part: &str, needed: u64, left: u64) -> Self {
        let part = part.into();
        Self::Truncated { part, needed, left }
    }

    pub(crate) fn in_entry(self, name: &str) -> Self {
        let (name, cause) = (name.into(), Box::new(self));
        Self::Entry { name, cause }
    }
}
