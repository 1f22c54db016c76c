//! The device that tensors live on.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::engine::Engine;
use super::faults::Fault;
use super::inspect::{Inspector, Observer};
use super::lane::{Lane, Lanes};
use super::ledger::Ledger;
use super::profile::KernelTime;
use super::transfer::Verdict;
use super::{Stats, interpreter};
use crate::backend::{Backend, Capabilities, MaybeSend};
use crate::graph::Value;
use crate::ir::Kernel;
use crate::parity::hooks;
use crate::{HostData, Result};

/// Past this many, the error record is read only so that its tickets can be forgotten.
const MAX_OUTSTANDING_CHECKS: usize = 1 << 16;

/// Where tensors live and their operations run. Clones refer to the same device.
///
/// Operations only describe work. It starts at a read, at [`Device::submit`], at
/// [`Device::synchronize`] or at the end of an optimiser step, and no result ever depends on
/// which. Each thread has its own [`Stream`](crate::Stream), and a tensor may cross between them freely.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    backend: &'static str,
    name: String,
    driver: String,
    advice: Option<&'static str>,
    lanes: Arc<Lanes>,
    engine: Mutex<Engine>,
    /// Whether any launch may have been timed, so that an ordinary run takes no lock to ask.
    timed: AtomicBool,
}

impl Device {
    /// The CPU interpreter. Every call gives the same device.
    pub fn cpu() -> Self {
        #[cfg(not(target_arch = "wasm32"))]
        {
            static CPU: std::sync::OnceLock<Device> = std::sync::OnceLock::new();
            CPU.get_or_init(Self::separate_cpu).clone()
        }
        #[cfg(target_arch = "wasm32")]
        {
            thread_local!(static CPU: std::cell::OnceCell<Device> = const { std::cell::OnceCell::new() });
            CPU.with(|cpu| cpu.get_or_init(Self::separate_cpu).clone())
        }
    }

    /// The CPU interpreter as a device of its own, so that parity can watch a script's tensors on
    /// it and not the numpy arrays on [`Device::cpu`].
    #[doc(hidden)]
    pub fn separate_cpu() -> Self {
        Self::with_engine("CPU interpreter".into(), None, Engine::interpreter(None))
    }

    /// A device that compiles its work for `backend`.
    #[doc(hidden)]
    pub fn new(backend: impl Backend + 'static) -> Self {
        let about = backend.capabilities().clone();
        let engine = Engine::gpu(Box::new(backend));
        Self::with_engine(about.device.clone(), Some(&about), engine)
    }

    /// Computes on the CPU, and shows `observer` each kernel that a device with `capabilities`
    /// would compile.
    #[doc(hidden)]
    pub fn dry_run(
        capabilities: Capabilities,
        observer: impl FnMut(&Kernel) + MaybeSend + 'static,
    ) -> Self {
        let name = format!("CPU interpreter, planning for {}", capabilities.backend);
        let engine = Engine::interpreter(Some((capabilities, Box::new(observer))));
        Self::with_engine(name, None, engine)
    }

