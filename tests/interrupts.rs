//! Ctrl+C, and a standard error that nobody reads.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStdout, Stdio};

use crate::support::{Backend, Folder, Outcome, Running, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        whatever_takes_long_is_interrupted,
        a_line_that_was_waited_for_is_not_lost,
        every_command_stops_and_leaves_no_file,
        a_closed_standard_error_ends_the_run,
    ];
    tests.extend(on_backends!(Backend::ALL => a_script_can_save_its_work));
    tests.extend(on_backends!([Backend::Cpu, Backend::Browser] => the_second_one_ends_the_process));
    tests
}

/// A command that is running `script.py`, with a standard input that stays open.
struct Session {
    running: Running,
    stdout: BufReader<ChildStdout>,
}

impl Session {
    fn start(folder: &Folder, words: &str) -> Outcome<Self> {
        let mut running = Running(folder.command(words).stdin(Stdio::piped()).spawn()?);
        let stdout = BufReader::new(running.0.stdout.take().ok_or("no pipe")?);
        Ok(Self { running, stdout })
    }

    fn expect(&mut self, wanted: &str) -> Outcome {
        let line = (&mut self.stdout).lines().next().ok_or("no more output")?;
        assert_eq!(line?, wanted);
        Ok(())
    }

    fn interrupt_after(&mut self, line: &str) -> Outcome {
        self.expect(line)?;
        self.running.interrupt();
        Ok(())
    }
}

fn whatever_takes_long_is_interrupted() -> Outcome {
    for endless in [
        "while True: pass",
        "[0 for _ in range(10 ** 18) if False]",
        "f = lambda n: n and f(n - 1) + f(n - 1); f(100)",
        "f = lambda n: n and f(n=n - 1) + f(n=n - 1); f(100)",
        "time.sleep(1e6)",
        "input()",
        "pattern.match('a' * 100)",
    ] {
        let folder = Folder::with_script(&format!(
            "import re, time\npattern = re.compile('(a+)+b')\nprint('ready')\n{endless}"
        ))?;
        let mut session = Session::start(&folder, "run script.py --backend cpu")?;
        session.interrupt_after("ready")?;
        let ended = session.running.finish()?.exited(130).says("line 4");
        assert!(ended.stderr.ends_with("\nKeyboardInterrupt\n"), "{endless}");
    }
    Ok(())
}

fn a_line_that_was_waited_for_is_not_lost() -> Outcome {
    let folder = Folder::with_script(
        "try:\n    input('ready\\n')\nexcept KeyboardInterrupt:\n    print(input('again\\n'), input())",
    )?;
    let mut session = Session::start(&folder, "run script.py --backend cpu")?;
    session.interrupt_after("ready")?;
    session.expect("again")?;
    let stdin = session.running.0.stdin.as_mut().ok_or("no pipe")?;
    stdin.write_all(b"one\ntwo\n")?;
    session.expect("one two")?;
    session.running.finish()?.success();
    Ok(())
}

fn a_script_can_save_its_work(backend: Backend) -> Outcome {
    let folder = Folder::with_script(
        "
import torch
weights = torch.ones(3)
try:
    with open('log.txt', 'w') as log:
        log.write('begun')
        print('ready')
        while True:
            weights = weights.sqrt()
            weights.sum().item()
except KeyboardInterrupt:
    torch.save(weights, 'model.pt')
finally:
    print(torch.load('model.pt').tolist(), log.closed)",
    )?;
    let mut session = Session::start(&folder, &format!("run script.py --backend {backend}"))?;
    session.interrupt_after("ready")?;
    session.expect("[1.0, 1.0, 1.0] True")?;
    session.running.finish()?.success();
    assert_eq!(fs::read_to_string(folder.path("log.txt"))?, "begun");
    assert_eq!(fs::read_dir(folder.path(""))?.count(), 3);
    Ok(())
}

fn the_second_one_ends_the_process(backend: Backend) -> Outcome {
    let folder = Folder::with_script(
        "
import time
while True:
    try:
        print('ready')
        time.sleep(1e6)
    except KeyboardInterrupt:
        print('caught')",
    )?;
    let mut session = Session::start(&folder, &format!("run script.py --backend {backend}"))?;
    session.interrupt_after("ready")?;
    session.expect("caught")?;
    session.interrupt_after("ready")?;
    assert_interrupted(session.running)
}

fn every_command_stops_and_leaves_no_file() -> Outcome {
    let source = "import sys\nprint('ready', file=sys.stderr)\nwhile True: pass";
    for words in [
        "bench script.py script.py --backend cpu",
        "kernels script.py --target wgsl",
        "record script.py --backend cpu -o script.lockstep",
    ] {
        let folder = Folder::with_script(source)?;
        let mut running = Running(folder.command(words).spawn()?);
        let mut stderr = BufReader::new(running.0.stderr.take().ok_or("no pipe")?).lines();
        assert!(stderr.any(|line| line.is_ok_and(|line| line == "ready")));
        running.interrupt();
        assert_interrupted(running)?;
        assert_eq!(fs::read_dir(folder.path(""))?.count(), 1, "{words}");
    }
    Ok(())
}

fn a_closed_standard_error_ends_the_run() -> Outcome {
    let folder = Folder::with_script("import sys\nwhile True: print(file=sys.stderr)")?;
    let mut running = Running(folder.command("run script.py --backend cpu").spawn()?);
    drop(running.0.stderr.take());
    running.finish()?.exited(141);
    Ok(())
}

/// A shell shows 130 for either ending.
fn assert_interrupted(running: Running) -> Outcome {
    let status = running.finish()?.status;
    let shown = status.code().or(status.signal().map(|number| 128 + number));
    assert_eq!(shown, Some(130));
    Ok(())
}
