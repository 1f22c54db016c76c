//! Traces a wrong result to one operation, by running those behind it singly.

use super::check::Reference;
use super::fragment::{Elements, Fragment, Source};
use super::judge::{Mismatch, Verdict, judge};
use super::{Blame, Difference, Place};
use crate::graph::Value;
use crate::{Device, Error, HostData, Result};

/// A result that differs, and how it came about.
pub(super) struct Suspect {
    pub fragment: Fragment,
    pub mismatch: Mismatch,
}

pub(super) async fn diagnose(
    suspect: Suspect,
    reference: &Reference,
    device: &Device,
) -> Result<Difference> {
    let Suspect {
        mut fragment,
        mismatch,
    } = suspect;
    let as_fused = describe(&fragment, fragment.result(), &mismatch, Blame::Kernel);
    for at in 0..fragment.parts.len() {
        let part = &fragment.parts[at];
        if part.label.key.is_none() || !matches!(part.source, Source::Computed(..)) {
            continue;
        }
        let data = run_alone(&fragment, at, device).await?;
        let digest = reference.find(&part.label).ok().flatten();
        let elements = match judge(&fragment, at, &data, digest)? {
            Verdict::Differs(mismatch) => {
                return Ok(describe(&fragment, at, &mismatch, Blame::Operation));
            }
            Verdict::Identical => Elements { data, exact: true },
            Verdict::Drifted(_) | Verdict::Unknown => Elements { data, exact: false },
            Verdict::Close(_) | Verdict::NearTie => {
                let whole = digest.and_then(|digest| digest.whole(data.dtype()));
                Elements {
                    exact: whole.is_some(),
                    data: whole.unwrap_or(data),
                }
            }
        };
        fragment.parts[at].source = Source::Given(elements);
    }
    Ok(as_fused)
}

/// Computes one part on `device`, from the elements that are at hand.
async fn run_alone(fragment: &Fragment, root: usize, device: &Device) -> Result<HostData> {
    let result = fragment.evaluate(root, |at, inputs| {
        let part = &fragment.parts[at];
        let (dtype, shape) = (part.label.dtype, part.label.shape.clone());
        Ok(match &part.source {
            Source::Computed(primitive, _) => {
                Value::apply(device, primitive.clone(), inputs, dtype, shape)
            }
            _ => Value::from_host(device, part.data(), shape),
        })
    })?;
    match device.read(&result).await {
        // The program has had its own chance to see this fault, and raising it has cleared it.
        Err(Error::Index { .. } | Error::DivisionByZero { .. } | Error::Domain { .. }) => {
            device.read(&result).await
        }
        outcome => outcome,
    }
}

fn describe(fragment: &Fragment, part: usize, mismatch: &Mismatch, blame: Blame) -> Difference {
    let label = &fragment.parts[part].label;
    let strides = label.shown_as.strides();
    let coordinate = |(size, stride): (&usize, &usize)| mismatch.position / stride % size;
    Difference {
        place: Place::of(&label.operation),
        blame,
        kernel: fragment.kernels.join(", "),
        operand_shapes: fragment.operand_shapes(part),
        shape: label.shown_as.to_vec(),
        dtype: label.dtype,
        index: label
            .shown_as
            .iter()
            .zip(&strides)
            .map(coordinate)
            .collect(),
        reference: mismatch.wanted,
        candidate: mismatch.got,
        tolerance: mismatch.tolerance,
        elements_differing: mismatch.differing,
        reference_is_interpreted: mismatch.interpreted,
        inputs_had_drifted: mismatch.drifted_inputs,
    }
}
