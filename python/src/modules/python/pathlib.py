"""`pathlib`."""

from __future__ import annotations

import errno
import ntpath
import os
import posixpath
import stat as modes
from collections.abc import Callable, Iterator
from functools import total_ordering
from typing import Any

_IS_WINDOWS = os.name == "nt"


@total_ordering
class PurePath:
    _rules: Any = ntpath if _IS_WINDOWS else posixpath

    def __new__(cls, *segments: Any, **options: Any) -> Any:
        return object.__new__(_FOR_THIS_SYSTEM.get(cls, cls))

    def __init__(self, *segments: Any) -> None:
        rules, sep = self._rules, self._rules.sep
        texts = [it.as_posix() if isinstance(it, PurePath) else it for it in segments]
        drive, root, rest = rules.splitroot(rules.join("", *texts).replace("/", sep))
        # A share always has a root, but a device such as \\.\NUL has none.
        pieces = drive.split(sep)
        is_share = len(pieces) == 6 or (len(pieces) == 4 and pieces[2] not in "?.")
        self._drive, self._root = drive, sep if is_share and pieces[-1] else root
        self._names = [name for name in rest.split(sep) if name not in ("", ".")]

    def with_segments(self, *segments: Any) -> Any:
        return type(self)(*segments)

    def _spell(self, anchor: str, names: list[str]) -> str:
        looks_like_a_drive = not anchor and names and self._rules.splitdrive(names[0])[0]
        return anchor + self._rules.sep.join([".", *names] if looks_like_a_drive else names)

    def _with_names(self, names: list[str]) -> Any:
        return self.with_segments(self._spell(self.anchor, names))

    def __str__(self) -> str:
        return self._spell(self._drive + self._root, self._names) or "."

    def __fspath__(self) -> str:
        return str(self)

    def as_posix(self) -> str:
        return str(self).replace(self._rules.sep, "/")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.as_posix()!r})"

    def __reduce__(self) -> tuple:
        return type(self), self.parts

    def _key(self) -> list[str]:
        return self._rules.normcase(str(self)).split(self._rules.sep)

    def _is_comparable(self, other: object) -> bool:
        return isinstance(other, PurePath) and other._rules.sep == self._rules.sep

    def __eq__(self, other: Any) -> bool:
        return self._key() == other._key() if self._is_comparable(other) else NotImplemented

    def __lt__(self, other: Any) -> bool:
        return self._key() < other._key() if self._is_comparable(other) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._key()))

    def joinpath(self, *segments: Any) -> Any:
        return self.with_segments(self, *segments)

    def __truediv__(self, other: Any) -> Any:
        return self.joinpath(other) if isinstance(other, (str, os.PathLike)) else NotImplemented

    def __rtruediv__(self, other: Any) -> Any:
        return self.with_segments(other, self)

    drive = property(lambda self: self._drive)
    root = property(lambda self: self._root)

    @property
    def anchor(self) -> str:
        return self._drive + self._root

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.anchor, *self._names) if self.anchor else tuple(self._names)

    @property
    def name(self) -> str:
        return self._names[-1] if self._names else ""

    @property
    def suffix(self) -> str:
        before, dot, after = self.name.rpartition(".")
        return dot + after if before and after else ""

    @property
    def suffixes(self) -> list[str]:
        pieces = [] if self.name.endswith(".") else self.name.lstrip(".").split(".")
        return ["." + piece for piece in pieces[1:]]

    @property
    def stem(self) -> str:
        return self.name.removesuffix(self.suffix)

    @property
    def parent(self) -> Any:
        return self._with_names(self._names[:-1])

    @property
    def parents(self) -> tuple:
        lengths = reversed(range(len(self._names)))
        return tuple([self._with_names(self._names[:length]) for length in lengths])

    def with_name(self, name: str) -> Any:
        if not self.name:
            raise ValueError(f"{self!r} has an empty name")
        if name in ("", ".") or "/" in name or self._rules.sep in name:
            raise ValueError(f"Invalid name {name!r}")
        return self._with_names([*self._names[:-1], name])

    def with_stem(self, stem: str) -> Any:
        return self.with_name(stem + self.suffix)

    def with_suffix(self, suffix: str) -> Any:
        if suffix[:1] not in "." or suffix == "." or "/" in suffix or self._rules.sep in suffix:
            raise ValueError(f"Invalid suffix {suffix!r}")
        return self.with_name(self.stem + suffix)

    def is_absolute(self) -> bool:
        return bool(self._root and (self._drive or self._rules.sep == "/"))

    def is_relative_to(self, other: Any) -> bool:
        other = self.with_segments(other)
        return other == self._with_names(self._names[: len(other._names)])

    def relative_to(self, other: Any, *, walk_up: bool = False) -> Any:
        start = other = self.with_segments(other)
        while not self.is_relative_to(start):
            if not walk_up:
                raise ValueError(f"{str(self)!r} is not in the subpath of {str(other)!r}")
            if start.name == "..":
                raise ValueError(f"'..' segment in {str(other)!r} cannot be walked")
            if not start.name:
                raise ValueError(f"{str(self)!r} and {str(other)!r} have different anchors")
            start = start.parent
        ups = [".."] * (len(other._names) - len(start._names))
        return self.with_segments(*ups, *self._names[len(start._names) :])

    def _matcher(self, pattern: str, case_sensitive: bool | None) -> Callable:
        from fnmatch import fnmatchcase

        is_exact = self._rules.sep == "/" if case_sensitive is None else case_sensitive
        fold: Callable = str if is_exact else str.lower
        return lambda name: fnmatchcase(fold(name), fold(pattern))

    def match(self, path_pattern: Any, *, case_sensitive: bool | None = None) -> bool:
        pattern = self.with_segments(path_pattern)
        if not pattern.parts:
            raise ValueError("empty pattern")
        wanted, parts = (str(it).split(self._rules.sep) for it in (pattern, self))
        parts = parts if pattern.anchor else parts[-len(wanted) :]
        return len(parts) == len(wanted) * bool(self.parts) and all(
            self._matcher(it, case_sensitive)(part) if part else not it
            for it, part in zip(wanted, parts)
        )


