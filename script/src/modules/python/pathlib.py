"""`pathlib`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any


class Path:
    def __init__(self, *segments: Any) -> None:
        text = os.path.join("", *segments)
        self._root = "/" if text.startswith("/") else ""
        self._names = [name for name in text.split("/") if name not in ("", ".")]

    def __str__(self) -> str:
        return self._root + "/".join(self._names) or "."

    __fspath__ = as_posix = __str__

    def __repr__(self) -> str:
        return f"PosixPath({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Path) and self.parts == other.parts

    def __lt__(self, other: Path) -> bool:
        return self.parts < other.parts

    def __hash__(self) -> int:
        return hash(self.parts)

    def joinpath(self, *segments: Any) -> Path:
        return Path(self, *segments)

    __truediv__ = joinpath

    def __rtruediv__(self, other: Any) -> Path:
        return Path(other, self)

    @property
    def parts(self) -> tuple[str, ...]:
        return (*self._root, *self._names)

    @property
    def name(self) -> str:
        return self._names[-1] if self._names else ""

    @property
    def stem(self) -> str:
        return os.path.splitext(self.name)[0]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name)[1]

    @property
    def parent(self) -> Path:
        return Path(self._root, *self._names[:-1])

    @property
    def parents(self) -> tuple[Path, ...]:
        lengths = reversed(range(len(self._names)))
        return tuple(Path(self._root, *self._names[:length]) for length in lengths)

    def with_name(self, name: str) -> Path:
        return self.parent / name

    def with_suffix(self, suffix: str) -> Path:
        if suffix and not suffix.startswith("."):
            raise ValueError(f"Invalid suffix {suffix!r}")
        return self.with_name(self.stem + suffix)

    @classmethod
    def cwd(cls) -> Path:
        return cls(os.getcwd())

    @classmethod
    def home(cls) -> Path:
        return cls("~").expanduser()

    def expanduser(self) -> Path:
        return Path(os.path.expanduser(self))

    def absolute(self) -> Path:
        return Path.cwd() / self

    def resolve(self) -> Path:
        return Path(os.path.realpath(self))

    is_absolute = os.path.isabs
    exists = os.path.exists
    is_file = os.path.isfile
    is_dir = os.path.isdir
    rmdir = os.rmdir
    stat = os.stat
    open = open

    def mkdir(self, mode: int = 0o777, parents: bool = False, exist_ok: bool = False) -> None:
        if not (exist_ok and self.is_dir()):
            (os.makedirs if parents else os.mkdir)(self)

    def unlink(self, missing_ok: bool = False) -> None:
        if not missing_ok or self.exists():
            os.remove(self)

    def iterdir(self) -> Iterator[Path]:
        return (self / name for name in os.listdir(self))

    def glob(self, pattern: str) -> Iterator[Path]:
        import glob

        return map(Path, glob._expand(str(self), pattern.split("/"), True, True))

    def rglob(self, pattern: str) -> Iterator[Path]:
        return self.glob(f"**/{pattern}")

    def relative_to(self, other: Any) -> Path:
        start = Path(other).parts
        if self.parts[: len(start)] != start:
            raise ValueError(f"{str(self)!r} is not in the subpath of {str(other)!r}")
        return Path(*self.parts[len(start) :])

    def touch(self) -> None:
        open(self, "a").close()

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> str:
        return open(self, encoding=encoding, errors=errors).read()

    def read_bytes(self) -> bytes:
        return open(self, "rb").read()

    def write_text(self, text: str, encoding: str | None = None) -> int:
        return open(self, "w", encoding=encoding).write(text)

    def write_bytes(self, data: bytes) -> int:
        return open(self, "wb").write(data)


PosixPath = PurePath = Path
