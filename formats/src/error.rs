//! Everything that can go wrong in reading or writing a file.

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The file is in none of the formats that can be read.
    #[error("the file is {0}")]
    OtherFormat(String),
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
    /// The file is sound, but its elements are of a type that cannot be held.
    #[error("the element type {0} is not supported")]
    UnsupportedType(String),
    /// The file is sound, but holds something that is not plain data.
    #[error("the file holds {0}, and only tensors and plain data can be loaded")]
    NotData(String),
    /// The file may be sound, but it is past one of the limits in `docs/limits.md`.
    #[error("{part} takes {bytes} bytes, and the limit is {limit}")]
    TooLarge {
        part: String,
        bytes: u64,
        limit: u64,
    },
    /// The contents have no form in a document, or in the format that was asked for.
    #[error("{0}")]
    Unrepresentable(String),
    /// One tensor of several is at fault.
    #[error("{name:?}: {cause}")]
    Entry { name: String, cause: Box<Self> },
    /// The bytes could not be read, or failed an archive's checksum.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Memory ran out, a shape is too large, or a tensor could not be computed.
    #[error(transparent)]
    Tensor(#[from] lockstep_core::Error),
}

impl Error {
    pub(crate) fn truncated(part: &str, needed: u64, left: u64) -> Self {
        let part = part.into();
        Self::Truncated { part, needed, left }
    }

    pub(crate) fn check_size(part: &str, bytes: u64, limit: u64) -> Result<()> {
        match bytes <= limit {
            true => Ok(()),
            false => Err(Self::TooLarge {
                part: part.into(),
                bytes,
                limit,
            }),
        }
    }

    pub(crate) fn malformed(problem: impl Into<String>) -> Self {
        Self::Malformed(problem.into())
    }

    pub(crate) fn in_entry(self, name: &str) -> Self {
        let (name, cause) = (name.into(), Box::new(self));
        Self::Entry { name, cause }
    }
}
