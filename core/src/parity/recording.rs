//! A reference run, and the file that carries it. `docs/parity.md` describes the format.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::digest::{Digest, hash};
use super::version_1::{self, Landmark};
use super::{Call, Gives, Keys};
use crate::{DType, HostData, Shape, Site};

const MAGIC: &[u8; 8] = b"LOCKSTEP";
const VERSION: u32 = 2;
/// The magic, the version, the body's length and the body's hash.
const HEADER_BYTES: usize = 8 + 4 + 8 + 4;
/// The name of the note that holds [`Recording::seed`].
const SEED: &str = "seed";

/// Element types by their number in a file, which must never change.
pub(super) const DTYPES: [DType; 10] = {
    use DType::*;
    [Bool, U8, I8, I16, I32, I64, F16, BF16, F32, F64]
};

pub(super) fn dtype_number(dtype: DType) -> u8 {
    let number = DTYPES.iter().position(|&known| known == dtype);
    number.map_or(u8::MAX, |number| number as u8)
}

/// What a device computed for a program, to hold another device to.
#[derive(Clone, PartialEq)]
pub struct Recording(pub(super) Body);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Body {
    pub backend: String,
    pub device: String,
    pub driver: String,
    pub lockstep: String,
    pub keys: Keys,
    /// How many calls it covers.
    pub operations: u64,
    /// Whether it reaches the end of the run.
    pub complete: bool,
    pub notes: BTreeMap<String, serde_bytes::ByteBuf>,
    pub sites: Vec<Where>,
    pub forms: Vec<Form>,
    pub calls: Vec<Made>,
    /// Those of each call in turn.
    pub results: Vec<Entry>,
    /// In place of calls and results, if it was made in version 1.
    pub landmarks: Option<Vec<Landmark>>,
}

/// A place in the user's code that makes calls. Only `id` is compared: the rest is for messages.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Where {
    pub id: u32,
    pub name: String,
    /// With no folder, which would tell of the machine.
    file: String,
    line: u32,
}

/// A result's type and shape.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Form {
    dtype: u8,
    shape: Vec<u64>,
}

/// A call that was made.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Made {
    pub site: u32,
    pub aside: Option<u32>,
    pub results: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub form: u32,
    pub digest: Digest,
}

impl Where {
    pub fn of(call: &Call) -> Self {
        let file = call.site.file().rsplit(['/', '\\']).next();
        Self {
            id: call.id,
            name: call.name.into(),
            file: file.unwrap_or_default().into(),
            line: call.site.line(),
        }
    }

    pub fn call(&self) -> Call {
        Call {
            id: self.id,
            name: Call::name(&self.name),
            site: Site::script(self.file.as_str().into(), self.line),
            gives: match self.id == Call::backward().id {
                true => Gives::Gradients,
                false => Gives::Results,
            },
            aside: None,
        }
    }
}

impl fmt::Display for Where {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}:{}", self.name, self.file, self.line)
    }
}

impl Form {
    pub fn new(dtype: DType, shape: &Shape) -> Self {
        Self {
            dtype: dtype_number(dtype),
            shape: shape.iter().map(|&size| size as u64).collect(),
        }
    }

    pub fn dtype(&self) -> DType {
        DTYPES[usize::from(self.dtype)]
    }

    /// What its elements take, if that can be counted.
    pub fn bytes(&self) -> Option<u64> {
        let size = self.dtype().size() as u64;
        self.shape.iter().copied().try_fold(size, u64::checked_mul)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.dtype(), self.shape)
    }
}

impl Body {
    /// Whether every position is within its table, and every digest fits its result.
    fn is_consistent(&self) -> bool {
        let form = |entry: &Entry| self.forms.get(entry.form as usize);
        let size = |entry: &Entry| form(entry).map(|form| (form.dtype, form.bytes()));
        let fits = |entry: &Entry| match &entry.digest {
            _ if form(entry).is_none() => false,
            Digest::Absent => true,
            Digest::Same(first) => self.results.get(*first as usize).is_some_and(|first| {
                !matches!(first.digest, Digest::Same(_)) && size(first) == size(entry)
            }),
            Digest::Whole(bytes) => form(entry).and_then(Form::bytes) == Some(bytes.len() as u64),
            Digest::Sketch { buckets, .. } => {
                buckets.len().is_power_of_two() && buckets.iter().all(|sum| sum.is_finite())
            }
        };
        let results = self.calls.iter().map(|made| u64::from(made.results));
        (self.forms.iter()).all(|form| usize::from(form.dtype) < DTYPES.len())
            && (self.calls.iter()).all(|made| (made.site as usize) < self.sites.len())
            && results.sum::<u64>() == self.results.len() as u64
            && self.results.iter().all(fits)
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
        let decode: fn(&[u8]) -> _ = match u32::from_le_bytes(take(&mut rest).ok_or(truncated(0))?)
        {
            VERSION => |body| postcard::from_bytes(body).ok(),
            1 => version_1::migrate,
            0 => return Err(RecordingError::Damaged),
            version => return Err(RecordingError::NewerFormat { version }),
        };
        let length = u64::from_le_bytes(take(&mut rest).ok_or(truncated(0))?);
        let checksum = u32::from_le_bytes(take(&mut rest).ok_or(truncated(length))?);
        if (rest.len() as u64) < length {
            return Err(truncated(length));
        }
        let intact = rest.len() as u64 == length && hash(rest) == checksum;
        let body = intact.then(|| decode(rest)).flatten();
        let body = body.filter(Body::is_consistent);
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

    /// Who said what its calls are.
    pub fn keys(&self) -> Keys {
        self.0.keys
    }

    /// Whether it was made in version 1, which does not know its results by their calls.
    pub fn has_only_landmarks(&self) -> bool {
        self.0.landmarks.is_some()
    }

    /// The elements of each result, where it holds them whole.
    #[doc(hidden)]
    pub fn results(&self) -> impl Iterator<Item = Option<HostData>> {
        self.0.results.iter().map(|entry| {
            let digest = match entry.digest {
                Digest::Same(first) => &self.0.results[first as usize].digest,
                _ => &entry.digest,
            };
            digest.whole(self.0.forms[entry.form as usize].dtype())
        })
    }

    /// The id and the file's name of each place that made calls.
    #[doc(hidden)]
    pub fn sites(&self) -> impl Iterator<Item = (u32, &str)> {
        self.0.sites.iter().map(|site| (site.id, &*site.file))
    }

    /// The number from which the run's generators were seeded, unless the program seeded them.
    /// The first release kept none.
    #[doc(hidden)]
    pub fn seed(&self) -> Option<u64> {
        Some(u64::from_le_bytes(self.note(SEED)?.try_into().ok()?))
    }

    #[doc(hidden)]
    pub fn set_seed(&mut self, seed: u64) {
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

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Recording({} operations on {})",
            self.0.operations, self.0.device
        )
    }
}
