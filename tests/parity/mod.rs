//! Parity finds what is wrong, and nothing else.

mod commands;
mod edits;
mod faults;
mod library;
mod refusals;

use crate::support::{Outcome, Test};

pub fn tests() -> Vec<Test> {
    let topics = [
        commands::tests(),
        edits::tests(),
        faults::tests(),
        library::tests(),
        refusals::tests(),
    ];
    topics.into_iter().flatten().collect()
}

/// The one object that `parity --json` printed.
fn report(output: &str) -> Outcome<serde_json::Value> {
    Ok(serde_json::from_str(output)?)
}
