//! Softmax and its logarithm.

use crate::autodiff::Record;
use crate::graph::{Reduction, Value};
use crate::{Axes, Operation, Result, Tensor};

/// What turns logits into log-probabilities. The two terms stay apart, since their sum would
/// round the smaller away when logits are large.
#[derive(Clone)]
pub(super) struct Normalizer {
    pub peak: Value,
    pub log_sum: Value,
}

impl Normalizer {
    pub fn of(logits: &Value, axes: u64) -> Self {
        let peak = logits.reduce(Reduction::Max, axes);
        let log_sum = (logits - &peak).exp().sum(axes).log();
        Self { peak, log_sum }
    }

    pub fn apply(&self, logits: &Value) -> Value {
        logits - &self.peak - &self.log_sum
    }
}

impl Tensor {
    /// `exp(x) / sum(exp(x))` along `axis`, without overflow.
    #[track_caller]
    pub fn softmax(&self, axis: isize) -> Result<Self> {
        let _op = Operation::enter("softmax");
        self.expect_float()?;
        Ok(self.normalized(Axes::from(axis).mask(self.shape())?, false))
    }

    /// Softmax over `axes`. With `masked`, a row of nothing but -∞ gives zeros and not NaN.
    pub(super) fn normalized(&self, axes: u64, masked: bool) -> Self {
        let x = self.wide_value();
        let mut peak = x.reduce(Reduction::Max, axes);
        if masked {
            peak = peak.unless(&peak.eq(f64::NEG_INFINITY));
        }
        let weights = (x - peak).exp();
        let mut total = weights.sum(axes);
        if masked {
            total = total.eq(0.0).select(&total.literal(1), &total);
        }
        let result = (weights / total).cast(self.dtype());
        let saved = result.clone();
        let rule = move |grad: &Value| {
            let (grad, y) = (grad.wide(), saved.wide());
            (&grad - (&grad * &y).sum(axes)) * y
        };
        Record::new("SoftmaxBackward0")
            .saving(self, rule)
            .finish(result)
    }

    /// The logarithm of [`Tensor::softmax`], accurate where that would round to zero.
    #[track_caller]
    pub fn log_softmax(&self, axis: isize) -> Result<Self> {
        let _op = Operation::enter("log_softmax");
        self.expect_float()?;
        let (axes, x) = (Axes::from(axis).mask(self.shape())?, self.wide_value());
        let shifted = &x - x.reduce(Reduction::Max, axes);
        let result = (&shifted - shifted.exp().sum(axes).log()).cast(self.dtype());
        let saved = result.clone();
        let rule = move |grad: &Value| {
            let grad = grad.wide();
            &grad - saved.wide().exp() * grad.sum(axes)
        };
        Ok(Record::new("LogSoftmaxBackward0")
            .saving(self, rule)
            .finish(result))
    }
}
