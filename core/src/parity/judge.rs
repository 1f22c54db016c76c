//! Decides, element by element, whether a value is right for the inputs that it was made from.
//!
//! Most pass a quick test. The rest are given element-by-element bounds. A value is held to the
//! reference if that is whole and had the same inputs, and otherwise to what the CPU interpreter
//! makes of its own.

use super::bounds::{self, distance, magnitude};
use super::drift::Uncertainty;
use super::fragment::{Fragment, Source};
use super::tolerance;
use crate::graph::Primitive;
use crate::{HostData, Result, Scalar};

pub(super) enum Verdict {
    /// With the worst error, as a fraction of its tolerance.
    Close(f64),
    /// Apart only where a comparison or an index could go either way.
    NearTie,
    Differs(Mismatch),
    /// An input was computed out of sight, so a difference cannot be weighed.
    Unknown,
}

/// The first element that is out of tolerance.
#[derive(Clone)]
pub(super) struct Mismatch {
    pub position: usize,
    pub wanted: Scalar,
    pub got: Scalar,
    pub tolerance: f64,
    pub differing: usize,
    /// Whether `wanted` is the CPU interpreter's, since the reference's was not at hand.
    pub interpreted: bool,
    pub drifted_inputs: bool,
}

/// Judges `got`, the elements of `root`.
pub(super) fn judge(
    fragment: &Fragment,
    root: usize,
    got: &HostData,
    reference: Option<&HostData>,
) -> Result<Verdict> {
    let roughly = quick_tolerance(fragment, root, got);
    let exact = fragment.has_exact_inputs(root);
    let quick = reference.map(|reference| compare(got, reference, &roughly));
    if let Some(quick) = quick.filter(|quick| quick.differing == 0) {
        // With other inputs, its error is not its own.
        let is_own = exact == Some(true);
        return Ok(Verdict::Close(if is_own { quick.worst } else { 0.0 }));
    }
    let Some(exact) = exact else {
        return Ok(Verdict::Unknown);
    };
    let reference = reference.filter(|_| exact);
    if reference.is_none() {
        let quick = compare(got, &bounds::centre(fragment, root)?, &roughly);
        if quick.differing == 0 {
            return Ok(Verdict::Close(quick.worst));
        }
    }

    let bounds = bounds::of(fragment, root)?;
    // Each side may be a radius away from the truth.
    let allowed = |at: usize| (bounds.radius.as_ref()).map_or(0.0, |radius| 2.0 * radius[at]);
    let found = compare(got, reference.unwrap_or(&bounds.centre), &allowed);
    if found.differing == 0 {
        return Ok(match bounds.near_tie && found.gap > 0.0 {
            true => Verdict::NearTie,
            false => Verdict::Close(found.worst),
        });
    }
    let (position, wanted, got, tolerance) = found
        .first
        .unwrap_or_else(|| unreachable!("something differs"));
    Ok(Verdict::Differs(Mismatch {
        position,
        wanted,
        got,
        tolerance,
        differing: found.differing,
        interpreted: reference.is_none(),
        drifted_inputs: Uncertainty::of(fragment, root).drift > 0.0,
    }))
}

/// The table's tolerances along the fragment, added up, relative to each element. A sum's terms
/// may cancel, so after one a typical element's size counts too.
fn quick_tolerance<'a>(
    fragment: &Fragment,
    root: usize,
    got: &'a HostData,
) -> impl Fn(usize) -> f64 + 'a {
    let (mut relative, mut sums) = (0.0, false);
    for at in fragment.needed_by(root) {
        let (part, error) = (&fragment.parts[at], bounds::error_of(fragment, at));
        if error > 0.0 && got.dtype().is_float() {
            relative += error;
            sums |= !matches!(
                part.source,
                Source::Computed(Primitive::Unary(_) | Primitive::Binary(_), _)
            );
        }
    }
    let size = |at: usize| {
        got.get(at)
            .map_or(0.0, |element| magnitude(element.to_f64()))
    };
    let mut sizes: Vec<_> = (0..got.len().min(256))
        .map(|point| size((point as u64 * 2_654_435_761 % got.len() as u64) as usize))
        .collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let typical = if sums {
        3.0 * sizes[sizes.len() / 4]
    } else {
        0.0
    };
    let narrowing = if relative > 0.0 {
        tolerance::narrowing(got.dtype())
    } else {
        0.0
    };
    move |at| relative * (size(at) + typical) + narrowing * size(at)
}

#[derive(Default)]
struct Comparison {
    /// The largest error that is within tolerance, as a fraction of it.
    worst: f64,
    /// The largest error.
    gap: f64,
    differing: usize,
    /// A position, what was wanted and found there, and the tolerance.
    first: Option<(usize, Scalar, Scalar, f64)>,
}

impl Comparison {
    fn add(
        &mut self,
        position: usize,
        wanted: Scalar,
        got: Scalar,
        tolerance: impl FnOnce() -> f64,
    ) {
        let gap = match (wanted, got) {
            (Scalar::Int(wanted), Scalar::Int(got)) => wanted.abs_diff(got) as f64,
            _ => distance(wanted.to_f64(), got.to_f64()),
        };
        if gap == 0.0 {
            return;
        }
        self.gap = self.gap.max(gap);
        let tolerance = tolerance();
        if gap <= tolerance {
            self.worst = self.worst.max(gap / tolerance);
        } else {
            self.differing += 1;
            self.first.get_or_insert((position, wanted, got, tolerance));
        }
    }
}

fn compare(got: &HostData, wanted: &HostData, tolerance: &dyn Fn(usize) -> f64) -> Comparison {
    let mut comparison = Comparison::default();
    if wanted.bytes() == got.bytes() {
        return comparison;
    }
    for (at, (wanted, got)) in wanted.scalars().zip(got.scalars()).enumerate() {
        comparison.add(at, wanted, got, || tolerance(at));
    }
    comparison
}
