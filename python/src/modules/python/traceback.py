"""`traceback`, for showing an exception that was caught."""

# ruff: noqa: F821  (reflection.rs defines the other globals, and annotations are never evaluated)

import sys


def format_exception(error: Any, value: Any = None, tb: Any = None) -> list[str]:
    error = error if value is None else value
    return ("NoneType: None\n" if error is None else _describe(error) + "\n").splitlines(True)


def format_exc() -> str:
    return "".join(format_exception(sys.exception()))


def print_exception(error: Any, value: Any = None, tb: Any = None, *, file: Any = None) -> None:
    print(*format_exception(error, value), sep="", end="", file=file or sys.stderr)


def print_exc(*, file: Any = None) -> None:
    print_exception(sys.exception(), file=file)
