//! Inputs for a piece of work, and what a device did for it.

use lockstep::{Device, Result, Shape, Stats, Tensor};

/// Host data in `-2..2`, the same for one seed on every device.
pub fn numbers(shape: impl Into<Shape>, seed: u64, device: &Device) -> Result<Tensor> {
    let shape = shape.into();
    let number = |at: u64| (((at + 977 * seed) as f64 * 0.754_877_666).fract() * 4.0 - 2.0) as f32;
    Tensor::from_vec(
        (0..shape.numel() as u64).map(number).collect(),
        shape,
        device,
    )
}

/// Runs `work` to its end while its result is held, and gives how much each count rose.
pub fn counted<T>(device: &Device, work: impl FnOnce() -> Result<T>) -> Result<(T, Stats)> {
    device.synchronize_blocking()?;
    let before = device.stats();
    let result = work()?;
    device.synchronize_blocking()?;
    let mut rise = device.stats();
    rise.driver_allocations -= before.driver_allocations;
    rise.driver_frees -= before.driver_frees;
    rise.pool_hits -= before.pool_hits;
    rise.kernels_compiled -= before.kernels_compiled;
    rise.kernel_launches -= before.kernel_launches;
    rise.plans_built -= before.plans_built;
    rise.plans_run -= before.plans_run;
    rise.device_reads -= before.device_reads;
    Ok((result, rise))
}
