//! Making tensors, and copying them between types and devices.

use super::Record;
use crate::base::expect_room_in;
use crate::graph::Value;
use crate::{DType, Device, Element, Error, HostData, Operation, Result, Scalar, Shape, Tensor};

impl Tensor {
    /// A tensor of `elements` in row-major order. They reach the device when first used there.
    #[track_caller]
    pub fn from_vec<T: Element>(
        elements: Vec<T>,
        shape: impl Into<Shape>,
        device: &Device,
    ) -> Result<Self> {
        Self::from_data(HostData::from_vec(elements), shape, device)
    }

    /// [`Tensor::from_vec`] for elements of any type.
    #[track_caller]
    pub fn from_data(data: HostData, shape: impl Into<Shape>, device: &Device) -> Result<Self> {
        let _op = Operation::enter("tensor");
        let shape = shape.into().checked()?;
        if data.len() != shape.numel() {
            let problem = format!("{} elements do not fill the shape", data.len());
            return Err(Error::shape(problem, &[&shape]));
        }
        Ok(Self::from_value(Value::from_host(device, data, shape)))
    }

    /// A tensor of zeros.
    #[track_caller]
    pub fn zeros(shape: impl Into<Shape>, dtype: DType, device: &Device) -> Result<Self> {
        let _op = Operation::enter("zeros");
        let value = Value::constant(device, 0, dtype, &shape.into().checked()?);
        Ok(Self::from_value(value))
    }

    /// A tensor of ones.
    #[track_caller]
    pub fn ones(shape: impl Into<Shape>, dtype: DType, device: &Device) -> Result<Self> {
        let _op = Operation::enter("ones");
        let value = Value::constant(device, 1, dtype, &shape.into().checked()?);
        Ok(Self::from_value(value))
    }

    /// A tensor whose every element is `number`.
    #[track_caller]
    pub fn full(
        shape: impl Into<Shape>,
        number: impl Into<Scalar>,
        dtype: DType,
        device: &Device,
    ) -> Result<Self> {
        let _op = Operation::enter("full");
        let number = number.into();
        expect_room_in(dtype, number)?;
        let value = Value::parameter(device, number.cast(dtype), dtype, &shape.into().checked()?);
        Ok(Self::from_value(value))
    }

    /// Zeros of this tensor's shape, type and device.
    #[track_caller]
    pub fn zeros_like(&self) -> Result<Self> {
        let _op = Operation::enter("zeros_like");
        Self::zeros(self.shape(), self.dtype(), self.device())
    }

    /// Ones of this tensor's shape, type and device.
    #[track_caller]
    pub fn ones_like(&self) -> Result<Self> {
        let _op = Operation::enter("ones_like");
        Self::ones(self.shape(), self.dtype(), self.device())
    }

    /// The numbers from `start` up to but not including `end`, `step` apart.
    #[track_caller]
    pub fn arange(
        start: impl Into<Scalar>,
        end: impl Into<Scalar>,
        step: impl Into<Scalar>,
        dtype: DType,
        device: &Device,
    ) -> Result<Self> {
        let _op = Operation::enter("arange");
        let (start, end, step) = (start.into(), end.into(), step.into());
        // For int64 alone, PyTorch drops the fractions before it counts.
        let whole = [start, end, step].iter().all(|n| !n.dtype().is_float()) || dtype == DType::I64;
        let span = i128::from(end.to_i64()) - i128::from(start.to_i64());
        let distance = if whole {
            span as f64
        } else {
            end.to_f64() - start.to_f64()
        };
        let steps = distance
            / if whole {
                step.to_i64() as f64
            } else {
                step.to_f64()
            };
        if !(steps.is_finite() && steps >= 0.0) {
            let (start, end, step) = (start.to_f64(), end.to_f64(), step.to_f64());
            let problem = format!("steps of {step} do not lead from {start} to {end}");
            return Err(Error::argument(problem));
        }
        let count = match whole {
            true => (end.to_i64().abs_diff(start.to_i64())).div_ceil(step.to_i64().unsigned_abs()),
            false => steps.ceil() as u64,
        };
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        let shape = Shape::from([count]).checked()?;
        let (first, stride) = (start.to_f64(), step.to_f64());
        let integral = whole || !dtype.is_float() || (first.fract() == 0.0 && stride == 1.0);
        if !integral || (dtype.is_float() && first.abs() + steps * stride.abs() > 1e18) {
            return tabulate(&shape, dtype, device, |at| first + at as f64 * stride);
        }
        let (start, step) = (start.to_i64(), step.to_i64());
        let index_type = match (start, step, dtype) {
            (0, 1, DType::I64) => DType::I64,
            (0, 1, _) => Value::index_type(count),
            _ => DType::I64,
        };
        let mut value = Value::iota(device, index_type, &shape);
        if step != 1 {
            value = &value * value.number(step);
        }
        if start != 0 {
            value = &value + value.number(start);
        }
        Ok(Self::from_value(value.cast(dtype)))
    }

