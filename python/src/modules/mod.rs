//! The standard modules. Each is compiled and run only when it is first imported.

mod copy;
mod encodings;
mod files;
mod math;
mod random;
mod reflection;
mod regex;
mod system;

use crate::native::Package;

/// A module that is all Python.
macro_rules! python {
    ($name:literal, $file:literal) => {
        &crate::module!($name, concat!("python/", $file))
    };
}

pub(crate) static STANDARD: Package = &[
    &copy::COPY,
    &encodings::STRUCT,
    &encodings::UNICODE,
    &files::FILES,
    &math::MATH,
    &random::RANDOM,
    &reflection::ABSENT,
    &reflection::GC,
    &reflection::IMPORTLIB,
    &reflection::INSPECT,
    &reflection::ITERTOOLS,
    &reflection::TRACEBACK,
    &reflection::WARNINGS,
    &regex::RE,
    &system::SYS,
    &system::TIME,
    python!("__future__", "future.py"),
    python!("_annotations", "annotations.py"),
    python!("_exact", "exact.py"),
    python!("_handles", "handles.py"),
    python!("_methods", "methods.py"),
    python!("_paths", "paths.py"),
    python!("_re_compile", "re_compile.py"),
    python!("_reduction", "reduction.py"),
    python!("abc", "abc.py"),
    python!("argparse", "argparse.py"),
    python!("ast", "ast.py"),
    python!("bisect", "bisect.py"),
    python!("codecs", "codecs.py"),
    python!("collections", "collections.py"),
    python!("collections.abc", "collections_abc.py"),
    python!("contextlib", "contextlib.py"),
    python!("csv", "csv.py"),
    python!("dataclasses", "dataclasses.py"),
    python!("datetime", "datetime.py"),
    python!("enum", "enum.py"),
    python!("errno", "errno.py"),
    python!("fnmatch", "fnmatch.py"),
    python!("functools", "functools.py"),
    python!("glob", "glob.py"),
    python!("heapq", "heapq.py"),
    python!("importlib.util", "importlib_util.py"),
    python!("io", "io.py"),
    python!("json", "json.py"),
    python!("keyword", "keyword.py"),
    python!("logging", "logging.py"),
    python!("ntpath", "ntpath.py"),
    python!("numbers", "numbers.py"),
    python!("operator", "operator.py"),
    python!("os", "os.py"),
    python!("os.path", "os_path.py"),
    python!("pathlib", "pathlib.py"),
    python!("pickle", "pickle.py"),
    python!("platform", "platform.py"),
    python!("posixpath", "posixpath.py"),
    python!("pprint", "pprint.py"),
    python!("shutil", "shutil.py"),
    python!("stat", "stat.py"),
    python!("statistics", "statistics.py"),
    python!("string", "string.py"),
    python!("tempfile", "tempfile.py"),
    python!("textwrap", "textwrap.py"),
    python!("timeit", "timeit.py"),
    python!("types", "types.py"),
    python!("typing", "typing.py"),
];
