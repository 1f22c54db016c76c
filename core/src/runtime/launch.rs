//! Hands a plan's commands to the back end, and has them timed if someone wants to know.

use std::ops::Range;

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
        let all = 0..self.commands.len();
        let Some(audience) = audience else {
            return self.launch_some(backend, all).map(|()| None);
        };
        let mut times = Vec::new();
        for actions in self.compiled.plan.submissions(all) {
            let timed = backend.launch_timed(self.stream, &self.commands[actions.clone()]);
            times.push(timed.map_err(|failure| self.blame(failure, actions.start))?);
        }
        let seconds = Box::pin(async move {
            let mut seconds = Vec::new();
            for submission in times {
                seconds.extend(submission.await?);
            }
            Ok(seconds)
        });
        Ok(Some(Timing { audience, seconds }))
    }

    pub fn launch_some(&self, backend: &mut dyn Backend, actions: Range<usize>) -> Result<()> {
        for actions in self.compiled.plan.submissions(actions) {
            let launched = backend.launch(self.stream, &self.commands[actions.clone()]);
            launched.map_err(|failure| self.blame(failure, actions.start))?;
        }
        Ok(())
    }

    /// Names the operation behind a failure among the commands from `first` on.
    fn blame(&self, failure: Failure, first: usize) -> Error {
        let actions = &self.compiled.plan.actions[first..];
        (self.trace).blame(self.batch, failure, |index| actions[index].step)
    }
}
