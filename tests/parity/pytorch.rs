//! Real PyTorch as the reference. All but its recording and the refusals need `LOCKSTEP_PYTORCH`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::report;
use crate::support::{
    Backend, Finished, Folder, Outcome, Stop, Test, finish, lockstep, scripts_under, stem, test,
};

const PROJECT: &str = "tests/parity/pytorch";
/// Those that make no tensor, so that there is nothing to compare.
const IDLE: [&str; 2] = [
    "modules_keep_extra_state",
    "python_rounds_and_formats_floats",
];

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        no_python_is_a_refusal,
        a_changed_constant_is_traced_to_its_line,
        a_script_that_fails_there_is_a_refusal,
        both_runs_see_the_same_input_and_draws,
        both_runs_see_what_transformers_returns,
    ];
    #[cfg(unix)]
    tests.extend(tests![no_pytorch_is_a_refusal]);
    tests.extend(on_backends!(Backend::ALL => its_recording_agrees));
    let cases =
        ["operators", "tensors", "reports"].map(|it| scripts_under(&format!("tests/cases/{it}")));
    for script in cases.concat() {
        if !IDLE.contains(&stem(&script)) {
            let name = format!("{}::cases::{}", module_path!(), stem(&script));
            tests.push(test(&name, move || agrees(&script)));
        }
    }
    tests
}

fn with_pytorch(command: &mut Command) -> Outcome<Finished> {
    let skip = || Stop::Skipped("skipped: LOCKSTEP_PYTORCH names no Python".into());
    finish(command.env(
        "LOCKSTEP_PYTHON",
        std::env::var_os("LOCKSTEP_PYTORCH").ok_or_else(skip)?,
    ))
}

fn agrees(script: &Path) -> Outcome {
    let mut command = lockstep(&["parity", "--reference", "pytorch", "--backend", "auto"]);
    with_pytorch(command.arg(script))?.success();
    Ok(())
}

fn both_runs_see_what_transformers_returns() -> Outcome {
    agrees(Path::new("tests/cases/transformers/pictures.py"))
}

fn its_recording_agrees(backend: Backend) -> Outcome {
    let (script, recording) = (
        format!("{PROJECT}/training.py"),
        format!("{PROJECT}/training.lockstep"),
    );
    let mut command = lockstep(&["parity", &script, "--reference", &recording, "--backend"]);
    let text = finish(command.arg(backend.name()))?.success().stdout;
    assert!(text.contains("made on pytorch (NVIDIA"), "{text}");
    Ok(())
}

/// One is a literal in a call, and the other shows only in what the optimiser makes of it.
fn a_changed_constant_is_traced_to_its_line() -> Outcome {
    for (file, old, new, line) in [
        ("network.py", "* 0.5", "* 0.501", 13),
        ("training.py", "lr=0.01", "lr=0.0101", 17),
    ] {
        let folder = Folder::with_script("")?;
        for name in ["network.py", "training.py", "training.lockstep"] {
            fs::copy(Path::new(PROJECT).join(name), folder.path(name))?;
        }
        fs::write(
            folder.path(file),
            fs::read_to_string(folder.path(file))?.replace(old, new),
        )?;
        let run =
            folder.run("parity training.py --reference training.lockstep --backend cpu --json")?;
        let difference = &report(&run.exited(1).stdout)?["first_difference"];
        assert_eq!(
            json!([difference["file"], difference["line"]]),
            json!([file, line])
        );
    }
    Ok(())
}

fn both_runs_see_the_same_input_and_draws() -> Outcome {
    let folder = Folder::with_script(
        "import random, sys, numpy as np, torch\n\
         from torch import nn\n\
         device = 'cuda' if torch.cuda.is_available() else 'cpu'\n\
         x = torch.randn(4, 5, 8, device=device) * random.random() * len(sys.argv[1] + input())\n\
         x = x + np.random.rand() + np.random.default_rng().random()\n\
         y, _ = nn.LSTM(8, 8, 2, dropout=0.5).to(device)(x)\n\
         y = nn.TransformerEncoderLayer(8, 2, 16).to(device)(nn.Dropout1d()(y))\n\
         y.square().sum().backward()\n",
    )?;
    fs::write(folder.path("input"), "line\n")?;
    let mut command = folder.command("parity script.py --reference pytorch --backend auto -- word");
    with_pytorch(command.stdin(fs::File::open(folder.path("input"))?))?.success();
    Ok(())
}

fn a_script_that_fails_there_is_a_refusal() -> Outcome {
    let folder = Folder::with_script("import torch\nx = torch.ones(2) @ torch.ones(3)\n")?;
    let run = with_pytorch(&mut folder.command("record script.py --backend pytorch -o run"))?;
    let run = run.exited(2).says("the script failed under PyTorch");
    run.says("line 2, in <module>\n    x = torch.ones(2) @ torch.ones(3)\nRuntimeError");
    assert!(!folder.path("run").exists());
    Ok(())
}

fn no_python_is_a_refusal() -> Outcome {
    let folder = Folder::with_script("")?;
    let mut command = folder.command("parity script.py --reference pytorch --backend cpu");
    let run = finish(command.env("LOCKSTEP_PYTHON", folder.path("absent")))?;
    run.exited(2).says("cannot start Python");
    Ok(())
}

/// The tasks' own Python has none, once it is kept from its packages.
#[cfg(unix)]
fn no_pytorch_is_a_refusal() -> Outcome {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with_script("")?;
    let python = folder.path("python");
    fs::write(&python, "#!/bin/sh\nexec python3 -I -S \"$@\"\n")?;
    fs::set_permissions(&python, fs::Permissions::from_mode(0o755))?;
    let mut command = folder.command("parity script.py --reference pytorch --backend cpu");
    let run = finish(command.env("LOCKSTEP_PYTHON", python))?;
    run.exited(2).says("it has no PyTorch");
    Ok(())
}
