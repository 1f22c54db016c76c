//! Shows on standard error that a long comparison is moving.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use lockstep_core::parity::Progress;

use crate::cli::process::output;

/// A run that is shorter says nothing.
const PAUSE: Duration = Duration::from_secs(10);

/// Writes a line now and then, until it is dropped.
pub struct Ticker(Option<(Sender<()>, JoinHandle<()>)>);

impl Ticker {
    /// `total` is how many calls there will be, if that is known.
    pub fn start(title: String, progress: &Progress, total: Option<u64>) -> Self {
        let (stop, stopped) = mpsc::channel();
        let (progress, first) = (progress.clone(), progress.calls());
        let tick = move || {
            while stopped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                output::note(&match (progress.calls() - first, total) {
                    (0, _) => format!("{title}: still running"),
                    (done, Some(total)) => format!("{title}: {done} of {total} operations"),
                    (done, None) => format!("{title}: {done} operations"),
                });
            }
        };
        Self(
            thread::Builder::new()
                .spawn(tick)
                .ok()
                .map(|thread| (stop, thread)),
        )
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _it_only_prints = thread.join();
        }
    }
}
