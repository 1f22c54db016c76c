//! Decides whether rounding explains how far a result lies from the reference's.
//!
//! Between two results that both sides hold may lie a whole network, over which worst-case bounds
//! would allow anything. So most results pass by a generous estimate, and the rest by experiment:
//! the interpreter repeats the work with its rounding, and its inputs' drift, exaggerated. What
//! that cannot move so far, rounding did not.

use super::bounds::{error_of, magnitude};
use super::digest::{Scale, reals, scramble};
use super::fragment::{Fragment, Source};
use super::tolerance;
use crate::graph::{Binary, Primitive, Reduction};
use crate::interpreter::{self, Array};
use crate::{DType, HostData, Result, Shape};

/// How many times one call may magnify its inputs' drift without an experiment.
const GROWTH: f64 = 16.0;
/// For each round of experiments, how many times it exaggerates that drift, which may lie in a few
/// elements, and through how many earlier steps it follows an optimiser's state.
const ROUNDS: [(f64, usize); 5] = [
    (16.0, 0),
    (16.0, 1),
    (32.0, 1),
    (64.0, 8),
    (128.0, usize::MAX),
];
/// How many times an experiment exaggerates the table's tolerances.
const LOUDNESS: f64 = 4.0;

/// What is known of how far a value lies from the reference's.
#[derive(Clone, Copy, Default)]
pub(super) struct Uncertainty {
    /// The greatest distance that was measured among the results that it was made from.
    pub drift: f64,
    /// The sum of the squares of the tolerances of the work since then.
    rounding: f64,
    /// Whether that work compared floats, so that a few elements may be quite different.
    chooses: bool,
}

impl Uncertainty {
    /// That of a result which was found this far from the reference's.
    pub fn measured(drift: f64) -> Self {
        Self {
            drift,
            ..Self::default()
        }
    }

    /// That of `root`, whose stored inputs are all at hand.
    pub fn of(fragment: &Fragment, root: usize) -> Self {
        let (mut uncertainty, mut own) = (Self::default(), 0.0);
        for at in fragment.needed_by(root) {
            let part = &fragment.parts[at];
            if let Source::Computed(primitive, inputs) = &part.source {
                let error = error_of(fragment, at);
                let narrows = error > 0.0 || *primitive == Primitive::Cast;
                let narrowing =
                    f64::from(u8::from(narrows)) * tolerance::narrowing(part.label.dtype);
                own += (error + narrowing / 4.0).powi(2);
                uncertainty.chooses |= matches!(primitive, Primitive::Binary(op) if op.compares())
                    && fragment.parts[inputs[0]].label.dtype.is_float();
            } else if let Some(input) = part.elements() {
                uncertainty.drift = uncertainty.drift.max(input.uncertainty.drift);
                uncertainty.rounding = uncertainty.rounding.max(input.uncertainty.rounding);
                uncertainty.chooses |= input.uncertainty.chooses;
            }
        }
        uncertainty.rounding += own;
        uncertainty
    }

    /// The distance that a result of `dtype` may have even if its inputs were the reference's.
    /// Another runtime may use another algorithm, so that is never less than a few operations'.
    pub fn by_rounding(self, dtype: DType) -> f64 {
        let least = match dtype.is_float() {
            true => 64.0 * tolerance::ulp(dtype.accumulator()) + tolerance::narrowing(dtype),
            false => 0.0,
        };
        least + 8.0 * self.rounding.sqrt() * f64::from(u8::from(dtype.is_float()))
    }

    /// The distance that needs no experiment. A share `d` of comparisons flips at a drift of `d`,
    /// which moves a result by the root of that.
    pub fn allowance(self, dtype: DType) -> f64 {
        let flips = f64::from(u8::from(self.chooses)) * 2.0 * self.drift.sqrt();
        self.by_rounding(dtype) + GROWTH * self.drift + flips
    }

    /// Its likely distance.
    pub fn size(self) -> f64 {
        self.drift + self.rounding.sqrt()
    }
}

