//! Hands a plan's commands to the back end: at once, timed, or kernel by kernel.

use std::ops::Range;

use lockstep_compiler::graph::Geometry;

use super::buffer::Memory;
use super::observer::Observers;
use super::plan_cache::blame;
use super::transfer::{CheckStatus, Transfer};
use super::{Arriving, PlannedRun, Stored, Want};
use crate::backend::{Backend, BufferId, Command, Failure, Pending, StreamId};
use crate::{Error, Result, interpreter};

impl PlannedRun<'_> {
    pub(super) fn launch(
        &self,
        backend: &mut dyn Backend,
        stream: StreamId,
        actions: Range<usize>,
    ) -> Result<()> {
        for actions in self.compiled.plan.submissions(actions) {
            let launched = backend.launch(stream, &self.commands[actions.clone()]);
            launched.map_err(|failure| self.blame(failure, actions.start))?;
        }
        Ok(())
    }

    /// Gives the seconds of each command.
    pub(super) fn launch_timed(
        &self,
        backend: &mut dyn Backend,
        stream: StreamId,
    ) -> Result<Pending<Vec<f64>>> {
        let mut times = Vec::new();
        for actions in self.compiled.plan.submissions(0..self.commands.len()) {
            let timed = backend.launch_timed(stream, &self.commands[actions.clone()]);
            times.push(timed.map_err(|failure| self.blame(failure, actions.start))?);
        }
        Ok(Box::pin(async move {
            let mut seconds = Vec::new();
            for submission in times {
                seconds.extend(submission.await?);
            }
            Ok(seconds)
        }))
    }

    /// Shows the observers what each kernel stores. The plan is the very one that an ordinary run
    /// uses: reads, and the uploads of any replacements, are queued between its launches.
    pub(super) fn launch_watched(
        &self,
        (memory, stream): (&mut Memory, StreamId),
        slots: &[BufferId],
        (observers, wanted): (&Observers, &[Want]),
    ) -> Result<()> {
        let stores = &self.compiled.plan.stores;
        for stores in stores.chunk_by(|first, second| first.actions == second.actions) {
            let actions = stores[0].actions.clone();
            self.launch(&mut *memory.backend, stream, actions.clone())?;

            let mut results = Vec::new();
            for store in stores {
                let node = self.trace.nodes[store.step];
                let value = &self.batch.values[node];
                let mut elements = None;
                let view = self.permutation(store.step);
                if (self.trace.is_whole(store.step) || view.is_some()) && wanted[node] != Want::No {
                    let part = [(slots[store.slot], value.bytes().next_multiple_of(4))];
                    let read = Transfer::begin(memory, stream, &part, CheckStatus::NothingChecked)?;
                    elements = Some(Arriving::Later(
                        read,
                        value.dtype,
                        value.bytes() as usize,
                        view.cloned().map(Box::new),
                    ));
                }
                results.push(Stored {
                    value,
                    elements,
                    replacement: None,
                });
            }
            observers.stored(&self.name(&self.commands[actions]), &mut results)?;
            for (store, result) in stores.iter().zip(results) {
                if let Some(mut data) = result.replacement {
                    if let Some(view) = self.permutation(store.step) {
                        data = interpreter::unviewed(data, view)?;
                    }
                    (memory.backend).upload(stream, slots[store.slot], data.bytes())?;
                }
            }
        }
        Ok(())
    }

    /// A node's view of a step that has its elements in another order, unless they are stored in
    /// its own order too.
    fn permutation(&self, step: usize) -> Option<&Geometry> {
        let node = &self.batch.graph.nodes[self.trace.nodes[step]];
        self.trace
            .permutation(step)
            .filter(|_| !node.live_out && !node.isolated)
    }

    fn name(&self, commands: &[Command]) -> String {
        let name = |command: &Command| match command {
            Command::Kernel { kernel, .. } => self.compiled.numbered_name(*kernel),
            Command::Gemm { .. } => "the matmul library".into(),
        };
        let mut names: Vec<_> = commands.iter().map(name).collect();
        names.dedup();
        names.join(", ")
    }

    /// Names the operation behind a failure among the commands from `first` on.
    fn blame(&self, failure: Failure, first: usize) -> Error {
        let actions = &self.compiled.plan.actions[first..];
        blame(self.batch, self.trace, failure, |index| actions[index].step)
    }
}
