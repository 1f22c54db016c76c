//! A host with no operating system under it, for browsers and tests.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use super::{Change, Entry, FileTree, Host, Status, Stream};

type Printer = Box<dyn Fn(Stream, &str)>;

/// Keeps files in memory, with `/` as the current directory.
pub struct MemoryHost {
    files: RefCell<FileTree>,
    print: Printer,
    clock: Rc<dyn Fn() -> f64>,
}

impl MemoryHost {
    /// A host with no files, which gives its output to `print` and takes the seconds since the
    /// Unix epoch from `clock`.
    pub fn new(print: impl Fn(Stream, &str) + 'static, clock: impl Fn() -> f64 + 'static) -> Self {
        let clock = Rc::new(clock);
        Self {
            clock: clock.clone(),
            files: RefCell::new(FileTree::empty(move || clock())),
            print: Box::new(print),
        }
    }

    /// Adds a file, and the directories that lead to it.
    pub fn add_file(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        let _names_no_file = self.files.borrow_mut().put(path, bytes.into());
    }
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
        self.files.borrow_mut().read(path)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.files.borrow_mut().store(path, bytes, false)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.files.borrow_mut().store(path, bytes, true)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.status(path, true).ok().map(Entry::from)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.files.borrow_mut().list(path)
    }

    fn create_directory(&self, path: &str) -> io::Result<()> {
        self.change(path, &Change::CreateDirectory(0o777))
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.files.borrow_mut().remove(path)
    }

    fn status(&self, path: &str, follow_links: bool) -> io::Result<Status> {
        self.files.borrow_mut().status(path, follow_links)
    }

    fn read_link(&self, path: &str) -> io::Result<String> {
        self.files.borrow_mut().read_link(path)
    }

    fn change(&self, path: &str, change: &Change) -> io::Result<()> {
        self.files.borrow_mut().change(path, change)
    }
}
