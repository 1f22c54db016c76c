//! BOOTSTRAP: signatures only.
#![allow(missing_docs, unused_variables)]
use crate::backend::{Backend, Capabilities};
use crate::graph::Value;
use crate::ir::Kernel;
use crate::{HostData, Result};

pub(crate) struct Buffer;

/// Counts since the device was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    pub driver_allocations: u64,
    pub driver_frees: u64,
    pub pool_hits: u64,
    pub device_bytes: u64,
    pub peak_device_bytes: u64,
    pub kernels_compiled: u64,
    pub kernel_launches: u64,
    pub plans_built: u64,
    pub plans_run: u64,
    pub device_reads: u64,
}

/// Cheap to clone; equal if it is the same device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device;

impl Device {
    pub fn cpu() -> Self {
        Self
    }
    pub fn new(backend: impl Backend + 'static) -> Self {
        Self
    }
    /// Computes on the CPU, and shows `observer` each new kernel that a device with `capabilities` would compile.
    pub fn dry_run(
        capabilities: Capabilities,
        observer: impl FnMut(&Kernel) + crate::backend::MaybeSend + 'static,
    ) -> Self {
        Self
    }
    /// `cpu`, `cuda` or `webgpu`.
    pub fn backend(&self) -> &'static str {
        "cpu"
    }
    /// The hardware's name.
    pub fn name(&self) -> &str {
        "CPU"
    }
    pub fn stats(&self) -> Stats {
        Stats::default()
    }
    /// Fills every buffer with junk before it is handed out. For tests.
    pub fn fill_with_junk(&self, enabled: bool) {}
    pub fn limit_memory(&self, bytes: Option<u64>) {}
    /// Starts this thread's pending work, and waits only if too much is in flight.
    pub async fn submit(&self) -> Result<()> {
        unimplemented!()
    }
    /// Runs this thread's pending work, waits for it and raises any recorded fault.
    pub async fn synchronize(&self) -> Result<()> {
        unimplemented!()
    }
    #[cfg(not(target_arch = "wasm32"))]
    pub fn submit_blocking(&self) -> Result<()> {
        pollster::block_on(self.submit())
    }
    #[cfg(not(target_arch = "wasm32"))]
    pub fn synchronize_blocking(&self) -> Result<()> {
        pollster::block_on(self.synchronize())
    }
    /// Whether pending work is past the soft limit, so that a loop should `submit` at its back-edge. Cheap.
    pub fn is_backlogged(&self) -> bool {
        false
    }
    /// Whether enough is in flight that an asynchronous caller should `submit`, which will wait. Cheap.
    pub fn is_saturated(&self) -> bool {
        false
    }
    /// `submit` for synchronous code (an optimiser step, `backward`). In a browser it never waits.
    pub fn flush(&self) -> Result<()> {
        unimplemented!()
    }
    /// Free for host data and views of it.
    pub(crate) async fn read(&self, value: &Value) -> Result<HostData> {
        unimplemented!()
    }
    pub(crate) fn enqueue(&self, value: &Value) {}
}
