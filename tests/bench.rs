//! `lockstep bench` does the work that it times, and reports it as `benches/time_pytorch.py` does.

use std::fs;

use serde_json::Value;

use crate::support::{Backend, Folder, Outcome, Test, Tolerance, finish, lockstep};

/// Beside it, the `.json` file is what `benches/time_pytorch.py` printed for it.
const WORKLOAD: &str = "tests/workloads/small_step.py";

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        a_failed_file_does_not_stop_the_rest,
        the_table_has_a_row_a_file
    ];
    tests.extend(on_backends!(Backend::ALL => the_line_matches_pytorchs));
    tests.extend(on_backends!(Backend::COMPILING => n_steps_make_n_times_one_steps_launches));
    tests.extend(on_backends!(Backend::GPUS => each_file_gets_a_fresh_device));
    tests
}

fn the_line_matches_pytorchs(backend: Backend) -> Outcome {
    let mut command = lockstep(&["bench", WORKLOAD, "--json", "--backend", backend.name()]);
    let ours: Value = serde_json::from_str(&finish(&mut command)?.success().stdout)?;
    let theirs = fs::read_to_string(WORKLOAD.replace(".py", ".json"))?;
    let theirs: Value = serde_json::from_str(&theirs)?;

    let keys = |line: &Value| Some(Vec::from_iter(line.as_object()?.keys().cloned()));
    assert_eq!(keys(&ours), keys(&theirs));
    assert_eq!(ours["workload"], theirs["workload"]);
    assert_eq!(ours["mode"], backend.name());
    assert!(ours["step_us"].is_f64() && ours["first_step_ms"].is_u64());

    let digest = |line: &Value| serde_json::from_value::<Vec<Vec<f64>>>(line["digest"].clone());
    let (ours, theirs) = (digest(&ours)?, digest(&theirs)?);
    let lengths = |digest: &[Vec<f64>]| Vec::from_iter(digest.iter().map(Vec::len));
    assert_eq!(lengths(&ours), lengths(&theirs));
    for (got, want) in ours.concat().into_iter().zip(theirs.concat()) {
        assert!(Tolerance::of("").allows(want, got), "{ours:?}\n{theirs:?}");
    }
    Ok(())
}

/// Nothing reads this step's results or its update, so only `bench` can make them happen.
fn n_steps_make_n_times_one_steps_launches(backend: Backend) -> Outcome {
    let workload = "import torch
x = torch.randn(64, 48)
total = torch.zeros(48)
def step():
    total.add_(x.sum(0))
    return x @ x.T, x.exp()
";
    let launches_of = |steps: u32| -> Outcome<u64> {
        let calls = format!("for _ in range({steps}):\n    held = step()\n");
        let source = format!("{workload}{calls}    torch.cuda.synchronize()");
        let words = format!("run script.py --stats --backend {backend}");
        let run = Folder::with_script(&source)?.run(&words)?.success();
        Ok(run.stat("kernel_launches"))
    };
    let one_step = launches_of(3)? - launches_of(2)?;
    assert!(one_step >= 2, "{one_step}");

    let words = format!("bench script.py --stats --backend {backend}");
    let run = Folder::with_script(workload)?.run(&words)?.success();
    let steps = run.stat("timed_steps");
    assert!((15..=2500).contains(&steps), "{steps}");
    assert_eq!(run.stat("timed_launches"), steps * one_step);
    Ok(())
}

fn each_file_gets_a_fresh_device(backend: Backend) -> Outcome {
    let folder = Folder::with_script("import torch\nx = torch.randn(9)\nstep = lambda: x.exp()")?;
    fs::write(folder.path("idle.py"), "step = lambda: ()")?;
    let words = format!("bench script.py idle.py --stats --backend {backend}");
    assert_eq!(folder.run(&words)?.success().stat("kernel_launches"), 0);
    Ok(())
}

fn a_failed_file_does_not_stop_the_rest() -> Outcome {
    let folder = Folder::with_script("print('no step here')")?;
    fs::write(folder.path("idle.py"), "step = lambda: ()")?;
    let run = folder.run("bench script.py idle.py --json --backend cpu")?;
    let run = run.exited(1).says("no step here");
    let lines = run.stdout.lines().map(serde_json::from_str);
    let lines = lines.collect::<Result<Vec<Value>, _>>()?;
    assert_eq!(lines.len(), 2);
    let error = lines[0]["error"].as_str().ok_or("no error")?;
    assert!(error.contains("'step'") && lines[0].get("step_us").is_none());
    assert!(lines[1]["step_us"].is_f64() && lines[1].get("error").is_none());
    Ok(())
}

fn the_table_has_a_row_a_file() -> Outcome {
    let folder = Folder::with_script("step = lambda: ()")?;
    let run = folder.run("bench script.py script.py --backend cpu")?;
    let table = run.success().stdout;
    let names: Vec<_> = table
        .lines()
        .flat_map(|row| row.split(' ').next())
        .collect();
    assert_eq!(names, ["workload", "script", "script"]);
    Ok(())
}
