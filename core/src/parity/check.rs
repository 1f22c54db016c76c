//! The candidate's side: follows its calls and its kernels.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use super::assess::{Precedent, assess};
use super::calls::{Gives, Lens, Showing, Shown};
use super::diagnose::{Suspect, diagnose};
use super::drift::Doubt;
use super::fragment::{Elements, Fragment, Origin, Shadow};
use super::reference::{Counterpart, Reference};
use super::score::Score;
use super::{Blame, Call, Difference, Keys, Recording, Report, Stored, version_1};
use crate::graph::{State, Value};
use crate::runtime::{Batch, in_host_memory, without_device};
use crate::{DType, Device, HostData, Result};

/// How many of the values inside calls keep their history, and how many bytes they may hold.
const HISTORY: (usize, usize) = (4096, 256 << 20);

pub(super) struct Check {
    reference: Reference,
    score: Score,
    /// The results that are on their way.
    expected: VecDeque<Expected>,
    turns: usize,
    steps: usize,
    /// The values that keep their history, oldest first, with their sizes and the sum of those.
    histories: (VecDeque<(Weak<Shadow>, usize)>, usize),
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
    shadow: Arc<Shadow>,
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
            turns: 0,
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
        self.turns += 1;
        self.steps += usize::from(call.gives == Gives::Parameters);
        for (entry, value) in (first..).zip(results) {
            let (node, lens) = Lens::onto(value);
            if !lens.is_vast() && value.shape.numel() > 0 && self.is_running() {
                let showing = Showing {
                    call: call.clone(),
                    turn: self.turns,
                    entry,
                    lens,
                };
                self.show(device, &node, showing)?;
            }
        }
        Ok(())
    }

    /// Judges a result now if its elements are at hand, and otherwise when they arrive.
    fn show(&mut self, device: &Device, node: &Value, showing: Showing) -> Result<()> {
        node.marks.shown().lock().add(&showing);
        let is_stored =
            |shadow: &&Arc<Shadow>| matches!(*shadow.origin.lock(), Origin::Stored { .. });
        let shadow = match node.marks.shadow.get().filter(is_stored) {
            Some(shadow) => Some(shadow.clone()),
            None => without_device(node).transpose()?.map(|data| {
                let shadow = Shadow::of_host_data(node, Some(data), self.read_drift);
                if matches!(*node.state.lock(), State::Ready { .. }) {
                    node.marks.shadow.get_or_init(|| shadow.clone());
                }
                shadow
            }),
        };
        match shadow.and_then(|shadow| Some((shadow.elements()?, shadow))) {
            Some((elements, shadow)) => {
                let fragment = Fragment::behind(&shadow);
                self.settle(&shadow, fragment, elements.data, &[showing], None)
            }
            None if node.device == *device => {
                node.marks.shown().lock().waiting.push(showing);
                Ok(())
            }
            None => Ok(()),
        }
    }

    /// Gives each node of a batch its double.
    pub fn shadow(&mut self, batch: &Batch) {
        let mut shadows: Vec<Arc<Shadow>> = Vec::with_capacity(batch.entries.len());
        for entry in &batch.entries {
            let value = &entry.value;
            let shadow = value.marks.shadow.get_or_init(|| match &entry.primitive {
                Some(primitive) => {
                    let inputs = entry.inputs.iter().map(|&input| shadows[input].clone());
                    Shadow::computed(value, primitive.clone(), inputs.collect())
                }
                None => Shadow::of_host_data(value, in_host_memory(value), self.read_drift),
            });
            shadows.push(shadow.clone());
        }
    }

    /// Notes what a kernel has stored, and gives the reference's elements to put in its place.
    pub fn expect(&mut self, kernel: &str, results: &[Stored]) -> Result<Vec<Option<HostData>>> {
        let shadows = || (results.iter()).map(|result| (result, result.value.marks.shadow.get()));
        for shadow in shadows().filter_map(|(_, shadow)| shadow) {
            if let Origin::Computed { kernels, .. } = &mut *shadow.origin.lock() {
                kernels.push(kernel.into());
            }
        }
        let fetched = |(result, shadow): (&Stored, Option<&Arc<Shadow>>)| {
            let shadow = shadow.filter(|_| result.elements.is_some())?;
            Some((shadow.clone(), Fragment::behind(shadow)))
        };
        let fetched = Vec::from_iter(shadows().map(fetched));
        // An extreme must stay one of its operand's elements, and the operand may be inside a call.
        let has_extreme = self.reference.recording.keys() == Keys::Calls
            && (fetched.iter().flatten()).any(|(_, fragment)| fragment.has_extreme());
        // Only now, since a kernel's outputs use one another as computed, and not as replaced.
        // That holds too for those which are compared only later, such as a partial sum.
        if fetched.iter().any(Option::is_some) {
            let unseen = shadows().filter(|(result, _)| result.elements.is_none());
            (unseen.filter_map(|(_, shadow)| shadow)).for_each(Shadow::freeze);
        }
        let mut replacements = Vec::new();
        for result in fetched {
            let Some((shadow, fragment)) = result else {
                replacements.push(None);
                continue;
            };
            let (in_step, replacement) = self.replacement(&shadow, &fragment)?;
            let replacement =
                replacement.filter(|_| !has_extreme || !shadow.label.dtype.is_float());
            *shadow.origin.lock() = Origin::Stored {
                in_step,
                is_host_data: false,
                elements: None,
                history: None,
            };
            replacements.push(replacement.clone());
            self.expected.push_back(Expected {
                shadow,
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
        shadow: &Shadow,
        fragment: &Fragment,
    ) -> Result<(bool, Option<HostData>)> {
        let (shown, dtype) = (shadow.label.shown.lock(), shadow.label.dtype);
        let held =
            (shown.whole.as_ref()).and_then(|it| Some((it, self.reference.digest(it.entry)?)));
        let Some((showing, digest)) = held else {
            return Ok((fragment.in_step, None));
        };
        let mut calls = shown.waiting.iter().map(|showing| &showing.call);
        let stands_alone = !(dtype.is_float() || dtype == DType::Bool)
            || calls.any(|call| call.gives == Gives::Parameters);
        let whole = (fragment.in_step || stands_alone).then(|| digest.whole(dtype));
        let whole = whole.flatten().map(|seen| showing.lens.invert(seen));
        Ok((whole.is_some(), whole.transpose()?))
    }

    pub fn deliver(&mut self, got: HostData) -> Result<()> {
        let Some(expected) = self.expected.pop_front().filter(|_| self.is_running()) else {
            return Ok(());
        };
        let Expected {
            shadow,
            fragment,
            replacement,
        } = expected;
        let showings = std::mem::take(&mut shadow.label.shown.lock().waiting);
        self.settle(&shadow, fragment, got, &showings, replacement)
    }

    /// Judges a stored value, and leaves in its shadow what later work needs to know.
    fn settle(
        &mut self,
        shadow: &Arc<Shadow>,
        mut fragment: Fragment,
        got: HostData,
        showings: &[Showing],
        replacement: Option<HostData>,
    ) -> Result<()> {
        if let Some(landmarks) = &self.reference.recording.0.landmarks
            && let Some(showing) = showings.iter().find(|showing| showing.lens.covers())
            && !fragment.is_host_data()
        {
            (self.score).probe(&fragment, showing, version_1::has(landmarks, &got)?);
        }
        fragment.steps = self.steps;
        let root = (&fragment, fragment.result());
        let assessment = match assess(root, got, showings, &self.reference, &mut self.precedent)? {
            Ok(assessment) => assessment,
            Err(fault) => {
                shadow.label.shown.lock().waiting = showings.to_vec();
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
        } = &mut *shadow.origin.lock()
        {
            *elements = Some(replacement.map_or(assessment.elements, |data| Elements {
                data,
                exact: true,
                doubt: Doubt::default(),
            }));
            match assessment.is_measured {
                true => *history = None,
                false if is_new => *history = Some(Arc::new(fragment)),
                false => {}
            }
        }
        if is_new && !assessment.is_measured {
            self.remember(shadow, bytes);
        }
        Ok(())
    }

    /// State that no call shows, such as an optimiser's, would otherwise keep the whole run alive.
    fn remember(&mut self, shadow: &Arc<Shadow>, bytes: usize) {
        let (kept, total) = &mut self.histories;
        kept.push_back((Arc::downgrade(shadow), bytes));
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

    /// What the reference had where the program has read `value`, which `lens` sees of a node.
    pub fn read(&mut self, value: &Value, shown: &Shown, lens: &Lens) -> Result<Option<HostData>> {
        for source in shown.source_for(lens) {
            let digest = self.reference.digest(source.entry);
            match digest.and_then(|digest| digest.whole(value.dtype)) {
                Some(seen) if source.lens == *lens => return Ok(Some(seen)),
                Some(seen) => return lens.apply(&source.lens.invert(seen)?).map(Some),
                None => {}
            }
        }
        if let Some(own) = value
            .marks
            .shadow
            .get()
            .and_then(|shadow| shadow.elements())
        {
            self.read_drift = self.read_drift.max(own.doubt.size());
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
