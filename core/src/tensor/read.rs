//! Bringing elements back to the host.
//!
//! A read runs the pending work that it needs and raises any fault that the device recorded. It
//! sees the tensor as it was when the read was asked for, not when it is awaited.

use crate::base::allocate;
use crate::{Device, Element, Error, HostData, Operation, Result, Tensor};

impl Tensor {
    /// Its elements in row-major order, in its own type.
    #[track_caller]
    pub fn to_data(&self) -> impl Future<Output = Result<HostData>> + use<> {
        let _op = Operation::enter("read");
        let value = self.value();
        async move { value.device.read(&value).await }
    }

    /// Its elements in row-major order, converted to `T`.
    #[track_caller]
    pub fn to_vec<T: Element>(&self) -> impl Future<Output = Result<Vec<T>>> + use<T> {
        let _op = Operation::enter("tolist");
        let read = self.to_data();
        async move {
            let data = read.await?.cast(T::DTYPE)?;
            let mut elements = allocate(data.len())?;
            elements.extend_from_slice(data.words());
            Ok(elements)
        }
    }

    /// Its only element, converted to `T`.
    #[track_caller]
    pub fn item<T: Element>(&self) -> impl Future<Output = Result<T>> + use<T> {
        let _op = Operation::enter("item");
        let read = match self.numel() {
            1 => Ok(self.to_vec::<T>()),
            _ => Err(Error::shape("expected one element", &[self.shape()])),
        };
        async move { Ok(read?.await?[0]) }
    }

    /// This tensor if it is on `device`, and otherwise a copy there, made through the host.
    /// Gradients do not cross devices, so a tensor that requires one must be detached first.
    #[track_caller]
    pub fn to_device(&self, device: &Device) -> impl Future<Output = Result<Self>> + use<> {
        let _op = Operation::enter("to");
        let moves = self.device() != device;
        let read = match moves && self.is_recorded() {
            true => Err(Error::argument(
                "gradients do not cross devices: detach the tensor first",
            )),
            false => Ok(moves.then(|| self.to_data())),
        };
        let (source, device) = (self.clone(), device.clone());
        async move {
            let Some(read) = read? else {
                return Ok(source);
            };
            Self::from_data(read.await?, source.shape(), &device)
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Tensor {
    /// [`Tensor::to_data`], waiting on this thread.
    #[track_caller]
    pub fn to_data_blocking(&self) -> Result<HostData> {
        pollster::block_on(self.to_data())
    }

    /// [`Tensor::to_vec`], waiting on this thread.
    #[track_caller]
    pub fn to_vec_blocking<T: Element>(&self) -> Result<Vec<T>> {
        pollster::block_on(self.to_vec())
    }

    /// [`Tensor::item`], waiting on this thread.
    #[track_caller]
    pub fn item_blocking<T: Element>(&self) -> Result<T> {
        pollster::block_on(self.item())
    }

    /// [`Tensor::to_device`], waiting on this thread.
    #[track_caller]
    pub fn to_device_blocking(&self, device: &Device) -> Result<Self> {
        pollster::block_on(self.to_device(device))
    }
}
