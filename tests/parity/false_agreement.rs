//! What once passed, and must not: faults that a summary hid, and runs that were not the same.

use std::fs;

use serde_json::{Value, json};

use super::edits::Fixture;
use super::report;
use crate::support::{Backend, Folder, Outcome, Test, finish, lockstep, thorough};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        a_reference_with_swapped_elements_differs,
        a_changed_module_differs_on_its_line,
        calls_that_only_one_side_makes_are_a_difference,
        changed_data_is_blamed_where_it_enters,
        another_function_differs_too_early_for_rounding,
        an_added_print_changes_nothing,
        a_recording_spends_its_budget,
        several_scripts_end_with_a_line_each,
    ];
    tests.extend(on_backends!([Backend::WebGpu] =>
        swapped_elements_are_traced_to_their_kernel,
        wrong_scores_beside_a_mask_are_traced_to_their_kernel,
        large_drift_is_a_difference,
    ));
    tests.extend(on_backends!(Backend::NATIVE => ten_thousand_honest_steps_raise_no_alarm));
    tests
}

fn record(folder: &Folder) -> Outcome {
    let run = folder.run("record script.py --backend cpu -o script.lockstep")?;
    run.success();
    Ok(())
}

/// The report of a comparison with what [`record`] made, which ends with `status`.
fn compare(folder: &Folder, options: &str, status: i32) -> Outcome<Value> {
    let words = format!("parity script.py --reference script.lockstep --json {options}");
    let report = report(&folder.run(&words)?.exited(status).stdout)?;
    assert_eq!(report["agrees"], status == 0, "{report:#}");
    Ok(report)
}

fn difference(folder: &Folder) -> Outcome<Value> {
    Ok(compare(folder, "--backend cpu", 1)?["first_difference"].take())
}

fn is_traced(script: &str, store: &str, line: u32) -> Outcome {
    let bench = Fixture::new(script)?;
    record(&bench.folder)?;
    let (file, _) = bench.edit(1, r"(\w+\[i\]) = (.+);", store)?;
    let difference = &compare(&bench.folder, "--kernels kernels", 1)?["first_difference"];
    assert!(file.contains(difference["kernel"].as_str().ok_or("no kernel")?));
    assert_eq!(difference["line"], line);
    Ok(())
}

fn swapped_elements_are_traced_to_their_kernel(_: Backend) -> Outcome {
    let script = "import torch\ny = torch.randn(900, 900).tanh()\ny[0, 0].item()\n\
                  z = y @ torch.randn(900, 8)\n";
    is_traced(
        script,
        "$1 = select($2, ($2).yxwz, i > 999u && i < 1512u);",
        2,
    )
}

fn wrong_scores_beside_a_mask_are_traced_to_their_kernel(_: Backend) -> Outcome {
    let script = "import torch\n\
                  s = torch.randn(900, 900).masked_fill(torch.rand(900, 900) < 0.5, -1e9)\n";
    is_traced(
        script,
        "$1 = $2 + select(0.0, 0.5, i > 999u && i < 1025u);",
        2,
    )
}

/// The candidate's kernels are right, so only the sketch can tell.
fn a_reference_with_swapped_elements_differs() -> Outcome {
    let folder = Folder::with_script(
        "import numpy as np, torch\n\
         torch.manual_seed(0)\n\
         x = torch.randn(1_000_000).numpy()\n\
         x[::2] = -1e9\n\
         if open('swap.txt').read():\n    x[[5001, 5003]] = x[[5003, 5001]]\n\
         y = torch.tensor(x)\n",
    )?;
    fs::write(folder.path("swap.txt"), "yes")?;
    record(&folder)?;
    fs::write(folder.path("swap.txt"), "")?;
    let difference = difference(&folder)?;
    assert_eq!(
        [&difference["line"], &difference["elements_differing"]],
        [7, 0]
    );
    Ok(())
}

const MODULE: &str = "\
import torch.nn.functional as F

def score(x):
    hidden = F.gelu(x)
    logits = hidden.sum(1)
    return logits
";

fn project() -> Outcome<Folder> {
    let script = "import torch, model\nx = torch.randn(40, 9)\nbest = model.score(x).argmax()\n";
    let folder = Folder::with_script(script)?;
    fs::write(folder.path("model.py"), MODULE)?;
    record(&folder)?;
    Ok(folder)
}

fn a_changed_module_differs_on_its_line() -> Outcome {
    let folder = project()?;
    for (old, new, line) in [
        ("sum(1)", "sum(1) * 100", 5),
        ("gelu(x)", "gelu(x, approximate='tanh')", 4),
    ] {
        fs::write(folder.path("model.py"), MODULE.replace(old, new))?;
        let difference = difference(&folder)?;
        let found = ["file", "line", "blame"].map(|key| &difference[key]);
        assert_eq!(json!(found), json!(["model.py", line, "calls"]));
    }
    Ok(())
}