    #[cfg_attr(
        target_arch = "wasm32",
        allow(clippy::arc_with_non_send_sync, reason = "it is shared natively")
    )]
    fn with_engine(name: String, gpu: Option<&Capabilities>, engine: Engine) -> Self {
        Self(Arc::new(Shared {
            backend: gpu.map_or("cpu", |gpu| gpu.backend),
            name,
            driver: gpu.map_or_else(String::new, |gpu| gpu.driver.clone()),
            advice: gpu.and_then(|gpu| gpu.advice),
            lanes: Arc::default(),
            engine: Mutex::new(engine),
            timed: AtomicBool::new(false),
        }))
    }

    /// `cpu`, `cuda` or `webgpu`.
    pub fn backend(&self) -> &'static str {
        self.0.backend
    }

    /// The hardware's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The driver's name and version, where there is one.
    pub fn driver(&self) -> &str {
        &self.0.driver
    }

    /// What could be installed to make it faster, as a sentence.
    pub fn advice(&self) -> Option<&str> {
        self.0.advice
    }

    /// What it has done so far.
    pub fn stats(&self) -> Stats {
        self.0.engine.lock().stats()
    }

    /// Makes a GPU run out of memory at `bytes`, as a smaller one would. `None` lifts the limit.
    pub fn limit_memory(&self, bytes: Option<u64>) {
        if let Some(memory) = self.0.engine.lock().memory() {
            memory.pool.budget = bytes;
        }
    }

    /// The most bytes that were in use at once since it was last asked to `restart`.
    #[doc(hidden)]
    pub fn recent_peak_bytes(&self, restart: bool) -> u64 {
        let mut engine = self.0.engine.lock();
        engine
            .memory()
            .map_or(0, |memory| memory.recent_peak(restart))
    }

    /// Fills each buffer with junk as it is handed out, to prove that no kernel relies on it.
    #[doc(hidden)]
    pub fn fill_with_junk(&self, enabled: bool) {
        if let Some(memory) = self.0.engine.lock().memory() {
            memory.junk = enabled;
        }
    }

    /// Tells `observer` of all work from now on, with the kernels that a device with `other`
    /// capabilities would use for it. Of the CPU interpreters, only a dry run has any to tell of.
    #[doc(hidden)]
    pub fn inspect(&self, other: Capabilities, observer: impl Observer + 'static) {
        self.0.engine.lock().inspector = Some(Inspector::new(other, Box::new(observer)));
        self.0.timed.store(true, Ordering::Relaxed);
    }

    /// Times every kernel that is launched from now on, which makes the host much slower.
    #[doc(hidden)]
    pub fn start_profile(&self) -> Result<()> {
        self.0.engine.lock().start_profile()?;
        self.0.timed.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Waits for the kernels launched since [`Device::start_profile`], and gives them by falling
    /// time.
    #[doc(hidden)]
    pub async fn finish_profile(&self) -> Result<Vec<KernelTime>> {
        let collected = self.collect_times().await;
        let profiler = self.0.engine.lock().take_profiler();
        collected.map(|()| profiler.unwrap_or_default().into_kernels())
    }

    /// Waits for the timed launches in flight, if there are any.
    async fn collect_times(&self) -> Result<()> {
        while self.0.timed.load(Ordering::Relaxed) {
            let Some(timing) = self.0.engine.lock().take_timing() else {
                break;
            };
            let seconds = timing.seconds.await?;
            self.0.engine.lock().report(timing.audience, seconds);
        }
        Ok(())
    }

    /// Starts this thread's pending work. Waits only if too much is in flight already.
    pub async fn submit(&self) -> Result<()> {
        let lane = self.lane();
        self.start(&lane, None).await?;
        self.throttle(&lane).await
    }

    /// For a loop's back-edge: submits a backlog, or else only does the waiting that a
    /// [`Device::flush`] left. Newer work stays pending, so a browser fuses as a native run does.
    #[doc(hidden)]
    pub async fn keep_pace(&self) -> Result<()> {
        let lane = self.lane();
        if lane.is_backlogged() || lane.interrupted.load(Ordering::Relaxed) {
            return self.submit().await;
        }
        hooks::catch_up(self).await?;
        self.throttle(&lane).await
    }

    /// Waits while too much is in flight.
    async fn throttle(&self, lane: &Lane) -> Result<()> {
        lane.saturated.store(false, Ordering::Relaxed);
        self.collect_times().await?;
        loop {
            let Some(fence) = self.0.engine.lock().overdue_fence(lane.id) else {
                break;
            };
            fence.await?;
        }
        if lane.ledger().book.lock().tickets.outstanding() > MAX_OUTSTANDING_CHECKS {
            self.download(lane, None).await?;
        }
        Ok(())
    }

    /// Runs this thread's pending work and waits for it, on its own stream and on those that it has
    /// used. Raises any fault that the work recorded.
    pub async fn synchronize(&self) -> Result<()> {
        self.drain(&self.lane()).await?;
        while let Some(lane) = self.0.lanes.take_former() {
            self.drain(&lane).await?;
        }
        Ok(())
    }

    pub(super) async fn drain(&self, lane: &Lane) -> Result<()> {
        self.start(lane, None).await?;
        self.download(lane, None).await.map(drop)
    }

    /// [`Device::submit`], blocking.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn submit_blocking(&self) -> Result<()> {
        pollster::block_on(self.submit())
    }

    /// [`Device::synchronize`], blocking.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn synchronize_blocking(&self) -> Result<()> {
        pollster::block_on(self.synchronize())
    }

    /// [`Device::submit`] for synchronous code. A browser cannot block, so there it leaves any
    /// waiting to [`Device::keep_pace`], and [`Device::is_saturated`] says when one is due.
    #[doc(hidden)]
    pub fn flush(&self) -> Result<()> {
        #[cfg(not(target_arch = "wasm32"))]
        return self.submit_blocking();
        #[cfg(target_arch = "wasm32")]
        return self.0.engine.lock().launch(&self.lane(), None).map(drop);
    }

    /// Whether pending work is past the soft limit, so that a loop should submit at its back-edge.
    #[doc(hidden)]
    pub fn is_backlogged(&self) -> bool {
        self.0.lanes.with_current(|lane| lane.is_backlogged())
    }

    /// Whether a [`Device::flush`] has left something to wait for.
    #[doc(hidden)]
    pub fn is_saturated(&self) -> bool {
        let saturated = |lane: &Arc<Lane>| lane.saturated.load(Ordering::Relaxed);
        cfg!(target_arch = "wasm32")
            && (self.0.lanes.with_current(saturated) || hooks::is_behind(self))
    }

    /// A value's elements. Host data, constants and views of them cost no trip to the device.
    pub(crate) async fn read(&self, value: &Value) -> Result<HostData> {
        if let Some(data) = interpreter::without_device(value) {
            return data;
        }
        let reading = hooks::reading(value);
        let value = value.without_reshapes();
        let lane = self.lane();
        self.start(&lane, Some(&value)).await?;
        let mut data = self.fetch(&lane, &value).await?;
        if let Some(reading) = reading {
            data = reading.finish(&value)?.unwrap_or(data);
        }
        if data.bytes().len() <= Value::HOST_COPY_BYTES {
            value.remember(data.clone());
        }
        Ok(data)
    }

    pub(crate) fn enqueue(&self, value: &Value, is_product: bool) {
        self.0.lanes.with_current(|lane| {
            lane.enqueue(value);
            if is_product {
                lane.count_product();
            }
        });
    }

    pub(super) fn lanes(&self) -> &Arc<Lanes> {
        &self.0.lanes
    }

    pub(super) fn lane(&self) -> Arc<Lane> {
        self.0.lanes.with_current(Arc::clone)
    }

    /// Launches the stream's pending work and `target`. Float64 arithmetic that the device lacks
    /// is interpreted between launches.
    async fn start(&self, lane: &Lane, target: Option<&Value>) -> Result<()> {
        loop {
            let Some(detour) = self.0.engine.lock().launch(lane, target)? else {
                return hooks::catch_up(self).await;
            };
            for input in &detour.inputs {
                input.remember(self.fetch(lane, input).await?);
            }
            self.0.engine.lock().interpret(detour)?;
        }
    }

    async fn fetch(&self, lane: &Lane, value: &Value) -> Result<HostData> {
        let bytes = self.download(lane, Some(value)).await?;
        Ok(interpreter::in_host_memory(value)
            .unwrap_or_else(|| HostData::from_bytes(value.dtype, &bytes[..value.bytes() as usize])))
    }

    /// Waits for the stream, raises its fault, and returns the bytes of `value` if only a GPU has
    /// them. The error record rides along with them, so checking it costs no second wait.
    async fn download(&self, lane: &Lane, value: Option<&Value>) -> Result<Vec<u8>> {
        self.collect_times().await?;
        let ledger = lane.ledger();
        let doubts = value.and_then(|value| value.doubts.get());
        for doubt in doubts.map_or(Vec::new(), |doubts| doubts.beyond(&ledger)) {
            let fault = self.audit(lane, &doubt.ledger).await?;
            doubt.ledger.settle(doubt.end);
            if let Some(fault) = fault.filter(|fault| fault.check < doubt.end) {
                return Err(fault.error);
            }
        }
        let transfer = self.0.engine.lock().begin_read(lane.id, &ledger, value)?;
        let (bytes, verdict) = match transfer {
            Some(transfer) => transfer.finish().await?,
            None => (Vec::new(), Verdict::Suspect),
        };
        match verdict {
            Verdict::NothingChecked => {}
            Verdict::CleanBefore(end) => ledger.retire(end),
            Verdict::Suspect => {
                if let Some(fault) = self.audit(lane, &ledger).await? {
                    lane.close(&ledger);
                    return Err(fault.error);
                }
            }
        }
        Ok(bytes)
    }

    /// A ledger's earliest fault, among the checks that the lane's work follows.
    async fn audit(&self, lane: &Lane, ledger: &Ledger) -> Result<Option<Fault>> {
        let transfer = self.0.engine.lock().begin_audit(lane.id, ledger)?;
        Ok(match transfer {
            Some(transfer) => ledger.fault(&transfer.finish().await?.0),
            None => ledger.fault(&[]),
        })
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.backend(), self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
