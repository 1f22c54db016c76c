"""A plot's legend, as shapes in the plot's own coordinates."""

from __future__ import annotations

from matplotlib._marks import Mark, area, rectangle, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# In points.
_FONT, _ROW, _SAMPLE, _GAP, _LETTER = 10, 15, 20, 6, 5.8
# Across and up, as shares of the room that is left. Ties go to the first.
_PLACES = {
    "upper right": (1, 1),
    "upper left": (0, 1),
    "lower left": (0, 0),
    "lower right": (1, 0),
    "right": (1, 0.5),
    "center left": (0, 0.5),
    "center right": (1, 0.5),
    "lower center": (0.5, 0),
    "upper center": (0.5, 1),
    "center": (0.5, 0.5),
}


def place_named(loc: Any) -> tuple[float, float] | None:
    """None stands for the best one."""
    if isinstance(loc, int):
        return [None, *_PLACES.values()][loc]
    if isinstance(loc, str) and loc != "best" and loc not in _PLACES:
        raise ValueError(f"{loc!r} is not a valid value for loc")
    return _PLACES.get(loc) if isinstance(loc, str) else (loc[0], loc[1])


def shapes(
    entries: list[tuple[Mark, str]], place: Any, limits: list, size: list[float], points: list
) -> list[dict]:
    """`size` is the plot's, in points. The best place covers the fewest of `points`."""
    width = 3 * _GAP + _SAMPLE + _LETTER * max(len(label) for _, label in entries)
    height = _GAP + _ROW * len(entries)

    def at(axis: int, distance: float) -> float:
        start, end = limits[axis]
        return start + (end - start) * distance / size[axis]

    def corner(place: Any) -> list[float]:
        rooms = size[0] - width - 2 * _GAP, size[1] - height - 2 * _GAP
        return [_GAP + share * room for share, room in zip(place, rooms)]

    def sides(place: Any) -> list[float]:
        left, bottom = corner(place)
        return [at(0, left), at(0, left + width), at(1, bottom), at(1, bottom + height)]

    def covered(place: Any) -> int:
        left, right, bottom, top = sides(place)
        return sum(
            (x - left) * (x - right) <= 0 and (y - bottom) * (y - top) <= 0 for x, y in points
        )

    place = place or min(_PLACES.values(), key=covered)
    (left, bottom), frame = corner(place), rectangle(*sides(place))
    outline = {"kind": "line", "points": frame + frame[:1], "width": 0.8, "dashes": []}
    drawn = [area(frame, [1, 1, 1, 0.8]), outline | {"color": [0.8, 0.8, 0.8, 1]}]
    for row, (mark, label) in enumerate(entries):
        y = at(1, bottom + height - _GAP / 2 - _ROW * (row + 0.5))
        start, end = at(0, left + _GAP), at(0, left + _GAP + _SAMPLE)
        drawn += mark.sample(start, end, y, at(1, _ROW / 2) - at(1, 0))
        drawn.append(text([end, y], label, _FONT, [0, 0, 0, 1], [0, 1], (_GAP, 0)))
    return drawn
