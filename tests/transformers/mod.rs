//! What the cases cannot show of `transformers`: its refusals, and what a token costs.

use std::fs;

use crate::support::{Backend, Folder, Outcome, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![
        a_folder_converts_to_gguf,
        what_is_lacking_is_refused_by_name
    ];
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

fn a_folder_converts_to_gguf() -> Outcome {
    let folder = folder("convert.py")?;
    folder.run("run script.py --backend cpu -- save")?.success();
    for family in ["Llama", "Mistral", "Qwen2", "Qwen3"] {
        for rest in [
            "whole.gguf",
            "q8_0.gguf --quantize q8_0",
            "q4_0.gguf --quantize q4_0",
        ] {
            folder
                .run(&format!("convert {family} {family}/{rest}"))?
                .success();
        }
    }
    let compared = folder.run("run script.py --backend cpu -- compare")?;
    assert_eq!(compared.success().stdout, "done\n");

    let refusal = |file: &str, from: &str, to: &str| -> Outcome<String> {
        let path = folder.path(file);
        let whole = fs::read_to_string(&path)?;
        fs::write(&path, whole.replace(from, to))?;
        let run = folder.run("convert Llama out.gguf")?;
        fs::write(&path, whole)?;
        assert!(!folder.path("out.gguf").exists());
        Ok(run.stderr)
    };
    let (config, index) = ("Llama/config.json", "Llama/model.safetensors.index.json");
    assert!(refusal(config, "\"llama\"", "\"gpt2\"")?.contains("its model type is gpt2"));
    assert!(refusal(config, "layers\": 2", "layers\": 3")?.contains("no weight for blk.2."));
    assert!(refusal(index, "\"model-", "\"../Qwen2/model-")?.contains("not a file of the folder"));
    Ok(())
}
