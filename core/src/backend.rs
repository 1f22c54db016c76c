//! What a back end provides: memory, a compiler for the kernel IR, and ordered queues.
//!
//! A back end knows no operator and keeps no free list. The runtime calls it under the device's
//! lock, one call at a time, and waits on the futures that it returns outside that lock.

use std::future::Future;
use std::pin::Pin;

use crate::DType;
use crate::ir::Kernel;
pub use crate::parallel::on_every_core;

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

    /// Whether the vendor's library will compute `product`, whose buffers mean nothing yet. It is
    /// asked before every launch of one, and what it declines gets a kernel instead.
    fn accepts(&mut self, _product: &LibraryMatmul) -> bool {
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

/// Names a buffer for as long as its device lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BufferId(pub u64);

/// Names a compiled kernel for as long as its device lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KernelId(pub u64);

/// Names an ordered queue. Ids are small, and a back end creates each queue on its first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StreamId(pub usize);

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Usage {
    /// Tensors, scratch and the error record: uploaded, read and written by kernels, read back.
    Storage,
    /// A plan's scalars: uploaded, and read by kernels.
    Parameters,
    /// Staging that the host can map.
    ReadBack,
}

/// Each launch's parameters start at a multiple of this many bytes, and take at most
/// [`MAX_PARAMETER_BYTES`]. The buffer extends to the end of the last multiple that they touch.
pub const PARAMETER_ALIGNMENT: u64 = 256;

/// The most parameter bytes that one launch reads.
pub const MAX_PARAMETER_BYTES: u64 = 16 * 1024;

/// One step of a plan.
#[derive(Clone, Debug)]
pub enum Command<'a> {
    /// Launches a compiled kernel.
    Kernel {
        /// Which one.
        kernel: KernelId,
        /// Workgroups along x and y.
        grid: [u32; 2],
        /// One for each of [`Kernel::buffers`]. A written buffer appears only once.
        buffers: &'a [BufferId],
        /// The parameter buffer and a byte offset into it, if the kernel reads parameters.
        parameters: Option<(BufferId, u64)>,
    },
    /// Calls the vendor's library. Only sent if [`Capabilities::library_matmul`] is present.
    Matmul(Box<LibraryMatmul>),
}

/// `out[i] = left[i] · right[i]` for each `i` in `0..batch`, at the full precision of its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LibraryMatmul {
    /// The float type of all three. Half types accumulate in float32.
    pub dtype: DType,
    /// The number of products.
    pub batch: u64,
    /// Rows of `left`.
    pub m: u64,
    /// Columns of `right`.
    pub n: u64,
    /// Columns of `left`, and rows of `right`.
    pub k: u64,
    /// The `m × k` factor.
    pub left: Matrix,
    /// The `k × n` factor.
    pub right: Matrix,
    /// What is done to each result before it is stored. Only for half types, and a batch of one.
    pub finish: Option<Finish>,
    /// The row-major `batch × m × n` result.
    pub out: BufferId,
    /// Scratch of the size that the capabilities ask for.
    pub workspace: BufferId,
}

/// What follows a [`LibraryMatmul`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Finish<Bias = BufferId> {
    /// The `n` numbers that are added to each row.
    pub bias: Bias,
    /// Whether GELU follows, in its form with a hyperbolic tangent.
    pub gelu: bool,
}

/// A factor of a [`LibraryMatmul`]. Distances count elements, and all sizes fit in an `i32`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    /// Where it is.
    pub buffer: BufferId,
    /// Where its first element is.
    pub offset: u64,
    /// Whether columns are contiguous, rather than rows.
    pub transposed: bool,
    /// From one contiguous row (or column) to the next. At least the length of one.
    pub leading: u64,
    /// From one matrix of the batch to the next. May be zero.
    pub batch_stride: u64,
}

/// The table that switches the compiler's passes and bounds its choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The back end's name, such as `cuda`.
    pub backend: &'static str,
    /// The hardware's name.
    pub device: String,
    /// The driver's name and version.
    pub driver: String,
    /// What the user could install to make it faster.
    pub advice: Option<&'static str>,
    /// Whether it can time its kernels.
    pub timestamps: bool,
    /// The largest buffer that a kernel can bind.
    pub max_buffer_bytes: u64,
    /// The most idle memory that the pool should keep.
    pub cache_bytes: u64,
    /// The most storage buffers that one kernel can bind. At least 8.
    pub max_bindings: usize,
    /// The most threads in a workgroup. At least 256.
    pub max_threads: u32,
    /// The most workgroups along one axis of a grid.
    pub max_workgroups: u32,
    /// The most workgroup memory in one kernel. At least 16 KiB.
    pub shared_bytes: u32,
    /// If present, the most turns that a thread's loops may take, all together.
    pub max_loop_turns: Option<u64>,
    /// If a watchdog may reset the device, the most work for one [`Backend::launch`], in units of a
    /// matrix product's multiply-add. Longer plans, and longer kernels, are launched in pieces.
    pub max_launch_work: Option<u64>,
    /// If present, threads `i * size..(i + 1) * size` of a workgroup always form a subgroup.
    pub subgroup_size: Option<u32>,
    /// Whether buffers can hold 8- and 16-bit elements. If not, they are packed into words.
    pub small_types: bool,
    /// Whether a kernel can load float16 as such, even if it must pack the other small types.
    pub float16_loads: bool,
    /// Whether there is 64-bit integer arithmetic. If not, it is emulated on pairs of words.
    pub int64: bool,
    /// Whether there is float64 arithmetic. If not, kernels only move and convert it, and the
    /// CPU interpreter does the rest.
    pub float64: bool,
    /// Whether floats follow IEEE 754 and the elementary functions are accurate to a few ulp.
    pub ieee_maths: bool,
    /// The workspace, in bytes, of the vendor's matmul library, if there is one.
    pub library_matmul: Option<u64>,
}
