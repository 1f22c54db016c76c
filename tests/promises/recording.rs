//! A recording in each released format is still read whole, and still agrees.

use crate::support::{Backend, Outcome, Test, finish, lockstep};

pub fn tests() -> Vec<Test> {
    on_backends!(Backend::NATIVE => version_1_agrees, version_2_agrees, one_without_a_seed_agrees)
        .collect()
}

fn version_1_agrees(backend: Backend) -> Outcome {
    agrees("version_1", backend)
}

fn version_2_agrees(backend: Backend) -> Outcome {
    agrees("version_2", backend)
}

fn one_without_a_seed_agrees(backend: Backend) -> Outcome {
    agrees("seedless", backend)
}

fn agrees(name: &str, backend: Backend) -> Outcome {
    let mut command = lockstep(&["parity", &format!("tests/promises/{name}.py"), "--json"]);
    command.args(["--reference", &format!("tests/promises/{name}.lockstep")]);
    let printed = finish(command.args(["--backend", backend.name()]))?.success();
    let report: serde_json::Value = serde_json::from_str(&printed.stdout)?;
    assert!(report["agrees"] == true && report["complete"] == true);
    Ok(())
}
