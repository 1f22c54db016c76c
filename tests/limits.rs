//! Past a limit of `docs/limits.md`, the refusal names it, and needs little memory or time.

use std::fs;

use crate::support::{Finished, Folder, Outcome, Test, finish_after};

pub fn tests() -> Vec<Test> {
    tests![
        a_script_is_told_which_limit_it_passed,
        an_endless_script_is_refused,
        a_huge_header_is_refused,
        building_text_and_sets_takes_linear_time,
    ]
}

/// Runs the command with 1 GiB of address space, and 20 seconds of CPU time.
fn run_capped(folder: &Folder, words: &str) -> Outcome<Finished> {
    finish_after("ulimit -v 1048576 && ulimit -t 20", &folder.command(words))
}

const PRELUDE: &str = "
import copy, json, pickle, re, torch
def nest(x):
    for _ in range(2000):
        x = (x,)
    return x
def refusal(source):
    try:
        exec(source, globals())
    except Exception as error:
        print(error, end='')
    print()
";

/// Each line of Python, with a part of its error.
const REFUSALS: &[(&str, &str)] = &[
    ("'a' * 10**12", "2 GiB"),
    ("[0] * 10**11", "2 GiB"),
    ("list(range(10**11))", "2 GiB"),
    ("'%*d' % (10**12, 1)", "2 GiB"),
    ("(1).to_bytes(10**12)", "2 GiB"),
    ("print(*['a' * 10**6] * 10**6)", "2 GiB"),
    ("('{0}' * 10**6).format('a' * 10**6)", "2 GiB"),
    ("'%s' * 10**6 % (('a' * 10**6,) * 10**6)", "2 GiB"),
    ("10**10**10", "64-bit"),
    ("f'{1.0:.99999f}'", "the limit is 10000"),
    ("re.compile('((a{1000}){1000}){1000}')", "too large"),
    ("exec(' ' * (2**26 + 1))", "64 MiB"),
    ("exec('(' * 101)", "100 brackets"),
    ("f = lambda: f(); f()", "calls is 1000"),
    ("repr(nest(1))", "nested data is 200"),
    ("hash(nest(1))", "nested data is 200"),
    ("nest(1) == nest(1)", "nested data is 200"),
    ("json.dumps(nest(1))", "calls is 1000"),
    ("json.loads('[' * 10**5)", "calls is 1000"),
    ("pickle.dumps(nest(1))", "calls is 1000"),
    ("copy.deepcopy(nest(1))", "calls is 1000"),
    ("torch.save(nest(1), 'deep.pt')", "more than 100 deep"),
    ("torch.tensor(nest(1))", "the limit is 64"),
    ("torch.zeros([1] * 65)", "at most 64 axes"),
    ("torch.zeros([10**9] * 3)", "the limit is 72057594037927935"),
    ("torch.zeros(10**12).tolist()", "for 4000000000000 bytes"),
    ("torch.randn(10**12)", "for 4000000000000 bytes"),
    ("torch.zeros(10**12).unbind()", "to 4194304"),
];

fn a_script_is_told_which_limit_it_passed() -> Outcome {
    let calls = REFUSALS
        .iter()
        .map(|(line, _)| format!("refusal({line:?})\n"));
    let folder = Folder::with_script(&format!("{PRELUDE}{}", String::from_iter(calls)))?;
    let run = run_capped(&folder, "run script.py --backend cpu")?.success();
    assert_eq!(run.stdout.lines().count(), REFUSALS.len());
    for ((line, limit), error) in REFUSALS.iter().zip(run.stdout.lines()) {
        assert!(error.contains(limit), "{line}: {error}");
    }
    Ok(())
}

fn an_endless_script_is_refused() -> Outcome {
    let run = run_capped(&Folder::with_script("")?, "run /dev/zero")?;
    run.exited(2).says("at most 64 MiB");
    Ok(())
}

fn a_huge_header_is_refused() -> Outcome {
    let folder = Folder::with_script("")?;
    for (start, limit) in [
        (&b"\0\0\0\x7f\0\0\0\0{"[..], "the limit is 100000000"),
        (b"\x93NUMPY\x02\0\0\0\0\x7f{", "the limit is 10000"),
    ] {
        fs::write(folder.path("huge"), start)?;
        // The rest is a hole, which takes no room.
        let file = fs::File::options().append(true).open(folder.path("huge"))?;
        file.set_len(1 << 31)?;
        let run = run_capped(&folder, "convert huge out.pt")?;
        run.exited(2).says(limit);
    }
    Ok(())
}

/// A copy on each turn would move terabytes.
fn building_text_and_sets_takes_linear_time() -> Outcome {
    let folder = Folder::with_script(
        "
import io
def build(piece, stream):
    global shared
    own, seen = '', set()
    for turn in range(100_000):
        own += piece
        shared = shared + piece
        stream.write(piece)
        seen |= {turn}
        if turn == 9:
            early = own
    print(len(own), own == shared == stream.getvalue(), len(seen), len(early))
shared = ''
build('é' * 100, io.StringIO())",
    )?;
    let run = run_capped(&folder, "run script.py --backend cpu")?.success();
    assert_eq!(run.stdout, "10000000 True 100000 1000\n");
    Ok(())
}
