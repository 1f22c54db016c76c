//! What each release stored still opens, whole. The files under `tests/released` never change.

use std::fs;
use std::path::Path;

use crate::support::{
    Backend, Outcome, Test, Tolerance, files_under, finish_in_a_tab, first_difference, lockstep,
    test,
};

const RELEASES: &str = "tests/released";

type Check = fn(&Path, Backend) -> Outcome;

pub fn tests() -> Vec<Test> {
    let checks: [(&str, Check); 2] = [
        ("lockstep", the_recording_agrees),
        ("out", the_script_resumes_from_its_files),
    ];
    let mut tests = Vec::new();
    for (extension, check) in checks {
        for file in files_under(RELEASES, extension) {
            let name = file.strip_prefix(RELEASES).unwrap_or(&file);
            let name = name.with_extension("");
            let name = name.to_string_lossy().replace(['/', '\\'], "::");
            for backend in Backend::ALL {
                let file = file.clone();
                let body = move || check(&file, backend.require()?);
                tests.push(test(&format!("released::{name}::{backend}"), body));
            }
        }
    }
    tests
}

fn the_recording_agrees(recording: &Path, backend: Backend) -> Outcome {
    let mut command = lockstep(&["parity", "--json", "--backend", backend.name()]);
    command.arg(recording.with_extension("py"));
    let printed = finish_in_a_tab(command.arg("--reference").arg(recording))?.success();
    let report: serde_json::Value = serde_json::from_str(&printed.stdout)?;
    let is_whole = report["agrees"] == true && report["complete"] == true;
    assert!(is_whole, "{report}");
    Ok(())
}

fn the_script_resumes_from_its_files(wanted: &Path, backend: Backend) -> Outcome {
    let script = wanted.with_extension("py");
    let mut command = lockstep(&["run", "--backend", backend.name()]);
    let printed = finish_in_a_tab(command.arg(&script))?.success().stdout;
    let tolerance = Tolerance::of(&fs::read_to_string(script)?);
    let difference = first_difference(&fs::read_to_string(wanted)?, &printed, tolerance);
    difference.map_or(Ok(()), |difference| Err(difference.into()))
}
