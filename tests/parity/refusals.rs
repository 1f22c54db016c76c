//! What `parity` and `record` will not start on, and the reason that each gives.

use std::fs;

use super::commands::SMALL;
use super::report;
use crate::support::{Folder, Outcome, Test, finish};

pub fn tests() -> Vec<Test> {
    tests![
        a_bad_recording_is_refused,
        a_recording_of_another_script_is_refused,
        record_refuses_a_bad_destination_or_budget,
        record_without_cuda_names_the_way_round,
        a_bad_folder_of_kernels_is_refused,
    ]
}

/// Asserts that `parity` with these words stops for `reason`, with one JSON object even so.
fn refuses(folder: &Folder, words: &str, reason: &str) -> Outcome {
    let run = folder.run(&format!("parity script.py --json {words}"))?;
    let run = run.exited(2).says(reason);
    assert!(!run.stderr.contains("total ["), "the script ran: {run:?}");
    let report = report(&run.stdout)?;
    assert_eq!([&report["agrees"], &report["complete"]], [false, false]);
    assert!(
        report["error"]
            .as_str()
            .is_some_and(|error| error.contains(reason))
    );
    Ok(())
}

fn recorded() -> Outcome<Folder> {
    let folder = Folder::with_script(SMALL)?;
    let run = folder.run("record script.py --backend cpu -o run -- first")?;
    run.success();
    Ok(folder)
}

fn a_bad_recording_is_refused() -> Outcome {
    let folder = recorded()?;
    let good = fs::read(folder.path("run"))?;
    let with_byte = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    let words = "--backend cpu --reference bad";
    refuses(&folder, words, "cannot use the recording bad")?;
    let named = "--backend cpu --reference webgpu";
    refuses(
        &folder,
        named,
        "a reference is cuda, cpu, pytorch or a file",
    )?;
    for (bytes, reason) in [
        (Vec::new(), "not a Lockstep recording"),
        (SMALL.into(), "not a Lockstep recording"),
        (good[..10].to_vec(), "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        (with_byte(19, 0xff), "truncated"),
        (with_byte(8, 3), "version 3, is newer"),
        (with_byte(99, !good[99]), "damaged"),
        ([&good[..], b"!"].concat(), "damaged"),
    ] {
        fs::write(folder.path("bad"), bytes)?;
        refuses(&folder, words, reason)?;
    }
    Ok(())
}

fn a_recording_of_another_script_is_refused() -> Outcome {
    let folder = recorded()?;
    let words = "--backend cpu --reference run";
    fs::write(
        folder.path("script.py"),
        "import torch\nx = torch.rand(3) * 2\n",
    )?;
    refuses(&folder, words, "a recording of another script")
}

fn record_refuses_a_bad_destination_or_budget() -> Outcome {
    let folder = Folder::with_script(SMALL)?;
    for (words, reason) in [
        ("-o script.py", "it is the script"),
        ("-o .", "not a regular file"),
        ("-o missing/run", "cannot write missing/run: No such file"),
        ("-o run --budget 5", "--budget"),
    ] {
        let run = folder.run(&format!("record script.py --backend cpu {words}"))?;
        assert_eq!(run.exited(2).says(reason).stdout, "");
    }
    assert_eq!(fs::read_to_string(folder.path("script.py"))?, SMALL);
    Ok(())
}

fn record_without_cuda_names_the_way_round() -> Outcome {
    let folder = Folder::with_script(SMALL)?;
    let mut command = folder.command("record script.py -o run");
    let run = finish(command.env("CUDA_VISIBLE_DEVICES", ""))?;
    run.exited(2).says("`--backend` chooses another");
    Ok(())
}

fn a_bad_folder_of_kernels_is_refused() -> Outcome {
    let folder = Folder::with_script(SMALL)?;
    refuses(&folder, "--kernels kernels", "cannot read kernels")?;
    fs::create_dir(folder.path("kernels"))?;
    refuses(&folder, "--kernels kernels", "has no .wgsl file")?;
    refuses(
        &folder,
        "--kernels kernels --backend cpu",
        "needs --backend webgpu",
    )?;
    let shader = "// add\n\nfn add() -> f32 { return misspelt; }\n";
    fs::write(folder.path("kernels/001_add.wgsl"), shader)?;
    refuses(&folder, "--kernels kernels", "001_add.wgsl:3:")
}
