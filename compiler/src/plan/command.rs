//! What a run of a plan asks of a back end.

use crate::library::LibraryGemm;

/// Names a buffer for as long as its device lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BufferId(pub u64);

/// Names a compiled kernel for as long as its device lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KernelId(pub u64);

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
        /// One for each of [`Kernel::buffers`](crate::ir::Kernel::buffers). A written buffer appears only once.
        buffers: &'a [BufferId],
        /// The parameter buffer and a byte offset into it, if the kernel reads parameters.
        parameters: Option<(BufferId, u64)>,
    },
    /// Calls the vendor's library. Only sent to a device that has one.
    Gemm {
        /// What it computes.
        call: Box<LibraryGemm>,
        /// Those of `a`, `b`, the row-major result, the workspace, and the bias if there is one.
        buffers: &'a [BufferId],
    },
}
