//! `lockstep parity` and `lockstep record`, as a user runs them.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::report;
use crate::support::{Backend, Finished, Folder, Outcome, Running, Test, finish, lockstep};

pub const SMALL: &str = "\
import torch

x = torch.linspace(-1, 1, 300).reshape(3, 100)
total = (x * 2).tanh().exp().sum(1)
print('total', total.long().tolist())
";

/// Computes with everything that could differ between two runs of one script.
const RESTLESS: &str = "\
import os, random, sys, time
import torch

x = torch.randn(5) * random.random() + random.Random().random()
x = x * (time.time() % 1) + time.perf_counter() % 1
x = x * len(sys.argv[1]) + float(input()) + int(os.environ.get('SCALE', '1'))
x = x + int(os.getenv('SHIFT', '0'))
for _ in range(3000):
    latest = time.time()
print((x * (latest % 1)).tolist(), os.getenv('DB_PWD') is None)
";

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        the_default_reference_is_the_best_at_hand,
        a_recording_of_the_digits_is_whole_and_under_two_megabytes,
        a_spent_budget_is_stated_by_both_commands,
        a_recording_keeps_no_secret_and_says_what_differs,
        a_recording_survives_comments_and_a_move,
        a_changed_file_is_named_and_the_comparison_goes_on,
        written_files_stay_in_memory,
        a_failed_script_is_incomplete,
        a_script_that_computes_nothing_is_not_said_to_agree,
    ];
    #[cfg(unix)]
    tests.extend(tests![no_link_leads_a_change_to_the_disk]);
    tests.extend(on_backends!(Backend::ALL =>
        a_live_run_agrees_and_prints_once,
        both_live_runs_see_the_same_world,
        a_recording_names_its_back_end,
    ));
    tests
}

fn a_live_run_agrees_and_prints_once(backend: Backend) -> Outcome {
    let folder = Folder::with_script(SMALL)?;
    let words = format!("parity script.py --reference cpu --backend {backend}");
    let run = folder.run(&words)?.success();
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines[0], "reference: live cpu (CPU interpreter)");
    assert_eq!(lines[2], "verdict:   they agree");
    assert_eq!(run.stderr.matches("total [").count(), 1, "{run:?}");
    Ok(())
}

/// Runs the command with a line of input and some environment variables.
fn run_with(
    folder: &Folder,
    words: &str,
    input: &str,
    variables: &[(&str, &str)],
) -> Outcome<Finished> {
    let mut command = folder.command(words);
    command
        .envs(variables.iter().copied())
        .stdin(Stdio::piped());
    let mut running = Running(command.spawn()?);
    // A command that has no use for its input may have ended already.
    let _unread = running
        .0
        .stdin
        .take()
        .ok_or("no pipe")?
        .write_all(input.as_bytes());
    running.finish()
}

fn both_live_runs_see_the_same_world(backend: Backend) -> Outcome {
    let folder = Folder::with_script(RESTLESS)?;
    let words = format!("parity script.py --backend {backend} -- word");
    run_with(&folder, &words, "2.5\n", &[("SCALE", "7")])?.success();
    Ok(())
}

fn a_recording_keeps_no_secret_and_says_what_differs() -> Outcome {
    let folder = Folder::with_script(RESTLESS)?;
    let variables = [("SCALE", "7"), ("DB_PWD", "hush"), ("UNASKED", "hush")];
    let words = "record script.py --backend cpu -o run --budget 20000 -- hush";
    run_with(&folder, words, "2.71828\n", &variables)?.success();
    let bytes = String::from_utf8_lossy(&fs::read(folder.path("run"))?).into_owned();
    assert!(
        !["hush", "71828", "UNASKED"]
            .iter()
            .any(|secret| bytes.contains(secret))
    );

    let words = "parity script.py --backend cpu --reference run --json --";
    let run = run_with(&folder, &format!("{words} hush"), "2.71828\n", &variables)?;
    assert_eq!(report(&run.success().stdout)?["changed_inputs"], json!([]));
    let run = run_with(&folder, words, "", &[("SHIFT", "3")])?.exited(1);
    let variables = ["DB_PWD", "SCALE", "SHIFT"].map(|name| format!("the variable {name}"));
    let changed = [
        &["standard input".into(), "the arguments".into()][..],
        &variables,
    ]
    .concat();
    assert_eq!(report(&run.stdout)?["changed_inputs"], json!(changed));
    Ok(())
}

