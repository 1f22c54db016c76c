//! Decides whether one of the candidate's results agrees with the reference's.
//!
//! Most pass a quick test against the reference alone. The rest are given element-by-element
//! bounds. If the result was made from the reference's inputs, it must be within them of the
//! reference. If its inputs had drifted, it must be within them of what the CPU interpreter makes
//! of those same inputs: then it has only inherited the drift, and otherwise it has jumped.

use super::bounds::{self, distance, magnitude};
use super::digest::{Digest, block, block_sum, sample_position};
use super::fragment::{Fragment, Source};
use super::tolerance;
use crate::graph::Primitive;
use crate::{HostData, Result, Scalar};

pub(super) enum Verdict {
    Identical,
    /// With the worst error, as a fraction of its tolerance.
    Close(f64),
    /// Apart only where a comparison or an index could go either way.
    NearTie,
    /// Right for its own inputs, and this far from the reference, relative to its largest element.
    Drifted(f64),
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

/// Judges `got`, the elements of `root`. With no reference, the interpreter stands in for it.
pub(super) fn judge(
    fragment: &Fragment,
    root: usize,
    got: &HostData,
    reference: Option<&Digest>,
) -> Result<Verdict> {
    if reference.is_some_and(|reference| reference.has_the_bits_of(got)) {
        return Ok(Verdict::Identical);
    }
    let roughly = quick_tolerance(fragment, root, got);
    let quick = reference.map(|reference| compare(got, reference, &roughly));
    let exact = fragment.has_exact_inputs(root);
    let drifted = || {
        let largest = got
            .scalars()
            .map(|x| magnitude(x.to_f64()))
            .fold(f64::MIN_POSITIVE, f64::max);
        Verdict::Drifted(quick.as_ref().map_or(0.0, |quick| quick.gap / largest))
    };
    if let Some(quick) = quick.as_ref().filter(|quick| quick.differing == 0) {
        // With other inputs, its error is not its own.
        return Ok(Verdict::Close(if exact == Some(true) {
            quick.worst
        } else {
            0.0
        }));
    }
    let Some(exact) = exact else {
        return Ok(Verdict::Unknown);
    };
    let has_drifted = quick.is_some() && !exact;
    if has_drifted && compare_whole(got, &bounds::centre(fragment, root)?, &roughly).differing == 0
    {
        return Ok(drifted());
    }

    let bounds = bounds::of(fragment, root)?;
    // Each side may be a radius away from the truth.
    let allowed = |at: usize| {
        bounds
            .radius
            .as_ref()
            .map_or(0.0, |radius| 2.0 * radius[at])
    };
    let interpreted = compare_whole(got, &bounds.centre, &allowed);
    let strict = reference
        .filter(|_| exact)
        .map(|reference| compare(got, reference, &allowed));
    let decisive = strict.as_ref().unwrap_or(&interpreted);
    if decisive.differing == 0 {
        return Ok(match () {
            () if has_drifted => drifted(),
            () if bounds.near_tie && decisive.gap > 0.0 => Verdict::NearTie,
            () => Verdict::Close(decisive.worst),
        });
    }

    // A summary cannot say which elements are wrong, but the interpreter can if it disagrees too.
    let by_reference =
        exact && (matches!(reference, Some(Digest::Whole(_))) || interpreted.differing == 0);
    let found = if by_reference { decisive } else { &interpreted };
    let (position, wanted, got, tolerance) = found
        .first
        .unwrap_or_else(|| unreachable!("something differs"));
    Ok(Verdict::Differs(Mismatch {
        position,
        wanted,
        got,
        tolerance,
        differing: found.differing,
        interpreted: !by_reference,
        drifted_inputs: !exact,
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
        .map(|point| size(sample_position(point, got.len())))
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
    /// `wanted` and `got` are elements, or means of a block that starts at `position`.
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

fn compare_whole(
    got: &HostData,
    wanted: &HostData,
    tolerance: &dyn Fn(usize) -> f64,
) -> Comparison {
    let mut comparison = Comparison::default();
    for (at, (wanted, got)) in wanted.scalars().zip(got.scalars()).enumerate() {
        comparison.add(at, wanted, got, || tolerance(at));
    }
    comparison
}

/// `reference` does not have the bits of `got`.
fn compare(got: &HostData, reference: &Digest, tolerance: &dyn Fn(usize) -> f64) -> Comparison {
    let (sums, samples) = match reference {
        Digest::Whole(bytes) => {
            return compare_whole(got, &HostData::from_bytes(got.dtype(), bytes), tolerance);
        }
        Digest::Summary { sums, samples, .. } => (sums, HostData::from_bytes(got.dtype(), samples)),
    };
    let mut comparison = Comparison::default();
    for (point, wanted) in samples.scalars().enumerate() {
        let at = sample_position(point, got.len());
        comparison.add(at, wanted, got.get(at).unwrap_or(wanted), || tolerance(at));
    }
    for (at, sum) in sums.iter().enumerate() {
        let block = block(at, sums.len(), got.len());
        let mean = |sum: f64| sum / block.len() as f64;
        let [wanted, found] =
            [*sum, block_sum(got, block.clone())].map(|sum| Scalar::Float(mean(sum)));
        comparison.add(block.start, wanted, found, || {
            mean(block.clone().map(tolerance).sum())
        });
    }
    // An exact result is held to its hash. Floats are let off, as zeros and NaNs have several forms.
    let exact = !got.dtype().is_float() && (0..got.len()).all(|at| tolerance(at) == 0.0);
    if exact && comparison.differing == 0 {
        let first = got.get(0).unwrap_or(Scalar::Int(0));
        (comparison.differing, comparison.first) = (1, Some((0, first, first, 0.0)));
    }
    comparison
}
