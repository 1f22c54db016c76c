//! A card's context, and the driver's objects that live in it. Each frees itself when dropped.
//!
//! The driver lets any thread use a handle once that thread has bound the context. Callers here
//! bind it first; a drop or a wait, which can happen anywhere, binds it itself.

use std::sync::Arc;

use cudarc::driver::DriverError;
use cudarc::driver::result::{self, stream::StreamKind};
use cudarc::driver::sys::{self, CUresult};
use lockstep_core::backend::Failure;
use parking_lot::{Mutex, RwLock};

/// Waiting for a whole context fails while one of its streams is being captured, and spoils that
/// capture. Every device in the process may share the context.
static CAPTURES: RwLock<()> = RwLock::new(());

/// A pointer that the driver or a library owns.
#[derive(Clone, Copy)]
pub(super) struct Handle<T>(pub T);

// SAFETY: NVIDIA's handles belong to the process, not to a thread, and its calls lock them.
unsafe impl<T> Send for Handle<*mut T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<*mut T> {}

/// A driver error, in the driver's words.
pub(super) fn describe(error: DriverError) -> String {
    match error.error_string() {
        Ok(text) => format!("{} ({:?})", text.to_string_lossy(), error.0),
        Err(_) => format!("{:?}", error.0),
    }
}

pub(super) fn failure(error: DriverError) -> Failure {
    match error.0 {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Failure::OutOfMemory,
        // After these the driver refuses all work, for the rest of the process.
        CUresult::CUDA_ERROR_ECC_UNCORRECTABLE
        | CUresult::CUDA_ERROR_HARDWARE_STACK_ERROR
        | CUresult::CUDA_ERROR_ILLEGAL_ADDRESS
        | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUresult::CUDA_ERROR_LAUNCH_FAILED
        | CUresult::CUDA_ERROR_LAUNCH_TIMEOUT
        | CUresult::CUDA_ERROR_MISALIGNED_ADDRESS => Failure::Lost(describe(error)),
        _ => Failure::Other(format!("CUDA failed: {}", describe(error))),
    }
}

/// A card's primary context, which all CUDA libraries in the process share.
pub(super) struct Context {
    device: sys::CUdevice,
    raw: Handle<sys::CUcontext>,
    idle_events: Mutex<Vec<Handle<sys::CUevent>>>,
}

impl Context {
    pub fn retain(device: sys::CUdevice) -> Result<Arc<Self>, DriverError> {
        // SAFETY: the driver gave us `device`.
        let raw = Handle(unsafe { result::primary_ctx::retain(device) }?);
        Ok(Arc::new(Self {
            device,
            raw,
            idle_events: Mutex::default(),
        }))
    }

    /// Makes this the calling thread's context.
    pub fn bind(&self) -> Result<(), DriverError> {
        // SAFETY: the context is retained for as long as `self` lives.
        unsafe { result::ctx::set_current(self.raw.0) }
    }

    /// Makes [`Self::retire`] wait, on every thread, until the result is dropped.
    pub fn hold_off_retirements(&self) -> impl Drop {
        CAPTURES.write()
    }

    /// Frees something once no queued work can use it.
    ///
    /// This fails only if the context is broken or the process is ending. The next call reports
    /// the first, and neither leaves anything to free.
    pub fn retire(&self, free: impl FnOnce() -> Result<(), DriverError>) {
        let _no_capture = CAPTURES.read();
        let idle = self.bind().and_then(|()| result::ctx::synchronize());
        idle.and_then(|()| free()).ok();
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let events = std::mem::take(self.idle_events.get_mut());
        // SAFETY: nothing else holds an idle event.
        let destroy = |event: Handle<_>| unsafe { result::event::destroy(event.0) };
        self.retire(|| events.into_iter().try_for_each(destroy));
        // SAFETY: this undoes our one `retain`, and all our objects in the context are gone.
        unsafe { result::primary_ctx::release(self.device) }.ok();
    }
}

/// An ordered queue that does not synchronise with CUDA's default one.
pub(super) struct Stream {
    pub raw: Handle<sys::CUstream>,
    context: Arc<Context>,
}

impl Stream {
    pub fn new(context: &Arc<Context>) -> Result<Self, DriverError> {
        Ok(Self {
            raw: Handle(result::stream::create(StreamKind::NonBlocking)?),
            context: context.clone(),
        })
    }

    /// An event that happens when all that has been queued so far is done.
    pub fn mark(&self) -> Result<Event, DriverError> {
        let idle = self.context.idle_events.lock().pop();
        let raw = match idle {
            Some(raw) => raw,
            None => Handle(result::event::create(
                sys::CUevent_flags::CU_EVENT_DISABLE_TIMING,
            )?),
        };
        let context = self.context.clone();
        let event = Event { raw, context };
        // SAFETY: both are alive. Waits that were queued on an earlier recording are unaffected.
        unsafe { result::event::record(raw.0, self.raw.0) }?;
        Ok(event)
    }

    /// Makes what is queued from now on wait for `event`.
    pub fn follow(&self, event: &Event) -> Result<(), DriverError> {
        let flags = sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT;
        // SAFETY: both are alive.
        unsafe { result::stream::wait_event(self.raw.0, event.raw.0, flags) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: this is the stream's only owner.
        let destroy = || unsafe { result::stream::destroy(self.raw.0) };
        self.context.retire(destroy);
    }
}

/// A point in a stream.
pub(super) struct Event {
    raw: Handle<sys::CUevent>,
    context: Arc<Context>,
}

impl Event {
    /// Blocks until the stream has reached it.
    pub fn wait(&self) -> Result<(), DriverError> {
        self.context.bind()?;
        // SAFETY: the event is alive.
        unsafe { result::event::synchronize(self.raw.0) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        self.context.idle_events.lock().push(self.raw);
    }
}

/// Memory on the card.
pub(super) struct Allocation {
    pub address: sys::CUdeviceptr,
    pub bytes: usize,
    context: Arc<Context>,
}

impl Allocation {
    pub fn new(context: &Arc<Context>, bytes: usize) -> Result<Self, DriverError> {
        Ok(Self {
            // SAFETY: the host never reads through this address, so its contents may be anything.
            address: unsafe { result::malloc_sync(bytes) }?,
            bytes,
            context: context.clone(),
        })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: this is the memory's only owner, and `retire` waits for the work that uses it.
        let free = || unsafe { result::free_sync(self.address) };
        self.context.retire(free);
    }
}

/// Page-locked host memory, which the card can copy to and from while the host goes on.
pub(super) struct Pinned {
    pub start: Handle<*mut u8>,
    pub bytes: usize,
    context: Arc<Context>,
}

impl Pinned {
    pub fn new(context: &Arc<Context>, bytes: usize) -> Result<Self, DriverError> {
        Ok(Self {
            // SAFETY: only bytes that a copy has written are ever read.
            start: Handle(unsafe { result::malloc_host(bytes, 0) }?.cast()),
            bytes,
            context: context.clone(),
        })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: this is the memory's only owner, and `retire` waits for the copies that use it.
        let free = || unsafe { result::free_host(self.start.0.cast()) };
        self.context.retire(free);
    }
}
