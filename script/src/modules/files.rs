//! `_files`: the host's file system, on which `io` and `os` are built.

use std::io;

use crate::builtins::as_bytes;
use crate::host::Entry;
use crate::native::{Args, NativeModule, function};
use crate::object::{Exception, Result, Value};
use crate::vm::Vm;

pub(super) static FILES: NativeModule = NativeModule::new("_files").functions(&[&[
    function("read", |vm, args| {
        on_path(args, |path| vm.host.read(path).map(Value::bytes))
    }),
    function("write", |vm, args| {
        store(args, |path, bytes| vm.host.write(path, bytes))
    }),
    function("append", |vm, args| {
        store(args, |path, bytes| vm.host.append(path, bytes))
    }),
    function("remove", |vm, args| {
        on_path(args, |path| vm.host.remove(path))
    }),
    function("create_directory", |vm, args| {
        on_path(args, |path| vm.host.create_directory(path))
    }),
    function("names", |vm, args| on_path(args, |path| names(vm, path))),
    function("is_directory", |vm, args| {
        on_path(args, |path| Ok(entry(vm, path) == Some(Entry::Directory)))
    }),
    function("file_size", |vm, args| {
        on_path(args, |path| match entry(vm, path) {
            Some(Entry::File(bytes)) => Ok(i64::try_from(bytes).ok()),
            _ => Ok(None),
        })
    }),
    function("current_directory", |vm, _| {
        Ok(vm.host.current_directory().into())
    }),
    function("environment", |vm, _| {
        let pair = |(name, value): (String, String)| Value::tuple([name.into(), value.into()]);
        Ok(Value::list(vm.host.environment().into_iter().map(pair)))
    }),
]]);

fn on_path<T: Into<Value>>(args: Args, action: impl FnOnce(&str) -> io::Result<T>) -> Result {
    let path = args.split_first()?.0.str()?;
    action(path)
        .map(Into::into)
        .map_err(|error| Exception::os_error(&error, path))
}

fn store(args: Args, action: impl FnOnce(&str, &[u8]) -> io::Result<()>) -> Result {
    let bytes = as_bytes(&args.exactly::<2>()?[1])?;
    on_path(args, |path| action(path, bytes))
}

fn entry(vm: &Vm, path: &str) -> Option<Entry> {
    vm.host.entry(path).filter(|_| !path.is_empty())
}

/// Sorted, so that a script sees the same order on every host.
fn names(vm: &Vm, path: &str) -> io::Result<Value> {
    let mut names = vm.host.list(path)?;
    names.sort();
    Ok(Value::list(names.into_iter().map(Value::from)))
}
