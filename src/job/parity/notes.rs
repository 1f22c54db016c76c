//! What a recording carries about its script. `docs/parity.md` describes each note.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::environment::Answers;
use super::files::{Hashes, hash, module_essence};
use super::{Recording, RecordingError};
use crate::job::Job;

#[derive(Clone, Default)]
pub(super) struct Notes {
    /// The hash of its essence.
    pub script: [u8; 8],
    pub arguments: Vec<String>,
    /// The readings of the wall clock, and of the monotonic one.
    pub clocks: [Vec<f64>; 2],
    pub environment: Answers,
    /// The lines of standard input.
    pub input: Vec<String>,
    pub files: Hashes,
}

impl Notes {
    pub fn attach(&self, recording: &mut Recording) {
        set(recording, "script", &self.script);
        set(recording, "arguments", &self.arguments);
        set(recording, "clocks", &self.clocks);
        set(recording, "environment", &self.environment);
        set(recording, "input", &self.input);
        set(recording, "files", &self.files);
    }

    /// The notes of a recording of `job`, or why it is not one.
    pub fn accepted(recording: &Recording, job: &Job) -> Result<Self, String> {
        if recording.note("script").is_none() {
            return Err("it was not made from a script".into());
        }
        let notes = Self {
            script: get(recording, "script")?,
            arguments: get(recording, "arguments")?,
            clocks: get(recording, "clocks")?,
            environment: get(recording, "environment")?,
            input: get(recording, "input")?,
            files: get(recording, "files")?,
        };
        if notes.script != hash(lockstep_script::essence(&job.source).as_bytes()) {
            return Err(format!(
                "it is a recording of another script, or the code of {} has changed since; \
                 make it again with `lockstep record`",
                job.path
            ));
        }
        if !job.arguments.is_empty() && job.arguments != notes.arguments {
            return Err(format!(
                "it was made with the arguments {:?}, not {:?}; give none to use its own",
                notes.arguments, job.arguments
            ));
        }
        Ok(notes)
    }
}

/// Says why `recording` cannot be the reference for `job`, if it cannot.
pub fn admit(recording: &Recording, job: &Job) -> Result<(), String> {
    Notes::accepted(recording, job).map(drop)
}

/// Whether the recorded run read files with the name of `path`, and none with these contents.
pub fn has_changed(
    recording: &Recording,
    path: &str,
    read: impl FnOnce() -> Option<Vec<u8>>,
) -> bool {
    let files: Hashes = get(recording, "files").unwrap_or_default();
    files.named_as(path).is_some_and(|recorded| {
        read().is_none_or(|bytes| {
            let module = module_essence(path, &bytes);
            !recorded.contains(&hash(module.as_ref().map_or(&bytes[..], String::as_bytes)))
        })
    })
}

/// The environment variables whose values a recording holds.
pub fn kept_variables(recording: &Recording) -> Vec<String> {
    let answers: Answers = get(recording, "environment").unwrap_or_default();
    let set = answers.into_iter().filter(|(_, value)| value.is_some());
    set.map(|(name, _)| name).collect()
}

fn set(recording: &mut Recording, name: &str, value: &impl Serialize) {
    let bytes = postcard::to_allocvec(value);
    let bytes = bytes.unwrap_or_else(|_| unreachable!("every note has a known length"));
    recording.set_note(name, bytes);
}

/// A note that is absent is empty, so that a later release can add one.
fn get<T: DeserializeOwned + Default>(recording: &Recording, name: &str) -> Result<T, String> {
    let note = recording.note(name).map(postcard::from_bytes).transpose();
    let note = note.map_err(|_| RecordingError::Damaged.to_string())?;
    Ok(note.unwrap_or_default())
}
