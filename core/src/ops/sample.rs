//! Random tensors and initialisers. They are drawn on the host, from PyTorch's CPU stream.

use std::ops::{Range, RangeInclusive};

use crate::{
    DType, Device, Error, Generator, HostData, Operation, Result, Scalar, Shape, Tensor, no_grad,
};

/// Which of a weight's sides an initialiser scales by, so that variance is preserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fan {
    /// Its inputs, which preserves it forwards: Kaiming's initialisation.
    In,
    /// Its outputs, which preserves it backwards.
    Out,
    /// The mean of the two: Xavier's initialisation.
    Mean,
}

impl Tensor {
    /// Floats that are uniform in `0..1`.
    #[track_caller]
    pub fn rand(
        shape: impl Into<Shape>,
        dtype: DType,
        device: &Device,
        generator: &mut Generator,
    ) -> Result<Self> {
        let _op = Operation::enter("rand");
        Self::zeros(shape, dtype, device)?
            .uniform_(0.0, 1.0, generator)
            .cloned()
    }

    /// Floats from the standard normal distribution.
    #[track_caller]
    pub fn randn(
        shape: impl Into<Shape>,
        dtype: DType,
        device: &Device,
        generator: &mut Generator,
    ) -> Result<Self> {
        let _op = Operation::enter("randn");
        Self::zeros(shape, dtype, device)?
            .normal_(0.0, 1.0, generator)
            .cloned()
    }

    /// Whole numbers that are uniform in `range`.
    #[track_caller]
    pub fn randint(
        range: Range<i64>,
        shape: impl Into<Shape>,
        dtype: DType,
        device: &Device,
        generator: &mut Generator,
    ) -> Result<Self> {
        let _op = Operation::enter("randint");
        random_(&Self::zeros(shape, dtype, device)?, Some(range), generator).cloned()
    }

    /// The int64 numbers in `0..count`, shuffled.
    #[track_caller]
    pub fn randperm(count: usize, device: &Device, generator: &mut Generator) -> Result<Self> {
        let _op = Operation::enter("randperm");
        Self::from_data(generator.randperm(count)?, [count], device)
    }

    /// Overwrites this tensor with floats that are uniform in `low..high`.
    #[track_caller]
    pub fn uniform_(&self, low: f64, high: f64, generator: &mut Generator) -> Result<&Self> {
        let _op = Operation::enter("uniform_");
        if !(low <= high && (high - low).is_finite()) {
            return Err(Error::argument(format!(
                "{low} to {high} is not a finite range"
            )));
        }
        self.redraw(|dtype, count| generator.uniform(dtype, count, low, high))
    }

    /// Overwrites this tensor with floats from a normal distribution.
    #[track_caller]
    pub fn normal_(&self, mean: f64, std: f64, generator: &mut Generator) -> Result<&Self> {
        let _op = Operation::enter("normal_");
        if std < 0.0 || std.is_nan() {
            return Err(Error::argument(format!(
                "{std} is not a standard deviation"
            )));
        }
        self.redraw(|dtype, count| match self.is_contiguous() {
            true => generator.normal(dtype, count, mean, std),
            false => generator.normal_strided(dtype, count, mean, std),
        })
    }

    /// Overwrites this tensor with waiting times whose mean is `1 / rate`.
    #[track_caller]
    pub fn exponential_(&self, rate: f64, generator: &mut Generator) -> Result<&Self> {
        let _op = Operation::enter("exponential_");
        if rate <= 0.0 || rate.is_nan() {
            return Err(Error::argument(format!(
                "the rate must be positive, not {rate}"
            )));
        }
        self.redraw(|dtype, count| generator.exponential(dtype, count, rate))
    }

    /// [`Tensor::refill`] with floats.
    fn redraw(&self, draw: impl FnOnce(DType, usize) -> Result<HostData>) -> Result<&Self> {
        self.expect_float()?;
        self.refill(draw)
    }

    /// Fills this tensor in the order of its storage, as PyTorch does.
    pub(super) fn refill(
        &self,
        draw: impl FnOnce(DType, usize) -> Result<HostData>,
    ) -> Result<&Self> {
        let mut order: Vec<usize> = (0..self.rank()).collect();
        order.sort_by_key(|&axis| std::cmp::Reverse(self.strides()[axis]));
        let target = if self.is_contiguous() {
            self.clone()
        } else {
            self.permuted(&order)
        };
        let data = draw(self.dtype(), self.numel())?;
        target.copy_(&Self::from_data(data, target.shape(), self.device())?)?;
        Ok(self)
    }

