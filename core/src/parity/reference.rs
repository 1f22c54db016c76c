//! Follows a recording call by call, as the candidate makes its own.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::recording::{Form, Made};
use super::{Call, Recording};
use crate::graph::Value;

pub(super) struct Reference {
    pub recording: Recording,
    /// The calls that are still to come, each with its first result's position: those of the run
    /// itself under `None`, and those of each statement that only prints.
    ahead: FxHashMap<Option<u32>, VecDeque<(Made, usize)>>,
}

/// What the reference did where the candidate made a call.
pub(super) enum Counterpart {
    /// The same, with its results from this position on.
    Same(usize),
    /// Nothing, and it need not have.
    Absent,
    /// Something else, in words.
    Other(String),
    /// The recording does not reach so far.
    Unrecorded,
}

impl Reference {
    pub fn new(recording: Recording) -> Self {
        let (mut ahead, mut first) = (FxHashMap::<_, VecDeque<_>>::default(), 0);
        for &made in &recording.0.calls {
            (ahead.entry(made.aside).or_default()).push_back((made, first));
            first += made.results as usize;
        }
        Self { recording, ahead }
    }

    pub fn follow(&mut self, call: &Call, results: &[Value]) -> Counterpart {
        let next = (self.ahead.get_mut(&call.aside)).and_then(VecDeque::pop_front);
        let Some((made, first)) = next else {
            return match () {
                () if call.aside.is_some() => Counterpart::Absent,
                () if !self.recording.is_complete() => Counterpart::Unrecorded,
                () => Counterpart::Other("had ended".into()),
            };
        };
        let body = &self.recording.0;
        let site = &body.sites[made.site as usize];
        if site.id != call.id {
            let other = if site.name == call.name {
                "another "
            } else {
                ""
            };
            return Counterpart::Other(format!("ran {other}{site}"));
        }
        if made.results as usize != results.len() {
            let (theirs, ours) = (made.results, results.len());
            return Counterpart::Other(format!("got {theirs} tensors from {site}, not {ours}"));
        }
        for (entry, value) in body.results[first..].iter().zip(results) {
            let theirs = &body.forms[entry.form as usize];
            let ours = Form::new(value.dtype, &value.shape);
            if *theirs != ours {
                return Counterpart::Other(format!("got {theirs} from {site}, not {ours}"));
            }
        }
        Counterpart::Same(first)
    }

    /// The next call that the candidate has yet to make.
    pub fn next_call(&self) -> Option<Call> {
        let (made, _) = self.ahead.get(&None)?.front()?;
        Some(self.recording.0.sites[made.site as usize].call())
    }

    /// What it holds of the result at `position`, which is whole or a sketch.
    pub fn digest(&self, position: usize) -> Option<&Digest> {
        match &self.recording.0.results.get(position)?.digest {
            Digest::Absent => None,
            Digest::Same(first) => self.digest(*first as usize),
            digest => Some(digest),
        }
    }
}
