"""Where an array's elements lie in memory, which decides whether a reshape of it is a view.

Strides count elements, and may be negative. An *order* lists an array's axes from the outermost in
memory to the innermost, and is `None` if that is their own order.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def reshaped_strides(a: Any, shape: Sequence[int]) -> list[int] | None:
    """The strides that give `a`'s elements another shape, if any do."""
    # Sizes and strides, with neighbours merged wherever one stride serves both.
    runs: list[tuple[int, int]] = []
    for size, stride in zip(a.shape, a._strides):
        if size != 1:
            is_merged = runs and runs[-1][1] == size * stride
            runs.append((runs.pop()[0] * size if is_merged else size, stride))
    strides, left, step = [], 1, 1
    for size in reversed(shape):
        if left == 1 and size != 1 and a.size:
            left, step = runs.pop()
        if a.size and left % size:
            return None
        strides.append(step)
        left, step = left // max(size, 1), step * max(size, 1)
    return strides[::-1]


def is_packed(a: Any, order: Sequence[int] | None = None) -> bool:
    """Whether `a` is contiguous in this order."""
    shape, strides, expected = a.shape, a._strides, 1
    for axis in reversed(range(len(shape)) if order is None else order):
        if shape[axis] != 1 and strides[axis] != expected:
            return a.size == 0
        expected *= shape[axis]
    return True


def named_order(a: Any, name: str | None) -> list[int] | None:
    """The order that numpy's 'C', 'F', 'A' or 'K' means for a copy of `a`."""
    if name not in ("C", "F", "A", "K", None):
        raise ValueError(f"order must be one of 'C', 'F', 'A', or 'K' (got {name!r})")
    if name == "C" or a.ndim < 2 or (name != "F" and is_packed(a)):
        return None
    backwards, strides = list(range(a.ndim))[::-1], a._strides
    if name == "F" or is_packed(a, backwards):
        return backwards
    return None if name == "A" else sorted(range(a.ndim), key=lambda axis: -abs(strides[axis]))


def common_order(arrays: Sequence[Any], is_joined: bool = False) -> list[int] | None:
    """The order of a result of `arrays`: theirs, as far as they agree. numpy sorts the axes from
    the inside for arrays that broadcast, and from the outside for those that are joined."""
    if all([a._forward.is_contiguous() for a in arrays]):
        return None
    ndim, direction = max([a.ndim for a in arrays]), 1 if is_joined else -1
    all_steps: list[Any] = [[None] * (ndim - a.ndim) + _steps(a, is_joined) for a in arrays]
    order: list[int] = []
    for axis in range(ndim)[::direction]:
        # It passes each axis about which all the arrays that have both say so.
        place = len(order)
        for earlier, other in reversed(list(enumerate(order))):
            pairs = [(steps[axis], steps[other]) for steps in all_steps]
            votes = [(own - its) * direction > 0 for own, its in pairs if None not in (own, its)]
            if not all(votes):
                break
            place = earlier if votes else place
        order.insert(place, axis)
    return order[::direction]


def _steps(a: Any, counts_repeats: bool) -> list[Any]:
    """How far each axis steps, or `None` if it has no say."""
    axes = zip(a.shape, a._strides)
    return [abs(step) if size != 1 and (step or counts_repeats) else None for size, step in axes]
