"""`shutil`, for copying, moving and removing."""

import errno
import os
import stat
from collections.abc import Callable
from typing import Any

import _files


class Error(OSError):
    pass


class SameFileError(Error):
    pass


def copyfileobj(fsrc: Any, fdst: Any, length: int = 0) -> None:
    while part := fsrc.read(length or 1 << 20):
        fdst.write(part)


def _is_same(first: Any, second: Any) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def copyfile(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    if _is_same(src, dst):
        raise SameFileError(f"{src!r} and {dst!r} are the same file")
    if not follow_symlinks and os.path.islink(src):
        os.symlink(os.readlink(src), dst)
    else:
        _files.copy(os.fspath(src), os.fspath(dst))
    return dst


def _carry_over(src: Any, dst: Any, follow_symlinks: bool, with_times: bool) -> None:
    """A link keeps the times and mode that it has, and so does a file whose host has none."""
    if not follow_symlinks and os.path.islink(src) and os.path.islink(dst):
        return
    status = os.stat(src)
    try:
        if with_times and hasattr(status, "st_mtime"):
            os.utime(dst, ns=(status.st_atime_ns, status.st_mtime_ns))
        os.chmod(dst, stat.S_IMODE(status.st_mode))
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise


def copymode(src: Any, dst: Any, *, follow_symlinks: bool = True) -> None:
    _carry_over(src, dst, follow_symlinks, False)


def copystat(src: Any, dst: Any, *, follow_symlinks: bool = True) -> None:
    _carry_over(src, dst, follow_symlinks, True)


def _copy(src: Any, dst: Any, follow_symlinks: bool, with_times: bool) -> Any:
    dst = os.path.join(dst, os.path.basename(src)) if os.path.isdir(dst) else dst
    copyfile(src, dst, follow_symlinks=follow_symlinks)
    _carry_over(src, dst, follow_symlinks, with_times)
    return dst


def copy(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    return _copy(src, dst, follow_symlinks, False)


def copy2(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
    return _copy(src, dst, follow_symlinks, True)


def ignore_patterns(*patterns: str) -> Callable:
    import fnmatch

    return lambda path, names: {name for it in patterns for name in fnmatch.filter(names, it)}


def copytree(
    src: Any,
    dst: Any,
    symlinks: bool = False,
    ignore: Callable | None = None,
    copy_function: Callable = copy2,
    ignore_dangling_symlinks: bool = False,
    dirs_exist_ok: bool = False,
) -> Any:
    """What fails is passed over, and all of it is raised together at the end."""
    failures = []

    def copy_directory(source: str, target: str) -> None:
        names = os.listdir(source)
        ignored = () if ignore is None else ignore(source, names.copy())
        os.makedirs(target, exist_ok=dirs_exist_ok)
        for name in [name for name in names if name not in ignored]:
            attempt(copy_entry, os.path.join(source, name), os.path.join(target, name))
        attempt(copystat, source, target)

    def copy_entry(source: str, target: str) -> None:
        if symlinks and os.path.islink(source):
            os.symlink(os.readlink(source), target)
        elif os.path.isdir(source):
            copy_directory(source, target)
        elif os.path.exists(source) or not ignore_dangling_symlinks:
            copy_function(source, target)

    def attempt(action: Callable, source: str, target: str) -> None:
        try:
            action(source, target)
        except OSError as error:
            failures.append((source, target, str(error)))

    copy_directory(os.fspath(src), os.fspath(dst))
    if failures:
        raise Error(failures)
    return dst


def rmtree(
    path: Any,
    ignore_errors: bool = False,
    onerror: Callable | None = None,
    *,
    onexc: Callable | None = None,
) -> None:
    def attempt(action: Callable, path: Any) -> Any:
        try:
            return action(path)
        except OSError as error:
            if ignore_errors:
                return None
            if onexc is not None:
                onexc(action, path, error)
            elif onerror is not None:
                onerror(action, path, (type(error), error, None))
            else:
                raise

    if attempt(_require_real_directory, path):
        pending = [(os.fspath(path), False)]
        while pending:
            directory, is_emptied = pending.pop()
            if is_emptied:
                attempt(os.rmdir, directory)
                continue
            pending.append((directory, True))
            for entry in attempt(os.scandir, directory) or ():
                if not entry._is_searchable(False):
                    attempt(os.unlink, entry.path)
                elif not _is_removed_at_once(entry.path):
                    pending.append((entry.path, False))


def _require_real_directory(path: Any) -> bool:
    os.listdir(path)
    if os.path.islink(path):
        raise OSError("Cannot call rmtree on a symbolic link")
    return True


def _is_removed_at_once(directory: str) -> bool:
    """An empty one is, and so is a link on a host that cannot tell it from a directory."""
    try:
        _files.remove(directory)
    except OSError:
        return False
    return True


def move(src: Any, dst: Any, copy_function: Callable = copy2) -> Any:
    target = dst
    if os.path.isdir(dst):
        if _is_same(src, dst) and not os.path.islink(src):
            os.rename(src, dst)
            return None
        target = os.path.join(dst, os.path.basename(os.fspath(src).rstrip("/" + os.sep)))
        if os.path.exists(target):
            raise Error(f"Destination path '{target}' already exists")
    try:
        os.rename(src, target)
    except OSError:
        _move_by_copying(src, target, copy_function)
    return target


def _move_by_copying(source: Any, target: Any, copy_function: Callable) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
    elif not os.path.isdir(source):
        copy_function(source, target)
    elif os.path.realpath(target).startswith(os.path.join(os.path.realpath(source), "")):
        raise Error(f"Cannot move a directory '{source}' into itself '{target}'.")
    else:
        copytree(source, target, True, copy_function=copy_function)
        return rmtree(source)
    os.unlink(source)
