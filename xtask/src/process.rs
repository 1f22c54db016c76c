//! Running other programs.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// A command for `program`, with `words` split at spaces as its first arguments.
pub fn command(program: impl AsRef<OsStr>, words: &str) -> Command {
    let mut command = Command::new(program);
    command.args(words.split_whitespace());
    // Cargo describes this package to us in variables that build scripts watch, so passing them on
    // would rebuild dependencies whenever someone switches between `cargo xtask` and plain cargo.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Runs a cargo command that builds, with `flags` for rustc, and gives cargo's messages.
pub fn build(cargo: &mut Command, flags: &[&str]) -> Result<Vec<serde_json::Value>> {
    cargo.args(["--message-format", "json-render-diagnostics", "--"]);
    let messages = cargo.args(flags).stderr(Stdio::inherit()).read()?;
    let messages = messages.lines().map(serde_json::from_str);
    Ok(messages.collect::<Result<_, _>>()?)
}

/// The path of the program that cargo's messages call `name`.
pub fn executable(messages: &[serde_json::Value], name: &str) -> Result<PathBuf> {
    let mut about = messages.iter().filter(|it| it["target"]["name"] == name);
    let path = about.find_map(|message| message["executable"].as_str());
    Ok(path
        .with_context(|| format!("cargo built no {name}"))?
        .into())
}

/// Fails with every one of the errors among `results`.
pub fn all(results: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let failures = results.into_iter().filter_map(Result::err);
    let failures = Vec::from_iter(failures.map(|error| format!("{error:#}")));
    ensure!(failures.is_empty(), "{}", failures.join("\nxtask: "));
    Ok(())
}

/// Ways to run a [`Command`] that treat a bad exit status as an error.
pub trait Run {
    /// Shows the command and runs it.
    fn run(&mut self) -> Result<()>;
    /// Like [`Run::run`], but ends the program if it is still running after `limit`.
    fn run_within(&mut self, limit: Duration) -> Result<()>;
    /// Runs it quietly and returns what it printed.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let line = announce(self);
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{line}` failed ({status})");
        Ok(())
    }

    fn run_within(&mut self, limit: Duration) -> Result<()> {
        let line = announce(self);
        let mut child = self.spawn().with_context(|| cannot_start(self))?;
        let start = Instant::now();
        while start.elapsed() < limit {
            if let Some(status) = child.try_wait()? {
                ensure!(status.success(), "`{line}` failed ({status})");
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        child.kill()?;
        child.wait()?;
        bail!("`{line}` did not finish in {} s", limit.as_secs())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output();
        let output = output.with_context(|| cannot_start(self))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`{}`: {complaint}", line(self));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }
}

fn line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(OsStr::to_string_lossy).collect();
    words.join(" ")
}

fn announce(command: &Command) -> String {
    let line = line(command);
    eprintln!("$ {line}");
    line
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}
