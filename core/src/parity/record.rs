//! The reference's side: fills a recording within a budget.

use std::collections::VecDeque;

use super::digest::Digest;
use super::keys::Key;
use super::recording::{Body, Entry, Signature};
use super::{Recording, Stored};
use crate::{Device, HostData, Result};

/// A result this small takes less room whole than summarised.
const ALWAYS_WHOLE: usize = 16;
/// Sums and samples in a summary, early in the budget and late.
const POINTS: [usize; 2] = [16, 1];

/// How much a recording may hold.
///
/// Detail thins as it fills, so that a long run is still followed far: results are kept whole in
/// the first three eighths, as summaries up to a half, and as short summaries from there on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    bytes: u64,
    largest_whole: u64,
}

impl Budget {
    /// For a reference that stays in memory: 2 GiB, with results of any size whole.
    pub const LIVE: Self = Self::in_memory(2 << 30);

    /// For a file of at most about `bytes`. A result is whole if it is within a 256th of that.
    pub const fn file(bytes: u64) -> Self {
        Self {
            bytes,
            largest_whole: bytes / 256,
        }
    }

    /// For a reference of at most `bytes` that is used at once, with results of any size whole.
    pub const fn in_memory(bytes: u64) -> Self {
        Self {
            bytes,
            largest_whole: bytes,
        }
    }
}

pub(super) struct Record {
    body: Body,
    budget: Budget,
    used: u64,
    /// The results that are on their way. A view that is being read has no key.
    expected: VecDeque<Option<(Key, Signature)>>,
}

impl Record {
    pub fn new(device: &Device, budget: Budget) -> Self {
        let body = Body {
            backend: device.backend().into(),
            device: device.name().into(),
            driver: device.driver().into(),
            lockstep: env!("CARGO_PKG_VERSION").into(),
            complete: true,
            ..Body::default()
        };
        Self {
            used: encoded_size(&body),
            body,
            budget,
            expected: VecDeque::new(),
        }
    }

    pub fn has_room(&self) -> bool {
        self.body.complete
    }

    pub fn stop(&mut self) {
        self.body.complete = false;
    }

    pub fn expect(&mut self, results: &[Stored]) {
        for Stored { value, .. } in results.iter().filter(|result| result.elements.is_some()) {
            let signature = Signature::new(&value.operation, value.dtype, value.shape.numel());
            self.expected
                .push_back(value.marks.key.get().map(|&key| (key, signature)));
        }
    }

    pub fn deliver(&mut self, data: &HostData) -> Result<()> {
        let Some((key, signature)) = self
            .expected
            .pop_front()
            .flatten()
            .filter(|_| self.has_room())
        else {
            return Ok(());
        };
        let bytes = data.bytes().len();
        let eighths = |count: u64| self.budget.bytes / 8 * count;
        let affordable =
            bytes as u64 <= self.budget.largest_whole && self.used + bytes as u64 <= eighths(3);
        let digest = match bytes <= ALWAYS_WHOLE || affordable {
            true => {
                let mut whole = crate::host::allocate(bytes)?;
                whole.extend_from_slice(data.bytes());
                Digest::Whole(whole)
            }
            false => Digest::summarise(data, POINTS[usize::from(self.used > eighths(4))]),
        };
        let entry = Entry {
            key,
            signature,
            digest,
        };
        self.used += encoded_size(&entry);
        match self.used <= self.budget.bytes {
            true => self.body.results.push(entry),
            false => self.body.complete = false,
        }
        Ok(())
    }

    /// A read that would take over a quarter of what is left is not kept, and the candidate sees
    /// its own values there.
    pub fn read(&mut self, number: u64, data: &HostData) {
        let bytes = data.bytes().len() as u64 + encoded_size(&(number, data.bytes().len()));
        if self.has_room() && bytes <= self.budget.bytes.saturating_sub(self.used) / 4 {
            self.used += bytes;
            self.body.reads.insert(number, data.bytes().to_vec().into());
        }
    }

    pub fn finish(mut self, operations: u64) -> Recording {
        let last = self
            .body
            .results
            .iter()
            .map(|entry| entry.key.operation + 1)
            .max();
        self.body.operations = match self.body.complete {
            true => operations,
            false => last.unwrap_or_default(),
        };
        Recording(self.body)
    }
}

fn encoded_size(item: &impl serde::Serialize) -> u64 {
    let counter = postcard::ser_flavors::Size::default();
    postcard::serialize_with_flavor(item, counter).map_or(u64::MAX / 2, |size: usize| size as u64)
}
