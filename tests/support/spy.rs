//! A back end that stands between the runtime and a real one, to watch it and to make it fail.

use std::collections::HashSet;
use std::future::ready;
use std::sync::{Arc, Mutex, MutexGuard};

use lockstep::Device;
use lockstep_core::backend::{
    Backend as Driver, BufferId, Capabilities, Command, Failure, KernelId, LibraryGemm, Pending,
    StreamId, Usage,
};
use lockstep_core::ir::Kernel;

use super::{Backend, Outcome};

/// The methods of the device trait that can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Allocate,
    Upload,
    Compile,
    Launch,
    Read,
    Order,
    Fence,
}

#[derive(Default)]
pub struct Log {
    /// Every call, with its streams: for `Order`, the earlier and then the later.
    pub calls: Vec<(Call, Vec<usize>)>,
    pub buffers: HashSet<BufferId>,
    pub kernels: HashSet<KernelId>,
    /// How many of `calls` came before the latest fence that has been waited for.
    pub fenced_calls: usize,
    /// What to answer in place of the next call of one kind. A lost device stays lost.
    pub sabotage: Option<(Call, Failure)>,
    lost: Option<Failure>,
    /// After so many allocations, one fails as a browser's does: unseen until the next wait.
    pub fails_late_after: Option<usize>,
    /// That buffer, until the pool has been told of it. All work that uses it is dropped.
    void: Option<BufferId>,
    /// Whether a wait has brought it to light.
    is_void_known: bool,
    /// The products that the matmul library was asked about. It declines them all.
    pub declined: usize,
}

impl Log {
    pub fn count(&self, call: Call) -> usize {
        self.calls.iter().filter(|made| made.0 == call).count()
    }
}

#[derive(Clone, Default)]
pub struct Spy(Arc<Mutex<Log>>);

impl Spy {
    /// Watches a real GPU back end.
    pub fn on(backend: Backend) -> Outcome<(Self, Device)> {
        Self::claiming(backend, |_| {})
    }

    /// As [`Spy::on`], but tells the runtime of other capabilities.
    pub fn claiming(
        backend: Backend,
        change: impl FnOnce(&mut Capabilities),
    ) -> Outcome<(Self, Device)> {
        let driver = backend.driver(lockstep_webgpu::Options::default())?;
        let mut capabilities = driver.capabilities().clone();
        change(&mut capabilities);
        Ok(Self::with(capabilities, Some(driver)))
    }

    /// Watches a device that computes nothing, and whose reads give bytes of all ones.
    pub fn on_nothing() -> (Self, Device) {
        Self::with(lockstep_webgpu::portable_capabilities(), None)
    }

    fn with(capabilities: Capabilities, driver: Option<Box<dyn Driver>>) -> (Self, Device) {
        let spy = Self::default();
        let watched = SpyBackend {
            spy: spy.clone(),
            capabilities,
            driver,
        };
        (spy, Device::new(watched))
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().expect("no test panics while it holds this")
    }
}

struct SpyBackend {
    spy: Spy,
    capabilities: Capabilities,
    driver: Option<Box<dyn Driver>>,
}

impl SpyBackend {
    /// The driver to pass a call on to, if there is one.
    fn pass(
        &mut self,
        call: Call,
        streams: &[StreamId],
    ) -> Result<Option<&mut Box<dyn Driver>>, Failure> {
        let mut log = self.spy.log();
        (log.calls).push((call, streams.iter().map(|stream| stream.0).collect()));
        if matches!(call, Call::Read | Call::Fence) && log.void.is_some() {
            log.is_void_known = true;
            return Err(Failure::OutOfMemory);
        }
        let sabotage = log.sabotage.take_if(|(target, _)| *target == call);
        match sabotage.map(|(_, failure)| failure).or(log.lost.clone()) {
            Some(lost @ Failure::Lost(_)) => Err(log.lost.insert(lost).clone()),
            Some(failure) => Err(failure),
            None => Ok(self.driver.as_mut()),
        }
    }
}

