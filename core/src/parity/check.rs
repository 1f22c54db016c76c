//! The candidate's side: follows its calls and its kernels.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use super::assess::{Precedent, assess};
use super::calls::{Annotation, Gives, Output, Outputs, ViewChain};
use super::diagnose::{Suspect, diagnose};
use super::drift::Uncertainty;
use super::fragment::{Elements, Fragment, Origin, Provenance};
use super::reference::{Counterpart, Reference};
use super::score::Score;
use super::{Blame, Call, Difference, Keys, Recording, Report, version_1};
use crate::graph::{Primitive, State, Value};
use crate::runtime::{Batch, Stored, in_host_memory, without_device};
use crate::{DType, Device, HostData, Result};

/// How many of the values inside calls keep their history, and how many bytes they may hold.
const HISTORY: (usize, usize) = (4096, 256 << 20);

pub(super) struct Check {
    reference: Reference,
    score: Score,
    /// The results that are on their way.
    expected: VecDeque<Expected>,
    calls_made: usize,
    steps: usize,
    /// The values that keep their history, oldest first, with their sizes and the sum of those.
    histories: (VecDeque<(Weak<Provenance>, usize)>, usize),
    precedent: Precedent,
    /// The greatest drift in what the program has read of its own, and may make new tensors from.
    read_drift: f64,
    /// Whether it takes more calls. Those that it has taken are still judged.
    is_following: bool,
    /// Where the runs parted. It counts only if no result before it differs.
    parting: Option<Difference>,
    suspect: Option<Suspect>,
    is_stopped: bool,
}

struct Expected {
    provenance: Arc<Provenance>,
    fragment: Fragment,
    replacement: Option<HostData>,
}

impl Check {
    pub fn new(device: &Device, recording: Recording) -> Self {
        let reference = format!("{} ({})", recording.backend(), recording.device());
        Self {
            score: Score::new(Report::new(reference, device.to_string())),
            reference: Reference::new(recording),
            expected: VecDeque::new(),
            calls_made: 0,
            steps: 0,
            histories: Default::default(),
            precedent: None,
            read_drift: 0.0,
            is_following: true,
            parting: None,
            suspect: None,
            is_stopped: false,
        }
    }

    pub fn is_running(&self) -> bool {
        !self.is_stopped
    }

    pub fn is_following(&self) -> bool {
        self.is_following && self.is_running()
    }

    pub fn stop(&mut self, reason: Option<&str>) {
        self.is_stopped = true;
        if let Some(reason) = reason {
            self.score.fall_short(reason.into());
        }
    }

    pub fn witness(&mut self, device: &Device, call: Call, results: &[Value]) -> Result<()> {
        let counterpart = match self.reference.recording.0.landmarks {
            Some(_) => Counterpart::Same(0),
            None => self.reference.follow(&call, results),
        };
        let first = match counterpart {
            Counterpart::Same(first) => first,
            Counterpart::Absent => return Ok(()),
            Counterpart::Other(instead) => {
                self.parting = Some(Difference::of_calls(&call, results.first(), instead));
                self.is_following = false;
                return Ok(());
            }
            Counterpart::Unrecorded => {
                let place = call.place();
                (self.score).fall_short(format!("the reference's budget ran out before {place}"));
                self.is_following = false;
                return Ok(());
            }
        };
        let call = Arc::new(call);
        self.calls_made += 1;
        self.steps += usize::from(call.gives == Gives::Parameters);
        for (entry, value) in (first..).zip(results) {
            let (node, views) = ViewChain::onto(value);
            if !views.is_vast() && value.shape.numel() > 0 && self.is_running() {
                let output = Output {
                    call: call.clone(),
                    call_number: self.calls_made,
                    entry,
                    views,
                };
                self.show(device, &node, output)?;
            }
        }
        Ok(())
    }

