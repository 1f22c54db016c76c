//! A recording in each released format is still read whole, and still agrees.

use crate::support::{Backend, Outcome, Test, finish, lockstep};

pub fn tests() -> Vec<Test> {
    on_backends!(Backend::NATIVE => version_1_agrees).collect()
}

fn version_1_agrees(backend: Backend) -> Outcome {
    let mut command = lockstep(&["parity", "tests/promises/version_1.py", "--json"]);
    command.args(["--reference", "tests/promises/version_1.lockstep"]);
    let printed = finish(command.args(["--backend", backend.name()]))?.success();
    let report: serde_json::Value = serde_json::from_str(&printed.stdout)?;
    assert!(report["agrees"] == true && report["complete"] == true);
    Ok(())
}