fn a_recording_names_its_back_end(backend: Backend) -> Outcome {
    let folder = Folder::with_script(SMALL)?;
    let name = backend.name().replace("browser", "webgpu");
    let run = folder.run(&format!("record script.py --backend {backend} -o run"))?;
    let run = run.success().says("recorded the whole run");
    assert_eq!(run.says(&format!(" on {name} (")).stdout.lines().count(), 1);

    let run = folder.run("parity script.py --backend cpu --reference run")?;
    let first = format!("reference: the recording run, made on {name} (");
    assert!(run.stdout.starts_with(&first), "{run:?}");
    assert!(run.success().stdout.contains("they agree"));
    Ok(())
}

fn the_default_reference_is_the_best_at_hand() -> Outcome {
    let folder = Folder::with_script(SMALL)?;
    let has_cuda = lockstep::open_blocking(lockstep::Backend::Cuda).is_ok();
    let expect = |without_cuda: &str| -> Outcome {
        let run = folder.run("parity script.py --backend cpu")?.success();
        let source = if has_cuda { "live cuda" } else { without_cuda };
        let first = format!("reference: {source}");
        assert!(run.stdout.starts_with(&first), "{run:?}");
        Ok(())
    };
    expect("live cpu")?;
    let run = folder.run("record script.py --backend cpu -o script.lockstep")?;
    run.success();
    expect("the recording script.lockstep")?;

    // Neither command falls back from a CUDA that is its default or was asked for.
    let status = if has_cuda { 0 } else { 2 };
    folder.run("record script.py -o run")?.exited(status);
    let run = folder.run("parity script.py --backend cpu --reference cuda")?;
    run.exited(status);
    Ok(())
}

fn a_recording_of_the_digits_is_whole_and_under_two_megabytes() -> Outcome {
    let folder = Folder::with_script("")?;
    let mut command = lockstep(&["record", "examples/digits.py", "--backend", "cpu", "-o"]);
    let run = finish(command.arg(folder.path("run")))?;
    run.success().says("recorded the whole run");
    assert!(fs::metadata(folder.path("run"))?.len() < 2_000_000);
    Ok(())
}

fn a_spent_budget_is_stated_by_both_commands() -> Outcome {
    let script = "import torch\nx = torch.rand(99)\nfor _ in range(500):\n    x = x.cos()\n";
    let folder = Folder::with_script(script)?;
    let run = folder.run("record script.py --backend cpu -o run --budget 3000")?;
    let run = run.success().says("recorded the first");
    run.says("the budget of 3000 bytes ran out");
    assert!(fs::metadata(folder.path("run"))?.len() < 3000);

    let words = "parity script.py --backend cpu --reference run --json";
    folder
        .run(&format!("{words} --allow-incomplete"))?
        .success();
    let report = report(&folder.run(words)?.exited(3).stdout)?;
    assert_eq!([&report["agrees"], &report["complete"]], [false, false]);
    let why = report["incomplete_because"].to_string();
    assert!(why.contains("budget ran out"), "{why}");
    Ok(())
}

/// A recorded project whose script imports a module and reads a number from beside itself.
fn project() -> Outcome<Folder> {
    let folder = Folder::with_script(
        "import os, torch, helper\n\
         with open(os.path.join(os.path.dirname(__file__), 'data.txt')) as file:\n    \
             scale = float(file.readline())\n\
         x = torch.rand(9).exp()\n\
         y = x * scale * helper.FACTOR\n",
    )?;
    fs::write(folder.path("helper.py"), "FACTOR = 2\n")?;
    fs::write(folder.path("data.txt"), "1.5\n")?;
    folder
        .run("record script.py --backend cpu -o run")?
        .success();
    Ok(folder)
}

fn a_recording_survives_comments_and_a_move() -> Outcome {
    let (old, new) = (project()?, Folder::with_script("")?);
    fs::create_dir(new.path("moved"))?;
    for name in ["run", "data.txt"] {
        fs::copy(old.path(name), new.path("moved").join(name))?;
    }
    for name in ["script.py", "helper.py"] {
        let source = fs::read_to_string(old.path(name))?;
        let source = source
            .replace('\n', "  # Why.\r\n\r\n")
            .replace("    ", "\t");
        fs::write(new.path("moved").join(name), format!("# New.\n{source}"))?;
    }
    let run = new.run("parity moved/script.py --backend cpu --reference moved/run --json")?;
    let report = report(&run.success().stdout)?;
    assert_eq!(report["complete"], true);
    assert_eq!(report["changed_files"], json!([]));
    Ok(())
}

fn a_changed_file_is_named_and_the_comparison_goes_on() -> Outcome {
    let folder = project()?;
    let words = "parity script.py --backend cpu --reference run";
    fs::write(folder.path("data.txt"), "1.5\nThis line is not used.\n")?;
    let text = folder.run(words)?.success().stdout;
    assert!(
        text.contains("they agree") && text.contains("changed:   data.txt"),
        "{text}"
    );

    fs::write(folder.path("helper.py"), "FACTOR = 3\n")?;
    let report = report(&folder.run(&format!("{words} --json"))?.exited(1).stdout)?;
    assert_eq!(report["changed_files"], json!(["helper.py", "data.txt"]));
    assert_eq!(report["first_difference"]["line"], 5);
    Ok(())
}

