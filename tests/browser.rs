//! `--backend browser` guards the user's files, never hangs, and leaves nothing behind.
//!
//! Most of these put a shell script in the browser's place, and play the page's part themselves.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Backend, Folder, Outcome, Running, Test, finish, request};

/// Notes the address that it was given, which comes last, and then does nothing.
const IDLE_BROWSER: &str =
    "for url; do :; done; echo \"$url\" >url.part; mv url.part url; sleep 300";

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        the_server_guards_its_routes,
        a_browser_that_exits_is_an_error,
        a_browser_that_never_connects_is_an_error,
    ];
    tests.extend(on_backends!([Backend::Browser] =>
        an_interrupt_clears_the_browser_away,
        a_crashed_page_is_an_error,
        a_script_goes_on_after_the_gpu_runs_out_of_memory,
    ));
    tests
}

/// A run whose browser and page are the given shell script and an empty file.
fn with_browser(folder: &Folder, script: &str) -> Outcome<Command> {
    // Not written by this process: a child that another test forks would hold the file open.
    fs::write(folder.path("browser.sh"), format!("#!/bin/sh\n{script}\n"))?;
    let mut copy = Command::new("cp");
    let copy = copy.args([folder.path("browser.sh"), folder.path("browser")]);
    assert!(copy.status()?.success());
    fs::set_permissions(folder.path("browser"), fs::Permissions::from_mode(0o755))?;
    fs::create_dir(folder.path("site"))?;
    fs::write(folder.path("site/driven.html"), "")?;
    let mut command = folder.command("run script.py --backend browser");
    command.env("LOCKSTEP_BROWSER", folder.path("browser"));
    command.env("LOCKSTEP_WEB", folder.path("site"));
    Ok(command)
}

fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> Outcome<T> {
    for _ in 0..3000 {
        if let Some(value) = attempt() {
            return Ok(value);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Err(format!("gave up waiting for {what}").into())
}

fn the_server_guards_its_routes() -> Outcome {
    let folder = Folder::with_script("print('private')")?;
    fs::write(folder.path("outside.html"), "private")?;
    let running = Running(with_browser(&folder, IDLE_BROWSER)?.spawn()?);
    let url = eventually("the browser", || {
        fs::read_to_string(folder.path("url")).ok()
    })?;
    let rest = url.trim().strip_prefix("http://").ok_or("not http")?;
    let (address, ticket) = rest.split_once("/driven.html#").ok_or("no ticket")?;
    assert!(address.starts_with("127.0.0.1:") && ticket.len() == 32);
    let status = |host, line: &str, body| -> Outcome<u16> {
        let (status, body) = request(address, host, line, body)?;
        assert!(status == 200 || !body.contains("private"));
        Ok(status)
    };

    assert_eq!(status(address, "GET /driven.html", "")?, 200);
    assert_eq!(status("localhost", "GET /driven.html", "")?, 200);
    for host in ["other.test", "localhost.other.test", ""] {
        assert_eq!(status(host, "GET /driven.html", "")?, 403);
        assert_eq!(status(host, &format!("POST /claim/{ticket}"), "")?, 403);
    }
    for path in ["/../outside.html", "/..%2foutside.html", "/script.py", "/"] {
        assert_ne!(status(address, &format!("GET {path}"), "")?, 200);
    }
    assert_eq!(status(address, "POST /claim/guess", "")?, 403);

    let (_, token) = request(address, address, &format!("POST /claim/{ticket}"), "")?;
    let read = "{\"Read\":\"script.py\"}\n";
    for wrong in ["", ticket, &token[1..]] {
        for route in ["job", "host"] {
            let line = format!("POST /session/{wrong}/{route}");
            assert_eq!(status(address, &line, read)?, 403);
        }
    }
    let line = format!("POST /session/{token}/host");
    assert_eq!(status("other.test", &line, read)?, 403);
    assert_eq!(status(address, &line, "nonsense")?, 400);
    let (_, file) = request(address, address, &line, read)?;
    assert!(file.ends_with("\nprint('private')"), "{file}");

    // The run may end before it has replied.
    let again = request(address, address, &format!("POST /claim/{ticket}"), "");
    assert!(!again.is_ok_and(|(_, body)| body.contains(&token)));
    running.finish()?.exited(2).says("opened twice");
    Ok(())
}

fn a_browser_that_exits_is_an_error() -> Outcome {
    let folder = Folder::with_script("")?;
    let mut command = with_browser(&folder, "echo 'no such library' >&2; exit 7")?;
    let run = finish(&mut command)?.exited(2);
    run.says("ended early (exit status: 7)")
        .says("no such library");
    Ok(())
}

fn a_browser_that_never_connects_is_an_error() -> Outcome {
    let folder = Folder::with_script("")?;
    let mut command = with_browser(&folder, IDLE_BROWSER)?;
    let run = finish(command.env("LOCKSTEP_BROWSER_TIMEOUT", "1"))?;
    run.exited(2).says("did not start the script within 1 s");
    Ok(())
}

/// An endless script in a real Chromium, whose temporary files go under `tmp` in the folder.
struct EndlessRun {
    folder: Folder,
    running: Running,
    /// The process group of this run's browser.
    group: i32,
}

impl EndlessRun {
    fn start() -> Outcome<Self> {
        let folder = Folder::with_script("print('running')\nwhile True:\n    pass")?;
        fs::create_dir(folder.path("tmp"))?;
        let mut command = folder.command("run script.py --backend browser");
        let mut running = Running(command.env("TMPDIR", folder.path("tmp")).spawn()?);
        let stdout = BufReader::new(running.0.stdout.as_mut().ok_or("no pipe")?);
        assert_eq!(stdout.lines().next().ok_or("no output")??, "running");
        let command = Pid::from_child(&running.0).as_raw_pid();
        let browser = processes().find(|process| process.parent == command);
        let browser = browser.ok_or("no browser is running")?;
        assert_eq!(browser.group, browser.id.as_raw_pid());
        Ok(Self {
            folder,
            running,
            group: browser.group,
        })
    }

    /// Asserts that it ends with this status and message, and leaves no file or process.
    fn ends(self, status: i32, message: &str) -> Outcome {
        self.running.finish()?.exited(status).says(message);
        assert_eq!(fs::read_dir(self.folder.path("tmp"))?.count(), 0);
        eventually("the browser to end", || {
            let is_gone = processes().all(|process| process.group != self.group);
            is_gone.then_some(())
        })
    }
}

struct Process {
    id: Pid,
    parent: i32,
    group: i32,
    arguments: String,
}

/// Those that are alive. One that has ended has no arguments.
fn processes() -> impl Iterator<Item = Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let read = |name| fs::read_to_string(entry.path().join(name)).ok();
        let status = read("stat")?;
        let mut after_state = status.rsplit_once(") ")?.1.split(' ').skip(1);
        Some(Process {
            id: Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?,
            parent: after_state.next()?.parse().ok()?,
            group: after_state.next()?.parse().ok()?,
            arguments: read("cmdline").filter(|arguments| !arguments.is_empty())?,
        })
    })
}

fn an_interrupt_clears_the_browser_away(_: Backend) -> Outcome {
    let run = EndlessRun::start()?;
    run.running.interrupt();
    run.ends(130, "using browser (")
}

fn a_crashed_page_is_an_error(_: Backend) -> Outcome {
    let run = EndlessRun::start()?;
    let ours = processes().filter(|process| process.group == run.group);
    let pages = Vec::from_iter(ours.filter(|it| it.arguments.contains("--type=renderer")));
    assert!(!pages.is_empty());
    for page in pages {
        let _already_ended = kill_process(page.id, Signal::KILL);
    }
    run.ends(1, "page crashed")
}

/// SwiftShader offers buffers of 1 GiB, but has no memory for one so large.
fn a_script_goes_on_after_the_gpu_runs_out_of_memory(_: Backend) -> Outcome {
    let folder = Folder::with_script(
        "import torch
old = torch.arange(4) * 2
old.tolist()
for _ in range(2):
    huge = torch.arange(2**28 - 64, dtype=torch.int32) + 1
    for _ in range(2):
        try:
            print(huge[5].item())
        except torch.OutOfMemoryError as error:
            print('lost' if 'add at script.py:5' in str(error) else 'refused')
    del huge
    print((old + 1).tolist())",
    )?;
    let run = folder.run("run script.py --backend browser")?.success();
    let wanted = match run.stderr.contains("SwiftShader") {
        true => "refused\nlost\n[1, 3, 5, 7]\n",
        false => "6\n6\n[1, 3, 5, 7]\n",
    };
    assert_eq!(run.stdout, wanted.repeat(2));
    Ok(())
}