fn calls_that_only_one_side_makes_are_a_difference() -> Outcome {
    let script = "import torch\nx = torch.rand(3)\nfor _ in range(int(open('n').read())):\n    x = x.exp()\n";
    let folder = Folder::with_script(script)?;
    fs::write(folder.path("n"), "2")?;
    record(&folder)?;
    for count in ["1", "3"] {
        fs::write(folder.path("n"), count)?;
        let difference = difference(&folder)?;
        assert_eq!(
            json!([difference["line"], difference["blame"]]),
            json!([4, "calls"])
        );
    }
    Ok(())
}

fn changed_data_is_blamed_where_it_enters() -> Outcome {
    let script = "import torch\nx = torch.tensor([float(open('n').read())])\ny = x.tanh()\n";
    let folder = Folder::with_script(script)?;
    fs::write(folder.path("n"), "0.5")?;
    record(&folder)?;
    fs::write(folder.path("n"), "0.51")?;
    let difference = difference(&folder)?;
    assert_eq!(
        json!([difference["line"], difference["blame"]]),
        json!([2, "data"])
    );
    Ok(())
}

/// The calls are the same, and the switch is hidden inside one of them.
fn another_function_differs_too_early_for_rounding() -> Outcome {
    let folder = Folder::with_script(
        "import torch\nfrom torch import nn\n\
         layers = [nn.Linear(64, 64), nn.GELU(open('kind').read()), nn.Linear(64, 64)]\n\
         y = nn.Sequential(*layers)(torch.randn(20_000, 64) * 3)\n",
    )?;
    fs::write(folder.path("kind"), "none")?;
    record(&folder)?;
    compare(&folder, "--backend cpu", 0)?;
    fs::write(folder.path("kind"), "tanh")?;
    assert_eq!(difference(&folder)?["line"], 4);
    Ok(())
}

fn an_added_print_changes_nothing() -> Outcome {
    let folder = project()?;
    let script = fs::read_to_string(folder.path("script.py"))?;
    let printing = script.replace("best =", "print(model.score(x * 2).max(), x.sum())\nbest =");
    fs::write(folder.path("script.py"), &printing)?;
    assert_eq!(
        compare(&folder, "--backend cpu", 0)?["changed_files"],
        json!([])
    );

    record(&folder)?;
    fs::write(folder.path("script.py"), script)?;
    compare(&folder, "--backend cpu", 0).map(drop)
}

fn a_recording_spends_its_budget() -> Outcome {
    let folder = Folder::with_script("import torch\ny = torch.randn(1500, 1000).tanh()\n")?;
    record(&folder)?;
    let bytes = fs::metadata(folder.path("script.lockstep"))?.len();
    assert!((1_000_000..2_000_000).contains(&bytes), "{bytes}");
    Ok(())
}

fn large_drift_is_a_difference(backend: Backend) -> Outcome {
    let folder = Folder::with_script(
        "import torch\nx = torch.rand(40_000)\nfor _ in range(90):\n    \
             x = torch.sin(x * 3.1)\n    torch.cuda.synchronize()\n",
    )?;
    record(&folder)?;
    let report = compare(&folder, &format!("--backend {backend}"), 1)?;
    assert_eq!(report["first_difference"]["blame"], "drift", "{report:#}");
    Ok(())
}

fn ten_thousand_honest_steps_raise_no_alarm(backend: Backend) -> Outcome {
    let steps = if thorough().is_ok() { "10000" } else { "300" };
    let (folder, script) = (Folder::with_script("")?, "tests/parity/loops/long.py");
    let budget = format!("--budget={steps}000");
    let mut record = lockstep(&["record", script, "--backend", "auto", &budget, "-o"]);
    finish(record.arg(folder.path("run")).args(["--", steps]))?.success();
    let mut parity = lockstep(&["parity", script, "--backend", backend.name(), "--reference"]);
    finish(parity.arg(folder.path("run")).args(["--", steps]))?.success();
    Ok(())
}

fn several_scripts_end_with_a_line_each() -> Outcome {
    let folder = project()?;
    fs::write(folder.path("idle.py"), "print(1)")?;
    let words = "parity . --backend cpu --reference cpu";
    let text = folder.run(words)?.exited(3).stdout.replace('\\', "/");
    let ending = "\n./idle.py: nothing was compared: the program computed nothing on the device\n\
                  ./script.py: they agree\n";
    assert!(text.ends_with(ending), "{text}");
    folder
        .run(&format!("{words} --allow-incomplete"))?
        .success();

    fs::write(folder.path("broken.py"), "1 / 0")?;
    let run = folder.run("parity broken.py absent.py script.py --backend cpu --json")?;
    let run = run.exited(1).says("absent.py: it could not be compared");
    let reports = run
        .stdout
        .lines()
        .map(report)
        .collect::<Outcome<Vec<_>>>()?;
    let found = reports.iter().map(|it| [&it["script"], &it["agrees"]]);
    let wanted = json!([
        ["broken.py", false],
        ["absent.py", false],
        ["script.py", true]
    ]);
    assert_eq!(json!(Vec::from_iter(found)), wanted);
    Ok(())
}
