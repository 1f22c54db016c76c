//! Opens a recording of version 1.
//!
//! That version knew a result by a count of the operations inside Lockstep, which says nothing once
//! a composition has changed. So its results become landmarks with no order, which a candidate's
//! are looked for among by value. Nothing here depends on how any operation is composed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Keys;
use super::digest::reals;
use super::recording::{Body, DTYPES, dtype_number};
use super::tolerance;
use crate::{HostData, Result};

#[derive(Deserialize)]
struct OldBody {
    backend: String,
    device: String,
    driver: String,
    lockstep: String,
    operations: u64,
    complete: bool,
    notes: BTreeMap<String, ByteBuf>,
    _reads: BTreeMap<u64, ByteBuf>,
    results: Vec<OldEntry>,
}

#[derive(Deserialize)]
struct OldEntry {
    _key: (u64, bool, u32),
    _name: u8,
    dtype: u8,
    len: u64,
    digest: OldDigest,
}

#[derive(Deserialize)]
enum OldDigest {
    Whole(ByteBuf),
    /// A hash; the sums of blocks, for floats only; and samples, of which the first is the last element.
    Summary(u32, Vec<f64>, ByteBuf),
}

/// What every old entry tells of its result, and no reordering of its axes changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Landmark {
    dtype: u8,
    len: u64,
    last: f64,
    mean: Option<f64>,
}

/// `None` if the body is damaged.
pub(super) fn migrate(body: &[u8]) -> Option<Body> {
    let old: OldBody = postcard::from_bytes(body).ok()?;
    let landmarks = old.results.iter().map(OldEntry::landmark);
    let mut landmarks = landmarks.collect::<Option<Vec<_>>>()?;
    landmarks.sort_by(Landmark::order);
    Some(Body {
        backend: old.backend,
        device: old.device,
        driver: old.driver,
        lockstep: old.lockstep,
        keys: match old.notes.contains_key("script") {
            true => Keys::Calls,
            false => Keys::Operations,
        },
        operations: old.operations,
        complete: old.complete,
        notes: old.notes,
        landmarks: Some(landmarks),
        ..Body::default()
    })
}

impl OldEntry {
    fn landmark(&self) -> Option<Landmark> {
        let dtype = *DTYPES.get(usize::from(self.dtype))?;
        match &self.digest {
            OldDigest::Whole(bytes) => {
                let data = HostData::from_bytes(dtype, bytes);
                (data.len() as u64 == self.len).then(|| Landmark::of(&data).ok())?
            }
            OldDigest::Summary(_hash, sums, samples) => Some(Landmark {
                dtype: self.dtype,
                len: self.len,
                last: term(HostData::from_bytes(dtype, samples).get(0)?.to_f64()),
                mean: (!sums.is_empty()).then(|| sums.iter().sum::<f64>() / self.len as f64),
            }),
        }
    }
}

impl Landmark {
    fn of(data: &HostData) -> Result<Self> {
        let reals = reals(data)?;
        let terms = || reals.words::<f64>().iter().copied().map(term);
        Ok(Self {
            dtype: dtype_number(data.dtype()),
            len: data.len() as u64,
            last: terms().next_back().unwrap_or(0.0),
            mean: Some(terms().sum::<f64>() / data.len() as f64),
        })
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let forms = (self.dtype, self.len).cmp(&(other.dtype, other.len));
        forms.then((self.last + 0.0).total_cmp(&(other.last + 0.0)))
    }
}

/// Whether one of the sorted `landmarks` is of a result like `data`, to about four digits.
pub(super) fn has(landmarks: &[Landmark], data: &HostData) -> Result<bool> {
    let own = Landmark::of(data)?;
    let sizes = reals(data)?;
    let sizes = sizes.words::<f64>().iter().map(|&x| term(x).abs());
    let typical = sizes.sum::<f64>() / data.len() as f64;
    let slack = (typical + own.last.abs()) * (1e-4 + 4.0 * tolerance::narrowing(data.dtype()));
    let bound = |last| Landmark { last, ..own };
    let (low, high) = (bound(own.last - slack), bound(own.last + slack));
    let from = &landmarks[landmarks.partition_point(|it| it.order(&low).is_lt())..];
    let mut near = from.iter().take_while(|it| it.order(&high).is_le());
    Ok(near.any(|it| (it.mean.zip(own.mean)).is_none_or(|(a, b)| (a - b).abs() <= slack)))
}

/// As an element counted in the old sums.
fn term(element: f64) -> f64 {
    match element {
        f64::INFINITY => 5.0,
        f64::NEG_INFINITY => -7.0,
        number if number.is_nan() => 3.0,
        number => number,
    }
}
