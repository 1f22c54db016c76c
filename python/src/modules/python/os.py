"""`os`. The names in a directory come sorted."""

import errno as _errno
import stat as _stat
from collections.abc import Callable, Iterator
from typing import Any

import _files

name, sep, altsep, pathsep, devnull = "posix", "/", None, ":", "/dev/null"
environ = dict(_files.environment())
if _files.is_windows():
    name, sep, altsep, pathsep, devnull = "nt", "\\", "/", ";", "nul"
    environ = {key.upper(): value for key, value in environ.items()}
linesep, curdir, pardir, extsep = "\n", ".", "..", "."
SEEK_SET, SEEK_CUR, SEEK_END = range(3)
getcwd = _files.current_directory
error = OSError

# The open files that `tempfile.mkstemp` has given numbers for.
_descriptors: dict[int, Any] = {}


class PathLike:
    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return cls is PathLike and hasattr(other, "__fspath__")


def getenv(key: str, default: Any = None) -> Any:
    return environ.get(key.upper() if name == "nt" else key, default)


def fspath(path: Any) -> str:
    if isinstance(path, str):
        return path
    if hasattr(type(path), "__fspath__"):
        return path.__fspath__()
    raise TypeError(f"expected str or os.PathLike object, not {type(path).__name__}")


def _paths() -> Any:
    import os.path

    return os.path


def cpu_count() -> int:
    """A script has one thread."""
    return 1


# Looking at files


