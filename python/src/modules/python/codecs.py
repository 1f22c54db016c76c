"""`codecs`, for opening files."""

import io
from typing import Any


def open(
    filename: Any, mode: str = "r", encoding: str | None = None, errors: str = "strict"
) -> Any:
    if encoding is None:
        return io.open(filename, mode)  # noqa: UP020  (here `open` is this function)
    return io.open(filename, mode.replace("b", ""), -1, encoding, errors, "")  # noqa: UP020
