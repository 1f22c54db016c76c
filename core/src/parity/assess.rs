//! All that is asked of one stored value: is it right for its own inputs, and is each result that
//! it holds near enough to the reference's?

use super::calls::Output;
use super::digest::{Digest, Scale, reals};
use super::drift::{self, Uncertainty};
use super::fragment::{Elements, Fragment, Source};
use super::judge::{Mismatch, Verdict, judge};
use super::reference::Reference;
use super::{Keys, bounds};
use crate::{HostData, Result, Scalar};

/// Why a value is a difference.
pub(super) enum Fault {
    /// Element by element, against the interpreter or a reference that had the same inputs.
    Elements(Mismatch),
    /// This result is too far from the reference's.
    Distance(Output, Gap),
}

pub(super) struct Gap {
    pub distance: f64,
    /// The most that rounding was found to explain.
    pub explained: f64,
    /// The element that is farthest off, if the reference is whole, and how many are well off.
    pub worst: Option<(usize, Scalar, Scalar)>,
    pub differing: usize,
    pub drifted_inputs: bool,
}

/// How far a result was from the reference's, when that was no fault.
pub(super) struct Measure {
    pub output: Output,
    pub distance: f64,
    /// What rounding alone allows without an experiment.
    pub rounding: f64,
    pub inherited: f64,
}

pub(super) struct Assessment {
    /// Of the value's own arithmetic. It is never [`Verdict::Differs`].
    pub verdict: Verdict,
    pub measures: Vec<Measure>,
    /// What later work is to make of it.
    pub elements: Elements,
    /// Whether its distance is known, so that its history no longer matters.
    pub is_measured: bool,
}

/// The latest call that needed an experiment, and the distance that this explained. Its other
/// results come from the same work.
pub(super) type Precedent = Option<(usize, f64)>;

/// Assesses `got`, the elements of `root`, which `showings` are results of.
pub(super) fn assess(
    (fragment, root): (&Fragment, usize),
    got: HostData,
    outputs: &[Output],
    reference: &Reference,
    precedent: &mut Precedent,
) -> Result<Result<Assessment, Fault>> {
    let dtype = got.dtype();
    let mut held = Vec::new();
    for output in outputs {
        if let Some(digest) = reference.digest(output.entry) {
            held.push((output, digest, output.views.apply(&got)?));
        }
    }
    let covering = held.iter().find(|(output, ..)| output.views.covers());
    let is_identical = covering.is_some_and(|(_, digest, seen)| digest.has_the_bits_of(seen));
    // Only a reference that ran the same steps can be held to their tolerances.
    let whole = match covering {
        Some((output, digest, _))
            if !is_identical && reference.recording.keys() == Keys::Operations =>
        {
            (digest.whole(dtype).map(|seen| output.views.invert(seen))).transpose()?
        }
        _ => None,
    };
    let verdict = match &fragment.parts[root].source {
        Source::Computed(..) if !is_identical => judge(fragment, root, &got, whole.as_ref())?,
        _ => Verdict::Close(0.0),
    };
    let has_exact_inputs = fragment.has_exact_inputs(root) == Some(true);
    let is_settled = match verdict {
        Verdict::Differs(mismatch) => return Ok(Err(Fault::Elements(mismatch))),
        Verdict::Unknown => true,
        _ => whole.is_some() && has_exact_inputs,
    };

    let inherited = Uncertainty::of(fragment, root);
    let (mut uncertainty, mut is_measured, mut measures) = (inherited, false, Vec::new());
    for (output, digest, seen) in held {
        let distance = match digest.has_the_bits_of(&seen) {
            true => 0.0,
            false => {
                let lenient = excusing_overflows(digest, &seen, output, (fragment, root))?;
                let digest = lenient.as_ref().unwrap_or(digest);
                let (distance, scale) = digest.distance(&seen)?;
                // Whole numbers that differ at all are apart, however large they are.
                let distance = distance.max(f64::from(u8::from(!dtype.is_float())) * 1e-300);
                // A part may hold all of the drift that was measured over the whole.
                let share = output.views.narrowing().sqrt();
                let earlier =
                    precedent.filter(|&(call_number, _)| call_number == output.call_number);
                let allowed =
                    (share * inherited.allowance(dtype)).max(earlier.map_or(0.0, |it| it.1));
                if distance > allowed && !is_settled {
                    let reach = |other: &HostData| {
                        let moved = scale.distance(&output.views.apply(other)?, &seen)?;
                        Ok(2.0 * share * moved)
                    };
                    let explained = drift::experiment(fragment, root, distance, reach)?;
                    if explained < distance {
                        let gap = Gap {
                            drifted_inputs: inherited.drift > 0.0,
                            ..Gap::find(digest, &seen, scale, distance, explained.max(allowed))?
                        };
                        return Ok(Err(Fault::Distance(output.clone(), gap)));
                    }
                    *precedent = Some((output.call_number, explained.min(4.0 * distance)));
                }
                distance
            }
        };
        if output.views.covers() {
            // A small sketch may well underestimate.
            let is_estimate = distance > 0.0 && matches!(digest, Digest::Sketch { .. });
            let least = f64::from(u8::from(is_estimate)) * inherited.drift / 4.0;
            (uncertainty, is_measured) = (Uncertainty::measured(distance.max(least)), true);
        }
        measures.push(Measure {
            output: output.clone(),
            distance: if is_settled { 0.0 } else { distance },
            rounding: inherited.by_rounding(dtype),
            inherited: inherited.drift,
        });
    }
    let is_input = !matches!(fragment.parts[root].source, Source::Computed(..));
    Ok(Ok(Assessment {
        verdict,
        measures,
        elements: Elements {
            data: got,
            exact: is_identical || (is_input && has_exact_inputs && !is_measured),
            uncertainty,
        },
        is_measured,
    }))
}