/// Experiments on the work behind `root` until the `reach` of an outcome is at least `distance`.
/// Gives the greatest reach.
pub(super) fn experiment(
    fragment: &Fragment,
    root: usize,
    distance: f64,
    reach: impl Fn(&HostData) -> Result<f64>,
) -> Result<f64> {
    let mut greatest = 0.0_f64;
    for (round, (exaggeration, steps)) in (0..).zip(ROUNDS) {
        let history = fragment.history(root, steps);
        let mut inputs = history.parts.iter().filter_map(|part| part.elements());
        // There is no telling which of its elements are other ones, or what follows from them.
        if inputs.any(|input| !input.data.dtype().is_float() && input.uncertainty.drift > 0.0) {
            return Ok(f64::INFINITY);
        }
        // Whichever way a near-tie lies, one of the two pushes it over.
        for direction in [1.0, -1.0] {
            let mut noise = Noise {
                count: round << 48,
                direction,
            };
            greatest = greatest.max(reach(&noise.repeat(&history, exaggeration)?)?);
            if greatest >= distance {
                return Ok(greatest);
            }
        }
    }
    Ok(greatest)
}

struct Noise {
    count: u64,
    direction: f64,
}

impl Noise {
    fn repeat(&mut self, history: &Fragment, exaggeration: f64) -> Result<HostData> {
        let step = |at: usize, inputs: &[&Array]| {
            let part = &history.parts[at];
            let (dtype, shape) = (part.label.dtype, &part.label.shape);
            let Source::Computed(primitive, sources) = &part.source else {
                let (data, uncertainty) =
                    (part.data(), part.elements().map(|input| input.uncertainty));
                let size = exaggeration * uncertainty.unwrap_or_default().size();
                let floor = if size > 0.0 {
                    Scale::of(&data)?.size()
                } else {
                    0.0
                };
                return self.add(Array::new(data, shape), shape, size, floor);
            };
            if let (Primitive::ArgSort { descending }, true) = (primitive, self.direction < 0.0) {
                return with_ties_reversed(inputs[0], *descending, shape);
            }
            let error = LOUDNESS * error_of(history, at);
            // A sum's error goes by its terms, which may cancel.
            let of_terms = if adds(primitive) { error } else { 0.0 };
            let inputs = inputs.iter().zip(sources).map(|(&input, &source)| {
                let shape = &history.parts[source].label.shape;
                self.add(input.clone(), shape, of_terms, 0.0)
            });
            let result =
                interpreter::evaluate(primitive, inputs.collect::<Result<_>>()?, dtype, shape)?;
            self.add(result.array, shape, error, 0.0)
        };
        history.evaluate(history.result(), step)?.into_data()
    }

    /// Moves each float up or down by `size` times its magnitude and `floor`, and by at least a step.
    fn add(&mut self, array: Array, shape: &Shape, size: f64, floor: f64) -> Result<Array> {
        if size == 0.0 {
            return Ok(array);
        }
        let data = array.into_data()?;
        let dtype = data.dtype();
        if !dtype.is_float() {
            return Ok(Array::new(data, shape));
        }
        let size = self.direction * (size + tolerance::narrowing(dtype));
        let mut moved = reals(&data)?;
        for x in moved.words_mut::<f64>()? {
            self.count += 1;
            let sign = if scramble(self.count) & 1 == 0 {
                1.0
            } else {
                -1.0
            };
            *x += sign * size * (magnitude(*x) + floor);
        }
        Ok(Array::new(moved.cast(dtype)?, shape))
    }
}

/// PyTorch leaves the order of equal keys open.
fn with_ties_reversed(keys: &Array, descending: bool, shape: &Shape) -> Result<Array> {
    let opposite = Primitive::ArgSort {
        descending: !descending,
    };
    let order = interpreter::evaluate(&opposite, vec![keys.clone()], DType::I64, &keys.shape)?;
    let [length, wanted] = [&keys.shape, shape].map(|it| it.last().copied().unwrap_or(1));
    let order = order.array.into_data()?;
    let rows = order.words::<i64>().chunks(length);
    let reversed = rows.flat_map(|row| row.iter().rev().take(wanted).copied());
    Ok(Array::new(HostData::from_vec(reversed.collect()), shape))
}

fn adds(primitive: &Primitive) -> bool {
    matches!(
        primitive,
        Primitive::Binary(Binary::Add | Binary::Sub)
            | Primitive::Reduce {
                op: Reduction::Sum,
                ..
            }
            | Primitive::Scan(Reduction::Sum)
            | Primitive::Scatter { .. }
            | Primitive::Matmul(_)
            | Primitive::Convolution(_)
            | Primitive::Attention { .. }
    )
}
