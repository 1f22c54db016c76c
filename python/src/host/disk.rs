//! [`Status`] and [`Change`] on the operating system's own files.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

use super::{Change, FileKind, FileTimes, Status};

/// [`Host::status`](super::Host::status).
pub fn status(path: &str, follow_links: bool) -> io::Result<Status> {
    let found = match follow_links {
        true => fs::metadata(path),
        false => fs::symlink_metadata(path),
    };
    let metadata = found.map_err(name_loop)?;
    let kind = match metadata.file_type() {
        kind if kind.is_symlink() => FileKind::Link,
        kind if kind.is_dir() => FileKind::Directory,
        kind if kind.is_file() => FileKind::File,
        _ => FileKind::Other,
    };
    Ok(Status {
        kind,
        len: metadata.len(),
        mode: system::mode(&metadata),
        times: times(&metadata).ok(),
        identity: system::identity(&metadata),
    })
}

/// Rust has no stable kind for a loop of links, so hosts say [`ErrorKind::TooManyLinks`].
pub fn name_loop(error: io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(system::LOOP) => ErrorKind::TooManyLinks.into(),
        _ => error,
    }
}

/// [`Host::change`](super::Host::change).
pub fn change(path: &str, change: &Change) -> io::Result<()> {
    let open = || File::options().write(true).open(path);
    match *change {
        Change::CreateFile(mode) => system::create_file(path, mode),
        Change::CreateDirectory(mode) => system::create_directory(path, mode),
        Change::CreateLink(ref target) => system::create_link(path, target),
        Change::Rename(ref target) => fs::rename(path, target),
        Change::WriteAt(start, ref bytes) => {
            let mut file = open()?;
            file.seek(SeekFrom::Start(start))?;
            file.write_all(bytes)
        }
        Change::SetLen(len) => open()?.set_len(len),
        Change::SetMode(mode) => system::set_mode(path, mode),
        Change::SetTimes(accessed, modified) => {
            let times = fs::FileTimes::new().set_accessed(moment(accessed));
            system::open_for_times(path)?.set_times(times.set_modified(moment(modified)))
        }
    }
}

fn times(metadata: &Metadata) -> io::Result<FileTimes> {
    Ok(FileTimes {
        accessed: nanoseconds(metadata.accessed()?),
        modified: nanoseconds(metadata.modified()?),
        changed: system::changed(metadata)?,
    })
}

fn nanoseconds(moment: SystemTime) -> i64 {
    let count = |span: Duration| i64::try_from(span.as_nanos()).unwrap_or(i64::MAX);
    let since = moment.duration_since(SystemTime::UNIX_EPOCH);
    since.map_or_else(|before| -count(before.duration()), count)
}

fn moment(nanoseconds: i64) -> SystemTime {
    let span = Duration::from_nanos(nanoseconds.unsigned_abs());
    match nanoseconds < 0 {
        true => SystemTime::UNIX_EPOCH - span,
        false => SystemTime::UNIX_EPOCH + span,
    }
}

#[cfg(unix)]
mod system {
    use std::fs::{self, DirBuilder, File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, symlink};

    /// `ELOOP`.
    pub const LOOP: i32 = if cfg!(target_os = "linux") { 40 } else { 62 };

    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
        Some((metadata.dev(), metadata.ino()))
    }

    pub fn changed(metadata: &Metadata) -> io::Result<i64> {
        let whole = metadata.ctime().saturating_mul(1_000_000_000);
        Ok(whole.saturating_add(metadata.ctime_nsec()))
    }

    pub fn create_file(path: &str, mode: u32) -> io::Result<()> {
        let mut options = File::options();
        options.write(true).create_new(true).mode(mode);
        options.open(path).map(drop)
    }

    pub fn create_directory(path: &str, mode: u32) -> io::Result<()> {
        DirBuilder::new().mode(mode).create(path)
    }

    pub fn create_link(path: &str, target: &str) -> io::Result<()> {
        symlink(target, path)
    }

    pub fn set_mode(path: &str, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(mode))
    }

    pub fn open_for_times(path: &str) -> io::Result<File> {
        File::open(path)
    }
}

/// Of the permissions, Windows has only a flag for read-only. What is new inherits its folder's
/// rights, and a user's temporary folder is private.
#[cfg(windows)]
mod system {
    use std::fs::{self, File, Metadata};
    use std::io;
    use std::os::windows::fs::{OpenOptionsExt, symlink_dir, symlink_file};
    use std::path::Path;

    /// `ERROR_CANT_RESOLVE_FILENAME`.
    pub const LOOP: i32 = 1921;

    pub fn mode(metadata: &Metadata) -> u32 {
        let mode = if metadata.is_dir() { 0o777 } else { 0o666 };
        match metadata.permissions().readonly() {
            true => mode & !0o222,
            false => mode,
        }
    }

    pub fn identity(_: &Metadata) -> Option<(u64, u64)> {
        None
    }

    pub fn changed(metadata: &Metadata) -> io::Result<i64> {
        metadata.created().map(super::nanoseconds)
    }

    pub fn create_file(path: &str, _mode: u32) -> io::Result<()> {
        File::create_new(path).map(drop)
    }

    pub fn create_directory(path: &str, _mode: u32) -> io::Result<()> {
        fs::create_dir(path)
    }

    pub fn create_link(path: &str, target: &str) -> io::Result<()> {
        match Path::new(path).with_file_name(target).is_dir() {
            true => symlink_dir(target, path),
            false => symlink_file(target, path),
        }
    }

    pub fn set_mode(path: &str, mode: u32) -> io::Result<()> {
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions)
    }

    pub fn open_for_times(path: &str) -> io::Result<File> {
        const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
        /// Without it a directory cannot be opened.
        const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
        File::options()
            .access_mode(FILE_WRITE_ATTRIBUTES)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
            .open(path)
    }
}
