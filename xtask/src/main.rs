//! Builds, checks and tests Lockstep, after installing what that needs.

mod lint;
mod process;
mod test;
mod toolchain;
mod tools;
mod web;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

const USAGE: &str = "usage: cargo xtask TASK

  test [ARGS...]  run every test, or pass ARGS (a filter, say) to the integration tests alone
  lint            run the formatters' checks, the linters and the type checkers
  web [--dev]     build the page into web/dist; --dev builds sooner and runs slower";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    // Cargo sets this when it runs us too, which stays right when checkouts share a build folder.
    let package = std::env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    std::env::set_current_dir(PathBuf::from(package).join(".."))?;

    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match words[..] {
        ["test", ref rest @ ..] => test::run(rest),
        ["lint"] => lint::run(),
        ["web"] => web::build(web::Profile::Release),
        ["web", "--dev"] => web::build(web::Profile::Dev),
        _ => bail!(USAGE),
    }
}
