//! `--dtype`, which may round values but never destroys them.

use lockstep::{DType, Scalar, Tensor};
use lockstep_formats::{Document, Error, Format, Id, Result, Role, Saved};

/// What a conversion did to a tensor's values.
#[derive(Default)]
struct CastLoss {
    values: usize,
    nonzero: usize,
    /// Those that were not zero, and were rounded to it.
    vanished: usize,
    /// Those that changed by more than rounding, and the first of them, before and after.
    broken: usize,
    example: Option<(Scalar, Scalar)>,
}

/// Converts the floating-point tensors, or all if there are none. Gives how many values were too
/// small for the type.
pub fn cast(document: &mut Document, dtype: DType) -> Result<usize> {
    let mut sources = Vec::new();
    for (id, saved) in document.tensors_mut() {
        if let Some(source) = numbers(saved)? {
            sources.push((id, saved, source));
        }
    }
    if sources.iter().any(|(.., source)| source.dtype().is_float()) {
        sources.retain(|(.., source)| source.dtype().is_float());
    }
    let (mut vanished, mut refusal) = (0, None);
    for (id, saved, source) in sources {
        let (tensor, loss) = convert(&source, dtype)?;
        if let Some(problem) = loss.problem(dtype) {
            refusal = Some((id, problem));
            break;
        }
        (saved.tensor, saved.foreign) = (tensor, None);
        saved.requires_grad &= dtype.is_float();
        vanished += loss.vanished;
    }
    match refusal {
        Some((id, problem)) => Err(Error::Entry {
            name: name(document, id),
            cause: Error::Unrepresentable(problem).into(),
        }),
        None => Ok(vanished),
    }
}

/// The values of a tensor of real numbers. numpy's values in a checkpoint are a run's notes, not
/// its weights.
fn numbers(saved: &Saved) -> Result<Option<Tensor>> {
    match (saved.role, &saved.foreign) {
        (Role::Tensor | Role::Parameter, None) => Ok(Some(saved.tensor.clone())),
        (Role::Tensor | Role::Parameter, Some(element)) => element.widen(&saved.tensor),
        _ => Ok(None),
    }
}

fn convert(source: &Tensor, dtype: DType) -> Result<(Tensor, CastLoss)> {
    if source.dtype() == dtype {
        return Ok((source.clone(), CastLoss::default()));
    }
    let tensor = source.to_dtype(dtype)?;
    let (before, after) = (source.to_data_blocking()?, tensor.to_data_blocking()?);
    let may_round = source.dtype().is_float() && dtype.is_float();
    let mut loss = CastLoss::default();
    for (old, new) in before.scalars().zip(after.scalars()) {
        let (x, y) = (old.to_f64(), new.to_f64());
        let is_broken = match may_round {
            true => x.is_finite() && !y.is_finite(),
            // A double alone cannot tell large integers apart.
            false => x != y || old.to_i64() != new.to_i64(),
        };
        loss.values += 1;
        loss.nonzero += usize::from(x != 0.0);
        loss.vanished += usize::from(x != 0.0 && y == 0.0);
        if is_broken {
            loss.broken += 1;
            loss.example.get_or_insert((old, new));
        }
    }
    Ok((tensor, loss))
}

impl CastLoss {
    /// Real weights have a few values that are too small for float16, so only a majority counts.
    fn problem(&self, dtype: DType) -> Option<String> {
        let advice = match dtype {
            DType::F16 => "; bfloat16 has the range of float32",
            _ if dtype.is_float() => "",
            _ => "; --dtype does not quantise",
        };
        let effect = match self.example {
            Some((old, new)) => format!(
                "change {} of its {} values, such as {} to {}",
                self.broken,
                self.values,
                show(old),
                show(new)
            ),
            None if 2 * self.vanished > self.nonzero => format!(
                "turn {} of its {} nonzero values to zero",
                self.vanished, self.nonzero
            ),
            None => return None,
        };
        Some(format!("{dtype} would {effect}{advice}"))
    }
}

fn show(number: Scalar) -> String {
    match number {
        Scalar::Bool(truth) => truth.to_string(),
        Scalar::Int(integer) => integer.to_string(),
        Scalar::Float(float) if f64::from(float as f32) == float => format!("{:?}", float as f32),
        Scalar::Float(float) => format!("{float:?}"),
    }
}

fn name(document: &Document, id: Id) -> String {
    let arrays = document
        .named(Format::Safetensors)
        .unwrap_or_default()
        .arrays;
    let found = arrays.into_iter().find(|&(_, named)| named == id);
    found.map_or_else(|| "tensor".into(), |(name, _)| name)
}
