//! Traces a wrong result to one operation, by running those behind it singly.

use super::assess::{Fault, assess};
use super::calls::Output;
use super::drift::Uncertainty;
use super::fragment::{Elements, Fragment, Source};
use super::reference::Reference;
use super::{Blame, Difference, Place};
use crate::graph::Value;
use crate::{DType, Device, Error, HostData, Result, Shape};

/// A result that differs, and how it came about.
pub(super) struct Suspect {
    pub fragment: Fragment,
    pub fault: Fault,
}

pub(super) async fn diagnose(
    suspect: Suspect,
    reference: &Reference,
    device: &Device,
) -> Result<Difference> {
    let Suspect {
        mut fragment,
        fault,
    } = suspect;
    let blame = match fragment.parts.len() {
        1 if fragment.is_host_data() => Blame::Data,
        1 => Blame::Operation,
        _ => Blame::Kernel,
    };
    let as_fused = describe(&fragment, fragment.result(), &fault, blame);
    for at in fragment.ends_of_operations() {
        let data = run_alone(&fragment, at, device).await?;
        let outputs = fragment.parts[at].label.outputs.lock().waiting.clone();
        let mut elements = match assess((&fragment, at), data, &outputs, reference, &mut None)? {
            Ok(assessment) => assessment.elements,
            Err(fault) => return Ok(describe(&fragment, at, &fault, Blame::Operation)),
        };
        if let Some(output) = outputs.iter().find(|output| output.views.covers())
            && let Some(digest) = reference.digest(output.entry)
            && let Some(seen) = digest.whole(elements.data.dtype())
        {
            elements = Elements {
                data: output.views.invert(seen)?,
                exact: true,
                uncertainty: Uncertainty::default(),
            };
        }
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

fn describe(fragment: &Fragment, part: usize, fault: &Fault, blame: Blame) -> Difference {
    let label = &fragment.parts[part].label;
    let mut difference = match fault {
        Fault::Elements(mismatch) => {
            let shape = label.user_shape();
            Difference {
                index: index(&shape, mismatch.position),
                reference: mismatch.wanted,
                candidate: mismatch.got,
                tolerance: mismatch.tolerance,
                elements_differing: mismatch.differing,
                reference_is_interpreted: mismatch.interpreted,
                inputs_had_drifted: mismatch.drifted_inputs,
                ..Difference::new(
                    Place::of(&label.operation),
                    blame,
                    label.dtype,
                    shape.to_vec(),
                )
            }
        }
        Fault::Distance(output, gap) => {
            let mut difference = Difference {
                distance: Some(gap.distance),
                tolerance: gap.explained,
                elements_differing: gap.differing,
                inputs_had_drifted: gap.drifted_inputs,
                ..Difference::of_result(output, label.dtype, blame)
            };
            if let Some((position, wanted, got)) = gap.worst {
                difference.index = index(output.views.shape(), position);
                (difference.reference, difference.candidate) = (wanted, got);
            }
            difference
        }
    };
    difference.kernel = fragment.kernels.join(", ");
    difference.operand_shapes = fragment.operand_shapes(part);
    if blame == Blame::Kernel {
        difference.lines = fragment.lines_in(&difference.place.file, difference.place.line);
    }
    difference
}

impl Difference {
    pub(super) fn of_result(output: &Output, dtype: DType, blame: Blame) -> Self {
        Self::new(
            output.call.place(),
            blame,
            dtype,
            output.views.shape().to_vec(),
        )
    }
}

fn index(shape: &Shape, position: usize) -> Vec<usize> {
    let coordinate = |(size, stride): (&usize, &usize)| position / stride % size;
    shape.iter().zip(&shape.strides()).map(coordinate).collect()
}
