"""`transformers.logging`: how much the package says on standard error."""

from __future__ import annotations

import sys

DEBUG, INFO, WARNING, ERROR, CRITICAL = 10, 20, 30, 40, 50

_verbosity = WARNING


class _Logger:
    def log(self, level: int, message: str) -> None:
        if level >= _verbosity:
            print(f"transformers: {message}", file=sys.stderr)

    def info(self, message: str) -> None:
        self.log(INFO, message)

    def warning(self, message: str) -> None:
        self.log(WARNING, message)

    def error(self, message: str) -> None:
        self.log(ERROR, message)


def get_logger(name: str | None = None) -> _Logger:
    return _Logger()


def get_verbosity() -> int:
    return _verbosity


def set_verbosity(verbosity: int) -> None:
    global _verbosity
    _verbosity = verbosity


def set_verbosity_info() -> None:
    set_verbosity(INFO)


def set_verbosity_warning() -> None:
    set_verbosity(WARNING)


def set_verbosity_error() -> None:
    set_verbosity(ERROR)


def disable_progress_bar() -> None:
    """Only a download shows one, and that is the host's."""
