//! Maps a staging buffer and copies it out.

use futures_channel::oneshot;
use lockstep_core::backend::Failure;

/// A staging buffer that is mapped, or about to be. Dropping this unmaps it, so that the pool can
/// use it again even if the read was abandoned.
pub(crate) struct Mapping {
    buffer: wgpu::Buffer,
    length: u64,
    mapped: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Mapping {
    pub fn request(buffer: wgpu::Buffer, length: u64) -> Self {
        let (sender, mapped) = oneshot::channel();
        // wgpu refuses an empty range.
        buffer.map_async(wgpu::MapMode::Read, ..length.max(4), |result| {
            let _ = sender.send(result);
        });
        Self {
            buffer,
            length,
            mapped,
        }
    }

    /// Natively this finishes only once the device has been polled past the copy.
    pub async fn bytes(mut self) -> Result<Vec<u8>, Failure> {
        let failed = |cause: &dyn std::fmt::Display| {
            Failure::Other(format!("could not read from the WebGPU device: {cause}"))
        };
        let mapped = (&mut self.mapped).await.map_err(|error| failed(&error))?;
        mapped.map_err(|error| failed(&error))?;
        let view = self.buffer.get_mapped_range(..self.length.max(4));
        let view = view.map_err(|error| failed(&error))?;
        let length = self.length as usize;
        let mut bytes = Vec::new();
        let reserved = bytes.try_reserve_exact(length);
        reserved.map_err(|_| failed(&format!("the host has no room for {length} bytes")))?;
        bytes.extend_from_slice(&view[..length]);
        Ok(bytes)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.buffer.unmap();
    }
}
