//! Errors and waiting, natively.

use std::cell::RefCell;
use std::sync::Arc;

use lockstep_core::backend::{BufferId, Failure, Pending};

use super::hush::unless_it_panics;
use super::{Loss, failure};

thread_local! {
    /// The first error since this thread entered [`Errors::catch`]. wgpu reports an error on the
    /// thread that caused it, before the call returns.
    static FIRST: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub(crate) struct Errors {
    device: wgpu::Device,
    loss: Loss,
}

impl Errors {
    pub fn watch(device: &wgpu::Device) -> Self {
        device.on_uncaptured_error(Arc::new(|error| {
            // A buffer may be dropped while its thread's locals are being destroyed.
            let _ = FIRST.try_with(|first| {
                first.borrow_mut().get_or_insert(failure(error));
            });
        }));
        Self {
            device: device.clone(),
            loss: Loss::watch(device),
        }
    }

    /// Makes some calls to wgpu, and fails if one of them did.
    pub fn catch<T>(&self, calls: impl FnOnce() -> T) -> Result<T, Failure> {
        let take_first = || FIRST.try_with(RefCell::take).ok().flatten();
        take_first();
        let result = calls();
        self.loss.check()?;
        take_first().map_or(Ok(result), Err)
    }

    /// Creates a buffer, and fails if there is no memory for it.
    pub fn allocate<T>(&self, _: BufferId, create: impl FnOnce() -> T) -> Result<T, Failure> {
        self.catch(create)
    }

    /// None, since each failed at once.
    pub fn failed_allocations(&self) -> Vec<BufferId> {
        Vec::new()
    }

    /// Nothing to note, since naga's message comes with the error.
    pub fn note_shader(&self, _name: &str, _module: &wgpu::ShaderModule) {}

    /// Waits for everything submitted, and so releases the memory of freed buffers.
    pub fn drain(&self) -> Result<(), Failure> {
        self.wait(None)
    }

    /// Waits for the submissions up to `last`.
    pub fn finished(&self, _: &wgpu::Queue, last: Option<wgpu::SubmissionIndex>) -> Pending<()> {
        let errors = self.clone();
        Box::pin(async move { errors.wait(last) })
    }

    fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), Failure> {
        self.loss.check()?;
        let wait = wgpu::PollType::Wait {
            submission_index,
            timeout: None,
        };
        match unless_it_panics(|| self.device.poll(wait)) {
            Some(Ok(_)) => {}
            Some(Err(error)) => return Err(Failure::Other(format!("WebGPU failed: {error}"))),
            None => self.loss.note("the driver stopped responding".into()),
        }
        self.loss.check()
    }
}
