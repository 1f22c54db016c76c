//! `bernoulli` and `multinomial`. Their probabilities may be computed on the device, so the host
//! makes uniform numbers, the device compares them, and bad ones fail the next read.

use crate::tensor::strides::strided_like;
use crate::{Axes, DType, Error, Generator, Operand, Operation, Result, Tensor};

const NOT_A_PROBABILITY: &str = "a probability must be from 0 to 1";

/// Overwrites `target` with ones at these `probabilities`, and otherwise zeros.
#[track_caller]
pub fn bernoulli_<'a>(
    target: &'a Tensor,
    probabilities: &Operand<'_>,
    generator: &mut Generator,
) -> Result<&'a Tensor> {
    let _op = Operation::enter("bernoulli_");
    let Some(chances) = probabilities.tensor() else {
        let chance = probabilities.scalar().map_or(f64::NAN, |it| it.to_f64());
        if !(0.0..=1.0).contains(&chance) {
            let problem = format!("{NOT_A_PROBABILITY}, not {chance}");
            return Err(Error::argument(problem));
        }
        return target.refill(|dtype, count| generator.bernoulli(dtype, count, chance));
    };
    let draws = target.strided_zeros(chances.dtype().accumulator())?;
    target.copy_(&chances.exceeds(draws.uniform_(0.0, 1.0, generator)?)?)
}

impl Tensor {
    /// Ones with these probabilities, and otherwise zeros. One outside 0 to 1 fails the next read.
    #[track_caller]
    pub fn bernoulli(&self, generator: &mut Generator) -> Result<Self> {
        let _op = Operation::enter("bernoulli");
        let draws = Self::rand(
            self.shape(),
            self.dtype().accumulator(),
            self.device(),
            generator,
        )?;
        self.exceeds(&draws)?.to_dtype(self.dtype())
    }

    /// Zeros whose axes have this tensor's order in memory, which is the order of draws.
    fn strided_zeros(&self, dtype: DType) -> Result<Self> {
        let zeros = Self::zeros(self.shape(), dtype, self.device())?;
        Ok(strided_like(zeros, std::slice::from_ref(self)))
    }

    /// Where these probabilities are above the `draws`.
    fn exceeds(&self, draws: &Self) -> Result<Self> {
        let is_probability = self.ge(0)?.logical_and(self.le(1)?)?;
        draws.lt(self)?.require(&is_probability, NOT_A_PROBABILITY)
    }

    /// Draws `count` positions from each row, with chances in proportion to its elements.
    ///
    /// A row fails the next read if it has a negative, infinite or NaN element, or too few positive
    /// ones: `count` are needed, or one with `replacement`.
    #[track_caller]
    pub fn multinomial(
        &self,
        count: usize,
        replacement: bool,
        generator: &mut Generator,
    ) -> Result<Self> {
        let _op = Operation::enter("multinomial");
        self.expect_float()?;
        let (&[classes] | &[_, classes]) = &self.shape()[..] else {
            return Err(Error::shape(
                "expected a vector or a matrix",
                &[self.shape()],
            ));
        };
        if count == 0 || classes == 0 || (count > classes && !replacement) {
            let manner = if replacement { "with" } else { "without" };
            let problem = format!("cannot draw {count} of {classes} classes {manner} replacement");
            return Err(Error::shape(problem, &[self.shape()]));
        }
        let weights = self.detach().to_dtype(self.dtype().accumulator())?;
        let drawn = if replacement && count > 1 {
            let shape = self.shape().with(self.rank() - 1, count).checked()?;
            let draws = generator.uniform(DType::F64, shape.numel(), 0.0, 1.0)?;
            let draws = Self::from_data(draws.cast(weights.dtype())?, shape, self.device())?;
            let bounds = weights.cumsum(-1)?;
            let bounds = bounds.div(bounds.narrow(-1, -1, 1)?)?;
            bounds.partition_point(classes - 1, &draws, |bound| bound.lt(&draws))?
        } else {
            let race = weights.div(
                self.strided_zeros(self.dtype())?
                    .exponential_(1.0, generator)?,
            )?;
            match count {
                1 => race.argmax(Axes::keep(-1))?,
                _ => race.topk(count, -1, true)?.1,
            }
        };
        drawn.with_weights_checked(&weights, if replacement { 1 } else { count })
    }

    /// These draws, which are void unless each row of `weights` is valid and has `needed` positive.
    fn with_weights_checked(&self, weights: &Self, needed: usize) -> Result<Self> {
        let row = || Axes::keep(-1);
        // A NaN is both the least and the greatest. Each bad row fails just one of the checks.
        let (least, greatest) = (weights.min(row())?, weights.max(row())?);
        let is_finite = least.isfinite()?.logical_and(greatest.isfinite()?)?;
        let is_negative = least.lt(0)?.logical_and(&is_finite)?;
        let is_zero = least.eq(0)?.logical_and(greatest.eq(0)?)?;
        let drawn = self
            .require(&is_finite, "the weights contain inf or nan")?
            .require(&is_negative.logical_not()?, "a weight is negative")?
            .require(&is_zero.logical_not()?, "the weights are all zero")?;
        if needed == 1 {
            return Ok(drawn);
        }
        let is_void = is_finite
            .logical_not()?
            .logical_or(is_negative.logical_or(is_zero)?)?;
        let has_enough = weights.gt(0)?.sum(row())?.ge(needed as i64)?;
        let problem = "too few weights are positive to draw so many without replacement";
        drawn.require(&has_enough.logical_or(is_void)?, problem)
    }
}