    /// Judges a result now if its elements are at hand, and otherwise when they arrive.
    fn show(&mut self, device: &Device, node: &Value, output: Output) -> Result<()> {
        Annotation::of(node).outputs().lock().add(&output);
        let is_stored = |provenance: &&Arc<Provenance>| {
            matches!(*provenance.origin.lock(), Origin::Stored { .. })
        };
        let provenance = match Annotation::of(node).provenance.get().filter(is_stored) {
            Some(provenance) => Some(provenance.clone()),
            None => without_device(node).transpose()?.map(|data| {
                let provenance = Provenance::of_host_data(node, Some(data), self.read_drift);
                if matches!(*node.state.lock(), State::Ready { .. }) {
                    Annotation::of(node)
                        .provenance
                        .get_or_init(|| provenance.clone());
                }
                provenance
            }),
        };
        match provenance.and_then(|provenance| Some((provenance.elements()?, provenance))) {
            Some((elements, provenance)) => {
                let fragment = Fragment::behind(&provenance);
                self.settle(&provenance, fragment, elements.data, &[output], None)
            }
            None if node.device == *device => {
                Annotation::of(node).outputs().lock().waiting.push(output);
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Gives each node of a batch its provenance.
    pub fn trace(&mut self, batch: &Batch) {
        let mut provenances: Vec<Arc<Provenance>> = Vec::with_capacity(batch.values.len());
        for (node, value) in batch.entries() {
            let provenance =
                Annotation::of(value)
                    .provenance
                    .get_or_init(|| match &node.primitive {
                        Primitive::Input => {
                            Provenance::of_host_data(value, in_host_memory(value), self.read_drift)
                        }
                        primitive => {
                            let inputs =
                                node.inputs.iter().map(|&input| provenances[input].clone());
                            Provenance::computed(value, primitive.clone(), inputs.collect())
                        }
                    });
            provenances.push(provenance.clone());
        }
    }

    /// Notes what a kernel has stored, and gives the reference's elements to put in its place.
    pub fn expect(&mut self, kernel: &str, results: &[Stored]) -> Result<Vec<Option<HostData>>> {
        let provenances = || {
            (results.iter()).map(|result| (result, Annotation::of(result.value).provenance.get()))
        };
        for provenance in provenances().filter_map(|(_, provenance)| provenance) {
            if let Origin::Computed { kernels, .. } = &mut *provenance.origin.lock() {
                kernels.push(kernel.into());
            }
        }
        let fetched = |(result, provenance): (&Stored, Option<&Arc<Provenance>>)| {
            let provenance = provenance.filter(|_| result.elements.is_some())?;
            Some((provenance.clone(), Fragment::behind(provenance)))
        };
        let fetched = Vec::from_iter(provenances().map(fetched));
        // An extreme must stay one of its operand's elements, and the operand may be inside a call.
        let has_extreme = self.reference.recording.keys() == Keys::Calls
            && (fetched.iter().flatten()).any(|(_, fragment)| fragment.has_extreme());
        // Only now, since a kernel's outputs use one another as computed, and not as replaced.
        // That holds too for those which are compared only later, such as a partial sum.
        if fetched.iter().any(Option::is_some) {
            let unseen = provenances().filter(|(result, _)| result.elements.is_none());
            (unseen.filter_map(|(_, provenance)| provenance)).for_each(Provenance::freeze);
        }
        let mut replacements = Vec::new();
        for result in fetched {
            let Some((provenance, fragment)) = result else {
                replacements.push(None);
                continue;
            };
            let (in_step, replacement) = self.replacement(&provenance, &fragment)?;
            let replacement =
                replacement.filter(|_| !has_extreme || !provenance.label.dtype.is_float());
            *provenance.origin.lock() = Origin::Stored {
                in_step,
                is_host_data: false,
                elements: None,
                history: None,
            };
            replacements.push(replacement.clone());
            self.expected.push_back(Expected {
                provenance,
                fragment,
                replacement,
            });
        }
        Ok(replacements)
    }

    /// Whether a value will be in step with the reference, and the reference's elements for it.
    ///
    /// A result is replaced only while all before it were. One of the reference's values among
    /// drifted ones could break what holds between them, such as a maximum being one of its row.
    /// Nothing holds between parameters, or between indices, which would send the runs apart.
    fn replacement(
        &self,
        provenance: &Provenance,
        fragment: &Fragment,
    ) -> Result<(bool, Option<HostData>)> {
        let (outputs, dtype) = (provenance.label.outputs.lock(), provenance.label.dtype);
        let held =
            (outputs.whole.as_ref()).and_then(|it| Some((it, self.reference.digest(it.entry)?)));
        let Some((output, digest)) = held else {
            return Ok((fragment.in_step, None));
        };
        let mut calls = outputs.waiting.iter().map(|output| &output.call);
        let stands_alone = !(dtype.is_float() || dtype == DType::Bool)
            || calls.any(|call| call.gives == Gives::Parameters);
        let whole = (fragment.in_step || stands_alone).then(|| digest.whole(dtype));
        let whole = whole.flatten().map(|seen| output.views.invert(seen));
        Ok((whole.is_some(), whole.transpose()?))
    }

    pub fn deliver(&mut self, got: HostData) -> Result<()> {
        let Some(expected) = self.expected.pop_front().filter(|_| self.is_running()) else {
            return Ok(());
        };
        let Expected {
            provenance,
            fragment,
            replacement,
        } = expected;
        let outputs = std::mem::take(&mut provenance.label.outputs.lock().waiting);
        self.settle(&provenance, fragment, got, &outputs, replacement)
    }

    /// Judges a stored value, and leaves in its provenance what later work needs to know.
    fn settle(
        &mut self,
        provenance: &Arc<Provenance>,
        mut fragment: Fragment,
        got: HostData,
        outputs: &[Output],
        replacement: Option<HostData>,
    ) -> Result<()> {
        if let Some(landmarks) = &self.reference.recording.0.landmarks
            && let Some(output) = outputs.iter().find(|output| output.views.covers())
            && !fragment.is_host_data()
        {
            (self.score).probe(&fragment, output, version_1::has(landmarks, &got)?);
        }
        fragment.steps = self.steps;
        let root = (&fragment, fragment.result());
        let assessment = match assess(root, got, outputs, &self.reference, &mut self.precedent)? {
            Ok(assessment) => assessment,
            Err(fault) => {
                provenance.label.outputs.lock().waiting = outputs.to_vec();
                self.suspect = Some(Suspect { fragment, fault });
                self.stop(None);
                return Ok(());
            }
        };
        if let Some(difference) = self.score.count(&fragment, &assessment) {
            self.parting = Some(difference);
            self.stop(None);
        }
        let bytes = assessment.elements.data.bytes().len();
        let is_new = fragment.parts.len() > 1;
        if let Origin::Stored {
            elements, history, ..
        } = &mut *provenance.origin.lock()
        {
            *elements = Some(replacement.map_or(assessment.elements, |data| Elements {
                data,
                exact: true,
                uncertainty: Uncertainty::default(),
            }));
            match assessment.is_measured {
                true => *history = None,
                false if is_new => *history = Some(Arc::new(fragment)),
                false => {}
            }
        }
        if is_new && !assessment.is_measured {
            self.remember(provenance, bytes);
        }
        Ok(())
    }

    /// State that no call shows, such as an optimiser's, would otherwise keep the whole run alive.
    fn remember(&mut self, provenance: &Arc<Provenance>, bytes: usize) {
        let (kept, total) = &mut self.histories;
        kept.push_back((Arc::downgrade(provenance), bytes));
        *total += bytes;
        while (kept.len() > HISTORY.0 || *total > HISTORY.1)
            && let Some((oldest, bytes)) = kept.pop_front()
        {
            *total -= bytes;
            if let Some(oldest) = oldest.upgrade()
                && let Origin::Stored { history, .. } = &mut *oldest.origin.lock()
            {
                *history = None;
            }
        }
    }

    /// What the reference had where the program has read `value`, which `views` sees of a node.
    pub fn read(
        &mut self,
        value: &Value,
        outputs: &Outputs,
        views: &ViewChain,
    ) -> Result<Option<HostData>> {
        for source in outputs.source_for(views) {
            let digest = self.reference.digest(source.entry);
            match digest.and_then(|digest| digest.whole(value.dtype)) {
                Some(seen) if source.views == *views => return Ok(Some(seen)),
                Some(seen) => return views.apply(&source.views.invert(seen)?).map(Some),
                None => {}
            }
        }
        if let Some(own) = Annotation::of(value)
            .provenance
            .get()
            .and_then(|provenance| provenance.elements())
        {
            self.read_drift = self.read_drift.max(own.uncertainty.size());
        }
        Ok(None)
    }

    /// `has_ended` says whether the program ran to its end.
    pub async fn finish(mut self, device: &Device, has_ended: bool) -> Result<Report> {
        let recording = &self.reference.recording;
        if !recording.is_complete() {
            (self.score).fall_short("the reference's budget ran out".into());
        }
        let unmade = self
            .reference
            .next_call()
            .filter(|_| has_ended && self.is_following());
        let unmade = unmade.map(|call| Difference::of_calls(&call, None, String::new()));
        let landmarks = recording.0.landmarks.as_ref();
        let stray = landmarks.and_then(|landmarks| self.score.stray(landmarks.len()));
        let difference = match self.suspect.take() {
            Some(suspect) => Some(diagnose(suspect, &self.reference, device).await?),
            None => self.parting.take().or(unmade).or(stray),
        };
        Ok(self.score.finish(difference))
    }
}

impl Difference {
    /// `instead` is what the reference did. It is empty if the candidate never made the call.
    fn of_calls(call: &Call, result: Option<&Value>, instead: String) -> Self {
        let (dtype, shape) =
            result.map_or((DType::F32, Vec::new()), |it| (it.dtype, it.shape.to_vec()));
        let instead = match instead.is_empty() {
            true => "went on to this, where the candidate had ended".into(),
            false => instead,
        };
        Self {
            reference_instead: Some(instead),
            ..Self::new(call.place(), Blame::Calls, dtype, shape)
        }
    }
}
