//! A host with no operating system under it, for browsers and tests.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};

use super::{Entry, Host, Stream};

type Printer = Box<dyn Fn(Stream, &str)>;

/// Keeps files in memory, with `/` as the current directory.
pub struct MemoryHost {
    /// By their normal paths. A directory has no contents.
    entries: RefCell<BTreeMap<String, Option<Vec<u8>>>>,
    print: Printer,
    clock: Box<dyn Fn() -> f64>,
}

impl MemoryHost {
    /// A host with no files, which gives its output to `print` and takes the seconds since the
    /// Unix epoch from `clock`.
    pub fn new(print: impl Fn(Stream, &str) + 'static, clock: impl Fn() -> f64 + 'static) -> Self {
        Self {
            entries: RefCell::new(BTreeMap::from([(String::new(), None)])),
            print: Box::new(print),
            clock: Box::new(clock),
        }
    }

    /// Adds a file, and the directories that lead to it.
    pub fn add_file(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        let path = normalize(path);
        let mut entries = self.entries.borrow_mut();
        for (end, _) in path.match_indices('/') {
            entries.insert(path[..end].to_owned(), None);
        }
        entries.insert(path, Some(bytes.into()));
    }

    fn require_directory(&self, path: &str) -> io::Result<()> {
        match self.entry(path) {
            Some(Entry::Directory) => Ok(()),
            Some(Entry::File(_)) => Err(ErrorKind::NotADirectory.into()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn store(&self, path: &str, bytes: &[u8], keep: bool) -> io::Result<()> {
        let path = normalize(path);
        self.require_directory(split(&path).0)?;
        let mut entries = self.entries.borrow_mut();
        let Some(contents) = entries.entry(path).or_insert(Some(Vec::new())) else {
            return Err(ErrorKind::IsADirectory.into());
        };
        if !keep {
            contents.clear();
        }
        contents.try_reserve(bytes.len())?;
        contents.extend_from_slice(bytes);
        Ok(())
    }
}

/// The path from the root, with no `.`, `..` or outer slashes.
fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

/// The directory and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

impl Host for MemoryHost {
    fn print(&self, stream: Stream, text: &str) -> io::Result<()> {
        (self.print)(stream, text);
        Ok(())
    }

    fn time(&self) -> f64 {
        (self.clock)()
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.entries.borrow().get(&normalize(path)) {
            Some(Some(bytes)) => Ok(bytes.clone()),
            Some(None) => Err(ErrorKind::IsADirectory.into()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.store(path, bytes, false)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.store(path, bytes, true)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        Some(match self.entries.borrow().get(&normalize(path))? {
            Some(bytes) => Entry::File(bytes.len() as u64),
            None => Entry::Directory,
        })
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.require_directory(path)?;
        let path = normalize(path);
        let entries = self.entries.borrow();
        let names = entries.keys().map(|entry| split(entry));
        let inside = names.filter(|(directory, name)| *directory == path && !name.is_empty());
        Ok(inside.map(|(_, name)| name.to_owned()).collect())
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        if self.entry(path).is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let path = normalize(path);
        self.require_directory(split(&path).0)?;
        self.entries.borrow_mut().insert(path, None);
        Ok(())
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        let path = normalize(path);
        if path.is_empty() || self.list(&path).is_ok_and(|names| !names.is_empty()) {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        let removed = self.entries.borrow_mut().remove(&path);
        removed.map(drop).ok_or_else(|| ErrorKind::NotFound.into())
    }
}
