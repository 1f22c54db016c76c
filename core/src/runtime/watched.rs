//! Launches a plan kernel by kernel, showing parity what each one stores.
//!
//! The plan is the very one that an ordinary run uses. Reads, and the uploads that put the
//! reference's values in place of the candidate's, are queued between its launches.

use super::buffer::Memory;
use super::launch::Work;
use super::transfer::{Transfer, Verdict};
use crate::Result;
use crate::backend::Command;
use crate::parity::{Arriving, Stored, hooks};

impl Work<'_> {
    pub fn launch_watched(&self, memory: &mut Memory, watch: hooks::Watch) -> Result<()> {
        let (plan, stream) = (&self.compiled.plan, self.stream);
        for stores in plan
            .stores
            .chunk_by(|first, second| first.actions == second.actions)
        {
            let actions = stores[0].actions.clone();
            let commands = &self.commands[actions.clone()];
            self.launch_some(&mut *memory.backend, actions)?;

            let mut results = Vec::new();
            for store in stores {
                let entry = self.trace.entries[store.step];
                let value = &self.batch.entries[entry].value;
                let mut elements = None;
                if self.trace.is_whole(store.step) && watch.wants(self.batch, entry) {
                    let part = [(self.slots[store.slot], value.bytes().next_multiple_of(4))];
                    let transfer = Transfer::begin(memory, stream, &part, Verdict::NothingChecked)?;
                    elements = Some(Arriving::Later(
                        transfer,
                        value.dtype,
                        value.bytes() as usize,
                    ));
                }
                results.push(Stored { value, elements });
            }
            let replacements = hooks::launched(&self.name(commands), results)?;
            for (store, replacement) in stores.iter().zip(replacements) {
                if let Some(data) = replacement {
                    memory
                        .backend
                        .upload(stream, self.slots[store.slot], data.bytes())?;
                }
            }
        }
        Ok(())
    }

    fn name(&self, commands: &[Command]) -> String {
        let name = |command: &Command| match command {
            Command::Kernel { kernel, .. } => self.compiled.numbered_name(*kernel),
            Command::Matmul(_) => "the matmul library".into(),
        };
        let mut names: Vec<_> = commands.iter().map(name).collect();
        names.dedup();
        names.join(", ")
    }
}
