//! `parity --kernels`: which files run, and what becomes of one that cannot.

use std::fs;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::report;
use crate::support::{Backend, Folder, Outcome, Test};

/// Reads within its steps, leaves work pending between them, and meets a second size.
const TRAINING: &str = "\
import torch

torch.manual_seed(0)
layer = torch.nn.Linear(5, 3)
optimizer = torch.optim.SGD(layer.parameters(), lr=0.1)
total = 0
for rows in (4, 4, 6):
    scores = layer(torch.randn(rows, 5))
    print(scores.argmax(1).tolist(), scores[0].tolist())
    loss = scores.tanh().sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    total = total + loss.detach()
print(total.item())
";

const SCALING: &str = "import torch\nx = torch.rand(33) * 3\n";

pub fn tests() -> Vec<Test> {
    let both = [Backend::WebGpu, Backend::Browser];
    let mut tests = Vec::from_iter(on_backends!(both =>
        every_file_meets_its_kernel,
        a_shader_that_no_longer_fits_is_named,
        a_late_failure_is_no_difference,
    ));
    tests.extend(on_backends!([Backend::WebGpu] =>
        a_file_of_no_kernel_is_reported,
        a_wild_index_is_only_a_difference,
    ));
    tests
}

/// A folder with a script, and its WGSL in `kernels`.
pub struct Fixture {
    pub folder: Folder,
    files: Vec<String>,
}

impl Fixture {
    pub fn new(script: &str) -> Outcome<Self> {
        let folder = Folder::with_script(script)?;
        let listed = folder.run("kernels script.py --target wgsl -o kernels")?;
        let files = listed.success().stdout.lines().map(String::from).collect();
        Ok(Self { folder, files })
    }

    /// Replaces each match of `pattern` in a kernel, counted from 1, and gives its file and the
    /// first line that changed.
    pub fn edit(&self, number: usize, pattern: &str, replacement: &str) -> Outcome<(&str, usize)> {
        let file = self.files.get(number - 1).ok_or("too few kernels")?;
        let old = fs::read_to_string(self.folder.path(file))?;
        let new = Regex::new(pattern)?.replace_all(&old, replacement);
        let changed = old
            .lines()
            .zip(new.lines())
            .position(|(old, new)| old != new);
        let changed = changed.ok_or(format!("{pattern} changes nothing in:\n{old}"))?;
        fs::write(self.folder.path(file), &*new)?;
        Ok((file, changed + 1))
    }

    /// The report of a comparison that ends with `status`.
    pub fn compare(&self, backend: Backend, status: i32) -> Outcome<Value> {
        let words = format!("parity script.py --kernels kernels --json --backend {backend}");
        let run = self.folder.run(&words)?;
        assert_eq!(run.status.code(), Some(status), "{run:?}");
        report(&run.stdout)
    }
}

fn every_file_meets_its_kernel(backend: Backend) -> Outcome {
    let bench = Fixture::new(TRAINING)?;
    let count = bench.files.len();
    assert!(count > 5);
    let (file, _) = bench.edit(count, "@compute", "// Tuned by hand.\n@compute")?;
    let report = bench.compare(backend, 0)?;
    let fates = json!({"edited": [file], "unchanged": count - 1, "unused": []});
    assert_eq!(report["kernels"], fates);
    assert_eq!(report["complete"], true);
    Ok(())
}

fn a_file_of_no_kernel_is_reported(_: Backend) -> Outcome {
    let Fixture { folder, files } = Fixture::new(SCALING)?;
    for name in ["001_add.wgsl", "009_mul.wgsl", "mine.wgsl", "001_mul.cu"] {
        fs::copy(folder.path(&files[0]), folder.path("kernels").join(name))?;
    }
    // A kernel that has no file is ours.
    fs::remove_file(folder.path(&files[0]))?;
    let run = folder.run("parity script.py --kernels kernels")?;
    let text = run.exited(3).says("001_mul.cu is not used").stdout;
    for words in [
        "incomplete, with no difference so far: some kernel files did not run",
        "001_add.wgsl: that kernel is 001_mul",
        "009_mul.wgsl: the run compiled no kernel 009",
        "mine.wgsl: its name does not start with a kernel's number",
    ] {
        assert!(text.contains(words), "want {words:?} in:\n{text}");
    }
    Ok(())
}

fn a_shader_that_no_longer_fits_is_named(backend: Backend) -> Outcome {
    let edits = [
        (r"@binding\(0\)", "@binding(9)"),
        (r"(parameters: array<vec4<u32>), 1>", "$1, 99>"),
    ];
    for (pattern, replacement) in edits {
        let bench = Fixture::new(SCALING)?;
        let (file, line) = bench.edit(1, pattern, replacement)?;
        let report = bench.compare(backend, 1)?;
        assert_eq!([&report["agrees"], &report["complete"]], [false, false]);
        let place = match backend {
            // It names the binding instead of the line.
            Backend::Browser => file.to_owned(),
            _ => format!("{file}:{line}:"),
        };
        let error = report["error"].as_str().unwrap_or_default();
        assert!(error.contains(&place), "want {place} in:\n{error}");
    }
    Ok(())
}

/// A browser reports the failure while the results of earlier kernels are still on their way.
fn a_late_failure_is_no_difference(backend: Backend) -> Outcome {
    let bench = Fixture::new(
        "import torch\n\
         x = torch.rand(300, 300)\n\
         results = [x @ x, x.cumsum(1), x.flatten()[:7].cos(), x[0, :5] * 3]\n",
    )?;
    bench.edit(bench.files.len(), r"@binding\(0\)", "@binding(9)")?;
    assert_eq!(bench.compare(backend, 1)?["first_difference"], Value::Null);
    Ok(())
}

fn a_wild_index_is_only_a_difference(backend: Backend) -> Outcome {
    let bench = Fixture::new(SCALING)?;
    bench.edit(1, r"\[i\] =", "[i * 100000007u] =")?;
    assert_eq!(bench.compare(backend, 1)?["first_difference"]["line"], 2);
    Ok(())
}
