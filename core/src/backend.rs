//! What a back end provides: memory, a compiler for the kernel IR, and ordered queues.
//!
//! A back end knows no operator and keeps no free list. The runtime calls it under the device's
//! lock, one call at a time, and waits on the futures that it returns outside that lock.

use std::future::Future;
use std::pin::Pin;

pub use lockstep_compiler::graph::Precision;
use lockstep_compiler::ir::Kernel;
pub use lockstep_compiler::library::{Library, LibraryEpilogue, LibraryGemm, LibraryMatrix};
pub use lockstep_compiler::plan::{
    BufferId, Command, KernelId, MAX_PARAMETER_BYTES, PARAMETER_ALIGNMENT,
};
pub use lockstep_compiler::{Capabilities, TensorCores};

pub use crate::base::on_every_core;

/// `Send` natively. A browser has one thread, and its objects cannot leave it.
#[cfg(not(target_arch = "wasm32"))]
pub trait MaybeSend: Send {}
#[cfg(not(target_arch = "wasm32"))]
impl<T: Send> MaybeSend for T {}
/// `Send` natively. A browser has one thread, and its objects cannot leave it.
#[cfg(target_arch = "wasm32")]
pub trait MaybeSend {}
#[cfg(target_arch = "wasm32")]
impl<T> MaybeSend for T {}

/// Work that the device will finish. Natively, polling it may block until it has.
#[cfg(not(target_arch = "wasm32"))]
pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T, Failure>> + Send>>;
/// Work that the device will finish.
#[cfg(target_arch = "wasm32")]
pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T, Failure>>>>;

/// A device's driver.
pub trait Backend: MaybeSend {
    /// What the device can do. It never changes.
    fn capabilities(&self) -> &Capabilities;

    /// Creates the buffer `id`, with any contents. `bytes` is a multiple of 256 and within
    /// [`Capabilities::max_buffer_bytes`]. Only the pool calls this, and it never reuses an id.
    fn allocate(&mut self, id: BufferId, usage: Usage, bytes: u64) -> Result<(), Failure>;

    /// The buffers that [`Backend::allocate`] appeared to create, but that the driver has since
    /// been found to have had no memory for, each given once. Work that used one did nothing, and
    /// one of the futures that wait for that work fails with [`Failure::OutOfMemory`].
    fn failed_allocations(&mut self) -> Vec<BufferId> {
        Vec::new()
    }

    /// Frees a buffer. Work already queued that uses it must still finish properly.
    fn free(&mut self, id: BufferId);

    /// Queues a copy of `bytes`, of any length, to the start of a storage or parameter buffer.
    /// It takes effect after all that `stream` was given before, and the rest is then undefined.
    fn upload(&mut self, stream: StreamId, to: BufferId, bytes: &[u8]) -> Result<(), Failure>;

    /// Copies the first so many bytes of each storage buffer to the host, after all that `stream`
    /// was given before. Each count is a multiple of 4, and the [`Usage::ReadBack`] buffer
    /// `staging` has room for them all, end to end, which is how they are returned.
    fn read(
        &mut self,
        stream: StreamId,
        from: &[(BufferId, u64)],
        staging: BufferId,
    ) -> Pending<Vec<u8>>;

    /// Compiles kernels that the passes have already fitted to the capabilities.
    /// A [`Failure::Step`] counts among `kernels`, and then none of them is kept.
    fn compile(&mut self, kernels: &[(KernelId, &Kernel)]) -> Result<(), Failure>;

    /// Forgets a kernel. Launches already queued must still finish properly.
    fn discard(&mut self, kernel: KernelId);

    /// Whether the vendor's library will compute `call`. It is asked before
    /// every launch of one, and what it declines gets a kernel instead.
    fn accepts(&mut self, _call: &LibraryGemm) -> bool {
        true
    }

    /// Queues a run of a plan, or a part of one, without waiting.
    /// A [`Failure::Step`] counts among `commands`.
    fn launch(&mut self, stream: StreamId, commands: &[Command<'_>]) -> Result<(), Failure>;

    /// As [`Backend::launch`], and measures each command's seconds on the device. Only called if
    /// [`Capabilities::timestamps`] holds.
    fn launch_timed(
        &mut self,
        stream: StreamId,
        commands: &[Command<'_>],
    ) -> Result<Pending<Vec<f64>>, Failure>;

    /// Makes what `later` is given from now on wait for all that `earlier` has been given.
    fn order(&mut self, earlier: StreamId, later: StreamId) -> Result<(), Failure>;

    /// Waits until `stream` has finished all that it was given before this call. The future may
    /// be polled much later, or dropped; the call itself is cheap.
    fn fence(&mut self, stream: StreamId) -> Pending<()>;
}

/// Why a back end could not do what it was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The driver has no memory left. The device is still usable.
    #[error("the device is out of memory; use smaller tensors, or keep fewer alive")]
    OutOfMemory,
    /// The device will do nothing more, for this cause.
    #[error("the device was lost, with all its tensors: {0}; start the program again")]
    Lost(String),
    /// One item of a batch failed.
    #[error("{message}")]
    Step {
        /// Its position in the batch.
        index: usize,
        /// What the driver or compiler said.
        message: String,
    },
    /// Anything else, as a sentence for the user.
    #[error("{0}")]
    Other(String),
}

impl Failure {
    /// Blames one item of a batch, unless memory or the whole device was the cause.
    #[must_use]
    pub fn at_step(self, index: usize) -> Self {
        match self {
            Self::Other(message) => Self::Step { index, message },
            other => other,
        }
    }
}

/// Names an ordered queue. Ids are small, and a back end creates each queue on its first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StreamId(pub usize);

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Usage {
    /// Tensors, scratch and the error buffer: uploaded, read and written by kernels, read back.
    Storage,
    /// A plan's scalars: uploaded, and read by kernels.
    Parameters,
    /// Staging that the host can map.
    ReadBack,
}
