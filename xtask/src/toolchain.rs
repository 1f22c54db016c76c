//! Finds or installs a Rust that builds for wasm32.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::process::{Run, command};
use crate::system::System;
use crate::tools;

pub const WASM: &str = "wasm32-unknown-unknown";

/// conda-forge's Rust, for machines where rustup is absent or cannot download.
const CONDA_RUST: &str = "1.96.0";

/// Where rustup cannot reach its server it retries for a very long time.
const RUSTUP_LIMIT: Duration = Duration::from_secs(90);

/// A Rust toolchain with the wasm32 standard library.
pub struct WasmToolchain {
    /// Its folder, unless it is the one on the `PATH`.
    prefix: Option<PathBuf>,
}

impl WasmToolchain {
    pub fn get() -> Result<Self> {
        if has_wasm(Path::new("rustc")) {
            return Ok(Self { prefix: None });
        }
        let prefix = tools::cache()?.join(format!("rust-{CONDA_RUST}"));
        if !has_wasm(&System::HERE.in_conda(&prefix, "rustc")) {
            let mut rustup = command("rustup", "target add");
            match rustup.arg(WASM).run_within(RUSTUP_LIMIT) {
                Ok(()) if has_wasm(Path::new("rustc")) => return Ok(Self { prefix: None }),
                Ok(()) => eprintln!("rustup does not manage this rustc; trying conda-forge"),
                Err(error) => eprintln!("{error:#}; trying conda-forge"),
            }
            command("micromamba", "create --yes --quiet --channel conda-forge")
                .arg(format!("rust={CONDA_RUST}"))
                .arg(format!("rust-std-{WASM}={CONDA_RUST}"))
                .arg("--prefix")
                .arg(&prefix)
                .run()
                .with_context(|| format!("no Rust for wasm32; run `rustup target add {WASM}`"))?;
        }
        Ok(Self {
            prefix: Some(prefix),
        })
    }

    /// The build folder. Another compiler gets its own, or each would undo the other's work.
    pub fn target_dir(&self) -> Result<PathBuf> {
        let metadata = command("cargo", "metadata --no-deps --format-version 1").read()?;
        let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
        let folder = metadata["target_directory"].as_str();
        let folder = PathBuf::from(folder.context("cargo names no build folder")?);
        Ok(match self.prefix {
            Some(_) => folder.join(format!("rust-{CONDA_RUST}")),
            None => folder,
        })
    }

    /// `cargo WORDS --target wasm32-unknown-unknown`.
    pub fn cargo(&self, words: &str) -> Result<Command> {
        let words = format!("{words} --target {WASM}");
        let Some(prefix) = &self.prefix else {
            return Ok(command("cargo", &words));
        };
        let program = |name| System::HERE.in_conda(prefix, name);
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::iter::once(program("cargo").with_file_name(""))
            .chain(std::env::split_paths(&path));
        let mut cargo = command(program("cargo"), &words);
        cargo
            .env("PATH", std::env::join_paths(path)?)
            .env("CARGO", program("cargo"))
            .env("RUSTC", program("rustc"))
            .env("CARGO_TARGET_DIR", self.target_dir()?)
            .env_remove("LD_LIBRARY_PATH")
            .env_remove("RUSTUP_TOOLCHAIN");
        Ok(cargo)
    }
}

fn has_wasm(rustc: &Path) -> bool {
    let mut query = command(rustc, "--print target-libdir --target");
    let folder = query.arg(WASM).read();
    folder.is_ok_and(|folder| Path::new(&folder).is_dir())
}
