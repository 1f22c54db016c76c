"""`glob`. The names in each directory come sorted."""

import fnmatch
import os
from collections.abc import Iterator
from typing import Any


def has_magic(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def escape(pathname: Any) -> str:
    drive, rest = os.path.splitdrive(pathname)
    return drive + "".join([f"[{it}]" if it in "*?[" else it for it in rest])


class _Search:
    """The paths that it gives are relative to `root`, unless the pattern is absolute."""

    def __init__(self, root: str, recursive: bool, include_hidden: bool) -> None:
        self.root, self.recursive, self.include_hidden = root, recursive, include_hidden

    def matches(self, pattern: str, only_directories: bool = False) -> Iterator[str]:
        directory, last = os.path.split(pattern)
        if not has_magic(pattern) or directory == pattern:
            yield from [pattern] * self.exists(pattern)
            return
        is_pattern = has_magic(os.path.splitdrive(directory)[1])
        for found in self.matches(directory, True) if is_pattern else [directory]:
            if self.recursive and last == "**":
                yield from [os.path.join(found, "")] * os.path.isdir(self.real(found))
                yield from self.below(found, only_directories)
            elif has_magic(last):
                names = self.names(found, only_directories, last.startswith("."))
                yield from [os.path.join(found, name) for name in fnmatch.filter(names, last)]
            elif self.exists(path := os.path.join(found, last)):
                yield path

    def real(self, path: str) -> str:
        return os.path.join(self.root, path) or "."

    def exists(self, path: str) -> bool:
        is_there = os.path.lexists if os.path.basename(path) else os.path.isdir
        return is_there(self.real(path))

    def names(self, directory: str, only_directories: bool, asks_hidden: bool = False) -> list[str]:
        try:
            entries = os.scandir(self.real(directory))
        except OSError:
            return []
        names = [it.name for it in entries if not only_directories or it._is_searchable()]
        return [name for name in names if self.include_hidden or asks_hidden or name[0] != "."]

    def below(self, directory: str, only_directories: bool) -> Iterator[str]:
        """Unlike `pathlib`'s `**`, this one goes through links, as CPython's does."""
        for name in self.names(directory, only_directories):
            yield (path := os.path.join(directory, name))
            yield from self.below(path, only_directories)


def iglob(
    pathname: Any, *, root_dir: Any = None, recursive: bool = False, include_hidden: bool = False
) -> Iterator[str]:
    search = _Search(os.fspath(root_dir or ""), recursive, include_hidden)
    return filter(None, search.matches(os.fspath(pathname)))


def glob(pathname: Any, **options: Any) -> list[str]:
    return list(iglob(pathname, **options))
