"""Subscripts of an array that is still in its file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any


def split(index: Any, axes: Sequence[range]) -> tuple[list, tuple]:
    """The positions to read along each axis, and the subscript to apply to what is read.

    `axes` are the positions in the file that the array's own stand for.
    """
    given = index if isinstance(index, tuple) else (index,)
    parts = [it.tolist() if hasattr(it, "tolist") else it for it in given]
    counts = [_axes_taken(part) for part in parts]
    if sum(counts) > len(axes):
        raise IndexError(f"too many indices: {sum(counts)} for {len(axes)} dimensions")
    chosen, rest, axis = list(axes), [], 0
    for part, count in zip(parts, counts):
        if part is ...:
            count = len(axes) - sum(counts)
        elif count == 1:
            chosen[axis], part = _choose(part, axes[axis], axis)
        rest.append(part)
        axis += count
    return chosen, tuple(rest)


def picks(chosen: Sequence[Any]) -> list:
    """As `Catalog.read` takes them."""
    return [(it.start, it.step, len(it)) if isinstance(it, range) else it for it in chosen]


def _axes_taken(part: Any) -> int:
    """A mask takes one for each of its own."""
    depth, leaf = 0, part
    while isinstance(leaf, (list, tuple)) and leaf:
        depth, leaf = depth + 1, leaf[0]
    return depth if isinstance(leaf, bool) else int(part is not None and part is not ...)


def _choose(part: Any, positions: range, axis: int) -> tuple[Any, Any]:
    def position(index: Any) -> int:
        if not hasattr(index, "__index__"):
            raise IndexError("only integers, slices, `...`, None and arrays are valid indices")
        if not -len(positions) <= index < len(positions):
            size = len(positions)
            raise IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")
        return positions[index]

    if isinstance(part, slice):
        steps = positions[part] or range(0)
        return (steps, slice(None)) if steps.step > 0 else (steps[::-1], slice(None, None, -1))
    if not isinstance(part, (list, tuple, range)):
        return [position(part)], 0
    if len(part) and isinstance(part[0], bool):
        if len(part) != len(positions):
            raise IndexError(f"a mask of {len(part)} does not match axis {axis}")
        part = [index for index, is_wanted in enumerate(part) if is_wanted]
    wanted: set[int] = set()
    _mapped(lambda index: wanted.add(position(index)), part)
    places = {it: place for place, it in enumerate(sorted(wanted))}
    return list(places), _mapped(lambda index: places[positions[index]], part)


def _mapped(change: Callable, nested: Any) -> Any:
    if isinstance(nested, (list, tuple, range)):
        return [_mapped(change, it) for it in nested]
    return change(nested.tolist() if hasattr(nested, "tolist") else nested)
