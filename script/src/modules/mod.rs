//! The standard modules, and the list of every module that comes with Lockstep.

mod copy;
mod files;
mod math;
mod random;
mod system;

use crate::native::NativeModule;

/// Tables of modules. Each is compiled and run only when it is first imported.
static MODULES: &[&[&NativeModule]] = &[STANDARD, crate::torch::MODULES];

/// A module that is all Python.
macro_rules! python {
    ($name:literal, $file:literal) => {
        &NativeModule::new($name).source(include_str!(concat!("python/", $file)))
    };
}

static STANDARD: &[&NativeModule] = &[
    &copy::COPY,
    &files::FILES,
    &math::MATH,
    &random::RANDOM,
    &system::SYS,
    &system::TIME,
    python!("__future__", "future.py"),
    python!("abc", "abc.py"),
    python!("argparse", "argparse.py"),
    python!("collections", "collections.py"),
    python!("collections.abc", "collections_abc.py"),
    python!("contextlib", "contextlib.py"),
    python!("dataclasses", "dataclasses.py"),
    python!("functools", "functools.py"),
    python!("io", "io.py"),
    python!("itertools", "itertools.py"),
    python!("json", "json.py"),
    python!("os", "os.py"),
    python!("os.path", "os_path.py"),
    python!("pathlib", "pathlib.py"),
    python!("typing", "typing.py"),
];

pub(crate) fn all() -> impl Iterator<Item = &'static NativeModule> {
    MODULES.iter().copied().flatten().copied()
}

pub(crate) fn find(name: &str) -> Option<&'static NativeModule> {
    all().find(|module| module.name == name)
}
