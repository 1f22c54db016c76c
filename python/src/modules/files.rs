//! `_files`: the host's file system, on which `io` and `os` are built.

use std::io::{self, ErrorKind, Read};

use crate::builtins::as_bytes;
use crate::builtins::exceptions::OS_ERROR;
use crate::host::{Change, FileKind, Spelling, Status};
use crate::native::{Args, NativeModule, function};
use crate::object::{Exception, Result, Value};
use crate::vm::Vm;

/// How much of a file a copy holds at once.
const COPY_BYTES: u64 = 8 << 20;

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
    function("copy", copy),
    function("remove", |vm, args| {
        on_path(args, |path| vm.host.remove(path))
    }),
    function("names", |vm, args| on_path(args, |path| names(vm, path))),
    function("status", |vm, args| {
        let follow_links = vm.truth(&args.exactly::<2>()?[1])?;
        on_path(args, |path| vm.host.status(path, follow_links).map(fields))
    }),
    function("read_link", |vm, args| {
        on_path(args, |path| vm.host.read_link(path))
    }),
    function("create_file", |vm, args| {
        change(vm, args, |[mode]| Ok(Change::CreateFile(number(vm, mode)?)))
    }),
    function("create_directory", |vm, args| {
        change(vm, args, |[mode]| {
            Ok(Change::CreateDirectory(number(vm, mode)?))
        })
    }),
    function("create_link", |vm, args| {
        change(vm, args, |[text]| {
            Ok(Change::CreateLink(text.str()?.into()))
        })
    }),
    function("rename", |vm, args| {
        change(vm, args, |[path]| Ok(Change::Rename(path.str()?.into())))
    }),
    function("write_at", |vm, args| {
        change(vm, args, |[start, bytes]| {
            Ok(Change::WriteAt(number(vm, start)?, as_bytes(bytes)?.into()))
        })
    }),
    function("set_length", |vm, args| {
        change(vm, args, |[length]| Ok(Change::SetLen(number(vm, length)?)))
    }),
    function("set_mode", |vm, args| {
        change(vm, args, |[mode]| Ok(Change::SetMode(number(vm, mode)?)))
    }),
    function("set_times", |vm, args| {
        change(vm, args, |[accessed, modified]| {
            Ok(Change::SetTimes(vm.int(accessed)?, vm.int(modified)?))
        })
    }),
    function("temporary_name", |vm, _| {
        let name = vm.host.temporary_name().map(Value::from);
        name.map_err(|error| Exception::new(&OS_ERROR, error.to_string()))
    }),
    function("current_directory", |vm, _| {
        Ok(vm.host.current_directory().into())
    }),
    function("is_windows", |vm, _| {
        Ok((Spelling::of(&vm.host.current_directory()) == Spelling::Windows).into())
    }),
    function("environment", |vm, _| {
        let pair = |(name, value): (String, String)| Value::tuple([name.into(), value.into()]);
        Ok(Value::list(vm.host.environment().into_iter().map(pair)))
    }),
]]);

fn on_path<T: Into<Value>>(args: Args, action: impl FnOnce(&str) -> io::Result<T>) -> Result {
    attempt(args.split_first()?.0.str()?, action).map(Into::into)
}

fn attempt<T>(path: &str, action: impl FnOnce(&str) -> io::Result<T>) -> Result<T> {
    let result = match path {
        "" => Err(ErrorKind::NotFound.into()),
        _ if path.contains('\0') => return Err(Exception::value_error("embedded null byte")),
        _ => action(path),
    };
    result.map_err(|error| {
        let (number, text) = match error.kind() {
            ErrorKind::CrossesDevices => (18, "Invalid cross-device link".to_owned()),
            ErrorKind::InvalidInput => (22, "Invalid argument".to_owned()),
            ErrorKind::TooManyLinks => (40, "Too many levels of symbolic links".to_owned()),
            ErrorKind::Unsupported => (95, error.to_string()),
            _ => return Exception::os_error(&error, path),
        };
        let arguments = vec![Value::Int(number), text.into(), path.into()];
        Exception::with_arguments(&OS_ERROR, arguments)
    })
}

fn store(args: Args, action: impl FnOnce(&str, &[u8]) -> io::Result<()>) -> Result {
    let bytes = as_bytes(&args.exactly::<2>()?[1])?;
    on_path(args, |path| action(path, bytes))
}

/// `describe` gets the arguments that follow the path.
fn change<const N: usize>(
    vm: &Vm,
    args: Args,
    describe: impl FnOnce(&[Value; N]) -> Result<Change>,
) -> Result {
    let change = describe(args.split_first()?.1.exactly()?)?;
    on_path(args, |path| vm.host.change(path, &change))
}

fn number<T: TryFrom<i64>>(vm: &Vm, value: &Value) -> Result<T> {
    let number = vm.int(value)?;
    T::try_from(number).map_err(|_| Exception::value_error(format!("{number} is out of range")))
}

/// The target is not touched until the source has shown that it can be read.
fn copy(vm: &Vm, args: Args) -> Result {
    let [source, target] = args.exactly()?;
    let (source, target) = (source.str()?, target.str()?);
    let mut file = attempt(source, |path| vm.host.open(path))?;
    let mut next_part = || {
        let mut part = Vec::new();
        attempt(source, |_| {
            (&mut file).take(COPY_BYTES).read_to_end(&mut part)
        })
        .map(|_| part)
    };
    let mut part = next_part()?;
    attempt(target, |path| vm.host.write(path, &part))?;
    while part.len() as u64 == COPY_BYTES {
        part = next_part()?;
        attempt(target, |path| vm.host.append(path, &part))?;
    }
    Ok(Value::None)
}

/// `st_mode`, the size, the times or `None`, and the device and inode or `None`.
fn fields(status: Status) -> Value {
    let kind = match status.kind {
        FileKind::File => 0o100_000,
        FileKind::Directory => 0o040_000,
        FileKind::Link => 0o120_000,
        FileKind::Other => 0o020_000,
    };
    let times = (status.times).map(|it| [it.accessed, it.modified, it.changed].map(Value::Int));
    let identity = (status.identity)
        .map(|(device, inode)| [device, inode].map(|it| Value::Int(it.cast_signed())));
    Value::tuple([
        Value::Int(kind | i64::from(status.mode)),
        Value::Int(status.len.cast_signed()),
        times.map(Value::tuple).into(),
        identity.map(Value::tuple).into(),
    ])
}

/// Sorted, so that a script sees the same order on every host.
fn names(vm: &Vm, path: &str) -> io::Result<Value> {
    let mut names = vm.host.list(path)?;
    names.sort();
    Ok(Value::list(names.into_iter().map(Value::from)))
}
