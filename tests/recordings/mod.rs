//! Every back end agrees with what CUDA computed, for each operator in each type, and for the
//! examples. `record.sh` makes the recordings.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use lockstep_core::parity::Recording;
use regex_lite::Regex;

use crate::gallery;
use crate::support::{
    Backend, Outcome, Test, files_under, lockstep, scripts_under, stem, test, thorough,
};

const SUITE: &str = "tests/recordings";
const MAX_BYTES: u64 = 10_000_000;

const BINDING: &str = "script/src/torch";
/// Reading and writing files, which adds no operator.
const FILES: &str = "script/src/torch/files";
/// The files of the binding whose tables hold no operators.
const PLUMBING: [&str; 8] = [
    "arrays",
    "autograd",
    "cuda",
    "data",
    "generator",
    "mod",
    "optim",
    "tensor",
];
/// What the other files' tables have that computes nothing.
const QUERIES: [&str; 3] = ["numel", "promote_types", "result_type"];

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        every_operator_is_in_a_script,
        recordings_are_cudas_and_small
    ];
    for script in scripts() {
        for &backend in gallery::backends(&script) {
            let name = format!("recordings::{}::{backend}", stem(&script));
            let script = script.clone();
            tests.push(test(&name, move || agrees(&script, backend.require()?)));
        }
    }
    tests
}

fn scripts() -> Vec<PathBuf> {
    [scripts_under(SUITE), gallery::examples()].concat()
}

fn agrees(script: &Path, backend: Backend) -> Outcome {
    // This takes a software browser minutes, and `scripts` already runs it there.
    if backend == Backend::Browser && script == Path::new(gallery::DIGITS) {
        thorough()?;
    }
    let mut command = lockstep(&["parity", "--json", "--backend", backend.name()]);
    let recording = script.with_extension("lockstep");
    let finished = gallery::run(command.arg(script).arg("--reference").arg(recording))?;
    let printed = format!("{}{}", finished.stdout, finished.stderr);
    let report: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap_or_default();
    assert!(
        report["agrees"] == true && report["complete"] == true,
        "{printed}"
    );
    finished.success();
    Ok(())
}

fn recordings_are_cudas_and_small() -> Outcome {
    let mut total = 0;
    for script in scripts() {
        let path = script.with_extension("lockstep");
        let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        assert_eq!(
            Recording::from_bytes(&bytes)?.backend(),
            "cuda",
            "{}",
            path.display()
        );
        total += bytes.len() as u64;
    }
    assert!(total <= MAX_BYTES, "the recordings take {total} bytes");
    Ok(())
}

/// Each line of a table counts once, under its first name.
fn every_operator_is_in_a_script() -> Outcome {
    let table = Regex::new(r"(?ms)^bindings! \{.*?^\}")?;
    let line = Regex::new(r"(?m)^    ([a-z]\w*)[\w |]*\(")?;
    let mut operators = BTreeSet::new();
    for file in files_under(BINDING, "rs") {
        if PLUMBING.contains(&stem(&file)) || file.starts_with(FILES) {
            continue;
        }
        let source = fs::read_to_string(file)?;
        let tables = table.find_iter(&source).map(|table| table.as_str());
        for table in tables.filter(|table| !table.contains("static INTERNAL;")) {
            operators.extend(line.captures_iter(table).map(|line| line[1].to_owned()));
        }
    }
    assert!(operators.contains("exp"), "found only {operators:?}");

    let attribute = Regex::new(r"\.(\w+)")?;
    for script in files_under(SUITE, "py") {
        for used in attribute.captures_iter(&fs::read_to_string(script)?) {
            operators.remove(&used[1]);
        }
    }
    operators.retain(|name| !QUERIES.contains(&name.as_str()));
    assert!(
        operators.is_empty(),
        "no script in {SUITE} applies {operators:?}"
    );
    Ok(())
}
