"""The functions of `os.path`, by the rules of POSIX and by those of Windows.

`posixpath` and `ntpath` are the public members of one instance each.
"""

import os
import stat
from collections.abc import Callable, Iterable
from os import fspath
from typing import Any


class _Rules:
    curdir, pardir, extsep = ".", "..", "."
    sep: str
    altsep: str | None
    _separators: str
    _variable: str
    splitroot: Callable
    normcase: Callable
    join: Callable
    _home: Callable

    def members(self) -> dict:
        names = [name for name in dir(self) if name[0] != "_" and name != "members"]
        return {name: getattr(self, name) for name in names}

    def _unified(self, path: Any) -> str:
        return fspath(path).replace(self.altsep, self.sep) if self.altsep else fspath(path)

    def _names(self, path: str) -> list[str]:
        return [name for name in self._unified(path).split(self.sep) if name not in ("", ".")]

    # Spelling

    def splitdrive(self, path: Any) -> tuple[str, str]:
        drive, root, rest = self.splitroot(path)
        return drive, root + rest

    def split(self, path: Any) -> tuple[str, str]:
        drive, root, rest = self.splitroot(path)
        start = self._unified(rest).rfind(self.sep) + 1
        return drive + root + (rest[:start].rstrip(self._separators)), rest[start:]

    def dirname(self, path: Any) -> str:
        return self.split(path)[0]

    def basename(self, path: Any) -> str:
        return self.split(path)[1]

    def splitext(self, path: Any) -> tuple[str, str]:
        path = fspath(path)
        name = self._unified(path).rpartition(self.sep)[2]
        end = path.rindex(".") if "." in name.lstrip(".") else len(path)
        return path[:end], path[end:]

    def normpath(self, path: Any) -> str:
        drive, root, rest = self.splitroot(self._unified(path))
        names: list[str] = []
        for name in self._names(rest):
            if name == ".." and names and names[-1] != "..":
                names.pop()
            elif name != ".." or not root:
                names.append(name)
        return drive + root + self.sep.join(names) or "."

    def abspath(self, path: Any) -> str:
        drive, root, rest = self.splitroot(path if self.isabs(path) else self._from_here(path))
        return self.normpath(drive + (root or self.sep * drive.endswith(":")) + rest)

    def _from_here(self, path: Any) -> str:
        return self.join(os.getcwd(), path)

    def isabs(self, path: Any) -> bool:
        drive, root, _ = self.splitroot(self._unified(path))
        return bool(root) or drive.startswith(self.sep)

    def _shared(self, paths: list[list[str]]) -> int:
        """How many names all start with."""
        columns = [{self.normcase(name) for name in column} for column in zip(*paths)]
        return next((at for at, column in enumerate(columns) if len(column) > 1), len(columns))

    def relpath(self, path: Any, start: Any = None) -> str:
        if not fspath(path):
            raise ValueError("no path specified")
        drive, _, rest = self.splitroot(self.abspath(path))
        start_drive, _, start = self.splitroot(self.abspath(start or "."))
        if self.normcase(drive) != self.normcase(start_drive):
            raise ValueError(f"path is on mount {drive!r}, start on mount {start_drive!r}")
        wanted, here = self._names(rest), self._names(start)
        shared = self._shared([wanted, here])
        return self.sep.join([".."] * (len(here) - shared) + wanted[shared:]) or "."

    def commonpath(self, paths: Iterable) -> str:
        if not (parts := [self.splitroot(self._unified(path)) for path in paths]):
            raise ValueError("commonpath() arg is an empty sequence")
        if len({bool(root) for _, root, _ in parts}) > 1:
            raise ValueError("Can't mix absolute and relative paths")
        if len({self.normcase(drive) for drive, _, _ in parts}) > 1:
            raise ValueError("Paths don't have the same drive")
        names = [self._names(rest) for _, _, rest in parts]
        return parts[0][0] + parts[0][1][:1] + self.sep.join(names[0][: self._shared(names)])

    def commonprefix(self, paths: Any) -> Any:
        paths = [it if isinstance(it, (list, tuple)) else fspath(it) for it in paths] or [""]
        first, last = min(paths), max(paths)
        return first[: next((at for at, it in enumerate(first) if it != last[at]), None)]

    def expanduser(self, path: Any) -> str:
        path = fspath(path)
        first = self._unified(path).partition(self.sep)[0]
        home = self._home(first[1:]) if first.startswith("~") else None
        return path if home is None else home + path[len(first) :] or self.sep

    def expandvars(self, path: Any) -> str:
        import re

        def value(found: re.Match) -> str:
            return os.getenv(next(filter(None, found.groups()), ""), found[0])

        return re.sub(self._variable, value, fspath(path))

    # The files themselves

    def _mode(self, path: Any, follow_symlinks: bool = True) -> int:
        """0 if nothing can be found there."""
        try:
            return os._files.status(fspath(path), follow_symlinks)[0]
        except (OSError, ValueError):
            return 0

    def exists(self, path: Any) -> bool:
        return self._mode(path) != 0

    def lexists(self, path: Any) -> bool:
        return self._mode(path, False) != 0

    def isfile(self, path: Any) -> bool:
        return stat.S_ISREG(self._mode(path))

    def isdir(self, path: Any) -> bool:
        return stat.S_ISDIR(self._mode(path))

    def islink(self, path: Any) -> bool:
        return stat.S_ISLNK(self._mode(path, False))

    def getsize(self, path: Any) -> int:
        return os.stat(path).st_size

    def getatime(self, path: Any) -> float:
        return os.stat(path).st_atime

    def getmtime(self, path: Any) -> float:
        return os.stat(path).st_mtime

    def getctime(self, path: Any) -> float:
        return os.stat(path).st_ctime

    def samefile(self, first: Any, second: Any) -> bool:
        identities = [os._files.status(fspath(path), True)[3] for path in (first, second)]
        if None in identities:
            return self.normcase(self.realpath(first)) == self.normcase(self.realpath(second))
        return identities[0] == identities[1]

    def realpath(self, path: Any, *, strict: bool = False) -> str:
        if strict:
            os.stat(fspath(path) or ".")
        real = ""
        # Last first. A link's own path, in a list, marks the end of its target's names.
        pending: list = [self._from_here(path)]
        # Where each link led, or `None` while that is being found.
        ends: dict[str, str | None] = {}
        while pending:
            name = pending.pop()
            if isinstance(name, list):
                ends[name[0]] = real
            elif name == "..":
                real = self.dirname(real)
            elif name != self.basename(name):
                drive, root, rest = self.splitroot(self._unified(name))
                real = self.join(real, drive + root[:1]) if drive or root else real
                pending += reversed(self._names(rest))
            elif not self.islink(link := self.join(real, name)):
                real = real if name == "." else link
            elif link not in ends:
                ends[link] = None
                pending += [[link], os.readlink(link)]
            else:
                # A loop stays as it is written.
                real = ends[link] or link
        return self.normpath(real)


