//! What a device has done, as counts.

/// Counts since a device was opened. The CPU interpreter has no buffers or kernels to count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Buffers that the driver created, which is the pool's misses.
    pub driver_allocations: u64,
    /// Buffers given back to the driver.
    pub driver_frees: u64,
    /// Requests that the pool served from its cache.
    pub pool_hits: u64,
    /// Bytes in use now, not counting the pool's cache.
    pub device_bytes: u64,
    /// The most bytes that were in use at once.
    pub peak_device_bytes: u64,
    /// Kernels compiled.
    pub kernels_compiled: u64,
    /// Kernels launched, with calls of the matmul library.
    pub kernel_launches: u64,
    /// Graphs that had to be scheduled.
    pub plans_built: u64,
    /// Graphs that were run, from a new plan or a cached one.
    pub plans_run: u64,
    /// Times that the host waited for a tensor's elements.
    pub device_reads: u64,
}