class PurePosixPath(PurePath):
    _rules = posixpath


class PureWindowsPath(PurePath):
    _rules = ntpath


class Path(PurePath):
    def __new__(cls, *segments: Any, **options: Any) -> Any:
        if cls._rules.sep != os.sep:
            raise NotImplementedError(f"cannot instantiate {cls.__name__!r} on your system")
        return super().__new__(cls)

    @classmethod
    def cwd(cls) -> Path:
        return cls(os.getcwd())

    @classmethod
    def home(cls) -> Path:
        return cls("~").expanduser()

    def expanduser(self) -> Path:
        return self.with_segments(os.path.expanduser(self))

    def absolute(self) -> Path:
        is_elsewhere = self._drive.lower() not in ("", self.cwd()._drive.lower())
        return self.with_segments(self._drive + os.sep if is_elsewhere else os.getcwd(), self)

    def resolve(self, strict: bool = False) -> Path:
        try:
            os.stat(self)
        except OSError as error:
            if error.errno == errno.ELOOP:
                raise RuntimeError(f"Symlink loop from {str(self.absolute())!r}") from None
        return self.with_segments(os.path.realpath(self, strict=strict))

    stat, lstat, chmod, rmdir, open = os.stat, os.lstat, os.chmod, os.rmdir, open

    def _mode(self, follow_symlinks: bool) -> int:
        """0 if nothing is there. Being forbidden to look is an error."""
        try:
            return os.stat(self, follow_symlinks=follow_symlinks).st_mode
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                raise
        except ValueError:
            pass
        return 0

    def exists(self, *, follow_symlinks: bool = True) -> bool:
        return self._mode(follow_symlinks) != 0

    def is_file(self) -> bool:
        return modes.S_ISREG(self._mode(True))

    def is_dir(self) -> bool:
        return modes.S_ISDIR(self._mode(True))

    def is_symlink(self) -> bool:
        return modes.S_ISLNK(self._mode(False))

    def samefile(self, other_path: Any) -> bool:
        return os.path.samefile(self, other_path)

    def readlink(self) -> Path:
        return self.with_segments(os.readlink(self))

    def symlink_to(self, target: Any, target_is_directory: bool = False) -> None:
        os.symlink(target, self)

    def mkdir(self, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
        try:
            os.mkdir(self, mode)
        except FileNotFoundError:
            if not (parents and self._names):
                raise
            self.parent.mkdir(parents=True, exist_ok=True)
            self.mkdir(mode, exist_ok=exist_ok)
        except OSError:
            if not (exist_ok and self.is_dir()):
                raise

    def touch(self, mode: int = 0o666, exist_ok: bool = True) -> None:
        if not (exist_ok and self.exists(follow_symlinks=False)):
            os._files.create_file(str(self), mode)
        elif not self.exists():
            self.write_bytes(b"")
        else:
            os.utime(self)

    def unlink(self, missing_ok: bool = False) -> None:
        try:
            os.remove(self)
        except FileNotFoundError:
            if not missing_ok:
                raise

    def rename(self, target: Any) -> Path:
        os.rename(self, target)
        return self.with_segments(target)

    def replace(self, target: Any) -> Path:
        os.replace(self, target)
        return self.with_segments(target)

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> str:
        return open(self, encoding=encoding, errors=errors).read()

    def read_bytes(self) -> bytes:
        return open(self, "rb").read()

    def write_text(
        self,
        data: str,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
    ) -> int:
        if not isinstance(data, str):
            raise TypeError(f"data must be str, not {type(data).__name__}")
        return open(self, "w", -1, encoding, errors, newline).write(data)

    def write_bytes(self, data: bytes) -> int:
        if not isinstance(data, (bytes, bytearray)):
            raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}")
        return open(self, "wb").write(data)

    def iterdir(self) -> Iterator[Path]:
        for name in os.listdir(self):
            yield self._with_names([*self._names, name])

    def walk(
        self, top_down: bool = True, on_error: Callable | None = None, follow_symlinks: bool = False
    ) -> Iterator:
        found = os._walk(str(self), top_down, on_error, follow_symlinks, follow_symlinks)
        return ((self.with_segments(path), *names) for path, *names in found)

    def glob(self, pattern: Any, *, case_sensitive: bool | None = None) -> Iterator[Path]:
        pattern = os.fspath(pattern)
        parsed = self.with_segments(pattern)
        if parsed.anchor:
            raise NotImplementedError("Non-relative patterns are unsupported")
        if not (parts := parsed._names):
            raise ValueError(f"Unacceptable pattern: {pattern!r}")
        if any("**" in part and part != "**" for part in parts):
            raise ValueError("Invalid pattern: '**' can only be an entire path component")
        parts += [""] * pattern.endswith(("/", os.sep))
        seen = set()
        for path in self._select(parts, case_sensitive) if self.is_dir() else ():
            if path not in seen:
                seen.add(path)
                yield path

    def rglob(self, pattern: Any, *, case_sensitive: bool | None = None) -> Iterator[Path]:
        return self.glob(os.path.join("**", pattern), case_sensitive=case_sensitive)

    def _select(self, parts: list[str], case_sensitive: bool | None) -> Iterator[Path]:
        """`**` never goes through a link. Any other part of a pattern does."""
        if parts in ([], [""]):
            yield self
            return
        part, *rest = parts
        found: Any = [self / part]
        if part == "**":
            found = self._directories()
        elif part != "..":
            matches = self._matcher(part, case_sensitive)
            try:
                entries = [entry for entry in os.scandir(self) if matches(entry.name)]
            except OSError:
                return
            names = [entry.name for entry in entries if not rest or entry._is_searchable()]
            found = [self._with_names([*self._names, name]) for name in names]
        for path in found:
            yield from path._select(rest, case_sensitive)

    def _directories(self) -> Iterator[Path]:
        yield self
        for path, names, _ in self.walk():
            yield from [path / name for name in names]


class PosixPath(Path, PurePosixPath):
    pass


class WindowsPath(Path, PureWindowsPath):
    pass


_FOR_THIS_SYSTEM: dict[type, type] = {
    PurePath: PureWindowsPath if _IS_WINDOWS else PurePosixPath,
    Path: WindowsPath if _IS_WINDOWS else PosixPath,
}
