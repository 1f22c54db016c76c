//! `lockstep site` and `lockstep serve`.

mod contents;
mod folders;
mod published;
mod served;

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Finished, Folder, Outcome, Test, finish};

pub fn tests() -> Vec<Test> {
    let topics = [
        contents::tests(),
        folders::tests(),
        published::tests(),
        served::tests(),
    ];
    topics.into_iter().flatten().collect()
}

/// A stand-in for the built page, whose files hold their own names.
const PAGE: [&str; 9] = [
    "chunks/editor.js",
    "demo/index.html",
    "driven.html",
    "examples/tour.py",
    "index.html",
    "lockstep-tensor.js",
    "lockstep-worker.js",
    "lockstep.wasm.xz",
    "suite/sums.py",
];

/// A user's files, on a machine without CUDA.
struct Project {
    folder: Folder,
    page: tempfile::TempDir,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Outcome<Self> {
        let project = Self {
            folder: Folder::with_script("")?,
            page: tempfile::tempdir()?,
        };
        let manifest = r#"{"scripts": [{"script": "tour.py"}], "suite": [{"script": "sums.py"}]}"#;
        let page = PAGE.map(|name| (name, name)).into_iter();
        for (name, text) in page.chain([("site.json", manifest)]) {
            project.write(&project.page.path().join(name).to_string_lossy(), text)?;
        }
        for (name, text) in files {
            project.write(name, text)?;
        }
        Ok(project)
    }

    fn write(&self, name: &str, text: &str) -> Outcome {
        let path = self.folder.path(name);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, text)?)
    }

    fn read(&self, name: &str) -> Outcome<String> {
        Ok(fs::read_to_string(self.folder.path(name))?)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self.folder.command(words);
        command.env("LOCKSTEP_WEB", self.page.path());
        command.env("CUDA_VISIBLE_DEVICES", "");
        command
    }

    fn run(&self, words: &str) -> Outcome<Finished> {
        finish(&mut self.command(words))
    }

    /// The files under one of its folders, in order.
    fn files_in(&self, folder: &str) -> Outcome<Vec<String>> {
        let folder = self.folder.path(folder);
        let mut names = Vec::new();
        for entry in walkdir::WalkDir::new(&folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                names.push(entry.path().strip_prefix(&folder)?.display().to_string());
            }
        }
        Ok(names)
    }

    /// The script's own files in the site in `folder`.
    fn carried_in(&self, folder: &str) -> Outcome<Vec<String>> {
        let mut names = self.files_in(&format!("{folder}/files"))?;
        names.retain(|name| name != ".gitattributes");
        Ok(names)
    }

    /// The manifest of the site in `out`.
    fn manifest(&self) -> Outcome<Value> {
        Ok(serde_json::from_str(&self.read("out/site.json")?)?)
    }
}
