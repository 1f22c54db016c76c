//! What flows along a graph's edges.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Waker};

use lockstep_core::binding::refusal;
use lockstep_core::{DType, Device, HostData, Result, Scalar, Shape, Tensor};

#[derive(Clone, Default)]
pub(crate) enum Value {
    /// An optional input that is left out.
    #[default]
    Absent,
    Tensor(Tensor),
    Known(Arc<Known>),
    Nibbles(Arc<Nibbles>),
    Sequence(Arc<[Value]>),
}

/// A tensor whose elements the host has, as it has a shape's. Arithmetic on these needs no device.
pub(crate) struct Known {
    pub data: HostData,
    pub shape: Shape,
    /// Kept, so that it is uploaded once.
    on_device: OnceLock<Tensor>,
}

/// A weight of four-bit integers. Each of its `bytes` holds two, the first in its low half.
pub(crate) struct Nibbles {
    pub bytes: Tensor,
    pub shape: Shape,
    pub is_signed: bool,
}

impl Value {
    pub fn known(data: HostData, shape: impl Into<Shape>) -> Self {
        Self::Known(Arc::new(Known {
            data,
            shape: shape.into(),
            on_device: OnceLock::new(),
        }))
    }

    pub fn scalar(number: impl Into<Scalar>, dtype: DType) -> Result<Self> {
        Ok(Self::known(
            HostData::from_scalars(dtype, &[number.into()])?,
            [],
        ))
    }

    /// A vector of int64.
    pub fn ints(numbers: Vec<i64>) -> Self {
        let len = numbers.len();
        Self::known(HostData::from_vec(numbers), [len])
    }

    /// The elements of a tensor on the CPU interpreter.
    pub fn settled(tensor: &Tensor) -> Result<Self> {
        Ok(Self::known(at_once(tensor.to_data())?, tensor.shape()))
    }

    /// Brings a tensor's elements to the host, which may have to wait for its device.
    pub async fn read(tensor: &Tensor) -> Result<Self> {
        Ok(Self::Known(Arc::new(Known {
            data: tensor.to_data().await?,
            shape: tensor.shape().clone(),
            on_device: tensor.clone().into(),
        })))
    }

    pub fn shape(&self) -> Result<&Shape> {
        match self {
            Self::Tensor(tensor) => Ok(tensor.shape()),
            Self::Known(known) => Ok(&known.shape),
            Self::Nibbles(nibbles) => Ok(&nibbles.shape),
            _ => Err(self.no_tensor()),
        }
    }

    /// As a tensor on the session's `device`.
    pub fn tensor(&self, device: &Device) -> Result<Tensor> {
        match self {
            Self::Tensor(tensor) => Ok(tensor.clone()),
            Self::Known(known) => known.on_device(device),
            _ => Err(self.no_tensor()),
        }
    }

    pub fn as_known(&self) -> Option<&Known> {
        match self {
            Self::Known(known) => Some(known),
            _ => None,
        }
    }

    /// Its one element, if it has just one and the host knows it.
    pub fn number(&self) -> Option<Scalar> {
        self.as_known().filter(|it| it.data.len() == 1)?.data.get(0)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// Whether the host can tell that the two are equal.
    pub fn is_known_to_equal(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) => true,
            (Self::Known(a), Self::Known(b)) => {
                Arc::ptr_eq(a, b)
                    || (a.shape == b.shape
                        && a.data.dtype() == b.data.dtype()
                        && a.data.bytes() == b.data.bytes())
            }
            _ => false,
        }
    }

    pub fn no_tensor(&self) -> lockstep_core::Error {
        refusal(match self {
            Self::Absent => "an input is missing",
            Self::Nibbles(_) => "Lockstep takes four-bit integers only as weights to dequantise",
            Self::Sequence(_) => "expected a tensor, not a sequence",
            Self::Tensor(_) | Self::Known(_) => "the input's elements are not on the host",
        })
    }
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(tensor)
    }
}

impl Known {
    pub fn on(&self, device: &Device) -> Result<Tensor> {
        Tensor::from_data(self.data.clone(), &self.shape, device)
    }

    fn on_device(&self, device: &Device) -> Result<Tensor> {
        if let Some(tensor) = self.on_device.get() {
            return Ok(tensor.clone());
        }
        // One number is a kernel's parameter, and takes no buffer.
        let tensor = match self.data.get(0).filter(|_| self.data.len() == 1) {
            Some(number) => Tensor::full(&self.shape, number, self.data.dtype(), device)?,
            None => self.on(device)?,
        };
        Ok(self.on_device.get_or_init(|| tensor).clone())
    }

    pub fn ints(&self) -> Vec<i64> {
        self.data.scalars().map(Scalar::to_i64).collect()
    }

    pub fn floats(&self) -> Vec<f64> {
        self.data.scalars().map(Scalar::to_f64).collect()
    }
}

/// The result of work on the CPU interpreter, which never has to wait.
pub(crate) fn at_once<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => Err(refusal("the host's arithmetic had to wait for a device")),
    }
}
