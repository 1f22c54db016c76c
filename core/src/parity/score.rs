//! Keeps a comparison's counts, and notices what only a run of results can show.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::assess::{Assessment, Measure};
use super::calls::{Gives, Output};
use super::fragment::{Fragment, Source};
use super::judge::Verdict;
use super::{Blame, Difference, Place, Report, Worst};

/// Drift is large when most of this many results in a row are further than [`LARGE`] from the
/// reference's. One alone may be a small difference of large numbers, and gradients often are.
const WINDOW: usize = 32;
const LARGE: f64 = 0.1;
/// How many of a run's first results decide whether it is the one that some landmarks are of.
const PROBES: usize = 100;

pub(super) struct Score {
    pub report: Report,
    /// The calls that a compared result was made by.
    covered: FxHashSet<usize>,
    /// For each of the latest results, the difference that it would be if its drift is large.
    latest: VecDeque<Option<Difference>>,
    probes: usize,
    /// The probes that met no landmark.
    strays: Vec<Difference>,
}

impl Score {
    pub fn new(report: Report) -> Self {
        Self {
            report,
            covered: FxHashSet::default(),
            latest: VecDeque::new(),
            probes: 0,
            strays: Vec::new(),
        }
    }

    /// The first reason stands.
    pub fn fall_short(&mut self, reason: String) {
        self.report.incomplete_because.get_or_insert(reason);
    }

    /// Counts a value that is no fault by itself. Gives a difference if drift has grown large.
    pub fn count(&mut self, fragment: &Fragment, assessment: &Assessment) -> Option<Difference> {
        let label = &fragment.parts[fragment.result()].label;
        let place = || Place::of(&label.operation);
        match assessment.verdict {
            Verdict::Close(size) => Worst::raise(&mut self.report.worst_error, size, place),
            Verdict::NearTie => self.report.near_ties += 1,
            Verdict::Unknown => {
                let place = place();
                self.fall_short(format!(
                    "an input of {place} was computed before the check, or on another thread"
                ));
                return None;
            }
            Verdict::Differs(_) => unreachable!("that is a fault"),
        }
        for measure in &assessment.measures {
            let Measure { output, .. } = measure;
            self.cover(fragment, output);
            let place = || output.call.place();
            if measure.distance > measure.rounding {
                self.report.results_drifted += 1;
                Worst::raise(&mut self.report.worst_drift, measure.distance, place);
            } else if measure.distance > 0.0 {
                let size = measure.distance / measure.rounding;
                Worst::raise(&mut self.report.worst_error, size, place);
            }
            if output.call.gives == Gives::Results && label.dtype.is_float() {
                let is_large = measure.distance > LARGE && measure.inherited > LARGE / 100.0;
                self.latest.push_back(is_large.then(|| Difference {
                    distance: Some(measure.distance),
                    tolerance: LARGE,
                    inputs_had_drifted: true,
                    ..Difference::of_result(output, label.dtype, Blame::Drift)
                }));
                self.latest
                    .drain(..self.latest.len().saturating_sub(WINDOW));
            }
        }
        let mut large = self.latest.iter().flatten();
        (large.clone().count() > WINDOW / 2).then(|| large.next().cloned())?
    }

    /// Counts a result that was looked for among landmarks.
    pub fn probe(&mut self, fragment: &Fragment, output: &Output, is_found: bool) {
        self.probes += 1;
        if is_found {
            self.cover(fragment, output);
        } else if self.probes <= PROBES {
            let dtype = fragment.parts[fragment.result()].label.dtype;
            (self.strays).push(Difference::of_result(output, dtype, Blame::Operation));
        }
    }

    /// The first result that met no landmark, if most did not. A few may be new, from a composition
    /// that has changed.
    pub fn stray(&mut self, landmarks: usize) -> Option<Difference> {
        let probes = self.probes.min(PROBES);
        let beyond = probes.saturating_sub(landmarks);
        (self.strays.len() > beyond + (probes - beyond) / 2).then(|| self.strays.swap_remove(0))
    }

    fn cover(&mut self, fragment: &Fragment, output: &Output) {
        self.covered.insert(output.call_number);
        self.report.results_compared += 1;
        for part in &fragment.parts {
            if matches!(part.source, Source::Computed(..)) {
                let outputs = part.label.outputs.lock();
                let outputs = outputs.waiting.iter().chain(&outputs.latest);
                self.covered
                    .extend(outputs.map(|output| output.call_number));
            }
        }
    }

    pub fn finish(mut self, difference: Option<Difference>) -> Report {
        if difference.is_some() {
            self.report.incomplete_because =
                Some("the comparison ends at the first difference".into());
        } else if self.report.results_compared == 0 {
            self.fall_short("the program computed nothing on the device".into());
        }
        let complete = self.report.incomplete_because.is_none();
        Report {
            agrees: complete,
            complete,
            operations_compared: self.covered.len() as u64,
            first_difference: difference,
            ..self.report
        }
    }
}