    /// `count` evenly spaced numbers, from `start` to `end` inclusive.
    #[track_caller]
    pub fn linspace(
        start: f64,
        end: f64,
        count: usize,
        dtype: DType,
        device: &Device,
    ) -> Result<Self> {
        let _op = Operation::enter("linspace");
        let shape = Shape::from([count]).checked()?;
        let round = |number: f64| match dtype {
            DType::F32 => f64::from(number as f32),
            _ => number,
        };
        let (start, end) = match dtype.is_float() {
            true => (round(start), round(end)),
            false => (start.trunc(), end.trunc()),
        };
        let step = round(round(end - start) / (count.max(2) - 1) as f64);
        // Each half counts from its own end, so that both ends are exact.
        tabulate(&shape, dtype, device, |at| match at < (count / 2).max(1) {
            true => start + step * at as f64,
            false => end - step * (count - 1 - at) as f64,
        })
    }

    /// A matrix with ones on its diagonal and zeros elsewhere.
    #[track_caller]
    pub fn eye(rows: usize, columns: usize, dtype: DType, device: &Device) -> Result<Self> {
        let _op = Operation::enter("eye");
        let shape = Shape::from([rows, columns]).checked()?;
        let index_type = Value::index_type(rows.max(columns));
        let [row, column] = [0, 1].map(|axis| Value::positions(device, index_type, &shape, axis));
        Ok(Self::from_value(row.eq(&column).cast(dtype)))
    }

    /// A contiguous tensor with the same elements and storage of its own: PyTorch's `clone`.
    #[track_caller]
    pub fn copy(&self) -> Result<Self> {
        let _op = Operation::enter("clone");
        let record = Record::new("CloneBackward0").plain(self, Value::clone);
        Ok(record.finish(self.value().contiguous()))
    }

    /// This tensor if it is contiguous, and otherwise a copy.
    #[track_caller]
    pub fn contiguous(&self) -> Result<Self> {
        let _op = Operation::enter("contiguous");
        match self.is_contiguous() {
            true => Ok(self.clone()),
            false => self.copy(),
        }
    }

    /// This tensor if it has `dtype`, and otherwise a copy converted as [`Scalar::cast`] does.
    #[track_caller]
    pub fn to_dtype(&self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        let _op = Operation::enter("to");
        let record = Record::new("ToCopyBackward0").plain(self, Value::clone);
        let value = self.value();
        Ok(record.finish(
            value
                .requantized(dtype)
                .unwrap_or_else(|| value.cast(dtype)),
        ))
    }
}

/// A vector computed on the host in float64, which not every device has.
fn tabulate(
    shape: &Shape,
    dtype: DType,
    device: &Device,
    element: impl Fn(usize) -> f64,
) -> Result<Tensor> {
    fn collect<T: Element>(count: usize, element: impl Fn(usize) -> T) -> Result<HostData> {
        let mut elements = crate::base::allocate(count)?;
        elements.extend((0..count).map(element));
        Ok(HostData::from_vec(elements))
    }
    let data = match dtype {
        DType::F64 => collect(shape.numel(), element)?,
        _ if dtype.is_float() => collect(shape.numel(), |at| element(at) as f32)?,
        _ => collect(shape.numel(), |at| element(at) as i64)?,
    };
    Tensor::from_data(data.cast(dtype)?, shape, device)
}
