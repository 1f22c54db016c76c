//! The reference's side: brings the elements of each call's results to its transcript.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::calls::{Annotation, Output, Outputs, ViewChain};
use super::{Call, Transcript};
use crate::graph::Value;
use crate::runtime::{Stored, without_device};
use crate::{Device, HostData, Result};

pub(super) struct Record {
    pub transcript: Transcript,
    /// The nodes whose elements are on their way.
    expected: VecDeque<Arc<Mutex<Outputs>>>,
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
            let (node, views) = ViewChain::onto(value);
            if views.is_vast() || value.shape.numel() == 0 {
                continue;
            }
            let output = Output {
                call: call.clone(),
                call_number: 0,
                entry,
                views,
            };
            let mut outputs = Annotation::of(&node).outputs().lock();
            outputs.add(&output);
            let at_hand = outputs
                .elements
                .as_ref()
                .map(|data| output.views.apply(data));
            match at_hand.or_else(|| without_device(value)) {
                Some(data) => self.transcript.fill(entry, &data?)?,
                None if node.device == *device => outputs.waiting.push(output),
                None => {}
            }
        }
        Ok(())
    }

    pub fn expect(&mut self, results: &[Stored]) {
        let fetched = results.iter().filter(|result| result.elements.is_some());
        (self.expected)
            .extend(fetched.map(|result| Annotation::of(result.value).outputs().clone()));
    }

    pub fn deliver(&mut self, data: HostData) -> Result<()> {
        let Some(outputs) = self.expected.pop_front() else {
            return Ok(());
        };
        let mut outputs = outputs.lock();
        for Output { entry, views, .. } in std::mem::take(&mut outputs.waiting) {
            self.transcript.fill(entry, &views.apply(&data)?)?;
        }
        outputs.elements = Some(data);
        Ok(())
    }

    /// What the program reads is kept whole, so that the candidate can be given the same.
    pub fn read(&mut self, outputs: &Outputs, views: &ViewChain) -> Result<()> {
        match (outputs.source_for(views).next(), &outputs.elements) {
            (Some(source), Some(data)) if self.transcript.is_complete() => {
                (self.transcript).pin(source.entry, &source.views.apply(data)?)
            }
            _ => Ok(()),
        }
    }
}