    /// Initialises this weight, `[outputs, inputs, ..]`, uniformly with the variance
    /// `gain² / fan`. Nothing is recorded, so it may be a leaf that requires a gradient.
    #[doc(alias = "kaiming_uniform_", alias = "xavier_uniform_")]
    #[track_caller]
    pub fn init_uniform_(&self, fan: Fan, gain: f64, generator: &mut Generator) -> Result<&Self> {
        let _op = Operation::enter("init_uniform_");
        let bound = 3.0_f64.sqrt() * self.initial_deviation(fan, gain)?;
        no_grad(|| self.uniform_(-bound, bound, generator))
    }

    /// [`Tensor::init_uniform_`] from a normal distribution.
    #[doc(alias = "kaiming_normal_", alias = "xavier_normal_")]
    #[track_caller]
    pub fn init_normal_(&self, fan: Fan, gain: f64, generator: &mut Generator) -> Result<&Self> {
        let _op = Operation::enter("init_normal_");
        let std = self.initial_deviation(fan, gain)?;
        no_grad(|| self.normal_(0.0, std, generator))
    }

    /// Initialises this weight, as a matrix with a row for each position of axis 0, to `gain` times
    /// one whose rows or columns, whichever are fewer, are orthonormal.
    #[doc(alias = "orthogonal_")]
    #[track_caller]
    pub fn init_orthogonal_(&self, gain: f64, generator: &mut Generator) -> Result<&Self> {
        let _op = Operation::enter("init_orthogonal_");
        self.expect_float()?;
        self.initial_deviation(Fan::In, gain)?;
        if self.numel() == 0 {
            return Ok(self);
        }
        let draws = generator.normal(self.dtype(), self.numel(), 0.0, 1.0)?;
        let matrix = crate::random::orthogonalize(&draws, self.shape()[0], gain)?;
        let matrix = Self::from_data(matrix, self.shape(), self.device())?;
        no_grad(|| self.copy_(&matrix))
    }

    /// Initialises this tensor from the part of a normal distribution that is within `range`.
    #[doc(alias = "trunc_normal_")]
    #[track_caller]
    pub fn init_truncated_normal_(
        &self,
        (mean, std): (f64, f64),
        range: RangeInclusive<f64>,
        generator: &mut Generator,
    ) -> Result<&Self> {
        let _op = Operation::enter("init_truncated_normal_");
        let ((low, high), scale) = (range.into_inner(), std * std::f64::consts::SQRT_2);
        let level = |x: f64| libm::erf((x - mean) / scale);
        no_grad(|| {
            let levels = self.uniform_(level(low), level(high), generator)?;
            self.copy_(&levels.erfinv()?.mul(scale)?.add(mean)?.clamp(low, high)?)
        })
    }

    fn initial_deviation(&self, fan: Fan, gain: f64) -> Result<f64> {
        let [outputs, inputs, ref field @ ..] = self.shape()[..] else {
            return Err(Error::shape(
                "a weight has at least two axes",
                &[self.shape()],
            ));
        };
        let width = match fan {
            Fan::In => inputs as f64,
            Fan::Out => outputs as f64,
            Fan::Mean => (inputs + outputs) as f64 / 2.0,
        };
        Ok(gain
            / (width * field.iter().product::<usize>() as f64)
                .max(1.0)
                .sqrt())
    }
}

/// Overwrites `target` with whole numbers that are uniform in `range`, or else from 0 to the
/// greatest up to which its type holds them all.
#[track_caller]
pub fn random_<'a>(
    target: &'a Tensor,
    range: Option<Range<i64>>,
    generator: &mut Generator,
) -> Result<&'a Tensor> {
    let _op = Operation::enter("random_");
    target.refill(|dtype, count| {
        let Some(range) = range else {
            return generator.random(dtype, count);
        };
        let fits = |end: i64| dtype.is_float() || Scalar::Int(end).cast(dtype).to_i64() == end;
        if range.is_empty() || !fits(range.start) || !fits(range.end - 1) {
            let problem = format!("{range:?} is not a range of {dtype} numbers");
            return Err(Error::argument(problem));
        }
        generator.randint(dtype, count, range.start, range.end)
    })
}
