//! Formatting, lints, types and documentation, for every language in the repository.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::files;
use crate::process::{Run, command};
use crate::toolchain::WasmToolchain;
use crate::tools::{self, Python};
use crate::web::{self, Profile};

/// The library's features. `cli` is all of them together, and needs an operating system.
const FEATURES: [&str; 4] = ["", "cuda", "webgpu", "script"];

/// Runs every check, even after one fails, so that one run shows all that is wrong.
pub fn run() -> Result<()> {
    let python = Python::get()?;
    let wasm = WasmToolchain::get()?;
    let mut checks = vec![
        command("cargo", "fmt --all --check"),
        command("cargo", "fmt --check --manifest-path fuzz/Cargo.toml"),
        python.tool("ruff", "check"),
        python.tool("ruff", "format --check"),
        python.tool("mypy", ""),
        python.tool(
            "shellcheck",
            ".ci/run tests/recordings/record.sh xtask/run.sh",
        ),
    ];

    let mut clippy = vec![
        command("cargo", "clippy --workspace --all-targets"),
        wasm.cargo(
            "clippy --package lockstep-web --package lockstep-web-tokenizer \
             --package lockstep-tensor --no-default-features --lib --examples",
        )?,
    ];
    for feature in FEATURES {
        let alone = format!("clippy --lib --no-default-features --features={feature}");
        clippy.extend([command("cargo", &alone), wasm.cargo(&alone)?]);
    }
    for mut check in clippy {
        check.args(["--locked", "--quiet", "--", "--deny", "warnings"]);
        checks.push(check);
    }
    checks.push(clippy_for_fuzzing()?);

    let mut doc = command("cargo", "doc --workspace --no-deps --locked --quiet");
    doc.env("RUSTDOCFLAGS", "--deny warnings");
    checks.push(doc);

    let mut results: Vec<_> = checks.iter_mut().map(Run::run).collect();
    // The page's types include those that are generated from the module.
    results.push(web::modules(Profile::Dev).and_then(|()| tools::npm_run("lint")?.run()));
    results.push(tools::npm_run_for_peers("lint").and_then(|mut npm| npm.run()));

    let failures = results.into_iter().filter_map(Result::err);
    let failures: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\nxtask: "));
    Ok(())
}

/// `fuzz/` is a workspace of its own. Its lockfile starts as ours, and cargo adds what it lacks.
fn clippy_for_fuzzing() -> Result<Command> {
    files::copy(Path::new("Cargo.lock"), Path::new("fuzz/Cargo.lock"))?;
    let words = "clippy --manifest-path fuzz/Cargo.toml --no-default-features";
    let mut clippy = command("cargo", words);
    clippy.args(["--quiet", "--", "--deny", "warnings"]);
    Ok(clippy)
}
