//! Has many runs of `--backend browser` share one Chromium, with a new tab for each.
//!
//! The command is given `tab.sh` for its browser, which only hands us the arguments. We open the
//! address among them through the DevTools protocol, on pipes, so Chromium ends when we do.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Finished, Outcome, Running, backend, finish};

/// No two tests use one at a time, so a crash fails only the test that caused it.
static IDLE: Mutex<Vec<Chromium>> = Mutex::new(Vec::new());

/// The browser, unless the command would try a GPU and might then start it again without.
static PROGRAM: LazyLock<Option<String>> = LazyLock::new(|| {
    let (program, _) = backend::browser_row().split_once(" on SwiftShader")?;
    cfg!(unix).then(|| program.to_owned())
});

/// As [`finish`], but a command that asks for a browser may get a tab of a running one.
pub fn finish_in_a_tab(command: &mut Command) -> Outcome<Finished> {
    let is_for_browser = command.get_args().any(|word| word == "browser");
    let Some(program) = is_for_browser.then(|| PROGRAM.as_ref()).flatten() else {
        return finish(command);
    };
    let folder = tempfile::tempdir()?;
    let handed_over = folder.path().join("arguments");
    let stand_in = std::path::absolute("tests/support/tab.sh")?;
    command.env("LOCKSTEP_BROWSER", stand_in);
    let mut running = Running(command.env("LOCKSTEP_TAB", &handed_over).spawn()?);
    if !appears(&handed_over, &mut running) {
        return running.finish();
    }
    let arguments = fs::read_to_string(handed_over)?;
    let (flags, url) = arguments.trim_end().rsplit_once('\n').ok_or("no address")?;

    let idle = IDLE.lock()?.pop();
    let mut chromium = idle.map_or_else(|| Chromium::start(program, flags), Ok)?;
    let tab = chromium.call("Target.createTarget", json!({ "url": url }))?;
    let finished = running.finish()?;
    if finished.status.success() {
        // The page may have closed itself already.
        let _ = chromium.call("Target.closeTarget", tab);
        IDLE.lock()?.push(chromium);
    }
    Ok(finished)
}

/// Ends the browsers, and removes their files.
pub fn close_browsers() {
    if let Ok(mut idle) = IDLE.lock() {
        idle.clear();
    }
}

/// Waits for a file, unless the command ends first.
fn appears(file: &Path, running: &mut Running) -> bool {
    while !file.exists() && running.wait(Duration::from_millis(5)).is_none() {}
    file.exists()
}

/// The fields are dropped in this order, so it has ended before its profile is removed.
struct Chromium {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    _running: Running,
    _profile: TempDir,
}

impl Chromium {
    /// `flags` are those that the command would start it with, a line each.
    fn start(program: &str, flags: &str) -> Outcome<Self> {
        const PROFILE: &str = "--user-data-dir=";
        let profile = tempfile::tempdir()?;
        // It reads the protocol from descriptor 3, and writes it to 4.
        let mut child = Command::new("sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 >/dev/null"#, "sh", program])
            .args(flags.lines().filter(|flag| !flag.starts_with(PROFILE)))
            .arg(format!("{PROFILE}{}", profile.path().display()))
            .args(["--remote-debugging-pipe", "about:blank"])
            .env("TMPDIR", profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self {
            requests: child.stdin.take().ok_or("no pipe")?,
            replies: BufReader::new(child.stdout.take().ok_or("no pipe")?),
            _running: Running(child),
            _profile: profile,
        })
    }

    /// Nothing is subscribed to, so the next message is the reply. Each ends with a zero byte.
    fn call(&mut self, method: &str, parameters: Value) -> Outcome<Value> {
        let request = json!({ "id": 1, "method": method, "params": parameters });
        self.requests.write_all(format!("{request}\0").as_bytes())?;
        let mut reply = Vec::new();
        self.replies.read_until(0, &mut reply)?;
        reply.pop().ok_or("the shared Chromium has ended")?;
        let reply: Value = serde_json::from_slice(&reply)?;
        let result = reply.get("result").cloned();
        Ok(result.ok_or_else(|| format!("Chromium answered {method} with {reply}"))?)
    }
}