/// `digest`, with the candidate's elements wherever one side has an infinity or a NaN that the other
/// may rightly lack: one keeps a product wider, or skips a hidden score. Only the bounds know that.
fn excusing_overflows(
    digest: &Digest,
    seen: &HostData,
    output: &Output,
    (fragment, root): (&Fragment, usize),
) -> Result<Option<Digest>> {
    /// Over more work than about one operator's, bounds allow anything.
    const MOST_PARTS: usize = 256;
    let Some(wanted) = digest.whole(seen.dtype()) else {
        return Ok(None);
    };
    let (ours, theirs) = (reals(seen)?, reals(&wanted)?);
    let pairs = ours.words::<f64>().iter().zip(theirs.words::<f64>());
    let apart = pairs.map(|(&x, &y)| bounds::distance(x, y).is_infinite());
    let apart = Vec::from_iter(apart.enumerate().filter_map(|(at, is)| is.then_some(at)));
    let history = (!apart.is_empty()).then(|| fragment.history(root, 0));
    let Some(history) = history.filter(|history| history.parts.len() <= MOST_PARTS) else {
        return Ok(None);
    };
    if history.has_exact_inputs(history.result()).is_none() {
        return Ok(None);
    }
    let Some(radius) = bounds::of(&history, history.result())?.radius else {
        return Ok(None);
    };
    let radius = output.views.apply(&HostData::from_vec(radius))?;
    let (mut bytes, size) = (wanted.bytes().to_vec(), seen.dtype().size());
    for at in apart {
        if radius.words::<f64>()[at].is_infinite() {
            bytes[size * at..][..size].copy_from_slice(&seen.bytes()[size * at..][..size]);
        }
    }
    Ok(Some(Digest::Whole(bytes)))
}

impl Gap {
    fn find(
        digest: &Digest,
        seen: &HostData,
        scale: Scale,
        distance: f64,
        explained: f64,
    ) -> Result<Self> {
        let (mut worst, mut differing) = (None, 0);
        if let Some(wanted) = digest.whole(seen.dtype()) {
            let mut gaps = scale.gaps(&wanted, seen)?;
            if !seen.dtype().is_float() {
                let pairs = wanted.scalars().zip(seen.scalars());
                let apart = |(x, y): (Scalar, Scalar)| match x == y {
                    true => 0.0,
                    false => bounds::distance(x.to_f64(), y.to_f64()).max(1.0),
                };
                gaps = pairs.map(apart).collect();
            }
            differing = gaps.iter().filter(|&&gap| gap > explained).count();
            let at = (0..gaps.len())
                .rev()
                .max_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
            worst = at.and_then(|at| Some((at, wanted.get(at)?, seen.get(at)?)));
        }
        Ok(Self {
            distance,
            explained,
            worst,
            differing,
            drifted_inputs: false,
        })
    }
}
