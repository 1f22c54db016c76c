"""The codes in an exported program's JSON, and the list of what it needs that is not here."""

from __future__ import annotations

import torch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A later minor version only adds to the schema, and what it adds is refused if it is used.
MAJOR = 8

DTYPES: dict[int, Any] = {
    1: torch.uint8,
    2: torch.int8,
    3: torch.int16,
    4: torch.int32,
    5: torch.int64,
    6: torch.float16,
    7: torch.float32,
    8: torch.float64,
    10: torch.complex64,
    11: torch.complex128,
    12: torch.bool,
    13: torch.bfloat16,
}
PARTS = {torch.complex64: torch.float32, torch.complex128: torch.float64}
_ABSENT_DTYPES = {9: "complex32", 28: "uint16", 34: "uint32", 35: "uint64"}
_ABSENT_DTYPES |= dict.fromkeys(range(29, 34), "float8")
MEMORY_FORMATS = {
    1: torch.contiguous_format,
    2: torch.channels_last,
    3: torch.channels_last_3d,
    4: torch.preserve_format,
}
STRIDED = 7


def variant(union: dict) -> tuple[str, Any]:
    """A union is an object with one field."""
    ((kind, value),) = union.items()
    return kind, value


def name_in(argument: dict | None) -> str | None:
    """The value of the graph's that an argument stands for, unless it is a constant."""
    while isinstance(argument, dict):
        kind, argument = variant(argument)
        if kind in ("name", "as_name"):
            return argument
    return None


class Lacking:
    """Gathers all that cannot be run, so that one message names it."""

    def __init__(self) -> None:
        self._places: dict[str, str] = {}

    def note(self, what: str, place: str = "") -> None:
        self._places.setdefault(what, place)

    def dtype(self, code: int, place: str) -> Any:
        if code not in DTYPES:
            self.note(f"the element type {_ABSENT_DTYPES.get(code, code)}", place)
        return DTYPES.get(code)

    def refuse(self) -> None:
        lines = [f"- {what}" + (f", at {at}" if at else "") for what, at in self._places.items()]
        if lines:
            raise NotImplementedError("\n".join(sorted(lines)))
