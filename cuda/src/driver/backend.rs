//! The back end: the runtime's ids on one side, the driver's objects on the other.

use std::sync::Arc;

use lockstep_core::backend::{
    Backend, BufferId, Capabilities, Command, Failure, KernelId, LibraryGemm, Pending, StreamId,
    Usage, on_every_core,
};
use lockstep_core::ir::Kernel;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Error;
use super::cache::Cache;
use super::card::{Driver, unusable};
use super::context::{Allocation, Context, Pinned, Stream, failure};
use super::cublaslt::{IF_MISSING, Library};
use super::module::{Compiler, Module};
use super::nvrtc::Nvrtc;
use super::postponed::{Loan, Loans, Postponed};
use super::replay::{Graph, Replays, Sequence};
use super::timer::Timer;
use super::transfer::{Download, Uploader, fits};

/// One card, as a bare [`Backend`]. Programs want the device that [`open`](super::open) gives.
pub struct Cuda {
    capabilities: Capabilities,
    compiler: Compiler,
    /// Before the resources that its graphs use, so that it is dropped first.
    replays: Replays,
    resources: Resources,
    uploader: Uploader,
    postponed: Postponed,
    /// Shared with the reads in flight, which may outlive a buffer's id.
    staging: FxHashMap<BufferId, Arc<Pinned>>,
    streams: Vec<Stream>,
    context: Arc<Context>,
}

impl Cuda {
    /// Opens a card as [`open`](super::open) does.
    pub fn open(ordinal: usize) -> Result<Self, Error> {
        let driver = Driver::start()?;
        let (device, card) = driver.card(ordinal)?;
        let compiler = Compiler {
            nvrtc: Nvrtc::for_card(&driver, &card)?,
            cache: Cache::locate(),
        };
        let context = Context::retain(device).map_err(unusable)?;
        context.bind().map_err(unusable)?;
        let library = Library::open(&context, driver.version.0)?;
        let typical = crate::capabilities_of(card.architecture());
        let capabilities = Capabilities {
            multiprocessors: card.multiprocessors,
            device: card.name,
            driver: card.driver,
            cache_bytes: card.memory_bytes / 2,
            library: library.is_some().then(crate::cublaslt),
            advice: (library.is_none() && !Library::is_declined()).then_some(IF_MISSING),
            ..typical
        };
        Ok(Self {
            capabilities,
            compiler,
            replays: Replays::new(),
            resources: Resources {
                library,
                modules: FxHashMap::default(),
                memory: FxHashMap::default(),
            },
            uploader: Uploader::default(),
            postponed: Postponed::default(),
            staging: FxHashMap::default(),
            streams: Vec::new(),
            context,
        })
    }

    /// Leaves every matrix product to Lockstep's own kernels, as if cuBLASLt were missing.
    #[must_use]
    pub fn without_library(mut self) -> Self {
        self.resources.library = None;
        self.capabilities.library = None;
        self
    }

    /// Readies the calling thread to use `stream`, which is created if it is new.
    fn enter(&mut self, stream: StreamId) -> Result<(), Failure> {
        self.context.bind().map_err(failure)?;
        while self.streams.len() <= stream.0 {
            let created = Stream::new(&self.context).map_err(failure)?;
            self.streams.push(created);
        }
        Ok(())
    }

    /// Makes the postponed uploads, but for those on loan to the next launch.
    fn catch_up(&mut self, loans: &[Loan]) -> Result<(), Failure> {
        for upload in self.postponed.all_but(loans) {
            let (stream, to) = (
                &self.streams[upload.stream.0],
                find(&self.resources.memory, upload.to)?,
            );
            self.uploader
                .upload(&self.context, stream, to, &upload.bytes)?;
        }
        Ok(())
    }