/// It sees what it would see on the disk, and the disk stays as it was.
#[cfg(unix)]
fn no_link_leads_a_change_to_the_disk() -> Outcome {
    let folder = Folder::with_script(
        "import os, shutil, torch\n\
         print([(top, files) for top, _, files in os.walk('out')], os.path.islink('out/data'))\n\
         open('out/data/a.txt', 'a').write('2')\n\
         open('out/broken', 'w').write('3')\n\
         print(open('data/a.txt').read(), open('out/data/../made.txt').read())\n\
         os.chmod('out/data/b.txt', 0)\n\
         os.rename('data', 'moved')\n\
         print(os.path.exists('out/data'), os.path.getsize('moved/b.txt'))\n\
         os.symlink('moved', 'data')\n\
         os.remove('out/data/b.txt')\n\
         shutil.rmtree('out')\n\
         print(os.listdir('data'), os.listdir())\n\
         x = torch.ones(3) * 2\n",
    )?;
    for name in ["data", "out"] {
        fs::create_dir(folder.path(name))?;
    }
    fs::write(folder.path("data/a.txt"), "1")?;
    fs::write(folder.path("data/b.txt"), "1")?;
    std::os::unix::fs::symlink("../data", folder.path("out/data"))?;
    std::os::unix::fs::symlink(folder.path("made.txt"), folder.path("out/broken"))?;
    let seen = "[('out', ['broken'])] True\n12 3\nFalse 1\n\
                ['a.txt'] ['data', 'made.txt', 'moved', 'script.py']\n";
    let run = folder.run("parity script.py --backend cpu --reference cpu")?;
    run.says(seen).success();
    for name in ["out/data/a.txt", "out/data/b.txt"] {
        assert_eq!(fs::read_to_string(folder.path(name))?, "1");
    }
    assert!(!folder.path("made.txt").exists() && !folder.path("moved").exists());
    assert_eq!(folder.run("run script.py --backend cpu")?.stdout, seen);
    Ok(())
}

fn written_files_stay_in_memory() -> Outcome {
    let folder = Folder::with_script(
        "import os, torch\n\
         os.mkdir('out')\n\
         with open('out/new.txt', 'w') as file:\n    file.write('3')\n\
         with open('log.txt', 'a') as file:\n    file.write('2')\n\
         os.remove('old.txt')\n\
         new, log = open('./out/../out/new.txt').read(), open('log.txt').read()\n\
         print(new, log, os.listdir(), os.listdir('out'))\n\
         x = torch.rand(3) * int(log)\n",
    )?;
    fs::write(folder.path("log.txt"), "1")?;
    fs::write(folder.path("old.txt"), "")?;
    let run = folder.run("parity script.py --backend cpu --reference cpu")?;
    let run = run.says("3 12 ['log.txt', 'out', 'script.py'] ['new.txt']");
    assert!(run.success().stdout.contains("they agree"));
    folder
        .run("record script.py --backend cpu -o run")?
        .success();
    assert_eq!(fs::read_to_string(folder.path("log.txt"))?, "1");
    assert!(folder.path("old.txt").exists() && !folder.path("out").exists());
    Ok(())
}

fn a_failed_script_is_incomplete() -> Outcome {
    let folder = Folder::with_script(&format!("{SMALL}raise ValueError('too late')\n"))?;
    let words = "parity script.py --backend cpu --reference cpu";
    let run = folder.run(words)?.exited(1);
    assert_eq!(run.stderr.matches("ValueError: too late").count(), 1);
    assert!(run.stdout.contains("incomplete") && run.stdout.contains("the script failed"));
    let report = report(&folder.run(&format!("{words} --json"))?.exited(1).stdout)?;
    assert_eq!(report["complete"], false);
    assert!(report["results_compared"].as_u64() > Some(0));

    fs::write(folder.path("run"), "the last recording")?;
    let run = folder.run("record script.py --backend cpu -o run")?;
    run.exited(1).says("too late").says("run was not written");
    assert_eq!(fs::read(folder.path("run"))?, b"the last recording");
    assert_eq!(fs::read_dir(folder.path(""))?.count(), 2);
    Ok(())
}

fn a_script_that_computes_nothing_is_not_said_to_agree() -> Outcome {
    let run = Folder::with_script("print(1)\n")?.run("parity script.py --backend cpu")?;
    let text = run.exited(3).stdout;
    assert!(
        text.contains("nothing was compared") && !text.contains("agree"),
        "{text}"
    );
    Ok(())
}
