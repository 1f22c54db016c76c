//! What a host knows about a file.

use serde::{Deserialize, Serialize};

use super::Entry;

/// What sort of thing has a name in a directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Link,
    /// A device, a pipe or a socket.
    Other,
}

/// A file's times, in nanoseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileTimes {
    /// Of the last read.
    pub accessed: i64,
    /// Of the last change to its contents.
    pub modified: i64,
    /// Of the last change to anything about it. On Windows, of its creation.
    pub changed: i64,
}

/// What `os.stat` tells. Make one from an [`Entry`], and fill in what more is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// What it is.
    pub kind: FileKind,
    /// Its length in bytes.
    pub len: u64,
    /// Its permissions, such as `0o644`.
    pub mode: u32,
    /// Its times, if the host keeps them.
    pub times: Option<FileTimes>,
    /// Its device and inode, if the host has such numbers.
    pub identity: Option<(u64, u64)>,
}

impl From<Entry> for Status {
    fn from(entry: Entry) -> Self {
        let (kind, len, mode) = match entry {
            Entry::File(len) => (FileKind::File, len, 0o644),
            Entry::Directory => (FileKind::Directory, 0, 0o755),
        };
        Self {
            kind,
            len,
            mode,
            times: None,
            identity: None,
        }
    }
}

impl From<Status> for Entry {
    fn from(status: Status) -> Self {
        match status.kind {
            FileKind::Directory => Self::Directory,
            _ => Self::File(status.len),
        }
    }
}
