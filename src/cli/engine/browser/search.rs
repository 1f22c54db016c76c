//! Where each system keeps a Chromium.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The headless shell is first, since it starts in half the time.
const NAMES: [&str; 5] = [
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
];

/// Under each of [`WINDOWS_FOLDERS`]. Edge is a Chromium that every Windows has.
const WINDOWS_PROGRAMS: [&str; 3] = [
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
];
const WINDOWS_FOLDERS: [&str; 3] = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];

const MAC_APPLICATIONS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];

/// The program that `LOCKSTEP_BROWSER` names, or else a Chromium that is installed.
pub fn find() -> Result<PathBuf, String> {
    let machine = Machine {
        system: std::env::consts::OS,
        variable: &|name| std::env::var_os(name),
    };
    machine.find(Path::is_file)
}

/// What a search goes by.
pub struct Machine<'a> {
    /// As [`std::env::consts::OS`].
    pub system: &'a str,
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
}

impl Machine<'_> {
    pub fn find(&self, exists: impl Fn(&Path) -> bool) -> Result<PathBuf, String> {
        let first = |places: Vec<PathBuf>| places.into_iter().find(|place| exists(place));
        let Some(named) = (self.variable)("LOCKSTEP_BROWSER").map(PathBuf::from) else {
            let on_path = NAMES.iter().flat_map(|name| self.places_of(name.as_ref()));
            return first(on_path.chain(self.installed()).collect()).ok_or_else(|| {
                "no Chromium was found; install it, or set LOCKSTEP_BROWSER to its path".into()
            });
        };
        first(self.places_of(&named)).ok_or_else(|| {
            let named = named.display();
            format!("there is no program {named}; set LOCKSTEP_BROWSER to Chromium's path")
        })
    }

    /// Where a shell would look for a program.
    fn places_of(&self, name: &Path) -> Vec<PathBuf> {
        let path = (self.variable)("PATH").unwrap_or_default();
        let places = match name.components().count() {
            1 => Vec::from_iter(std::env::split_paths(&path).map(|folder| folder.join(name))),
            _ => vec![name.to_owned()],
        };
        let completed = |place: PathBuf| match self.system {
            "windows" if place.extension().is_none() => place.with_extension("exe"),
            _ => place,
        };
        places.into_iter().map(completed).collect()
    }

    /// Where installers put one, on the systems where they leave the `PATH` alone.
    fn installed(&self) -> Vec<PathBuf> {
        let folder = |name| (self.variable)(name).map(PathBuf::from);
        let (folders, programs): (Vec<_>, _) = match self.system {
            "windows" => (
                WINDOWS_FOLDERS.into_iter().filter_map(folder).collect(),
                WINDOWS_PROGRAMS.map(String::from),
            ),
            "macos" => (
                [Some("/".into()), folder("HOME")]
                    .into_iter()
                    .flatten()
                    .collect(),
                MAC_APPLICATIONS.map(|it| format!("Applications/{it}.app/Contents/MacOS/{it}")),
            ),
            _ => return Vec::new(),
        };
        let places = |program| folders.iter().map(move |folder| folder.join(program));
        programs.iter().flat_map(places).collect()
    }
}
