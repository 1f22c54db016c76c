//! Finds the CUDA libraries that do not come with the driver.

use std::env::{self, consts::DLL_PREFIX};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use libloading::Library;

/// The major versions of CUDA that we can use, the best first.
const VERSIONS: [u32; 2] = [13, 12];

/// A library to look for.
pub(super) struct Wanted {
    /// Its file's name, without prefix, version or extension.
    pub name: &'static str,
    /// The environment variable that names its file or folder.
    pub variable: &'static str,
    /// Its folder in pip's `nvidia` package for CUDA 12. Later versions share one folder.
    pub package: &'static str,
}

impl Wanted {
    /// What to try loading, in order, leaving out major versions past `newest`.
    ///
    /// If the variable is set, nothing else is tried. A bare name stands for the loader's path.
    pub fn candidates(&self, newest: u32) -> Vec<PathBuf> {
        let versions = VERSIONS.into_iter().filter(|&version| version <= newest);
        let names: Vec<_> = versions.map(|version| self.file_name(version)).collect();
        let within = |folder: &Path| -> Vec<PathBuf> {
            let files = names.iter().map(|name| folder.join(name));
            files.filter(|file| file.is_file()).collect()
        };
        match self.chosen() {
            Some(folder) if folder.is_dir() => within(&folder),
            Some(file) => vec![std::path::absolute(&file).unwrap_or(file)],
            None => (names.iter().map(PathBuf::from))
                .chain(self.folders().iter().flat_map(|folder| within(folder)))
                .collect(),
        }
    }

    /// The variable's value.
    pub fn chosen(&self) -> Option<PathBuf> {
        path_in(self.variable)
    }

    fn file_name(&self, version: u32) -> String {
        match (cfg!(windows), self.name) {
            (true, "nvrtc") => format!("nvrtc64_{version}0_0.dll"),
            (true, name) => format!("{name}64_{version}.dll"),
            (false, name) => format!("{DLL_PREFIX}{name}.so.{version}"),
        }
    }

    /// The library folders of CUDA toolkits, and of conda and Python environments.
    fn folders(&self) -> Vec<PathBuf> {
        let named = ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"];
        let mut prefixes: Vec<_> = named.into_iter().filter_map(path_in).collect();
        prefixes.extend(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
        // An environment whose Python is on the path need not have been activated.
        let path = env::var_os("PATH").unwrap_or_default();
        let programs = env::split_paths(&path).filter(|folder| folder.is_absolute());
        prefixes.extend(programs.filter_map(|folder| Some(folder.parent()?.to_owned())));
        prefixes.extend(env::home_dir().map(|home| home.join(".local")));

        let mut folders = Vec::new();
        for prefix in prefixes {
            folders.extend(["lib64", "lib", "bin", "bin/x64"].map(|inner| prefix.join(inner)));
            let mut pythons = entries_starting(&prefix.join("lib"), "python3");
            pythons.push(prefix.join("Lib"));
            for python in pythons {
                for site in ["site-packages", "dist-packages"] {
                    folders.extend(self.pip_folders(&python.join(site)));
                }
            }
        }
        folders
    }

    fn pip_folders(&self, site: &Path) -> [PathBuf; 5] {
        let (shared, own) = (
            site.join("nvidia/cu13"),
            site.join("nvidia").join(self.package),
        );
        [
            shared.join("lib"),
            shared.join("bin/x86_64"),
            own.join("lib"),
            own.join("bin"),
            site.join("torch/lib"),
        ]
    }
}

/// Loads a library for the rest of the process.
pub(super) fn load(path: &Path) -> Result<&'static Library, libloading::Error> {
    // SAFETY: the initialisers of NVIDIA's libraries need nothing of us, and none is unloaded.
    let library = unsafe { Library::new(path.as_os_str()) }?;
    Ok(Box::leak(Box::new(library)))
}

/// What `folder` holds under names with this start, sorted.
pub(super) fn entries_starting(folder: &Path, start: &str) -> Vec<PathBuf> {
    let matches = |name: &OsStr| name.as_encoded_bytes().starts_with(start.as_bytes());
    let mut paths: Vec<_> = (folder.read_dir().into_iter().flatten().flatten())
        .filter(|entry| matches(&entry.file_name()))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// The path in an environment variable, unless it is unset or empty.
pub(super) fn path_in(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}
