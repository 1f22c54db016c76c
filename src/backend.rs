//! Choosing a device.

use crate::{Device, Error, Result};

/// A kind of device. One that is named never falls back to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// CUDA, or else WebGPU on real hardware, or else the CPU. [`Device::backend`] says which.
    #[default]
    Auto,
    /// The first NVIDIA card.
    Cuda,
    /// The NVIDIA card with this number, counted from 0 as `lockstep devices` lists them.
    CudaCard(usize),
    /// The best WebGPU adapter, which is a software one if there is no other.
    WebGpu,
    /// The CPU interpreter.
    Cpu,
}

/// Opens a device. Each GPU device has its own memory, so open one and clone it.
///
/// # Errors
///
/// [`Error::Device`] says what is missing and how to get it. [`Backend::Auto`] cannot fail.
pub async fn open(backend: Backend) -> Result<Device> {
    match backend {
        Backend::Auto => match cuda(0) {
            Ok(device) => Ok(device),
            Err(_) => webgpu(false).await.or_else(|_| Ok(Device::cpu())),
        },
        Backend::Cuda => cuda(0),
        Backend::CudaCard(number) => cuda(number),
        Backend::WebGpu => webgpu(true).await,
        Backend::Cpu => Ok(Device::cpu()),
    }
}

/// [`open`], blocking.
#[cfg(not(target_arch = "wasm32"))]
pub fn open_blocking(backend: Backend) -> Result<Device> {
    pollster::block_on(open(backend))
}

#[allow(
    unused_variables,
    reason = "a build without CUDA has no card to choose"
)]
fn cuda(card: usize) -> Result<Device> {
    cfg_select! {
        target_arch = "wasm32" => Err(Error::Device("a browser cannot use CUDA".into())),
        feature = "cuda" => lockstep_cuda::open(card).map_err(|why| Error::Device(why.to_string())),
        _ => Err(left_out("cuda")),
    }
}

#[cfg(feature = "webgpu")]
async fn webgpu(allow_software: bool) -> Result<Device> {
    let options = lockstep_webgpu::Options::default();
    lockstep_webgpu::open(options.allow_software(allow_software)).await
}

#[cfg(not(feature = "webgpu"))]
async fn webgpu(_allow_software: bool) -> Result<Device> {
    Err(left_out("webgpu"))
}

#[allow(dead_code, reason = "a build with every back end has no use for it")]
fn left_out(feature: &str) -> Error {
    Error::Device(format!(
        "this program was built without Lockstep's `{feature}` feature"
    ))
}
