//! The reference's side: brings the elements of each call's results to its transcript.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::calls::{Lens, Showing, Shown};
use super::{Call, Stored, Transcript};
use crate::graph::Value;
use crate::runtime::without_device;
use crate::{Device, HostData, Result};

pub(super) struct Record {
    pub transcript: Transcript,
    /// The nodes whose elements are on their way.
    expected: VecDeque<Arc<Mutex<Shown>>>,
}

impl Record {
    pub fn new(transcript: Transcript) -> Self {
        Self {
            transcript,
            expected: VecDeque::new(),
        }
    }

    pub fn witness(&mut self, device: &Device, call: Call, results: &[Value]) -> Result<()> {
        let forms = Vec::from_iter(results.iter().map(|value| (value.dtype, &value.shape)));
        let Some(first) = self.transcript.call(&call, &forms) else {
            return Ok(());
        };
        let call = Arc::new(call);
        for (entry, value) in (first..).zip(results) {
            let (node, lens) = Lens::onto(value);
            if lens.is_vast() || value.shape.numel() == 0 {
                continue;
            }
            let showing = Showing {
                call: call.clone(),
                turn: 0,
                entry,
                lens,
            };
            let mut shown = node.marks.shown().lock();
            shown.add(&showing);
            let at_hand = shown.elements.as_ref().map(|data| showing.lens.apply(data));
            match at_hand.or_else(|| without_device(value)) {
                Some(data) => self.transcript.fill(entry, &data?)?,
                None if node.device == *device => shown.waiting.push(showing),
                None => {}
            }
        }
        Ok(())
    }

    pub fn expect(&mut self, results: &[Stored]) {
        let fetched = results.iter().filter(|result| result.elements.is_some());
        (self.expected).extend(fetched.map(|result| result.value.marks.shown().clone()));
    }

    pub fn deliver(&mut self, data: HostData) -> Result<()> {
        let Some(shown) = self.expected.pop_front() else {
            return Ok(());
        };
        let mut shown = shown.lock();
        for Showing { entry, lens, .. } in std::mem::take(&mut shown.waiting) {
            self.transcript.fill(entry, &lens.apply(&data)?)?;
        }
        shown.elements = Some(data);
        Ok(())
    }

    /// What the program reads is kept whole, so that the candidate can be given the same.
    pub fn read(&mut self, shown: &Shown, lens: &Lens) -> Result<()> {
        match (shown.source_for(lens).next(), &shown.elements) {
            (Some(source), Some(data)) if self.transcript.is_complete() => {
                (self.transcript).pin(source.entry, &source.lens.apply(data)?)
            }
            _ => Ok(()),
        }
    }
}
