//! Works out how far honest rounding can move each element of a result.
//!
//! The CPU interpreter evaluates a fragment, and beside each element goes a radius: the error that
//! it inherits, plus its own primitive's tolerance. So a small difference of large numbers gets a
//! wide tolerance and its neighbours do not, and a comparison of two overlapping intervals, a
//! near-tie, may come out either way together with all that depends on it.

use super::fragment::{Fragment, Part, Source};
use super::spread::spread;
use super::tolerance;
use crate::graph::{AttentionKind, Binary, Primitive};
use crate::interpreter::{self, Array, Recipe};
use crate::{DType, HostData, Result, Scalar, Shape};

pub(super) struct Bounds {
    /// What the interpreter makes of the fragment's inputs.
    pub centre: HostData,
    /// Absent if every element is exact.
    pub radius: Option<Vec<f64>>,
    /// Whether a comparison or an index on the way was a near-tie.
    pub near_tie: bool,
}

/// The bounds of `root`, whose stored inputs are all at hand.
pub(super) fn of(fragment: &Fragment, root: usize) -> Result<Bounds> {
    let needed = fragment.needed_by(root);
    let inexact = needed.iter().any(|&part| error_of(fragment, part) > 0.0);
    let mut near_tie = false;
    let Interval { array, radius, .. } = fragment.evaluate(root, |at, inputs| {
        let part = &fragment.parts[at];
        let interval = match &part.source {
            Source::Computed(primitive, _) => {
                let error = error_of(fragment, at);
                let mut interval = apply(
                    primitive,
                    (part.label.dtype, &part.label.shape),
                    inputs,
                    error,
                )?;
                if error > 0.0 && at != root {
                    doubt_overflows(&mut interval, primitive, part.label.dtype, inputs)?;
                }
                interval
            }
            _ => stored(part, inexact)?,
        };
        near_tie |= interval.radius.is_some() && !part.label.dtype.is_float();
        Ok(interval)
    })?;
    Ok(Bounds {
        centre: array.into_data()?,
        radius,
        near_tie,
    })
}

/// Only [`Bounds::centre`], which is many times quicker.
pub(super) fn centre(fragment: &Fragment, root: usize) -> Result<HostData> {
    let plain = |at: usize, inputs: &[&Array]| {
        let Part { label, source } = &fragment.parts[at];
        let Source::Computed(primitive, _) = source else {
            return Ok(Array::new(fragment.parts[at].data(), &label.shape));
        };
        let inputs = inputs.iter().map(|&input| input.clone()).collect();
        Ok(interpreter::evaluate(primitive, inputs, label.dtype, &label.shape)?.array)
    };
    fragment.evaluate(root, plain)?.into_data()
}

/// A part's own relative tolerance, from the table.
pub(super) fn error_of(fragment: &Fragment, at: usize) -> f64 {
    let Part { label, source } = &fragment.parts[at];
    let Source::Computed(primitive, inputs) = source else {
        return 0.0;
    };
    let shapes = inputs.iter().map(|&input| {
        (
            &fragment.parts[input].label.shape,
            fragment.parts[input].label.dtype,
        )
    });
    tolerance::relative(
        primitive,
        label.dtype,
        &label.shape,
        &Vec::from_iter(shapes),
    )
}

pub(super) struct Interval {
    pub array: Array,
    pub shape: Shape,
    pub radius: Option<Vec<f64>>,
}

impl Interval {
    pub fn reals(&self) -> Result<Vec<f64>> {
        evaluate(&Primitive::Cast, vec![self.array.clone()], &self.shape)
    }

    pub fn radius_at(&self, at: usize) -> f64 {
        self.radius.as_ref().map_or(0.0, |radius| radius[at])
    }

    /// A function of each element and its radius, as float64.
    pub fn map(&self, function: impl Fn(f64, f64) -> f64) -> Result<Array> {
        let reals = self.reals()?.into_iter().enumerate();
        let mapped = reals.map(|(at, x)| function(x, self.radius_at(at)));
        Ok(Array::new(
            HostData::from_vec(mapped.collect()),
            &self.shape,
        ))
    }

    pub fn radii(&self) -> Result<Array> {
        self.map(|_, radius| radius)
    }
}

/// Arithmetic may read a subnormal as zero.
fn stored(part: &Part, inexact: bool) -> Result<Interval> {
    let mut interval = Interval {
        array: Array::new(part.data(), &part.label.shape),
        shape: part.label.shape.clone(),
        radius: None,
    };
    if inexact && part.label.dtype.is_float() {
        let floor = tolerance::underflow(part.label.dtype);
        let flushable = |x: f64| if x.abs() < floor { x.abs() } else { 0.0 };
        interval.radius = unless_zero(interval.reals()?.into_iter().map(flushable).collect());
    }
    Ok(interval)
}

