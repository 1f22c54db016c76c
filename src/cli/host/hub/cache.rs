//! The layout of `huggingface_hub`'s cache, so that each finds what the other downloaded.
//!
//! ```text
//! models--owner--name/refs/REVISION          the commit that it last stood for
//!                    /snapshots/COMMIT/NAME  a link to a blob
//!                    /blobs/ETAG             a file's contents, once they are whole
//!                    /blobs/ETAG.incomplete  their start, until then
//! .locks/models--owner--name/ETAG.lock       held by whoever writes that blob
//! ```

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use lockstep::script::{Host, SystemHost};

/// Where one file of one revision belongs.
pub struct CacheEntry<'a> {
    repository: PathBuf,
    locks: PathBuf,
    revision: &'a str,
    name: &'a str,
}

/// A blob that no other process is writing.
pub struct Blob {
    path: PathBuf,
    _lock: File,
}

impl<'a> CacheEntry<'a> {
    pub fn new(cache: &Path, folder: &str, revision: &'a str, name: &'a str) -> io::Result<Self> {
        for path in [folder, revision, name] {
            let mut parts = Path::new(path).components();
            if path.is_empty() || !parts.all(|part| matches!(part, Component::Normal(_))) {
                return Err(leads_out("the name", path));
            }
        }
        Ok(Self {
            repository: cache.join(folder),
            locks: cache.join(".locks").join(folder),
            revision,
            name,
        })
    }

    /// The commit that the revision stood for when the hub was last asked.
    pub fn last_commit(&self) -> Option<String> {
        Some(fs::read_to_string(self.reference()).ok()?.trim().to_owned())
    }

    /// The file of `commit`, if it is cached.
    pub fn find(&self, commit: &str) -> Option<PathBuf> {
        self.snapshot(commit).ok().filter(|path| path.is_file())
    }

    pub fn lock_blob(&self, etag: &str) -> io::Result<Blob> {
        let path = self.repository.join("blobs").join(plain("the ETag", etag)?);
        let lock = create(&self.locks.join(format!("{etag}.lock")))?;
        match lock.lock() {
            Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(error),
            _ => Ok(Blob { path, _lock: lock }),
        }
    }

    /// Makes `blob` the file of `commit`, and gives that file's path.
    pub fn link(&self, blob: &Blob, commit: &str) -> io::Result<PathBuf> {
        let path = self.snapshot(commit)?;
        create_folder_of(&path)?;
        let mut target = PathBuf::from_iter(self.name.split('/').map(|_| ".."));
        target.extend(["..", "blobs"]);
        target.extend(blob.path.file_name());
        if fs::read_link(&path).ok().as_ref() != Some(&target) {
            let _usually_absent = fs::remove_file(&path);
            // As the real library does, on a file system that has no links.
            link(&target, &path).or_else(|_| fs::rename(&blob.path, &path))?;
        }
        Ok(path)
    }

    /// Makes `commit` the one that the revision stands for.
    pub fn set_commit(&self, commit: &str) -> io::Result<()> {
        if commit == self.revision || self.last_commit().as_deref() == Some(commit) {
            return Ok(());
        }
        let reference = self.reference();
        create_folder_of(&reference)?;
        let write = |file: &mut dyn io::Write| file.write_all(commit.as_bytes());
        SystemHost::default().replace(&reference.to_string_lossy(), &write)
    }

    fn reference(&self) -> PathBuf {
        self.repository.join("refs").join(self.revision)
    }

    fn snapshot(&self, commit: &str) -> io::Result<PathBuf> {
        let snapshots = self.repository.join("snapshots");
        Ok(snapshots.join(plain("the commit", commit)?).join(self.name))
    }
}

impl Blob {
    pub fn exists(&self) -> bool {
        self.path.is_file()
    }

    /// The contents take the blob's name only if `write` succeeds. It is given the draft as the
    /// last attempt left it, and whatever it leaves there stays for the next.
    pub fn fill(&self, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let draft = self.path.with_extension("incomplete");
        let file = create(&draft)?;
        let written = write(&file).and_then(|()| file.sync_all());
        let is_empty = file.metadata()?.len() == 0;
        drop(file);
        if written.is_err() && is_empty {
            let _the_first_error_says_more = fs::remove_file(&draft);
        }
        written.and_then(|()| fs::rename(&draft, &self.path))
    }
}

/// A name that the server chose, which must not choose where we write.
fn plain<'a>(what: &str, name: &'a str) -> io::Result<&'a str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    match !name.is_empty() && name.bytes().all(is_plain) {
        true => Ok(name),
        false => Err(leads_out(what, name)),
    }
}

fn leads_out(what: &str, name: &str) -> io::Error {
    io::Error::other(format!("{what} {name:?} could lead out of the cache"))
}

/// A file that is there already keeps its contents.
fn create(path: &Path) -> io::Result<File> {
    create_folder_of(path)?;
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options
        .open(path)
        .map_err(|error| cannot_create(path, &error))
}

fn create_folder_of(path: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).map_err(|error| cannot_create(folder, &error))
}

fn cannot_create(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot create {}: {error}", path.display()))
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as link;
