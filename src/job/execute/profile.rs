//! Where a job's time on the device went.

use serde::{Deserialize, Serialize};

pub use lockstep_core::inspect::KernelTime;
use lockstep_core::inspect::Profiler;

use crate::Device;

/// What `--profile` found.
#[derive(Debug, Serialize, Deserialize)]
pub enum Profile {
    /// The device timed its kernels.
    Measured {
        /// By falling time.
        kernels: Vec<KernelTime>,
        /// How many calls of `step` they are the totals of, unless they are a whole script's.
        steps: Option<u32>,
    },
    /// Why it cannot.
    Unavailable(String),
}

impl Profile {
    /// Does `work`, and leaves the times of its kernels in `profile`, even if it fails.
    pub(super) async fn take<T>(
        profile: &mut Option<Self>,
        device: &Device,
        steps: Option<u32>,
        work: impl Future<Output = T>,
    ) -> T {
        let profiler = Profiler::start(device);
        let outcome = work.await;
        let kernels = async { profiler?.finish().await }.await;
        *profile = Some(match kernels {
            Ok(kernels) => Self::Measured { kernels, steps },
            Err(error) => Self::Unavailable(error.to_string()),
        });
        outcome
    }
}