fn apply(
    primitive: &Primitive,
    (dtype, shape): (DType, &Shape),
    inputs: &[&Interval],
    error: f64,
) -> Result<Interval> {
    if let Primitive::Attention { kind, scale } = *primitive {
        return attention(kind, scale, inputs, dtype);
    }
    let arrays = inputs.iter().map(|input| input.array.clone()).collect();
    let mut result = Interval {
        array: interpreter::evaluate(primitive, arrays, dtype, shape)?.array,
        shape: shape.clone(),
        radius: None,
    };
    let inherits = inputs.iter().any(|input| input.radius.is_some());
    let narrowing = match primitive {
        Primitive::Cast if inherits => tolerance::ulp(dtype),
        Primitive::Constant(_) | Primitive::Parameter(_) => tolerance::narrowing(dtype),
        _ if error > 0.0 => tolerance::narrowing(dtype),
        _ => 0.0,
    };
    if !inherits && error + narrowing == 0.0 {
        return Ok(result);
    }
    let mut radius = spread(primitive, (dtype, shape), inputs, error)?;
    let floor = if error + narrowing > 0.0 {
        tolerance::underflow(dtype)
    } else {
        0.0
    };
    let sums = matches!(
        primitive,
        Primitive::Reduce { .. }
            | Primitive::Scan(_)
            | Primitive::Scatter { .. }
            | Primitive::Matmul(_)
            | Primitive::Convolution(_)
    );
    for (radius, y) in radius.iter_mut().zip(result.reals()?) {
        let own = if sums { narrowing } else { narrowing + error };
        *radius = match (y.is_finite(), radius.is_finite()) {
            (true, true) => *radius + own * y.abs() + floor,
            // An infinity or a NaN that no rounding could have avoided must be matched.
            (false, true) => 0.0,
            (_, false) => f64::INFINITY,
        };
    }
    result.radius = unless_zero(radius);
    Ok(result)
}

/// A kernel skips most of the scores that a triangle hides, so the NaN that one of them makes of an
/// infinity or another NaN may or may not come about.
fn attention(
    kind: AttentionKind,
    scale: Scalar,
    inputs: &[&Interval],
    dtype: DType,
) -> Result<Interval> {
    let recipe = Recipe::attention(
        0,
        kind,
        scale,
        inputs.iter().map(|input| (&input.shape, input.array.dtype)),
    );
    let mut result = recipe.follow(inputs, |line, inputs| {
        let of = Vec::from_iter(inputs.iter().map(|input| (&input.shape, input.array.dtype)));
        let error = tolerance::relative(&line.primitive, line.dtype, &line.shape, &of);
        let mut result = apply(&line.primitive, (line.dtype, &line.shape), inputs, error)?;
        if let Some(half) = line.may_round_to {
            let (ulp, floor) = (tolerance::ulp(half), tolerance::underflow(half));
            let radii = result
                .map(|y, radius| radius + ulp * magnitude(y) + floor.min(magnitude(y) + radius))?;
            result.radius = unless_zero(radii.into_data()?.words().to_vec());
        }
        Ok(result)
    })?;
    if dtype.is_half() {
        result = apply(&Primitive::Cast, (dtype, &result.shape), &[&result], 0.0)?;
    }
    if kind.causal {
        let radii = result.map(|y, radius| if y.is_nan() { f64::INFINITY } else { radius })?;
        result.radius = unless_zero(radii.into_data()?.words().to_vec());
    }
    Ok(result)
}

/// An intermediate that overflowed here may stay finite on a device that keeps it wider: a half
/// type in float32, or a product inside a fused multiply-add. Nothing is then known of it.
fn doubt_overflows(
    result: &mut Interval,
    primitive: &Primitive,
    dtype: DType,
    inputs: &[&Interval],
) -> Result<()> {
    let reals = result.reals()?;
    if !reals.iter().any(|y| y.is_infinite()) {
        return Ok(());
    }
    let finite_if_wider: Vec<bool> = if *primitive == Primitive::Binary(Binary::Mul) {
        let factors = inputs[0].reals()?.into_iter().zip(inputs[1].reals()?);
        factors
            .map(|(x, y)| x.is_finite() && y.is_finite())
            .collect()
    } else if dtype != dtype.accumulator() && !matches!(primitive, Primitive::Attention { .. }) {
        let widen = |(at, input): (usize, &&Interval)| match (primitive, at) {
            (Primitive::Scatter { .. }, 1) => Ok(input.array.clone()),
            _ => input.map(|x, _| x),
        };
        let wide = inputs.iter().enumerate().map(widen);
        let wide = evaluate(primitive, wide.collect::<Result<_>>()?, &result.shape)?;
        wide.into_iter().map(|y| (y as f32).is_finite()).collect()
    } else {
        return Ok(());
    };
    let radius = |at: usize| match reals[at].is_infinite() && finite_if_wider[at] {
        true => f64::INFINITY,
        false => result.radius_at(at),
    };
    result.radius = unless_zero((0..reals.len()).map(radius).collect());
    Ok(())
}

/// Zero between equal infinities and between NaNs, and infinite between a NaN and a number.
pub(super) fn distance(x: f64, y: f64) -> f64 {
    match (x == y || (x.is_nan() && y.is_nan()), (x - y).abs()) {
        (true, _) => 0.0,
        (false, gap) if gap.is_nan() => f64::INFINITY,
        (false, gap) => gap,
    }
}

/// Zero for what is not finite, since no rounding error scales with that.
pub(super) fn magnitude(x: f64) -> f64 {
    if x.is_finite() { x.abs() } else { 0.0 }
}

fn unless_zero(radius: Vec<f64>) -> Option<Vec<f64>> {
    radius.iter().any(|&radius| radius != 0.0).then_some(radius)
}

pub(super) fn evaluate(
    primitive: &Primitive,
    inputs: Vec<Array>,
    shape: &Shape,
) -> Result<Vec<f64>> {
    let result = interpreter::evaluate(primitive, inputs, DType::F64, shape)?;
    Ok(result.array.into_data()?.words().to_vec())
}
