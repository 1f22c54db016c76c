//! Rewrites that fit a kernel to a device's capabilities.
//!
//! A pass replaces what a device lacks with calls to small functions, which it adds to the kernel.
//! Those are written for the bare device, so no later pass rewrites them. They have no loops,
//! since those of all their calls would count towards [`Capabilities::max_loop_iterations`].

mod bounds;
mod constants;
mod halves;
mod maths;
mod mma;
mod moves;
mod packing;
mod rewrite;
mod split;
mod wide;

pub(crate) use split::offset_grid;

use super::Kernel;
use crate::Capabilities;

/// Fits `kernel`, which is to run as `workgroups` groups, to a device. Returns it with its grid.
pub fn legalize(
    kernel: Kernel,
    workgroups: u64,
    capabilities: &Capabilities,
) -> (Kernel, [u32; 2]) {
    let mut kernel = bounds::check(kernel, workgroups);
    if capabilities.tensor_cores.is_some_and(|it| it.emulated) && kernel.mma.is_some() {
        kernel = mma::emulate(kernel);
    }
    let (mut kernel, grid) = split::fold_grid(kernel, workgroups, capabilities.max_workgroups);
    if !capabilities.ieee_maths {
        kernel = maths::make_accurate(kernel);
    }
    if !capabilities.small_types {
        kernel = packing::pack(kernel, capabilities.float16_loads);
    }
    // Each 64-bit type converts to the other, so they are emulated together. No device has
    // float64 arithmetic without int64.
    if !(capabilities.int64 && capabilities.float64) {
        kernel = wide::emulate(kernel);
    }
    if !capabilities.ieee_maths {
        kernel = constants::defuse(kernel);
    }
    (kernel, grid)
}
