//! What the cases cannot show of `transformers`: its refusals, and what a token costs.

use std::fs;

use crate::support::{Backend, Folder, Outcome, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![what_is_lacking_is_refused_by_name];
    #[cfg(target_os = "linux")]
    tests.extend(tests![a_damaged_checkpoint_is_refused_under_a_memory_cap]);
    tests.extend(on_backends!(Backend::GPUS => a_warm_token_is_replayed));
    tests
}

/// The scripts beside this file assert for themselves, and end by printing `done`.
fn folder(script: &str) -> Outcome<Folder> {
    let folder = Folder::with_script(&fs::read_to_string(format!("tests/transformers/{script}"))?)?;
    fs::copy("tests/cases/transformers/_tiny.py", folder.path("_tiny.py"))?;
    Ok(folder)
}

fn what_is_lacking_is_refused_by_name() -> Outcome {
    let run = folder("refusals.py")?.run("run script.py --backend cpu")?;
    assert_eq!(run.success().stdout, "done\n");
    Ok(())
}

#[cfg(target_os = "linux")]
fn a_damaged_checkpoint_is_refused_under_a_memory_cap() -> Outcome {
    let folder = folder("damage.py")?;
    let command = folder.command("run script.py --backend cpu");
    let run = crate::support::finish_after("ulimit -v 1048576 && ulimit -t 60", &command)?;
    assert_eq!(run.success().stdout, "done\n");
    Ok(())
}

fn a_warm_token_is_replayed(backend: Backend) -> Outcome {
    let folder = folder("tokens.py")?;
    let counts = |tokens: u32| -> Outcome<[u64; 3]> {
        let words = format!("run --stats --backend {backend} script.py -- {tokens}");
        let run = folder.run(&words)?.success();
        Ok(["kernels_compiled", "plans_built", "driver_allocations"].map(|key| run.stat(key)))
    };
    assert_eq!(counts(21)?, counts(101)?);
    Ok(())
}
