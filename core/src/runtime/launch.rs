//! Hands a plan's commands to the back end, and has them timed if someone wants to know.

use super::Batch;
use super::compiler::Compiled;
use super::profile::Measurement;
use crate::backend::{Backend, BufferId, Command, Failure, Pending, StreamId};
use crate::schedule::Trace;
use crate::{Error, Result};

/// One run of a plan, with all its buffers in hand.
pub(super) struct Work<'a> {
    pub stream: StreamId,
    pub batch: &'a Batch,
    pub trace: &'a Trace,
    pub compiled: &'a Compiled,
    pub commands: &'a [Command<'a>],
    pub slots: &'a [BufferId],
}

/// Who wants the times of a run.
pub(super) enum Audience {
    Profiler(Measurement),
    Inspector { passage: usize },
}

/// A timed run that is in flight.
pub(super) struct Timing {
    pub audience: Audience,
    /// One for each command.
    pub seconds: Pending<Vec<f64>>,
}

impl Work<'_> {
    pub fn launch(
        &self,
        backend: &mut dyn Backend,
        audience: Option<Audience>,
    ) -> Result<Option<Timing>> {
        let launched = match audience {
            None => backend.launch(self.stream, self.commands).map(|()| None),
            Some(audience) => {
                let seconds = backend.launch_timed(self.stream, self.commands);
                seconds.map(|seconds| Some(Timing { audience, seconds }))
            }
        };
        launched.map_err(|failure| self.blame(failure, 0))
    }

    /// Names the operation behind a failure among the commands from `first` on.
    pub fn blame(&self, failure: Failure, first: usize) -> Error {
        let actions = &self.compiled.plan.actions[first..];
        (self.trace).blame(self.batch, failure, |index| actions[index].step)
    }
}
