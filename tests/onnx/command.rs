//! The command takes a model in the place of a script.

use std::fs;

use super::{ATTENTION, folder_of};
use crate::support::{Backend, Outcome, Test};

pub fn tests() -> Vec<Test> {
    let mut tests = tests![inputs_are_given_or_seeded, the_manual_lists_every_operator];
    tests.extend(on_backends!(Backend::COMPILING => parity_needs_no_script));
    tests.extend(on_backends!([Backend::WebGpu] => parity_and_profiles_name_the_node));
    tests
}

fn inputs_are_given_or_seeded() -> Outcome {
    let files = "np.save('x.npy', normal(2, 3, 16))\nnp.savez('all.npz', x=np.load('x.npy'), mask=np.ones(3, 'float32'))";
    let folder = folder_of(&format!("{ATTENTION}{files}"))?;
    let run = |words: &str| folder.run(&format!("run model.onnx --backend cpu -- {words}"));
    let seeded = run("")?.success().says("seeded x: float32 [1, 16, 16]");
    assert!(seeded.stdout.starts_with("y: float32 [1, 2, 16, 8] = "));
    assert_eq!(run("")?.stdout, seeded.stdout);
    assert!(run("batch=3 tokens=5")?.stdout.contains("[3, 2, 5, 8]"));

    let given = run("x=x.npy")?
        .success()
        .says("seeded mask: float32 [3]")
        .stdout;
    assert_eq!(run("all.npz")?.stdout, given);
    assert_ne!(run("x=x.npy mask=[0,-9,0]")?.success().stdout, given);
    run("length=3")?
        .exited(1)
        .says("the axes ['batch', 'tokens']");
    run("mask=[0,0]  tokens=3")?
        .exited(1)
        .says("Add at model.onnx#/masked:10");

    let timed = folder.run("bench model.onnx --backend cpu --json -- tokens=4")?;
    assert!(timed.success().stdout.contains(r#""workload":"model""#));
    folder
        .run("run absent.onnx")?
        .exited(2)
        .says("cannot read absent.onnx");
    folder
        .run("site model.onnx -o site")?
        .exited(2)
        .says("a model, not a script");
    Ok(())
}

fn parity_needs_no_script(backend: Backend) -> Outcome {
    let folder = folder_of(ATTENTION)?;
    let compare = |reference| {
        folder.run(&format!(
            "parity model.onnx --backend {backend} --reference {reference}"
        ))
    };
    assert!(compare("cpu")?.success().stdout.contains("they agree"));
    folder
        .run("record model.onnx --backend cpu -o model.lockstep")?
        .success();
    assert!(
        compare("model.lockstep")?
            .success()
            .stdout
            .contains("they agree")
    );
    Ok(())
}

fn parity_and_profiles_name_the_node(backend: Backend) -> Outcome {
    let folder = folder_of(ATTENTION)?;
    folder
        .run("kernels model.onnx --target wgsl -o kernels")?
        .success();
    for entry in fs::read_dir(folder.path("kernels"))? {
        let path = entry?.path();
        if path.to_string_lossy().contains("Tanh") {
            fs::write(&path, fs::read_to_string(&path)?.replace("1.0f", "1.01f"))?;
        }
    }
    let report = folder.run(&format!(
        "parity model.onnx --backend {backend} --reference cpu --kernels kernels"
    ))?;
    let report = report.exited(1).stdout;
    assert!(
        report.contains("first in Tanh (forward) at model.onnx#/y:13"),
        "{report}"
    );
    let profile = folder.run(&format!("run model.onnx --backend {backend} --profile"))?;
    profile.success().says("model.onnx#/mixed:12");
    Ok(())
}

fn the_manual_lists_every_operator() -> Outcome {
    let manual = fs::read_to_string("docs/onnx.md")?;
    for (domain, heading) in [
        ("", "### The standard's"),
        ("com.microsoft", "### com.microsoft"),
    ] {
        let section = manual.split_once(heading).ok_or("a heading is missing")?.1;
        let listed = section
            .split("```")
            .nth(1)
            .unwrap_or_default()
            .split_whitespace()
            .skip(1);
        let own = lockstep::onnx::operators().filter(|it| it.0 == domain);
        let mut names = Vec::from_iter(own.map(|it| it.1));
        names.sort_unstable();
        assert_eq!(Vec::from_iter(listed), names);
    }
    Ok(())
}
