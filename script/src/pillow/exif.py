"""EXIF data, which is a TIFF structure: a directory of numbered tags, and some more directories."""

from __future__ import annotations

import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PREFIX = b"Exif\0\0"
ORIENTATION = 0x0112
# The tags whose values say where other directories are: the camera's, GPS and interoperability.
_DIRECTORIES = 0x8769, 0x8825, 0xA005

_BYTE, _ASCII, _SHORT, _LONG, _RATIONAL, _UNDEFINED, _SLONG, _SRATIONAL = 1, 2, 3, 4, 5, 7, 9, 10
_LETTERS = {_SHORT: "H", _LONG: "I", _RATIONAL: "II", _SLONG: "i", _SRATIONAL: "ii", 8: "h"}
_LETTERS |= {_BYTE: "B", _ASCII: "B", _UNDEFINED: "B"}


def unprefixed(data: bytes) -> bytes:
    return data[len(PREFIX) :] if data.startswith(PREFIX) else data


class Exif(dict):
    """A ratio is a float."""

    def __init__(self, data: bytes = b"") -> None:
        super().__init__()
        self._data, self._directories = unprefixed(data), {}
        self._order = {b"II": "<", b"MM": ">"}.get(self._data[:2])
        if self._order and len(self._data) >= 8:
            self.update(self._read(self._unpack("I", 4)[0]))

    def _unpack(self, letters: str, at: int) -> tuple:
        layout = f"{self._order}{letters}"
        return struct.unpack(layout, self._data[at : at + struct.calcsize(layout)])

    def _read(self, start: Any) -> dict[int, Any]:
        """What is damaged is left out, as in Pillow."""
        tags, room = {}, len(self._data)
        if not isinstance(start, int) or not 0 < start <= room - 2:
            return tags
        entries = min(self._unpack("H", start)[0], (room - start - 2) // 12)
        # Values do not overlap, so together they fit in the data.
        unread = room
        for entry in range(start + 2, start + 2 + 12 * entries, 12):
            tag, kind, count, offset = self._unpack("HHII", entry)
            size = count * struct.calcsize("<" + _LETTERS.get(kind, ""))
            at = offset if size > 4 else entry + 8
            if 0 < size <= min(room - at, unread):
                tags[tag] = self._value(kind, count, at)
                unread -= size
        return tags

    def _value(self, kind: int, count: int, at: int) -> Any:
        if _LETTERS[kind] == "B":
            raw = self._data[at : at + count]
            return raw.decode("latin-1").removesuffix("\0") if kind == _ASCII else raw
        values = self._unpack(_LETTERS[kind] * count, at)
        if kind in (_RATIONAL, _SRATIONAL):
            pairs = zip(values[::2], values[1::2])
            values = tuple(top / bottom if bottom else float("nan") for top, bottom in pairs)
        return values[0] if count == 1 else values

    def get_ifd(self, tag: int) -> dict[int, Any]:
        if tag not in self._directories:
            owner = self.get_ifd(_DIRECTORIES[0]) if tag == _DIRECTORIES[2] else self
            self._directories[tag] = self._read(owner.get(tag))
        return self._directories[tag]

    def tobytes(self) -> bytes:
        return PREFIX + b"MM\0*\0\0\0\x08" + self._written(self, 8, _DIRECTORIES[:2])

    def _written(self, tags: dict[int, Any], start: int, inner: tuple[int, ...]) -> bytes:
        """A directory that will lie at `start`, followed by its long values and `inner` ones."""
        plain = [tag for tag in tags if tag not in _DIRECTORIES]
        numbers = sorted(plain + [tag for tag in inner if self.get_ifd(tag)])
        entries, tail = struct.pack(">H", len(numbers)), b""
        for tag in numbers:
            end = start + 6 + 12 * len(numbers) + len(tail)
            if tag in inner:
                deeper = _DIRECTORIES[2:] if tag == _DIRECTORIES[0] else ()
                tail += self._written(self.get_ifd(tag), end, deeper)
                entries += struct.pack(">HHII", tag, _LONG, 1, end)
                continue
            kind, count, raw = _packed(tags[tag])
            if len(raw) > 4:
                tail, raw = tail + raw + bytes(len(raw) % 2), struct.pack(">I", end)
            entries += struct.pack(">HHI", tag, kind, count) + raw + bytes(4 - len(raw))
        return entries + bytes(4) + tail


def _packed(value: Any) -> tuple[int, int, bytes]:
    """A value's type, count and bytes."""
    if isinstance(value, str):
        return _ASCII, len(value) + 1, value.encode("latin-1", "replace") + b"\0"
    if isinstance(value, bytes):
        return _UNDEFINED, len(value), value
    values = list(value) if isinstance(value, (tuple, list)) else [value]
    count, is_signed = len(values), min(values) < 0
    if all(isinstance(it, int) for it in values):
        kind = _SLONG if is_signed else _SHORT if max(values) < 2**16 else _LONG
    else:
        kind = _SRATIONAL if is_signed else _RATIONAL
        values = [part for it in values for part in _ratio(it)]
    return kind, count, struct.pack(">" + _LETTERS[kind] * count, *values)


def _ratio(number: float) -> tuple[int, int]:
    if number != number:
        return 0, 0
    bottom = 10**9
    while bottom > 1 and abs(number) * bottom >= 2**31:
        bottom //= 10
    return round(number * bottom), bottom
