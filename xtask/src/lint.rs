//! Formatting, lints, types and documentation, for every language in the repository.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::files;
use crate::process::{Run, all, command};
use crate::toolchain::WasmToolchain;
use crate::tools::{self, Python};
use crate::web::{self, Profile};

const SHELL_SCRIPTS: &str = ".ci/run tests/recordings/record.sh tests/support/tab.sh xtask/run.sh";

/// The crates that know nothing of tensors or devices.
const WITHOUT_CORE: [&str; 2] = ["lockstep-compiler", "lockstep-python"];

pub fn run() -> Result<()> {
    let lint = Lint::get()?;
    // The page's types include those that are generated from the module.
    all([web::modules(Profile::Dev), lint.check()])
}

/// The tools that the checks need.
pub struct Lint {
    python: Python,
    wasm: WasmToolchain,
}

impl Lint {
    pub fn get() -> Result<Self> {
        let (python, wasm) = (Python::get()?, WasmToolchain::get()?);
        Ok(Self { python, wasm })
    }

    /// Runs every check, even after one fails, so that one run shows all that is wrong.
    pub fn check(&self) -> Result<()> {
        let mut doc = command("cargo", "doc --workspace --no-deps --locked --quiet");
        doc.env("RUSTDOCFLAGS", "--deny warnings");
        let mut checks = vec![
            command("cargo", "fmt --all --check"),
            command("cargo", "fmt --check --manifest-path fuzz/Cargo.toml"),
            self.python.tool("ruff", "check"),
            self.python.tool("ruff", "format --check"),
            self.python.tool("mypy", ""),
            self.python.tool("shellcheck", SHELL_SCRIPTS),
            tools::npm_run("lint")?,
            tools::npm_run_for_peers("lint")?,
        ];
        checks.extend(self.clippy()?);
        checks.extend([clippy_for_fuzzing()?, doc]);
        let layers = WITHOUT_CORE.into_iter().map(stands_without_core);
        all(checks.iter_mut().map(Run::run).chain(layers))
    }

    /// Everything, for each target, and then the library's features alone. `script` alone is what
    /// `fuzz/` builds.
    fn clippy(&self) -> Result<[Command; 5]> {
        let alone = |feature| format!("clippy --lib --no-default-features --features={feature}");
        let mut runs = [
            command("cargo", "clippy --workspace --all-targets"),
            self.wasm.cargo(
                "clippy --package lockstep-web --package lockstep-web-tokenizer \
                 --package lockstep-web-picture \
                 --package lockstep-tensor --no-default-features --lib --examples",
            )?,
            command("cargo", &alone("cuda")),
            self.wasm.cargo(&alone("cuda"))?,
            command("cargo", &alone("webgpu")),
        ];
        for run in &mut runs {
            run.args(["--locked", "--quiet", "--", "--deny", "warnings"]);
        }
        Ok(runs)
    }
}

/// Its tests' dependencies count too, so that it builds and tests alone.
fn stands_without_core(package: &str) -> Result<()> {
    let mut tree = command(
        "cargo",
        "tree --locked --all-features --prefix none --package",
    );
    let tree = tree.arg(package).read()?;
    let has_core = tree.lines().any(|line| line.starts_with("lockstep-core "));
    ensure!(!has_core, "{package} must not depend on lockstep-core");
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
