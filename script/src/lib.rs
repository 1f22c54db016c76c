//! The Python subset that Lockstep runs, with torch on top of its core.
//!
//! ```text
//! source -> compile -> bytecode -> machine -> vm -> natives (builtins, modules, torch)
//! ```
//!
//! The machine keeps its own frames, so a script can wait for the device at any depth of calls.
//! Integers have 64 bits and raise `OverflowError` past them. Objects are reference-counted, and
//! cycles among them are collected at the back-edges of loops.

mod builtins;
mod check;
mod compile;
mod host;
mod interpreter;
mod machine;
mod modules;
mod native;
mod object;
mod text;
mod torch;
mod traceback;
mod vm;

#[doc(hidden)]
pub use check::{Finding, NamedPath, Survey, check, survey};
#[doc(hidden)]
pub use compile::{
    CallSite, MAX_SOURCE_BYTES, Outline, PathUse, aside_key, essence, outline, unmark,
};
#[cfg(not(target_arch = "wasm32"))]
pub use host::SystemHost;
pub use host::{
    Change, Contents, Entry, FileKind, FileTimes, Host, MemoryHost, Reader, Status, Stream,
};
#[doc(hidden)]
pub use host::{FileTree, Reply, Service};
pub use interpreter::{Interpreter, Returned};
#[doc(hidden)]
pub use torch::datum::Datum;
pub use traceback::ScriptError;
