"""`io`. A file is read whole, and each write goes straight to the host."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

import _files
from _handles import Handle

SEEK_SET, SEEK_CUR, SEEK_END = range(3)


class UnsupportedOperation(OSError, ValueError):
    pass


class IOBase:
    closed = False

    def _check(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file.")

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def readlines(self) -> list:
        return list(self)

    def __iter__(self) -> Iterator:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    def writelines(self, lines: Iterable) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        self.closed = True

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()


class _Memory(IOBase):
    """Text or bytes in memory, with a position."""

    def __init__(self, contents: Any) -> None:
        self._contents = contents
        self._position = 0
        # What has been written past the end, and is not joined to it until it is needed.
        self._appended: list = []

    def read(self, size: int | None = -1) -> Any:
        self._check()
        end = None if size is None or size < 0 else self._position + size
        part = self._contents[self._position : end]
        self._position += len(part)
        return part

    def readline(self) -> Any:
        start = self._position
        end = self._contents.find("\n" if isinstance(self._contents, str) else b"\n", start)
        return self.read(None if end < 0 else end + 1 - start)

    def write(self, data: Any) -> int:
        self._check()
        data = bytes(data) if isinstance(data, bytearray) else data
        start, end = self._position, self._position + len(data)
        if start < len(self._contents):
            self._contents = self._contents[:start] + data + self._contents[end:]
        else:
            # Adding it to nothing checks its type.
            self._appended.append(self._contents[:0] + data)
        self._position = end
        return len(data)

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


class StringIO(_Memory):
    def __init__(self, initial_value: str = "") -> None:
        super().__init__(initial_value)


class BytesIO(_Memory):
    def __init__(self, initial_bytes: bytes = b"") -> None:
        super().__init__(bytes(initial_bytes))


class _BinaryFile(IOBase):
    def __init__(self, name: Any, mode: str, handle: Handle) -> None:
        self.name, self.mode, self._handle = name, mode, handle

    def __del__(self) -> None:
        self._handle.release()

    def close(self) -> None:
        self.closed = True
        self._handle.release()

    def readable(self) -> bool:
        return self._handle.is_readable

    def writable(self) -> bool:
        return "r" not in self.mode or "+" in self.mode

    def _contents(self) -> bytes:
        handle = self._handle
        if self.closed or not handle.is_readable:
            self._check()
            raise UnsupportedOperation("not readable")
        if handle.position >= handle.length:
            handle.refresh()
        return handle.contents()

    def _take(self, contents: bytes, end: int | None) -> bytes:
        start = self._handle.position
        part = contents if start == 0 and end is None else contents[start:end]
        self._handle.position += len(part)
        return part

    def read(self, size: int | None = -1) -> Any:
        end = None if size is None or size < 0 else self._handle.position + size
        return self._take(self._contents(), end)

    def readline(self) -> Any:
        contents = self._contents()
        return self._take(contents, contents.find(b"\n", self._handle.position) + 1 or None)

    def _check_writing(self) -> None:
        self._check()
        if not self.writable():
            raise UnsupportedOperation("not writable")

    def write(self, data: Any) -> int:
        self._check_writing()
        if not isinstance(data, (bytes, bytearray)):
            raise TypeError(f"a bytes-like object is required, not {type(data).__name__!r}")
        if "a" in self.mode:
            self._handle.position = self._handle.length
        self._handle.write(data if isinstance(data, bytes) else bytes(data))
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        self._check_writing()
        self._handle.truncate(self.tell() if size is None else size)
        return self._handle.length

    def tell(self) -> int:
        return self._handle.position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._check()
        self._handle.refresh()
        position = offset + (0, self.tell(), self._handle.length)[whence]
        if position < 0:
            raise OSError(22, "Invalid argument")
        self._handle.position = position
        return position


class _TextFile(_BinaryFile):
    """Its position is in bytes. Every encoding here spells a line's end as ASCII does."""

    def __init__(self, name: Any, mode: str, handle: Handle, *codec: Any) -> None:
        super().__init__(name, mode, handle)
        encoding, errors, self._newline = codec
        self.encoding, self.errors = encoding or "utf-8", errors or "strict"
        # A byte-order mark belongs only at the start.
        self._later_encoding = "utf-8" if self.encoding.lower().endswith("sig") else self.encoding
        self._searched = self._lines = b""

    def _codec(self) -> tuple[str, str]:
        return self._later_encoding if self._handle.position else self.encoding, self.errors

    def _text(self, contents: bytes, end: int | None) -> str:
        codec = self._codec()
        text = self._take(contents, end).decode(*codec)
        if self._newline is None and "\r" in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
        return text

    def read(self, size: int | None = -1) -> Any:
        contents, text = self._contents(), ""
        if size is None or size < 0:
            return self._text(contents, None)
        is_utf8 = "8" in self.encoding[:5]
        while len(text) < size and self.tell() < len(contents):
            end = self.tell() + size - len(text)
            while is_utf8 and end < len(contents) and contents[end] >> 6 == 2:
                end += 1
            end += self._newline is None and contents[end - 1 : end + 1] == b"\r\n"
            text += self._text(contents, end)
        return text

    def readline(self) -> Any:
        contents = self._contents()
        if contents is not self._searched:
            self._searched = self._lines = contents
            if not self._newline and contents.find(b"\r") >= 0:
                # The same length, with "\n" at the end of every line.
                lines = contents.decode("latin-1").replace("\r\n", " \n").replace("\r", "\n")
                self._lines = lines.encode("latin-1")
        ending = self._newline.encode() if self._newline else b"\n"
        end = self._lines.find(ending, self._handle.position)
        return self._text(contents, None if end < 0 else end + len(ending))

    def write(self, data: Any) -> int:
        if not isinstance(data, str):
            raise TypeError(f"write() argument must be str, not {type(data).__name__}")
        super().write(data.replace("\n", self._newline or "\n").encode(*self._codec()))
        return len(data)


def _action(mode: str, encoding: str | None) -> str:
    """`r`, `w`, `a` or `x`. What is wrong is refused here, before a file has been emptied."""
    action = mode.strip("bt+")
    if action not in ("r", "w", "a", "x") or len(set(mode)) < len(mode) or {*"bt"} <= {*mode}:
        raise ValueError(f"invalid mode: {mode!r}")
    if "b" in mode and encoding is not None:
        raise ValueError("binary mode doesn't take an encoding argument")
    "".encode(encoding or "utf-8")
    return action


def _wrap(name: Any, mode: str, handle: Handle, *codec: Any) -> _BinaryFile:
    """`codec` is the encoding, the handling of errors and the newline."""
    return _BinaryFile(name, mode, handle) if "b" in mode else _TextFile(name, mode, handle, *codec)


def open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> _BinaryFile:
    action, is_readable = _action(mode, encoding), "r" in mode or "+" in mode
    if isinstance(file, int):
        owner = os._described(file)
        del os._descriptors[file]
        handle, owner._handle = owner._handle, Handle(None, False)
        return _wrap(file, mode, handle, encoding, errors, newline)
    path = os.fspath(file)
    if action == "x":
        _files.create_file(path, 0o666)
    elif action != "r":
        (_files.append if action == "a" else _files.write)(path, b"")
    handle = Handle(path, is_readable, os.stat(path).st_size if action == "a" else 0)
    handle.position = handle.length
    opened = _wrap(path, mode, handle, encoding, errors, newline)
    if action == "r":
        handle.contents()
    return opened
