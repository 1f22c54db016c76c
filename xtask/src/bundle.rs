//! Gathers what a machine with a GPU, and with no Rust or Node.js, needs to test and time Lockstep.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::{copy, mirror};
use crate::process::{self, Run, command};
use crate::tools;
use crate::web::{self, Profile};

pub const DEFAULT_FOLDER: &str = "target/bundle";

/// The script that runs a bundle's programs. It also shows that a folder is a bundle.
const LAUNCHER: &str = "run";

/// Folders of the checkout, each copied to the same path in the bundle and down to this depth.
const FOLDERS: [(&str, usize); 4] = [
    ("benches", 1),
    ("benches/workloads", 2),
    ("benches/peers/dist", 2),
    ("web/dist", usize::MAX),
];

/// The Vulkan loader, and what NVIDIA's Vulkan driver opens. A bare server has none of them.
const LOADERS: [&str; 3] = ["libvulkan.so.1", "libEGL.so.1", "libGLdispatch.so.0"];

pub fn build(profile: Profile, folder: &Path) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "a bundle is for Linux, and is made there"
    );
    let is_free = fs::read_dir(folder).map_or(!folder.exists(), |mut all| all.next().is_none());
    ensure!(
        is_free || is_bundle(folder),
        "{} holds something other than a bundle; name a new folder",
        folder.display()
    );

    web::build(profile)?;
    tools::npm_run_for_peers("build")?.run()?;
    let mut cargo = command("cargo", "build --bin lockstep --test integration --profile");
    let messages = process::build(cargo.arg(profile.name()), &[])?;

    copy(Path::new("xtask/run.sh"), &folder.join(LAUNCHER))?;
    for name in ["lockstep", "integration"] {
        let program = process::executable(&messages, name)?;
        let mut strip = command("strip", "-o");
        strip.arg(folder.join(name)).arg(program).run()?;
    }
    for (source, depth) in FOLDERS {
        mirror(Path::new(source), &folder.join(source), depth)?;
    }
    for name in LOADERS {
        match system_library(name) {
            Some(library) => copy(&library, &folder.join("lib").join(name))?,
            None => eprintln!("warning: there is no {name} here, so the other machine needs one"),
        }
    }
    eprintln!("The bundle is in {}.", folder.display());
    Ok(())
}

fn is_bundle(folder: &Path) -> bool {
    let launcher = fs::read_to_string(folder.join(LAUNCHER));
    launcher.is_ok_and(|text| text.contains("cargo xtask bundle"))
}

fn system_library(name: &str) -> Option<PathBuf> {
    let listed = command("/sbin/ldconfig", "--print-cache").read().ok()?;
    let libraries = listed.lines().filter_map(|line| line.split_once(" => "));
    let mut paths = libraries.map(|(_, path)| PathBuf::from(path));
    paths.find(|path| path.ends_with(name))
}
