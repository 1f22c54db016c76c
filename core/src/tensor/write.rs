//! In-place operations. Each puts a new value in the cell that a tensor shares with its views, so
//! results and saved gradients that were formed earlier keep the old one.

use super::Frame;
use crate::autodiff::Record;
use crate::graph::Value;
use crate::parity::hooks;
use crate::{Error, Operand, Operation, Result, Tensor};

macro_rules! in_place {
    ($($name:ident => $function:ident),*) => {$(
        #[doc = concat!("[`Tensor::", stringify!($function), "`], in place.")]
        #[track_caller]
        pub fn $name<'a>(&self, other: impl Into<Operand<'a>>) -> Result<&Self> {
            let _op = Operation::enter(stringify!($name));
            self.assign(&self.$function(other)?)
        }
    )*};
}

impl Tensor {
    in_place!(add_ => add, sub_ => sub, mul_ => mul, div_ => div);

    /// Overwrites this tensor with `source`, broadcast to its shape and converted to its type.
    #[track_caller]
    pub fn copy_(&self, source: &Self) -> Result<&Self> {
        let _op = Operation::enter("copy_");
        self.overwrite("CopyBackwards", &source.into())
    }

    /// Sets every element to a number, or to a tensor of rank 0.
    #[track_caller]
    pub fn fill_<'a>(&self, number: impl Into<Operand<'a>>) -> Result<&Self> {
        let _op = Operation::enter("fill_");
        let number = number.into();
        if let Some(tensor) = number.tensor().filter(|tensor| tensor.rank() > 0) {
            return Err(Error::shape("expected a single number", &[tensor.shape()]));
        }
        self.overwrite("FillBackward0", &number)
    }

    /// Sets every element to zero.
    #[track_caller]
    pub fn zero_(&self) -> Result<&Self> {
        let _op = Operation::enter("zero_");
        self.overwrite("ZeroBackward0", &self.zeros_like()?.into())
    }

    pub(crate) fn overwrite(&self, name: &'static str, source: &Operand<'_>) -> Result<&Self> {
        if let Some(source) = source.tensor() {
            source.expect_on(self.device())?;
            if !source.shape().expands_to(self.shape()) {
                let problem = "the source does not broadcast to the destination";
                return Err(Error::shape(problem, &[source.shape(), self.shape()]));
            }
        }
        let result = Record::new(name)
            .plain(self, |grad| grad.literal(0))
            .plain(source.tensor(), Value::clone)
            .finish(Frame::like(self).rounded(source));
        self.assign(&result)
    }

    /// Makes this tensor `result`, which was computed from it, gradient and all.
    pub(crate) fn assign(&self, result: &Self) -> Result<&Self> {
        if result.shape() != self.shape() {
            let problem = "the result does not have the shape of the tensor that it replaces";
            return Err(Error::shape(problem, &[result.shape(), self.shape()]));
        }
        if result.dtype().kind() > self.dtype().kind() {
            let (from, to) = (result.dtype(), self.dtype());
            let problem = format!("a {from} result cannot be stored in a tensor of {to}");
            return Err(Error::argument(problem));
        }
        result.expect_on(self.device())?;
        self.expect_writable()?;
        let value = result.value().cast(self.dtype());
        self.rebase(result)?;
        self.store(value);
        Ok(self)
    }

    /// Refuses a view in which two elements are one.
    pub(crate) fn expect_writable(&self) -> Result<()> {
        if self.0.whole || self.numel() == 0 || self.geometry().overlapping_axis().is_none() {
            return Ok(());
        }
        let problem = "several elements of the tensor share one place: copy it before writing";
        Err(Error::shape(problem, &[self.shape()]))
    }

    /// Replaces a writable tensor's elements with `value`, of its shape and type, unrecorded.
    pub(crate) fn store(&self, value: Value) {
        hooks::touched(&self.0.storage);
        let mut cell = self.0.storage.cell.lock();
        *cell = match self.0.whole {
            true => value.owned(),
            false => cell.write(self.geometry(), &value),
        };
    }
}
