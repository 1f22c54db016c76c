//! A host's files with a script's changes laid over them, so that each run starts from the same ones.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::rc::Rc;

use crate::script::{Entry, Host};

enum Change {
    File(Vec<u8>),
    /// A new one, so nothing of the host's is in it.
    Directory,
    Removed,
}

pub(super) struct Overlay {
    host: Rc<dyn Host>,
    current_directory: String,
    /// By [`Overlay::key`].
    changes: BTreeMap<String, Change>,
}

impl Overlay {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self {
            current_directory: host.current_directory(),
            host,
            changes: BTreeMap::new(),
        }
    }

    /// One spelling for a path: from the root, with no `.` or `..` and a slash before each name.
    pub fn key(&self, path: &str) -> String {
        let is_absolute = path.starts_with('/') || std::path::Path::new(path).is_absolute();
        let start = if is_absolute {
            ""
        } else {
            &self.current_directory
        };
        let mut names = Vec::new();
        for name in [start, path]
            .iter()
            .flat_map(|part| part.split(std::path::is_separator))
        {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()),
                name => names.push(name),
            }
        }
        names.iter().flat_map(|name| ["/", name]).collect()
    }

    /// Whether what is at `path` is still the host's.
    pub fn is_untouched(&self, path: &str) -> bool {
        !self.changes.contains_key(&self.key(path))
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.changes.get(&self.key(path)) {
            Some(Change::File(bytes)) => Ok(bytes.clone()),
            Some(Change::Directory) => Err(ErrorKind::IsADirectory.into()),
            Some(Change::Removed) => Err(ErrorKind::NotFound.into()),
            None => self.host.read(path),
        }
    }

    pub fn entry(&self, path: &str) -> Option<Entry> {
        match self.changes.get(&self.key(path)) {
            Some(Change::File(bytes)) => Some(Entry::File(bytes.len() as u64)),
            Some(Change::Directory) => Some(Entry::Directory),
            Some(Change::Removed) => None,
            None => self.host.entry(path),
        }
    }

    pub fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.require_directory(path)?;
        let mut names = BTreeSet::new();
        if self.is_untouched(path) {
            names.extend(self.host.list(path)?);
        }
        let inside = self.key(path) + "/";
        for (key, change) in &self.changes {
            let name = key.strip_prefix(&inside).filter(|name| !name.contains('/'));
            match (name, change) {
                (None, _) => {}
                (Some(name), Change::Removed) => drop(names.remove(name)),
                (Some(name), _) => drop(names.insert(name.to_owned())),
            }
        }
        Ok(names.into_iter().collect())
    }

    /// Writes `bytes`, after what the file holds if `append`.
    pub fn store(&mut self, path: &str, bytes: &[u8], append: bool) -> io::Result<()> {
        let key = self.key(path);
        let mut contents = match (self.entry(path), self.changes.get_mut(&key)) {
            (Some(Entry::Directory), _) => return Err(ErrorKind::IsADirectory.into()),
            (None, _) => self.require_directory(parent(path)).map(|()| Vec::new())?,
            (_, Some(Change::File(contents))) if append => std::mem::take(contents),
            // A device has no length, and reading one may never end.
            (Some(Entry::File(1..)), _) if append => self.host.read(path)?,
            _ => Vec::new(),
        };
        let reserved = contents.try_reserve(bytes.len());
        if reserved.is_ok() {
            contents.extend_from_slice(bytes);
        }
        self.changes.insert(key, Change::File(contents));
        Ok(reserved?)
    }

    pub fn create_directory(&mut self, path: &str) -> io::Result<()> {
        if self.entry(path).is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.require_directory(parent(path))?;
        self.changes.insert(self.key(path), Change::Directory);
        Ok(())
    }

    pub fn remove(&mut self, path: &str) -> io::Result<()> {
        let entry = self.entry(path).ok_or(ErrorKind::NotFound)?;
        if entry == Entry::Directory && !self.list(path)?.is_empty() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        self.changes.insert(self.key(path), Change::Removed);
        Ok(())
    }

    fn require_directory(&self, path: &str) -> io::Result<()> {
        match self.entry(path) {
            Some(Entry::Directory) => Ok(()),
            Some(Entry::File(_)) => Err(ErrorKind::NotADirectory.into()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }
}

fn parent(path: &str) -> &str {
    let path = path.trim_end_matches(std::path::is_separator);
    path.rfind(std::path::is_separator)
        .map_or(".", |slash| &path[..slash.max(1)])
}