    /// The postponed uploads that `commands`, if they are one kernel, can read in place.
    fn borrow(&mut self, stream: StreamId, commands: &[Command<'_>]) -> Result<Loans, Failure> {
        let [
            Command::Kernel {
                kernel,
                grid,
                buffers,
                parameters,
            },
        ] = commands
        else {
            return Ok(Loans::new());
        };
        let module =
            find(&self.resources.modules, *kernel).map_err(|failure| failure.at_step(0))?;
        let reads = |buffer| {
            let mut bound = buffers.iter().zip(&module.only_reads);
            bound.any(|(&id, &only_reads)| id == buffer && only_reads)
                || parameters.is_some_and(|(id, _)| id == buffer)
        };
        let (stream, workgroups) = (
            (stream, &self.streams[stream.0]),
            u64::from(grid[0]) * u64::from(grid[1]),
        );
        self.postponed
            .lend(&self.context, stream, workgroups, reads)
    }

    fn download(
        &mut self,
        stream: StreamId,
        from: &[(BufferId, u64)],
        staging: BufferId,
    ) -> Result<Download, Failure> {
        self.enter(stream)?;
        self.catch_up(&[])?;
        let from: Vec<_> = (from.iter())
            .map(|&(buffer, bytes)| Ok((find(&self.resources.memory, buffer)?, bytes as usize)))
            .collect::<Result<_, Failure>>()?;
        let staging = find(&self.staging, staging)?.clone();
        Download::start(&self.streams[stream.0], &from, staging)
    }
}

/// What commands refer to.
struct Resources {
    library: Option<Library>,
    modules: FxHashMap<KernelId, Module>,
    memory: FxHashMap<BufferId, Allocation>,
}

impl Resources {
    /// Queues one command. It neither allocates nor waits, so a stream capture may surround it.
    fn queue(
        &mut self,
        stream: &Stream,
        command: &Command<'_>,
        loans: &[Loan],
    ) -> Result<(), Failure> {
        let address = |buffer| match loans.iter().find(|loan| loan.0 == buffer) {
            Some(&(_, address)) => Ok(address),
            None => find(&self.memory, buffer).map(|memory| memory.address),
        };
        match command {
            Command::Kernel {
                kernel,
                grid,
                buffers,
                parameters,
            } => {
                let mut addresses = SmallVec::<[u64; 16]>::new();
                for &buffer in *buffers {
                    addresses.push(address(buffer)?);
                }
                if let Some((buffer, offset)) = *parameters {
                    addresses.push(address(buffer)? + offset);
                }
                find(&self.modules, *kernel)?.launch(stream, *grid, &mut addresses)
            }
            Command::Gemm { call, buffers } => {
                let addresses = buffers.iter().map(|&buffer| address(buffer));
                let addresses: SmallVec<[u64; 5]> = addresses.collect::<Result<_, _>>()?;
                match &mut self.library {
                    Some(library) => library.multiply(stream, call, &addresses),
                    None => Err(Failure::Other("cuBLASLt is not loaded".into())),
                }
            }
        }
    }

    fn queue_all(
        &mut self,
        stream: &Stream,
        commands: &[Command<'_>],
        loans: &[Loan],
    ) -> Result<(), Failure> {
        (commands.iter().enumerate()).try_for_each(|(index, command)| {
            self.queue(stream, command, loans)
                .map_err(|failure| failure.at_step(index))
        })
    }
}

impl Backend for Cuda {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn allocate(&mut self, id: BufferId, usage: Usage, bytes: u64) -> Result<(), Failure> {
        self.context.bind().map_err(failure)?;
        if usage == Usage::ReadBack {
            let pinned = Pinned::new(&self.context, bytes as usize).map_err(failure)?;
            self.staging.insert(id, Arc::new(pinned));
        } else {
            let allocation = Allocation::new(&self.context, bytes as usize).map_err(failure)?;
            self.resources.memory.insert(id, allocation);
        }
        Ok(())
    }

    fn free(&mut self, id: BufferId) {
        self.replays.forget_buffer(id);
        self.postponed.forget(id);
        self.resources.memory.remove(&id);
        self.staging.remove(&id);
    }

