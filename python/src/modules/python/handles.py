"""The bytes of open files.

A host knows files only by their paths. So a handle keeps a copy of what it reads, sends each write
to its path at once, and is told by `os` when that path is renamed or removed.
"""

from __future__ import annotations

import os
from typing import Any

import _files

# Those that still have a path, as the keys.
_attached: dict[Handle, None] = {}


class Handle:
    """With no path, it is a file that has no name and lives in memory."""

    def __init__(self, path: str | None, is_readable: bool, length: int = 0) -> None:
        self.path, self.is_readable, self.length = path, is_readable, length
        self.position = 0
        self._contents = b""
        # What has been written past the end, and is not joined to it until it is needed.
        self._appended: list[bytes] = []
        # What the file was like when the copy was taken, if one has been.
        self._stamp: Any = None
        self._is_resolved = False
        if path is not None:
            _attached[self] = None

    def release(self) -> None:
        _attached.pop(self, None)

    def contents(self) -> bytes:
        if self.path is not None and self._stamp is None:
            self._stamp = self._look()
            self._contents, self._appended = _files.read(self.path), []
            self.length = len(self._contents)
        if self._appended:
            self._contents, self._appended = b"".join([self._contents, *self._appended]), []
        return self._contents

    def refresh(self) -> None:
        """Takes notice of what others have written. A pipe is read only once."""
        try:
            stamp = self._stamp if self.path is None else self._look()
        except FileNotFoundError:
            return
        if stamp != self._stamp and stamp[0] is not None:
            self._stamp, self.length = None, stamp[0]

    def _look(self) -> tuple:
        mode, length, times, identity = _files.status(self.path, True)
        return length if os._stat.S_ISREG(mode) else None, times and times[1], identity

    def write(self, data: bytes) -> None:
        start, end = self.position, self.position + len(data)
        if self.path is not None and start == self.length:
            _files.append(self.path, data)
        elif self.path is not None:
            _files.write_at(self.path, start, data)
        if self._has_copy():
            if start == self.length:
                self._appended.append(data)
            else:
                old = self.contents()
                self._contents = old[:start] + bytes(max(start - len(old), 0)) + data + old[end:]
            self._stamp = self.path and self._look()
        self.position, self.length = end, max(end, self.length)

    def truncate(self, length: int) -> None:
        if self.path is None:
            self._contents = self.contents()[:length] + bytes(max(length - self.length, 0))
        else:
            _files.set_length(self.path, length)
        self._stamp, self.length = None, length

    def _has_copy(self) -> bool:
        return self.is_readable and (self.path is None or self._stamp is not None)

    def real_path(self) -> str:
        if not self._is_resolved:
            self.path, self._is_resolved = os.path.realpath(self.path or ""), True
        return self.path or ""


def location(path: str) -> str:
    """The real path of a name, which may itself be a link's."""
    directory, name = os.path.split(path.rstrip("/" + os.sep) or path)
    return os.path.normpath(os.path.join(os.path.realpath(directory), name))


def before_removal(path: str) -> list[Handle]:
    """The handles of the file at `path`, with copies of it taken, for `detach`."""
    name = os.path.basename(path)
    found = [it for it in list(_attached) if os.path.basename(it.real_path()) == name]
    found = [it for it in found if it.real_path() == location(path)]
    for handle in found:
        if handle.is_readable:
            handle.refresh()
            handle.contents()
    return found


def detach(handles: list[Handle]) -> None:
    for handle in handles:
        handle.path = None
        handle.release()


def follow(source: str, target: str) -> None:
    """Takes the locations of a rename, before which `before_removal` has resolved every path."""
    for handle in list(_attached):
        if (handle.real_path() + os.sep).startswith(source + os.sep):
            handle.path = target + handle.real_path()[len(source) :]
