//! The folder in which a site is put together, before it takes the place of the last one.
//!
//! A command that is killed cannot remove its draft. So a draft is kept outside the folder that is
//! published, is hidden from git, and is removed by the next command that finds it abandoned.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const PREFIX: &str = ".lockstep-";
const RANDOM_LETTERS: usize = 6;

const NEW: &str = "new";
const OLD: &str = "old";
/// Its maker holds a lock on this file.
const IGNORE_ALL: &str = ".gitignore";

pub struct Draft {
    /// First, since Windows cannot remove a folder with an open file in it.
    _lock: File,
    folder: RemoveOnDrop,
}

/// A folder that is removed when this is dropped.
struct RemoveOnDrop(PathBuf);

impl Draft {
    /// One whose files can be renamed into `site`, which works only within one file system.
    pub fn beside(site: &Path) -> io::Result<Self> {
        let nearest = nearest(site).ok_or(io::ErrorKind::NotFound)?;
        let mut builder = tempfile::Builder::new();
        let made = builder.prefix(PREFIX).rand_bytes(RANDOM_LETTERS);
        let made = made.tempdir_in(nearest).map_err(|error| error.kind())?;
        let mut folder = RemoveOnDrop(made.keep());
        // If it cannot be moved out, as from a mount point, its files could not be moved back in.
        if let Some(name) = folder.0.file_name().filter(|_| nearest == site) {
            let outside = site.join("..").join(name);
            if fs::rename(&folder.0, &outside).is_ok() {
                folder.0 = outside;
            }
        }
        let mut lock = File::create(folder.0.join(IGNORE_ALL))?;
        let _a_file_system_may_have_no_locks = lock.try_lock();
        lock.write_all(b"*\n")?;
        Ok(Self {
            _lock: lock,
            folder,
        })
    }

    /// Where the site is written.
    pub fn new_site(&self) -> PathBuf {
        self.folder.0.join(NEW)
    }

    /// Where the last one is moved to.
    pub fn old_site(&self) -> PathBuf {
        self.folder.0.join(OLD)
    }
}

impl Drop for RemoveOnDrop {
    fn drop(&mut self) {
        let _the_next_command_tries_again = fs::remove_dir_all(&self.0);
    }
}

/// Removes the drafts that killed commands left, wherever one for `site` could be.
pub fn sweep(site: &Path) {
    let places = [nearest(site).map(Path::to_owned), Some(site.join(".."))];
    let entries = places.into_iter().flatten().flat_map(fs::read_dir);
    for entry in entries.flatten().flatten() {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_folder && is_named_so(&entry.file_name()) && is_abandoned(&entry.path()) {
            drop(RemoveOnDrop(entry.path()));
        }
    }
}

fn nearest(site: &Path) -> Option<&Path> {
    site.ancestors().find(|folder| folder.exists())
}

fn is_named_so(name: &OsStr) -> bool {
    let letters = name.to_str().and_then(|name| name.strip_prefix(PREFIX));
    letters.is_some_and(|letters| letters.len() == RANDOM_LETTERS)
}

/// Whether it has only what a draft has, and no command is at work in it.
fn is_abandoned(folder: &Path) -> bool {
    let is_ours = |entry: io::Result<fs::DirEntry>| {
        entry.is_ok_and(|it| {
            [NEW, OLD, IGNORE_ALL]
                .iter()
                .any(|&name| it.file_name() == name)
        })
    };
    let is_locked = |file: File| matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    let lock = File::options().write(true).open(folder.join(IGNORE_ALL));
    fs::read_dir(folder).is_ok_and(|mut entries| entries.all(is_ours)) && !lock.is_ok_and(is_locked)
}
