//! Fills a recording with calls and their results, within a budget.
//!
//! Nothing is summarised until the budget is short. Each result then gets room in inverse
//! proportion to its position, since early ones have not drifted and so can be judged most finely.
//! Up to half goes on whole parameters at evenly spaced steps, which put a candidate's training
//! back on the reference's course.

use rustc_hash::FxHashMap;

use super::digest::{Digest, LEAST_BYTES, whole_size};
use super::recording::{Body, Entry, Form, Made, Where};
use super::{Call, Gives, Keys, Recording};
use crate::{DType, HostData, Result, Shape};

/// The first results all get about the same room, as if this many had come before.
const HEAD_START: u64 = 32;

/// How much a recording may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    bytes: u64,
    /// Results stay whole, whatever follows, until they take this much.
    whole: u64,
}

impl Budget {
    /// For a reference that stays in memory: 2 GiB.
    pub const LIVE: Self = Self::in_memory(2 << 30);

    /// For a file of at most about `bytes`.
    pub const fn file(bytes: u64) -> Self {
        Self { bytes, whole: 0 }
    }

    /// For a reference of at most `bytes` that is used at once. The start of the run stays whole,
    /// since nothing drifts while the candidate can be given the reference's results.
    pub const fn in_memory(bytes: u64) -> Self {
        Self {
            bytes: bytes / 8 * 5,
            whole: bytes / 8 * 3,
        }
    }
}

/// What a result may take.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claim {
    Ordinary,
    /// It is a parameter after this step, from 1.
    Parameter(u32),
    /// It stays whole.
    Pinned,
}

#[derive(Clone, Copy)]
struct Detail {
    /// An ordinary result's room is this over its position.
    level: u64,
    /// Parameters are whole after each step that this divides.
    stride: u64,
}

impl Detail {
    fn room(self, claim: Claim, position: usize) -> usize {
        match claim {
            Claim::Pinned => usize::MAX,
            Claim::Parameter(step) if u64::from(step).is_multiple_of(self.stride) => usize::MAX,
            _ => usize::try_from(self.level / (position as u64 + HEAD_START)).unwrap_or(usize::MAX),
        }
    }
}

/// A recording that is being made, of a run here or in another runtime.
pub struct Transcript {
    body: Body,
    budget: Budget,
    /// The bytes that no thinning can save, and of those the ones in digests that it may touch.
    least: u64,
    promised: u64,
    /// What those digests take now.
    loose: u64,
    detail: Detail,
    /// For each result.
    claims: Vec<Claim>,
    steps: u32,
    sites: FxHashMap<Where, u32>,
    forms: FxHashMap<Form, u32>,
    /// The first result with each type and hash of bits.
    firsts: FxHashMap<(DType, u128), u32>,
}

impl Transcript {
    /// For a run on this back end, device and driver.
    pub fn new([backend, device, driver]: [&str; 3], keys: Keys, budget: Budget) -> Self {
        let body = Body {
            backend: backend.into(),
            device: device.into(),
            driver: driver.into(),
            lockstep: env!("CARGO_PKG_VERSION").into(),
            keys,
            complete: true,
            ..Body::default()
        };
        Self {
            // The lengths of five lists may grow.
            least: encoded_size(&body) + 5 * 4,
            promised: 0,
            loose: 0,
            detail: Detail {
                level: u64::MAX,
                stride: 1,
            },
            body,
            budget,
            claims: Vec::new(),
            steps: 0,
            sites: FxHashMap::default(),
            forms: FxHashMap::default(),
            firsts: FxHashMap::default(),
        }
    }

    /// Whether it has taken every call so far.
    pub fn is_complete(&self) -> bool {
        self.body.complete
    }

    /// For a run that turns out to have used another device than it might have.
    pub fn set_device(&mut self, device: &str) {
        self.body.device = device.into();
    }

    pub(super) fn cut_short(&mut self) {
        self.body.complete = false;
    }

    /// Takes a call whose results have these types and shapes, and gives the first one's position.
    /// There is none once the budget has run out.
    pub fn call(&mut self, call: &Call, results: &[(DType, &Shape)]) -> Option<usize> {
        let site = Where::of(call);
        let forms = Vec::from_iter(
            results
                .iter()
                .map(|&(dtype, shape)| Form::new(dtype, shape)),
        );
        let new_forms = forms.iter().filter(|&form| !self.forms.contains_key(form));
        let promised: u64 = forms.iter().map(least_room).sum();
        let made = Made {
            site: self.sites.len() as u32,
            aside: call.aside,
            results: results.len() as u32,
        };
        let per_entry = encoded_size(&(self.forms.len() + forms.len())) + 1;
        let size = encoded_size(&made)
            + new_forms.map(encoded_size).sum::<u64>()
            + u64::from(!self.sites.contains_key(&site)) * encoded_size(&site)
            + per_entry * results.len() as u64
            + promised;
        self.body.complete &= self.least + size <= self.budget.bytes;
        if !self.body.complete {
            return None;
        }
        self.least += size;
        self.promised += promised;
        let site = number(&mut self.sites, &mut self.body.sites, site);
        self.body.calls.push(Made { site, ..made });
        let first = self.body.results.len();
        let claim = match call.gives {
            Gives::Parameters => {
                self.steps += 1;
                Claim::Parameter(self.steps)
            }
            Gives::Results | Gives::Gradients => Claim::Ordinary,
        };
        for form in forms {
            let form = number(&mut self.forms, &mut self.body.forms, form);
            let digest = Digest::Absent;
            self.body.results.push(Entry { form, digest });
            self.claims.push(claim);
        }
        Some(first)
    }

