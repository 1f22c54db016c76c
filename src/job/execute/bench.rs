//! Times a script's `step` function, by the method of `benches/time_pytorch.py`.

use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::{Profile, Stopped};
use crate::Device;
use crate::job::Job;
use crate::script::{Host, Interpreter, Returned};

const BATCHES: usize = 5;
const BATCH_SECONDS: f64 = 0.1;
const MAX_PROFILED_STEPS: u32 = 20;

/// The figures of one workload.
#[derive(Debug, Serialize, Deserialize)]
pub struct Timing {
    /// The median, over the batches, of a call's wall time.
    pub step_us: f64,
    /// The first call, which compiles.
    pub first_step_ms: u64,
    /// A list for each tensor that the first call returned, then for each of the tenth's.
    /// JSON has no infinity or NaN, so those are `None`.
    pub digest: Vec<Vec<Option<f64>>>,
}

/// What the timed batches did, which shows that they did the work.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Timed {
    timed_steps: u64,
    timed_launches: u64,
}

pub(super) async fn measure(
    job: &Job,
    interpreter: &mut Interpreter,
    device: &Device,
    host: &dyn Host,
    profile: &mut Option<Profile>,
) -> Result<(Timing, Timed), Stopped> {
    // Under another name than `__main__`, whose block must not run.
    let loaded = interpreter.run_as("<run_path>", &job.path, &job.source);
    loaded.await?;

    // Seconds a call, and the last call's result.
    let mut batch = async |calls: u32| -> Result<(f64, Returned), Stopped> {
        device.synchronize().await?;
        let start = host.monotonic_time();
        let mut left = calls;
        let last = loop {
            // Work that nothing holds is never run, so the result must outlive the submission.
            let result = interpreter.call("step").await?;
            device.submit().await?;
            left -= 1;
            if left == 0 {
                break result;
            }
        };
        device.synchronize().await?;
        Ok(((host.monotonic_time() - start) / f64::from(calls), last))
    };

    let (first, result) = batch(1).await?;
    let mut numbers = digest(result).await?;
    numbers.extend(digest(batch(9).await?.1).await?);
    let calls = ((BATCH_SECONDS / batch(5).await?.0) as u32).clamp(3, 500);

    let launches_before = device.stats().kernel_launches;
    let mut times = [0.0; BATCHES];
    for time in &mut times {
        *time = batch(calls).await?.0;
    }
    times.sort_by(f64::total_cmp);
    let timing = Timing {
        step_us: (times[BATCHES / 2] * 1e7).round() / 10.0,
        first_step_ms: (first * 1e3).round() as u64,
        digest: numbers,
    };
    let timed = Timed {
        timed_steps: u64::from(calls) * BATCHES as u64,
        timed_launches: device.stats().kernel_launches - launches_before,
    };
    if job.profile {
        let steps = calls.min(MAX_PROFILED_STEPS);
        Profile::take(profile, device, Some(steps), batch(steps)).await?;
    }
    Ok((timing, timed))
}
