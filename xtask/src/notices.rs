//! Gathers the licences of the crates that a build carries, which must travel with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::{Run, command};

/// Each licence's text once, under the names of the crates that `packages` link for `target`.
pub fn of(packages: &str, target: &str) -> Result<String> {
    let tree = format!("tree {packages} --target {target} --edges normal,no-proc-macro");
    let linked = command("cargo", &tree).arg("--prefix=none").read()?;
    let linked: BTreeSet<_> = (linked.lines())
        .map(|line| line.trim_end_matches(" (*)"))
        .collect();
    let describe = format!("metadata --format-version 1 --filter-platform {target}");
    let metadata: Value = serde_json::from_str(&command("cargo", &describe).read()?)?;

    let mut holders = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        // Our own are listed with their paths, and so do not match.
        let title = format!("{} v{}", field("name"), field("version"));
        if linked.contains(title.as_str()) {
            let mut texts = licences_in(&Path::new(field("manifest_path")).with_file_name(""))?;
            if texts.is_empty() {
                texts.push(format!("{}; see {}", field("license"), field("repository")));
            }
            for text in texts {
                holders.entry(text).or_default().push(title.clone());
            }
        }
    }
    let section =
        |(text, names): (String, Vec<_>)| format!("## {}\n\n{text}\n\n", names.join(", "));
    Ok(holders.into_iter().map(section).collect())
}

fn licences_in(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let mut kinds = ["COPYING", "LICENCE", "LICENSE", "NOTICE"].into_iter();
        if entry.path().is_file() && kinds.any(|kind| name.starts_with(kind)) {
            texts.push(
                String::from_utf8_lossy(&fs::read(entry.path())?)
                    .trim()
                    .into(),
            );
        }
    }
    Ok(texts)
}
