//! How a host spells its paths.

/// The rules of one family of systems.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    Posix,
    Windows,
}

impl Spelling {
    /// A script in a browser may be using the files of any system, so the host's current directory
    /// decides, and not the target that this was built for.
    pub(crate) fn of(current_directory: &str) -> Self {
        match Self::Windows.split_drive(current_directory).0 {
            drive if drive.is_empty() || drive.starts_with('/') => Self::Posix,
            _ => Self::Windows,
        }
    }

    pub(crate) fn separators(self) -> &'static [char] {
        match self {
            Self::Posix => &['/'],
            Self::Windows => &['\\', '/'],
        }
    }

    /// The `C:` or `\\server\share` that a path starts with, if any, and the rest.
    pub(super) fn split_drive(self, path: &str) -> (&str, &str) {
        let mut separators = path.match_indices(self.separators()).map(|(at, _)| at);
        path.split_at(match path.as_bytes() {
            _ if self == Self::Posix => 0,
            [b'\\' | b'/', b'\\' | b'/', ..] => separators.nth(3).unwrap_or(path.len()),
            [letter, b':', ..] if letter.is_ascii_alphabetic() => 2,
            _ => 0,
        })
    }

    pub(super) fn join(self, directory: &str, name: &str) -> String {
        let directory = directory.trim_end_matches(self.separators());
        format!("{directory}{}{name}", self.separators()[0])
    }
}
