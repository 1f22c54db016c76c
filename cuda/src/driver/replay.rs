//! Replays a plan as one CUDA graph, which costs the host one launch and not one for each kernel.
//!
//! A graph freezes its kernels, grids and addresses, so it serves only the very same commands. The
//! pool settles on the same buffers in a loop, and scalars are read from the parameter buffer.

use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::{DriverError, sys};
use hashlink::LruCache;
use lockstep_core::backend::{BufferId, Command, KernelId, LibraryGemm};
use rustc_hash::FxBuildHasher;

use super::context::{Context, Handle, Stream};

/// Fewer commands are as quick to launch one by one.
const MIN_COMMANDS: usize = 4;
/// Capturing costs several runs' worth of launches, so it waits for this many.
const RUNS_BEFORE_CAPTURE: u32 = 3;
/// Past this many sequences, the one that ran longest ago is forgotten.
const MAX_SEQUENCES: usize = 64;

/// All that a graph freezes of some commands.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Sequence {
    /// Each command's kernel, grid and parameter offset, unless it is the next product.
    launches: Vec<Option<(KernelId, [u32; 2], u64)>>,
    products: Vec<LibraryGemm>,
    buffers: Vec<BufferId>,
}

impl Sequence {
    /// `None` if the commands are too few to be worth a graph.
    pub fn of(commands: &[Command]) -> Option<Self> {
        if commands.len() < MIN_COMMANDS {
            return None;
        }
        let mut sequence = Self::default();
        for command in commands {
            match command {
                Command::Kernel {
                    kernel,
                    grid,
                    buffers,
                    parameters,
                } => {
                    let offset = parameters.map_or(0, |(_, offset)| offset);
                    sequence.launches.push(Some((*kernel, *grid, offset)));
                    sequence.buffers.extend_from_slice(buffers);
                    sequence
                        .buffers
                        .extend(parameters.map(|(buffer, _)| buffer));
                }
                Command::Gemm { call, buffers } => {
                    sequence.launches.push(None);
                    sequence.products.push((**call).clone());
                    sequence.buffers.extend_from_slice(buffers);
                }
            }
        }
        Some(sequence)
    }
}

/// The sequences that have run lately.
pub(super) struct Replays(LruCache<Sequence, Replay, FxBuildHasher>);

#[derive(Default)]
pub(super) struct Replay {
    runs: u32,
    pub graph: Option<Graph>,
}

impl Replay {
    /// Whether to capture it now. That is tried once.
    pub fn is_due(&self) -> bool {
        self.runs == RUNS_BEFORE_CAPTURE
    }
}

impl Replays {
    pub fn new() -> Self {
        Self(LruCache::with_hasher(MAX_SEQUENCES, FxBuildHasher))
    }

    /// Counts one more run of `sequence`.
    pub fn run(&mut self, sequence: Sequence) -> &mut Replay {
        let replay = self.0.entry(sequence).or_insert_with(Replay::default);
        replay.runs = replay.runs.saturating_add(1);
        replay
    }

    pub fn forget_buffer(&mut self, buffer: BufferId) {
        self.0
            .retain(|sequence, _| !sequence.buffers.contains(&buffer));
    }

    pub fn forget_kernel(&mut self, kernel: KernelId) {
        let uses = |sequence: &Sequence| {
            sequence
                .launches
                .iter()
                .flatten()
                .any(|launch| launch.0 == kernel)
        };
        self.0.retain(|sequence, _| !uses(sequence));
    }
}

/// Captured launches, ready to run on any stream.
pub(super) struct Graph {
    raw: Handle<sys::CUgraphExec>,
    context: Arc<Context>,
}

impl Graph {
    /// Captures, without running it, what `queue` gives `stream`. `None` if anything failed, which
    /// launching the commands directly will then report, if it was they that did.
    pub fn capture(
        context: &Arc<Context>,
        stream: &Stream,
        queue: impl FnOnce() -> bool,
    ) -> Option<Self> {
        let mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
        let (mut graph, mut raw) = (null_mut(), null_mut());
        let capturing = context.hold_off_retirements();
        // SAFETY: the stream is alive, and the capture is ended below whatever happens in it.
        unsafe { sys::cuStreamBeginCapture_v2(stream.raw.0, mode) }
            .result()
            .ok()?;
        let queued = queue();
        // SAFETY: the stream is capturing.
        unsafe { sys::cuStreamEndCapture(stream.raw.0, &mut graph) }
            .result()
            .ok()?;
        drop(capturing);
        // SAFETY: the capture gave us `graph`.
        let built = queued.then(|| unsafe { sys::cuGraphInstantiateWithFlags(&mut raw, graph, 0) });
        // SAFETY: an executable graph does not refer to the one that it was built from.
        unsafe { sys::cuGraphDestroy(graph) };
        built?.result().ok().map(|()| Self {
            raw: Handle(raw),
            context: context.clone(),
        })
    }

    pub fn launch(&self, stream: &Stream) -> Result<(), DriverError> {
        // SAFETY: both are alive, and a graph is dropped before any buffer or kernel that it uses.
        unsafe { sys::cuGraphLaunch(self.raw.0, stream.raw.0) }.result()
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if self.context.bind().is_ok() {
            // SAFETY: this is its only owner, and the driver lets a launch in flight finish.
            unsafe { sys::cuGraphExecDestroy(self.raw.0) };
        }
    }
}
