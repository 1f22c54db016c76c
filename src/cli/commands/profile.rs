//! The table that `--profile` prints.

use std::collections::BTreeSet;
use std::path::Path;

use lockstep::job::execute::{KernelTime, Profile};

use crate::cli::process::output;

const HEADINGS: [&str; 10] = [
    "kernel",
    "calls",
    "µs",
    "µs/call",
    "share",
    "GB/s",
    "GFLOP/s",
    "workgroups",
    "sizes",
    "lines",
];
const TEXT_COLUMNS: [usize; 3] = [0, 8, 9];

/// Writes it to standard error.
pub fn show(profile: &Profile) {
    match profile {
        Profile::Unavailable(why) => output::note(&format!("no profile: {why}")),
        Profile::Measured { kernels, steps } => {
            output::note(&match steps {
                Some(steps) => format!("device time of a step, as the mean of {steps}"),
                None => "device time of the whole run".into(),
            });
            output::warn(table(kernels, f64::from(steps.unwrap_or(1))));
        }
    }
}

fn table(kernels: &[KernelTime], steps: f64) -> String {
    let mut total = KernelTime {
        name: "total".into(),
        ..KernelTime::default()
    };
    for kernel in kernels {
        total.calls += kernel.calls;
        total.seconds += kernel.seconds;
        total.bytes += kernel.bytes;
        total.flops += kernel.flops;
    }
    let row = |kernel: &KernelTime| {
        let (calls, micros) = (kernel.calls as f64, kernel.seconds * 1e6);
        [
            kernel.name.clone(),
            ((calls / steps * 100.0).round() / 100.0).to_string(),
            format!("{:.1}", micros / steps),
            quotient(micros, calls, ""),
            quotient(100.0 * kernel.seconds, total.seconds, "%"),
            quotient(kernel.bytes / 1e9, kernel.seconds, ""),
            quotient(kernel.flops / 1e9, kernel.seconds, ""),
            (kernel.workgroups).map_or("-".into(), |count| count.to_string()),
            kernel.sizes.clone(),
            Vec::from_iter(kernel.lines.iter().map(place)).join(" "),
        ]
    };
    let mut rows = vec![HEADINGS.map(String::from)];
    rows.extend(kernels.iter().chain([&total]).map(row));

    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..HEADINGS.len()).filter_map(width).collect();
    let line = |row: &[String; 10]| {
        let cell = |(column, text): (usize, &String)| match TEXT_COLUMNS.contains(&column) {
            true => format!("{text:<0$}  ", widths[column]),
            false => format!("{text:>0$}  ", widths[column]),
        };
        let cells: String = row.iter().enumerate().map(cell).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}

/// A dash if there was none of it, or too little to measure.
fn quotient(amount: f64, whole: f64, unit: &str) -> String {
    match amount > 0.0 && whole > 0.0 {
        true => format!("{:.1}{unit}", amount / whole),
        false => "-".into(),
    }
}

/// Such as `model.py:3-5,9`.
fn place((file, lines): (&String, &BTreeSet<u32>)) -> String {
    let lines = Vec::from_iter(lines.iter().copied());
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs = lines.chunk_by(|line, next| line + 1 == *next).map(run);
    // After a model's name comes a node's, whose slashes are no folders'.
    let base = Path::new(file)
        .file_name()
        .filter(|_| !file.contains(".onnx#"));
    let name = base.unwrap_or(file.as_ref());
    format!("{}:{}", name.display(), Vec::from_iter(runs).join(","))
}