class Posix(_Rules):
    sep, altsep, pathsep, devnull = "/", None, ":", "/dev/null"
    _separators = "/"
    _variable = r"\$([A-Za-z0-9_]+)|\$\{([^}]*)\}"

    def normcase(self, path: Any) -> str:
        return fspath(path)

    def splitroot(self, path: Any) -> tuple[str, str, str]:
        """Exactly two slashes are a root of their own."""
        path = fspath(path)
        slashes = len(path[:3]) - len(path[:3].lstrip("/"))
        length = 1 if slashes == 3 else slashes
        return "", path[:length], path[length:]

    def split(self, path: Any) -> tuple[str, str]:
        directory, slash, name = fspath(path).rpartition("/")
        return directory.rstrip("/") or directory + slash, name

    def join(self, path: Any, *parts: Any) -> str:
        path = fspath(path)
        for part in parts:
            part = fspath(part)
            if not path or part.startswith("/"):
                path = part
            else:
                path += part if path.endswith("/") else "/" + part
        return path

    def _home(self, user: str) -> str | None:
        home = os.getenv("HOME") if user in ("", os.getenv("USER")) else None
        return home and home.rstrip("/")


class Windows(_Rules):
    sep, altsep, pathsep, devnull = "\\", "/", ";", "nul"
    _separators = "\\/"
    _variable = r"\$([A-Za-z0-9_-]+)|\$\{([^}]*)\}|%([^%]*)%"

    def normcase(self, path: Any) -> str:
        return self._unified(path).lower()

    def splitroot(self, path: Any) -> tuple[str, str, str]:
        path, text = fspath(path), self._unified(path)
        end = 2 if text[1:2] == ":" and text[0] != "\\" else 0
        if text.startswith("\\\\"):
            # \\server\share, \\?\C: or \\?\UNC\server\share
            count = 6 if text[:8].upper() == "\\\\?\\UNC\\" else 4
            end = len("\\".join(text.split("\\")[:count]))
        start = end + (text[end : end + 1] == "\\")
        return path[:end], path[end:start], path[start:]

    def join(self, path: Any, *parts: Any) -> str:
        drive, root, rest = self.splitroot(path)
        for part in parts:
            new_drive, new_root, new_rest = self.splitroot(part)
            if new_root or new_drive.lower() not in ("", drive.lower()):
                root, rest = new_root, new_rest
            else:
                rest += "\\" * (rest[-1:] not in self._separators) + new_rest
            drive = new_drive or drive
        is_bare_share = rest and not root and drive[-1:] not in ":\\/"
        return drive + ("\\" if is_bare_share else root) + rest

    def abspath(self, path: Any) -> str:
        """A root with no drive is on the current one."""
        return super().abspath(self._from_here(path))

    def _home(self, user: str) -> str | None:
        home = os.getenv("USERPROFILE")
        if home is None and "HOMEPATH" in os.environ:
            home = self.join(os.getenv("HOMEDRIVE", ""), os.environ["HOMEPATH"])
        if home is None or user in ("", os.getenv("USERNAME")):
            return home
        users, own = self.split(home)
        return self.join(users, user) if own == os.getenv("USERNAME") else None
