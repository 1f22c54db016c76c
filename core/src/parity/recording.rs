//! A reference run, and the file that carries it. `docs/parity.md` describes the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::digest::{Digest, hash};
use super::keys::Key;
use crate::{DType, Operation};

const MAGIC: &[u8; 8] = b"LOCKSTEP";
const VERSION: u32 = 1;
/// The magic, the version, the body's length and the body's hash.
const HEADER_BYTES: usize = 8 + 4 + 8 + 4;
/// The name of the note that holds [`Recording::seed`].
const SEED: &str = "seed";

/// Element types by their number in a file, which must never change.
const DTYPES: [DType; 10] = {
    use DType::*;
    [Bool, U8, I8, I16, I32, I64, F16, BF16, F32, F64]
};

/// What a device computed for a program, to hold another device to.
#[derive(Clone, PartialEq)]
pub struct Recording(pub(super) Body);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Body {
    pub backend: String,
    pub device: String,
    pub driver: String,
    pub lockstep: String,
    /// How many operations had results, up to where the recording ends.
    pub operations: u64,
    /// Whether it reaches the end of the run.
    pub complete: bool,
    pub notes: BTreeMap<String, serde_bytes::ByteBuf>,
    /// What the program read, by the read's number, from 1.
    pub reads: BTreeMap<u64, serde_bytes::ByteBuf>,
    pub results: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub key: Key,
    pub signature: Signature,
    pub digest: Digest,
}

/// Enough about a result to notice that two runs have taken different paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Signature {
    name: u8,
    dtype: u8,
    len: u64,
}

impl Signature {
    pub fn new(operation: &Operation, dtype: DType, len: usize) -> Self {
        let number = DTYPES.iter().position(|&known| known == dtype);
        Self {
            name: hash(operation.name().as_bytes()) as u8,
            dtype: number.map_or(u8::MAX, |number| number as u8),
            len: len as u64,
        }
    }
}

impl Entry {
    fn is_consistent(&self) -> bool {
        let Some(dtype) = DTYPES.get(usize::from(self.signature.dtype)) else {
            return false;
        };
        let (size, len) = (dtype.size(), self.signature.len);
        match &self.digest {
            Digest::Whole(bytes) => len.checked_mul(size as u64) == Some(bytes.len() as u64),
            Digest::Summary { sums, samples, .. } => {
                samples.len().is_multiple_of(size)
                    && sums.len().max(samples.len() / size) as u64 <= len
            }
        }
    }
}

/// Why bytes are not a recording that this release can use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum RecordingError {
    /// It does not begin as one.
    #[error("it is not a Lockstep recording")]
    NotARecording,
    /// A later release wrote it.
    #[error(
        "its format, version {version}, is newer than this Lockstep's, version {VERSION}: update Lockstep"
    )]
    NewerFormat { version: u32 },
    /// It ends early.
    #[error("it is truncated: it has {found} bytes, and should have at least {expected}")]
    Truncated { found: u64, expected: u64 },
    /// Its contents have changed since it was written.
    #[error("it is damaged: its contents do not match its header")]
    Damaged,
}

impl Recording {
    /// Reads what [`Recording::to_bytes`] wrote, in this release or any earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RecordingError> {
        fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
            let (field, after) = rest.split_first_chunk()?;
            *rest = after;
            Some(*field)
        }
        if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(RecordingError::NotARecording);
        }
        let truncated = |body: u64| RecordingError::Truncated {
            found: bytes.len() as u64,
            expected: body.saturating_add(HEADER_BYTES as u64),
        };
        let mut rest = bytes.get(MAGIC.len()..).unwrap_or_default();
        match u32::from_le_bytes(take(&mut rest).ok_or(truncated(0))?) {
            VERSION => {}
            0 => return Err(RecordingError::Damaged),
            version => return Err(RecordingError::NewerFormat { version }),
        }
        let length = u64::from_le_bytes(take(&mut rest).ok_or(truncated(0))?);
        let checksum = u32::from_le_bytes(take(&mut rest).ok_or(truncated(length))?);
        if (rest.len() as u64) < length {
            return Err(truncated(length));
        }
        let intact = rest.len() as u64 == length && hash(rest) == checksum;
        let body = intact
            .then(|| postcard::from_bytes::<Body>(rest).ok())
            .flatten();
        let body = body.filter(|body| body.results.iter().all(Entry::is_consistent));
        body.map(Self).ok_or(RecordingError::Damaged)
    }

    /// The contents of a recording file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_allocvec(&self.0);
        let body = body.unwrap_or_else(|_| unreachable!("every field has a known length"));
        let (length, checksum) = ((body.len() as u64).to_le_bytes(), hash(&body).to_le_bytes());
        [MAGIC, &VERSION.to_le_bytes()[..], &length, &checksum, &body].concat()
    }

    /// The back end that ran it, such as `cuda`.
    pub fn backend(&self) -> &str {
        &self.0.backend
    }

    /// The hardware that ran it.
    pub fn device(&self) -> &str {
        &self.0.device
    }

    /// That hardware's driver.
    pub fn driver(&self) -> &str {
        &self.0.driver
    }

    /// The version of Lockstep that made it.
    pub fn lockstep_version(&self) -> &str {
        &self.0.lockstep
    }

    /// How many operations it covers.
    pub fn operations(&self) -> u64 {
        self.0.operations
    }

    /// Whether it reaches the end of the run, and was not cut short by its budget.
    pub fn is_complete(&self) -> bool {
        self.0.complete
    }

    /// The number from which the run's generators were seeded, unless the program seeded them.
    /// The first release kept none.
    #[doc(hidden)]
    pub fn seed(&self) -> Option<u64> {
        Some(u64::from_le_bytes(self.note(SEED)?.try_into().ok()?))
    }

    pub(super) fn set_seed(&mut self, seed: u64) {
        self.set_note(SEED, seed.to_le_bytes().into());
    }

    /// What was attached under `name`.
    #[doc(hidden)]
    pub fn note(&self, name: &str) -> Option<&[u8]> {
        self.0.notes.get(name).map(|note| &note[..])
    }

    /// Attaches a fact about the run that tensors do not show, such as its script's hash.
    #[doc(hidden)]
    pub fn set_note(&mut self, name: &str, contents: Vec<u8>) {
        self.0.notes.insert(name.into(), contents.into());
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Recording({} operations on {})",
            self.0.operations, self.0.device
        )
    }
}
