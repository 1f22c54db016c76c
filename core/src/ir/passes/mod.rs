//! Rewrites that fit a kernel to a device's capabilities.

use super::Kernel;
use crate::backend::Capabilities;

/// Fits `kernel`, which is to run as `workgroups` groups, to a device. Returns it with its grid.
pub(crate) fn legalize(
    kernel: Kernel,
    workgroups: u64,
    _capabilities: &Capabilities,
) -> (Kernel, [u32; 2]) {
    (kernel, [workgroups as u32, 1]) // BOOTSTRAP
}