class stat_result:
    """It lacks what its host does not know."""

    def __init__(self, mode: int, size: int, times: Any, identity: Any) -> None:
        self.st_mode, self.st_size = mode, size
        if times:
            self.st_atime_ns, self.st_mtime_ns, self.st_ctime_ns = times
            seconds = [time // 10**9 + time % 10**9 * 1e-9 for time in times]
            self.st_atime, self.st_mtime, self.st_ctime = seconds
        if identity:
            self.st_dev, self.st_ino = identity


def stat(path: Any, *, follow_symlinks: bool = True) -> stat_result:
    return stat_result(*_files.status(fspath(path), follow_symlinks))


def lstat(path: Any) -> stat_result:
    return stat(path, follow_symlinks=False)


def readlink(path: Any) -> str:
    return _files.read_link(fspath(path))


def listdir(path: Any = None) -> list[str]:
    return _files.names("." if path is None else fspath(path))


class DirEntry:
    def __init__(self, directory: str, name: str) -> None:
        self.name, self.path = name, _paths().join(directory, name)
        self._own_mode = 0

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> stat_result:
        return stat(self.path, follow_symlinks=follow_symlinks)

    def _mode(self, follow_symlinks: bool) -> int:
        try:
            self._own_mode = self._own_mode or _files.status(self.path, False)[0]
            if follow_symlinks and _stat.S_ISLNK(self._own_mode):
                return _files.status(self.path, True)[0]
        except FileNotFoundError:
            return 0
        return self._own_mode

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return _stat.S_ISDIR(self._mode(follow_symlinks))

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return _stat.S_ISREG(self._mode(follow_symlinks))

    def is_symlink(self) -> bool:
        return _stat.S_ISLNK(self._mode(False))

    def _is_searchable(self, follow_symlinks: bool = True) -> bool:
        """As `is_dir`, for a search, which passes over what it cannot look at."""
        try:
            return self.is_dir(follow_symlinks=follow_symlinks)
        except OSError:
            return False


class scandir:
    def __init__(self, path: Any = None) -> None:
        self._directory = "." if path is None else fspath(path)
        self._names = iter(listdir(path))

    def __iter__(self) -> Iterator[DirEntry]:
        return self

    def __next__(self) -> DirEntry:
        return DirEntry(self._directory, next(self._names))

    def close(self) -> None:
        self._names = iter(())

    __enter__ = __iter__

    def __exit__(self, *exception: Any) -> None:
        self.close()


def walk(
    top: Any, topdown: bool = True, onerror: Callable | None = None, followlinks: bool = False
) -> Iterator:
    return _walk(fspath(top), topdown, onerror, followlinks, True)


def _walk(
    top: str, top_down: bool, on_error: Callable | None, enters_links: bool, lists_links: bool
) -> Iterator:
    """With `lists_links`, a link to a directory is among the directories, entered or not."""
    paths = _paths()
    pending: list = [top]
    while pending:
        if isinstance(top := pending.pop(), tuple):
            yield top
            continue
        directories: list[str] = []
        files: list[str] = []
        try:
            for entry in scandir(top):
                (directories if entry._is_searchable(lists_links) else files).append(entry.name)
        except OSError as failure:
            if on_error is not None:
                on_error(failure)
            continue
        if top_down:
            yield top, directories, files
        else:
            pending.append((top, directories, files))
        inside = [paths.join(top, directory) for directory in reversed(directories)]
        pending += [path for path in inside if enters_links or not paths.islink(path)]


# Changing files


def mkdir(path: Any, mode: int = 0o777) -> None:
    _files.create_directory(fspath(path), mode)


def _parent(path: Any) -> str:
    parent, last = _paths().split(path)
    return parent if last else _paths().dirname(parent)


def makedirs(name: Any, mode: int = 0o777, exist_ok: bool = False) -> None:
    parent = _parent(name)
    if parent not in ("", fspath(name)) and not _paths().exists(parent):
        try:
            makedirs(parent, exist_ok=exist_ok)
        except FileExistsError:
            pass
        if _paths().basename(name) == ".":
            return
    try:
        mkdir(name, mode)
    except OSError:
        if not (exist_ok and _paths().isdir(name)):
            raise


def remove(path: Any) -> None:
    import _handles

    path = fspath(path)
    if _stat.S_ISDIR(lstat(path).st_mode):
        raise OSError(_errno.EISDIR, "Is a directory", path)
    handles = _handles.before_removal(path)
    _files.remove(path)
    _handles.detach(handles)


unlink = remove


def rmdir(path: Any) -> None:
    if not _stat.S_ISDIR(lstat(path).st_mode):
        raise OSError(_errno.ENOTDIR, "Not a directory", fspath(path))
    _files.remove(fspath(path))


def removedirs(name: Any) -> None:
    rmdir(name)
    try:
        while name := _parent(name):
            rmdir(name)
    except OSError:
        pass


def _about_both(failure: OSError, first: str, second: str) -> OSError:
    if failure.errno is None:
        return failure
    return OSError(failure.errno, failure.strerror, first, None, second)


def replace(src: Any, dst: Any) -> None:
    import _handles

    src, dst = fspath(src), fspath(dst)
    source, target = _handles.location(src), _handles.location(dst)
    try:
        lstat(src)
        if source == target:
            return
        if target.startswith(source + sep):
            raise OSError(_errno.EINVAL, "Invalid argument")
        handles = _handles.before_removal(dst)
        _files.rename(src, dst)
    except OSError as failure:
        raise _about_both(failure, src, dst) from None
    _handles.detach(handles)
    _handles.follow(source, target)


def rename(src: Any, dst: Any) -> None:
    paths = _paths()
    if name == "nt" and paths.lexists(dst) and not paths.samefile(src, dst):
        raise OSError(_errno.EEXIST, "File exists", fspath(src), None, fspath(dst))
    replace(src, dst)


def symlink(src: Any, dst: Any, target_is_directory: bool = False) -> None:
    try:
        _files.create_link(fspath(dst), fspath(src))
    except OSError as failure:
        raise _about_both(failure, fspath(src), fspath(dst)) from None


def chmod(path: Any, mode: int) -> None:
    _files.set_mode(fspath(path), mode)


def utime(path: Any, times: tuple | None = None, *, ns: tuple | None = None) -> None:
    if ns is None:
        import time

        seconds = times or (time.time(),) * 2
        ns = tuple([int(it // 1) * 10**9 + int(it % 1 * 1e9) for it in seconds])
    _files.set_times(fspath(path), *ns)


def truncate(path: Any, length: int) -> None:
    _files.set_length(fspath(path), length)


# Descriptors


def _described(fd: int) -> Any:
    if fd not in _descriptors:
        raise OSError(_errno.EBADF, "Bad file descriptor: only those of tempfile.mkstemp are open")
    return _descriptors[fd]


def fdopen(fd: int, *args: Any, **options: Any) -> Any:
    return open(fd, *args, **options)


def write(fd: int, data: bytes) -> int:
    return _described(fd).write(data)


def close(fd: int) -> None:
    _described(fd).close()
    del _descriptors[fd]


def __getattr__(name: str) -> Any:
    if name.startswith(("exec", "spawn")) or name in ("fork", "getpid", "kill", "popen", "system"):
        import _absent

        return _absent.StandIn(f"os.{name}", _absent.PROCESSES)
    raise AttributeError(f"module 'os' has no attribute {name!r}")
