//! Streams that a program makes for itself.

use std::fmt;
use std::sync::Arc;

use super::Device;
use super::stream_state::StreamState;
use crate::Result;

/// A queue of work on a device, beside the one that each thread has.
///
/// On CUDA streams overlap; elsewhere they take turns. A tensor may cross between them freely, and
/// is always seen complete. Clones refer to the same stream.
///
/// ```
/// use lockstep_core::{DType, Device, Stream, Tensor};
///
/// let device = Device::cpu();
/// let (left, right) = (Stream::new(&device), Stream::new(&device));
/// let x = Tensor::arange(0, 4, 1, DType::F32, &device)?;
/// let squares = left.run(|| &x * &x)?;
/// let doubles = right.run(|| &x + &x)?;
/// assert_eq!((squares - doubles)?.to_vec_blocking::<f32>()?, [0.0, -1.0, 0.0, 3.0]);
/// # Ok::<(), lockstep_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Stream {
    device: Device,
    state: Arc<StreamState>,
}

impl Stream {
    /// A stream with no work yet. Each keeps its own idle buffers, so reuse it.
    pub fn new(device: &Device) -> Self {
        let (device, state) = (device.clone(), device.streams().lease());
        Self { device, state }
    }

    /// The stream that this thread's operations on `device` go to.
    #[doc(hidden)]
    pub fn current(device: &Device) -> Self {
        let (device, state) = (device.clone(), device.stream());
        Self { device, state }
    }

    /// Makes it [`Stream::current`]. Work that is pending on the last one stays so.
    #[doc(hidden)]
    pub fn make_current(&self) {
        self.device.streams().switch(&self.state);
    }

    /// Calls `work`, whose operations on this stream's device go to this stream, and starts them
    /// without waiting for them. What the thread had pending before is started first, where it was.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        struct Return(Stream);
        impl Drop for Return {
            fn drop(&mut self) {
                self.0.make_current();
            }
        }

        self.device.flush()?;
        let _afterwards = Return(Self::current(&self.device));
        self.make_current();
        let result = work()?;
        self.device.flush().map(|()| result)
    }

    /// Waits for its work, and raises any fault that it recorded.
    pub async fn synchronize(&self) -> Result<()> {
        self.device.drain(&self.state).await
    }

    /// [`Stream::synchronize`], blocking.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn synchronize_blocking(&self) -> Result<()> {
        pollster::block_on(self.synchronize())
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stream {} of {}", self.state.id.0, self.device)
    }
}
