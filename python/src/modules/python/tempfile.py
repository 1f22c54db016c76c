"""`tempfile`. What it makes has a name that cannot be guessed, and is for its owner alone."""

import io
import itertools
import os
import shutil
from collections.abc import Callable
from typing import Any

import _files
from _handles import Handle

tempdir: str | None = None

_numbers = itertools.count()
_descriptors = itertools.count(3)


def gettempprefix() -> str:
    return "tmp"


def gettempdir() -> str:
    places = [os.getenv(name, "") for name in ("TMPDIR", "TEMP", "TMP")]
    places += ["/tmp", "/var/tmp"] if os.name == "posix" else []
    return tempdir or os.path.abspath(next(filter(os.path.isdir, places), "."))


def _create(create: Callable, mode: int, suffix: str | None, prefix: str | None, dir: Any) -> str:
    start = os.path.join(os.path.abspath(gettempdir() if dir is None else dir), "")
    while True:
        middle = _files.temporary_name() or f"{next(_numbers):08}"
        path = start + ("tmp" if prefix is None else prefix) + middle + (suffix or "")
        try:
            create(path, mode)
        except FileExistsError:
            continue
        return path


def mkdtemp(suffix: str | None = None, prefix: str | None = None, dir: Any = None) -> str:
    return _create(_files.create_directory, 0o700, suffix, prefix, dir)


def mkstemp(
    suffix: str | None = None, prefix: str | None = None, dir: Any = None, text: bool = False
) -> tuple[int, str]:
    path, number = _create(_files.create_file, 0o600, suffix, prefix, dir), next(_descriptors)
    os._descriptors[number] = open(path, "r+b")
    return number, path


def TemporaryFile(
    mode: str = "w+b",
    buffering: int = -1,
    encoding: str | None = None,
    newline: str | None = None,
    suffix: str | None = None,
    prefix: str | None = None,
    dir: Any = None,
    *,
    errors: str | None = None,
) -> Any:
    """It has no name, and so can stay in memory."""
    io._action(mode, encoding)
    return io._wrap(None, mode, Handle(None, "+" in mode), encoding, errors, newline)


class NamedTemporaryFile:
    _is_to_be_deleted = False

    def __init__(
        self,
        mode: str = "w+b",
        buffering: int = -1,
        encoding: str | None = None,
        newline: str | None = None,
        suffix: str | None = None,
        prefix: str | None = None,
        dir: Any = None,
        delete: bool = True,
        *,
        errors: str | None = None,
        delete_on_close: bool = True,
    ) -> None:
        io._action(mode, encoding)
        self.name = _create(_files.create_file, 0o600, suffix, prefix, dir)
        self.file = open(self.name, mode.replace("x", "w"), -1, encoding, errors, newline)
        self._is_to_be_deleted, self._delete_on_close = delete, delete_on_close

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)

    def __iter__(self) -> Any:
        yield from self.file

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.file.close()
        self.__del__()

    def close(self) -> None:
        self.file.close()
        if self._delete_on_close:
            self.__del__()

    def __del__(self) -> None:
        if self._is_to_be_deleted and os.path.lexists(self.name):
            os.remove(self.name)
        self._is_to_be_deleted = False


class TemporaryDirectory:
    _is_to_be_deleted = False

    def __init__(
        self,
        suffix: str | None = None,
        prefix: str | None = None,
        dir: Any = None,
        ignore_cleanup_errors: bool = False,
        *,
        delete: bool = True,
    ) -> None:
        self.name = mkdtemp(suffix, prefix, dir)
        self._is_to_be_deleted, self._ignores_errors = delete, ignore_cleanup_errors

    def __repr__(self) -> str:
        return f"<TemporaryDirectory {self.name!r}>"

    def __enter__(self) -> str:
        return self.name

    def __exit__(self, *exception: Any) -> None:
        self.__del__()

    def __del__(self) -> None:
        if self._is_to_be_deleted:
            self.cleanup()

    def cleanup(self) -> None:
        self._is_to_be_deleted = False
        if os.path.exists(self.name):
            try:
                shutil.rmtree(self.name)
            except PermissionError:
                self._unlock()
                shutil.rmtree(self.name, self._ignores_errors)
            except OSError:
                if not self._ignores_errors:
                    raise

    def _unlock(self) -> None:
        os.chmod(self.name, 0o700)
        for directory, inner, files in os.walk(self.name):
            for path in [os.path.join(directory, name) for name in inner + files]:
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
