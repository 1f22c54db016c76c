//! Parity finds what is wrong, and nothing else.

mod campaign;
mod commands;
mod edits;
mod false_agreement;
mod faults;
mod library;
mod pytorch;
mod refusals;

use crate::support::{Outcome, Test};

pub fn tests() -> Vec<Test> {
    let topics = [
        campaign::tests(),
        commands::tests(),
        edits::tests(),
        faults::tests(),
        false_agreement::tests(),
        library::tests(),
        pytorch::tests(),
        refusals::tests(),
    ];
    topics.into_iter().flatten().collect()
}

/// The one object that `parity --json` printed.
fn report(output: &str) -> Outcome<serde_json::Value> {
    Ok(serde_json::from_str(output)?)
}