    /// Gives the result at `position` its elements.
    pub fn fill(&mut self, position: usize, data: &HostData) -> Result<()> {
        let size = whole_size(data.bytes().len()) as u64;
        let bits = (data.dtype(), xxhash_rust::xxh3::xxh3_128(data.bytes()));
        let first = *self.firsts.entry(bits).or_insert(position as u32);
        let digest = if first != position as u32 && size > 5 {
            let saved = size.min(LEAST_BYTES as u64) - 5;
            self.least -= saved;
            self.promised -= saved;
            Digest::Same(first)
        } else if let Some(left) = self.budget.whole.checked_sub(size) {
            self.budget.whole = left;
            self.claims[position] = Claim::Pinned;
            self.body.results[position].digest = Digest::of(data, usize::MAX)?;
            return Ok(());
        } else {
            self.budget.whole = 0;
            Digest::of(data, self.detail.room(self.claims[position], position))?
        };
        self.loose += digest.size_within(usize::MAX) as u64;
        self.body.results[position].digest = digest;
        // Thinning looks at every result, so it waits until there is much to gain.
        match self.loose > self.room_for_digests() + self.budget.bytes / 4 {
            true => self.thin(),
            false => Ok(()),
        }
    }

    /// Keeps a result whole for good, unless that takes over a quarter of what is left.
    pub fn pin(&mut self, mut position: usize, data: &HostData) -> Result<()> {
        if let Digest::Same(first) = self.body.results[position].digest {
            position = first as usize;
        }
        let size = whole_size(data.bytes().len()) as u64;
        let digest = &mut self.body.results[position].digest;
        let is_affordable = size <= (self.budget.bytes - self.least) / 4;
        if self.claims[position] == Claim::Pinned || !is_affordable || !digest.has_the_bits_of(data)
        {
            return Ok(());
        }
        self.loose -= digest.size_within(usize::MAX) as u64;
        *digest = Digest::of(data, usize::MAX)?;
        self.claims[position] = Claim::Pinned;
        let promised = size.min(LEAST_BYTES as u64);
        self.least += size - promised;
        self.promised -= promised;
        Ok(())
    }

    /// The recording, which fits the budget.
    pub fn finish(mut self) -> Result<Recording> {
        self.thin()?;
        self.body.operations = self.body.calls.len() as u64;
        Ok(Recording(self.body))
    }

    fn room_for_digests(&self) -> u64 {
        self.budget.bytes.saturating_sub(self.least) + self.promised
    }

    /// What the digests that are not pinned would take.
    fn size_at(&self, detail: Detail) -> u64 {
        let entries = self.body.results.iter().zip(&self.claims).enumerate();
        let loose = entries.filter(|(_, (_, claim))| **claim != Claim::Pinned);
        let sizes =
            loose.map(|(at, (entry, &claim))| entry.digest.size_within(detail.room(claim, at)));
        sizes.map(|size| size as u64).sum()
    }

    /// Gives up no more detail than it takes for the digests to fit.
    fn thin(&mut self) -> Result<()> {
        let room = self.room_for_digests();
        if self.loose <= room {
            return Ok(());
        }
        let mut fits = Detail {
            level: 0,
            ..self.detail
        };
        while self.size_at(fits) > (room + self.promised) / 2 && fits.stride <= self.steps.into() {
            fits.stride *= 2;
        }
        let mut too_high = self.detail.level;
        while too_high - fits.level > 1 + fits.level / 64 {
            let between = (fits.level.max(1) as f64 * too_high as f64).sqrt();
            let level = (between as u64).max(fits.level + 1);
            match self.size_at(Detail { level, ..fits }) <= room {
                true => fits.level = level,
                false => too_high = level,
            }
        }
        (self.detail, self.loose) = (fits, self.size_at(fits));
        for (position, entry) in self.body.results.iter_mut().enumerate() {
            let dtype = self.body.forms[entry.form as usize].dtype();
            (entry.digest).shrink(dtype, fits.room(self.claims[position], position))?;
        }
        Ok(())
    }
}

fn least_room(form: &Form) -> u64 {
    let bytes = form.bytes().unwrap_or(u64::MAX).min(LEAST_BYTES as u64);
    whole_size(bytes as usize).min(LEAST_BYTES) as u64
}

/// An item's position in a table, to which it is added if it is new.
fn number<T: Clone + Eq + std::hash::Hash>(
    numbers: &mut FxHashMap<T, u32>,
    table: &mut Vec<T>,
    item: T,
) -> u32 {
    *numbers.entry(item).or_insert_with_key(|item| {
        table.push(item.clone());
        table.len() as u32 - 1
    })
}

fn encoded_size(item: &impl serde::Serialize) -> u64 {
    let counter = postcard::ser_flavors::Size::default();
    postcard::serialize_with_flavor(item, counter).map_or(u64::MAX / 2, |size: usize| size as u64)
}