    fn upload(&mut self, stream: StreamId, to: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        self.enter(stream)?;
        let allocation = find(&self.resources.memory, to)?;
        fits(bytes.len(), allocation.bytes)?;
        if self.postponed.accept(stream, to, bytes) {
            return Ok(());
        }
        self.uploader
            .upload(&self.context, &self.streams[stream.0], allocation, bytes)
    }

    fn read(
        &mut self,
        stream: StreamId,
        from: &[(BufferId, u64)],
        staging: BufferId,
    ) -> Pending<Vec<u8>> {
        let download = self.download(stream, from, staging);
        Box::pin(async move { download?.finish() })
    }

    fn compile(&mut self, kernels: &[(KernelId, &Kernel)]) -> Result<(), Failure> {
        self.context.bind().map_err(failure)?;
        let compiler = &self.compiler;
        let cubins = on_every_core(kernels, |(_, kernel)| compiler.compile(kernel));
        let mut modules = Vec::new();
        for (index, (&(id, kernel), cubin)) in kernels.iter().zip(cubins).enumerate() {
            let module = cubin
                .map_err(|error| Failure::Other(error.to_string()))
                .and_then(|cubin| Module::load(&self.context, kernel, &cubin));
            modules.push((id, module.map_err(|failure| failure.at_step(index))?));
        }
        self.resources.modules.extend(modules);
        Ok(())
    }

    fn discard(&mut self, kernel: KernelId) {
        self.replays.forget_kernel(kernel);
        self.resources.modules.remove(&kernel);
    }

    fn accepts(&mut self, product: &LibraryGemm) -> bool {
        let library = self.resources.library.as_mut();
        self.context.bind().is_ok() && library.is_some_and(|library| library.accepts(product))
    }

    fn launch(&mut self, stream: StreamId, commands: &[Command<'_>]) -> Result<(), Failure> {
        self.enter(stream)?;
        let loans = self.borrow(stream, commands)?;
        self.catch_up(&loans)?;
        let stream = &self.streams[stream.0];
        if let Some(sequence) = Sequence::of(commands) {
            let replay = self.replays.run(sequence);
            if replay.is_due() {
                let queue = || self.resources.queue_all(stream, commands, &[]).is_ok();
                replay.graph = Graph::capture(&self.context, stream, queue);
            }
            if let Some(graph) = &replay.graph {
                return graph.launch(stream).map_err(failure);
            }
        }
        self.resources.queue_all(stream, commands, &loans)
    }

    fn launch_timed(
        &mut self,
        stream: StreamId,
        commands: &[Command<'_>],
    ) -> Result<Pending<Vec<f64>>, Failure> {
        self.enter(stream)?;
        self.catch_up(&[])?;
        let stream = &self.streams[stream.0];
        let queue = |index| {
            (self.resources.queue(stream, &commands[index], &[]))
                .map_err(|failure| failure.at_step(index))
        };
        let timer = Timer::start(&self.context, stream, commands.len(), queue)?;
        Ok(Box::pin(async move { timer.finish() }))
    }

    fn order(&mut self, earlier: StreamId, later: StreamId) -> Result<(), Failure> {
        self.enter(earlier.max(later))?;
        self.catch_up(&[])?;
        let event = self.streams[earlier.0].mark().map_err(failure)?;
        self.streams[later.0].follow(&event).map_err(failure)
    }

    fn fence(&mut self, stream: StreamId) -> Pending<()> {
        let entered = self.enter(stream);
        let event = entered.and_then(|()| self.streams[stream.0].mark().map_err(failure));
        Box::pin(async move { event?.wait().map_err(failure) })
    }
}

fn find<Id, T>(known: &FxHashMap<Id, T>, id: Id) -> Result<&T, Failure>
where
    Id: std::fmt::Debug + std::hash::Hash + Eq,
{
    (known.get(&id)).ok_or_else(|| Failure::Other(format!("{id:?} does not exist")))
}
