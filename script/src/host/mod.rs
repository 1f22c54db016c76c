//! All that a script can see of the world: files, the clock and the standard streams.

mod memory;
#[cfg(not(target_arch = "wasm32"))]
mod system;

use std::io;

pub use memory::MemoryHost;
#[cfg(not(target_arch = "wasm32"))]
pub use system::SystemHost;

/// Where a script's text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Error,
}

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A file, with its length in bytes.
    File(u64),
    /// A directory.
    Directory,
}

/// The world outside a script. Paths are as the script wrote them.
pub trait Host {
    /// Shows text, which need not be a whole line.
    fn print(&self, stream: Stream, text: &str) -> io::Result<()>;

    /// Seconds since the Unix epoch.
    fn time(&self) -> f64;

    /// The whole of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Creates a file or replaces its contents.
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()>;

    /// Adds to the end of a file, which is created if need be.
    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()>;

    /// What is at `path`, if anything.
    fn entry(&self, path: &str) -> Option<Entry>;

    /// The names in a directory, in any order.
    fn list(&self, path: &str) -> io::Result<Vec<String>>;

    /// Creates a directory in one that exists.
    fn create_directory(&self, path: &str) -> io::Result<()>;

    /// Removes a file or an empty directory.
    fn remove(&self, path: &str) -> io::Result<()>;

    /// Seconds since some fixed moment, on a clock that never goes back.
    fn monotonic_time(&self) -> f64 {
        self.time()
    }

    /// Lets time pass. A host that cannot block returns at once.
    fn sleep(&self, _seconds: f64) {}

    /// Makes what has been printed visible, for a host that holds back partial lines.
    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    /// The next line of standard input with its line ending, or nothing at the end.
    fn read_line(&self) -> io::Result<String> {
        Ok(String::new())
    }

    /// The directory that relative paths start from.
    fn current_directory(&self) -> String {
        "/".to_owned()
    }

    /// The environment's variables and their values.
    fn environment(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}