impl Driver for SpyBackend {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn allocate(&mut self, id: BufferId, usage: Usage, bytes: u64) -> Result<(), Failure> {
        let left = self.spy.log().fails_late_after;
        self.spy.log().fails_late_after = left.and_then(|left| left.checked_sub(1));
        if left == Some(0) {
            self.spy.log().void = Some(id);
            return Ok(());
        }
        let driver = self.pass(Call::Allocate, &[])?;
        driver.map_or(Ok(()), |driver| driver.allocate(id, usage, bytes))?;
        self.spy.log().buffers.insert(id);
        Ok(())
    }

    fn failed_allocations(&mut self) -> Vec<BufferId> {
        let mut log = self.spy.log();
        let is_known = std::mem::take(&mut log.is_void_known);
        Vec::from_iter(log.void.take_if(|_| is_known))
    }

    fn free(&mut self, id: BufferId) {
        self.spy.log().buffers.remove(&id);
        if let Some(driver) = &mut self.driver {
            driver.free(id);
        }
    }

    fn upload(&mut self, stream: StreamId, to: BufferId, bytes: &[u8]) -> Result<(), Failure> {
        if self.spy.log().void == Some(to) {
            return Ok(());
        }
        let driver = self.pass(Call::Upload, &[stream])?;
        driver.map_or(Ok(()), |driver| driver.upload(stream, to, bytes))
    }

    fn read(
        &mut self,
        stream: StreamId,
        from: &[(BufferId, u64)],
        staging: BufferId,
    ) -> Pending<Vec<u8>> {
        let bytes = from.iter().map(|part| part.1 as usize).sum();
        match self.pass(Call::Read, &[stream]) {
            Ok(Some(driver)) => driver.read(stream, from, staging),
            other => Box::pin(ready(other.map(|_| vec![u8::MAX; bytes]))),
        }
    }

    fn compile(&mut self, kernels: &[(KernelId, &Kernel)]) -> Result<(), Failure> {
        let driver = self.pass(Call::Compile, &[])?;
        driver.map_or(Ok(()), |driver| driver.compile(kernels))?;
        (self.spy.log().kernels).extend(kernels.iter().map(|kernel| kernel.0));
        Ok(())
    }

    fn discard(&mut self, kernel: KernelId) {
        self.spy.log().kernels.remove(&kernel);
        if let Some(driver) = &mut self.driver {
            driver.discard(kernel);
        }
    }

    fn accepts(&mut self, _: &LibraryGemm) -> bool {
        self.spy.log().declined += 1;
        false
    }

    fn launch(&mut self, stream: StreamId, commands: &[Command<'_>]) -> Result<(), Failure> {
        let uses = |void: BufferId| {
            commands.iter().any(|command| match command {
                Command::Kernel {
                    buffers,
                    parameters,
                    ..
                } => buffers.contains(&void) || parameters.is_some_and(|it| it.0 == void),
                Command::Gemm { .. } => false,
            })
        };
        if self.spy.log().void.is_some_and(uses) {
            return Ok(());
        }
        let driver = self.pass(Call::Launch, &[stream])?;
        driver.map_or(Ok(()), |driver| driver.launch(stream, commands))
    }

    fn launch_timed(
        &mut self,
        _: StreamId,
        _: &[Command<'_>],
    ) -> Result<Pending<Vec<f64>>, Failure> {
        Err(Failure::Other("a watched device is not timed".into()))
    }

    fn order(&mut self, earlier: StreamId, later: StreamId) -> Result<(), Failure> {
        let driver = self.pass(Call::Order, &[earlier, later])?;
        driver.map_or(Ok(()), |driver| driver.order(earlier, later))
    }

    fn fence(&mut self, stream: StreamId) -> Pending<()> {
        let (spy, earlier) = (self.spy.clone(), self.spy.log().calls.len());
        let finished = match self.pass(Call::Fence, &[stream]) {
            Ok(Some(driver)) => driver.fence(stream),
            other => Box::pin(ready(other.map(drop))),
        };
        Box::pin(async move {
            spy.log().fenced_calls = earlier;
            finished.await
        })
    }
}
