"""`io`. A file is read whole when it is opened, and each write goes straight to the host."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

import _files


class UnsupportedOperation(OSError):
    pass


class _Stream:
    """Text or bytes in memory, with a position."""

    closed = False
    # The contents with "\n" at the end of every line, if some end otherwise.
    _lines: str | None = None

    def __init__(self, contents: Any) -> None:
        self._contents = contents
        self._position = 0
        # What has been written past the end, and is not joined to it until it is needed.
        self._appended: list = []

    def _check(self, action: str) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file.")

    def read(self, size: int | None = -1) -> Any:
        self._check("read")
        end = None if size is None or size < 0 else self._position + size
        part = self._contents[self._position : end]
        self._position += len(part)
        return part

    def readline(self) -> Any:
        contents: Any = self._lines or self._contents
        start = self._position
        end = contents.find("\n" if isinstance(contents, str) else b"\n", start)
        return self.read(None if end < 0 else end + 1 - start)

    def readlines(self) -> list:
        return list(self)

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    def write(self, data: Any) -> int:
        self._check("writ")
        data = bytes(data) if isinstance(data, bytearray) else data
        start, end = self._position, self._position + len(data)
        if start < len(self._contents):
            self._contents = self._contents[:start] + data + self._contents[end:]
        else:
            # Adding it to nothing checks its type.
            self._appended.append(self._contents[:0] + data)
        self._position = end
        return len(data)

    def writelines(self, lines: Iterable) -> None:
        for line in lines:
            self.write(line)

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        length = len(self.getvalue())
        position = offset + (0, self._position, length)[whence]
        if not 0 <= position <= length:
            raise ValueError(f"cannot seek to {position}, which is outside the contents")
        self._position = position
        return position

    def getvalue(self) -> Any:
        if self._appended:
            self._contents += self._contents[:0].join(self._appended)
            self._appended.clear()
        return self._contents

    def flush(self) -> None:
        pass

    def close(self) -> None:
        self.closed = True

    def __enter__(self) -> _Stream:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()


class StringIO(_Stream):
    def __init__(self, initial_value: str = "") -> None:
        super().__init__(initial_value)


class BytesIO(_Stream):
    def __init__(self, initial_bytes: bytes = b"") -> None:
        super().__init__(bytes(initial_bytes))


class _File(_Stream):
    def __init__(self, name: str, mode: str, codec: tuple | None, newline: str | None) -> None:
        self.name, self.mode, self._codec, self._newline = name, mode, codec, newline
        contents = _files.read(name) if "r" in mode else b""
        if codec:
            contents = contents.decode(*codec)
            if newline is None:
                contents = contents.replace("\r\n", "\n").replace("\r", "\n")
            elif not newline:
                self._lines = contents.replace("\r\n", " \n").replace("\r", "\n")
        super().__init__(contents)
        if "a" in mode:
            self._position = os.path.getsize(name)

    def _check(self, action: str) -> None:
        super()._check(action)
        if (action == "read") != ("r" in self.mode):
            raise UnsupportedOperation(f"not {action}able")

    def seek(self, offset: int, whence: int = 0) -> int:
        if "r" not in self.mode:
            raise UnsupportedOperation("a file that is being written cannot seek in Lockstep")
        return super().seek(offset, whence)

    def write(self, data: Any) -> int:
        self._check("writ")
        encoded = bytes(data) if isinstance(data, bytearray) else data
        if self._codec:
            encoded = str.replace(data, "\n", self._newline or "\n").encode(*self._codec)
            # A byte-order mark is written only once.
            self._codec = (self._codec[0].removesuffix("-sig"), self._codec[1])
        _files.append(self.name, encoded)
        self._position += len(encoded)
        return len(data)


def open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> _File:
    name, action = os.fspath(file), mode.replace("b", "").replace("t", "")
    # Scripts ask for `w+` and `a+` to write, far more often than to read back.
    action = action[0] if action in ("w+", "a+", "x+") else action
    if action not in ("r", "w", "a", "x"):
        raise ValueError(f"a file's mode must be r, w, a or x, perhaps with b or t, not {mode!r}")
    if action == "x" and os.path.exists(name):
        raise FileExistsError(17, "File exists", name)
    if action != "r":
        (_files.append if action == "a" else _files.write)(name, b"")
    return _File(name, mode, None if "b" in mode else (encoding or "utf-8", errors), newline)
