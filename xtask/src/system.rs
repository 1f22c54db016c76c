//! What programs are called, and where environments keep them, on each kind of system.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum System {
    /// Linux and macOS.
    Unix,
    Windows,
}

impl System {
    pub const HERE: Self = match cfg!(windows) {
        true => Self::Windows,
        false => Self::Unix,
    };

    /// On Windows it is a batch file, and Rust looks only for `.exe` unless it is told.
    pub fn npm(self) -> &'static str {
        match self {
            Self::Unix => "npm",
            Self::Windows => "npm.cmd",
        }
    }

    /// On Windows, `python3` only opens the store.
    pub fn python(self) -> &'static str {
        match self {
            Self::Unix => "python3",
            Self::Windows => "python",
        }
    }

    /// A program in one of Python's virtual environments.
    pub fn in_venv(self, environment: &Path, name: &str) -> PathBuf {
        match self {
            Self::Unix => environment.join("bin").join(name),
            Self::Windows => environment.join("Scripts").join(format!("{name}.exe")),
        }
    }

    /// A program in one of conda's environments.
    pub fn in_conda(self, environment: &Path, name: &str) -> PathBuf {
        match self {
            Self::Unix => environment.join("bin").join(name),
            Self::Windows => environment.join("Library/bin").join(format!("{name}.exe")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_names_and_folders() {
        let places = |system: System| {
            let folder = Path::new("env");
            let (pip, cargo) = (
                system.in_venv(folder, "pip"),
                system.in_conda(folder, "cargo"),
            );
            [system.npm().into(), system.python().into(), pip, cargo]
        };
        let unix = ["npm", "python3", "env/bin/pip", "env/bin/cargo"];
        assert_eq!(places(System::Unix), unix.map(PathBuf::from));
        let windows = [
            "npm.cmd",
            "python",
            "env/Scripts/pip.exe",
            "env/Library/bin/cargo.exe",
        ];
        assert_eq!(places(System::Windows), windows.map(PathBuf::from));
    }
}
