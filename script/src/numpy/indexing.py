"""Subscripts of arrays, and `flat`.

Integers, slices, `None` and `...` make a view. Arrays, lists and truth values then pick from that
view, and so give a copy.
"""

from __future__ import annotations

import operator

from numpy import _C
from numpy._array import array, asarray, ndarray, on_cpu, restrided, result
from numpy._dtypes import BOOL, INT, bool_, scalar
from numpy._layout import common_order
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Counts the assignments to all arrays, so that a loop knows when to look at its array again.
_assignments = [0]


def _part(given: Any) -> Any:
    """One part of a subscript: a slice, `None`, `...`, an `int` or an array."""
    if type(given) in (int, slice) or given is None or given is Ellipsis:
        return given
    if isinstance(given, Tensor):
        # A tensor of one integer is an index by itself, at any rank.
        if given.numel() == 1 and asarray(given).dtype.kind in "iu":
            return given.item()
    elif hasattr(given, "__index__") and not isinstance(given, (ndarray, bool, bool_)):
        return int(operator.index(given))
    positions = asarray(given)
    if positions.dtype.kind == "f" and (positions.size or positions is given):
        raise IndexError("arrays used as indices must be of integer (or boolean) type")
    return positions


def _axes_taken(part: Any) -> int:
    if isinstance(part, ndarray):
        return part.ndim if part.dtype is BOOL else 1
    return part is not None and part is not Ellipsis


class _Subscript:
    """`view` is what the basic parts leave. `positions` are for its axes from `first` on."""

    def __init__(self, a: ndarray, index: Any) -> None:
        parts = [_part(it) for it in index] if isinstance(index, tuple) else [_part(index)]
        ellipses = sum([part is Ellipsis for part in parts])
        spare = a.ndim - sum([_axes_taken(part) for part in parts])
        if ellipses > 1:
            raise IndexError("an index can only have a single ellipsis ('...')")
        if spare < 0:
            raise IndexError(
                f"too many indices for array: array is {a.ndim}-dimensional, "
                f"but {a.ndim - spare} were indexed"
            )
        self.has_ellipsis = ellipses > 0
        self.positions: list[ndarray] = []
        # Each axis is a size and a stride. Those that arrays pick from are kept apart.
        axes = list(zip(a.shape, a._strides))
        kept, picked, offset, axis = [], [], a._offset, 0
        # Where in the subscript the integers and arrays are, and how many axes come before them.
        places, first = [], 0
        for place, part in enumerate(parts):
            count = spare if part is Ellipsis else _axes_taken(part)
            taken = axes[axis : axis + count]
            if part is None or part is Ellipsis:
                kept += [(1, 0)] if part is None else taken
            elif type(part) is slice:
                steps, stride = range(taken[0][0])[part], taken[0][1]
                kept.append((len(steps), steps.step * stride if steps else stride))
                offset += steps.start * stride if steps else 0
            else:
                first = first if places else len(kept)
                places.append(place)
                if type(part) is int:
                    offset += _position(part, axis, taken[0][0]) * taken[0][1]
                else:
                    picked += taken or [(1, 0)]
                    self.positions += _columns(part, a.shape[axis : axis + count])
            axis += count
        kept += axes[axis:]
        self.first = first if places and places[-1] - places[0] < len(places) else 0
        kept[self.first : self.first] = picked
        self.view = restrided(a, [size for size, _ in kept], [step for _, step in kept], offset)

    def for_torch(self) -> tuple[tuple, list[int]]:
        """A subscript of the view's `_forward`, and which axes of its result run backwards."""
        view, first, end = self.view, self.first, self.first + len(self.positions)
        parts: list = [slice(None)] * first
        for axis, positions in enumerate(self.positions, first):
            # A vector picks a copy even where the positions are a single one.
            places, size = on_cpu(positions, INT).reshape(positions.shape or 1), view.shape[axis]
            if axis in view._reversed:
                places = (-1 - places).where((-size <= places) & (places < size), places)
            parts.append(_C.moved(places, view._forward))
        others = [axis for axis in view._reversed if not first <= axis < end]
        # The last axes are counted from the end, since the positions may have any number of axes.
        return tuple(parts), [axis if axis < first else axis - view.ndim for axis in others]

    def order(self) -> list[int]:
        """numpy puts the positions' axes outermost in memory, wherever they are in the shape."""
        first, strides, count = self.first, self.view._strides, len(self.positions)
        rank = max([positions.ndim for positions in self.positions])
        others = [axis for axis in range(len(strides)) if not first <= axis < first + count]
        others.sort(key=lambda axis: -abs(strides[axis]))
        own = (None if others else common_order(self.positions)) or range(rank)
        moved = [axis if axis < first else axis + rank - count for axis in others]
        return [first + axis for axis in own] + moved


def _position(index: int, axis: int, size: int) -> int:
    if not -size <= index < size:
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {size}")
    return index % size


def _columns(part: ndarray, sizes: tuple[int, ...]) -> list[ndarray]:
    """The positions along each axis that an array picks from."""
    if part.dtype is not BOOL:
        return [part]
    if part.shape != sizes:
        raise IndexError(f"boolean index of shape {part.shape} did not match the axes {sizes}")
    return [result(it) for it in on_cpu(part).reshape(sizes or 1).nonzero().unbind(1)]


def _is_plain(a: ndarray, index: Any) -> bool:
    """Whether torch reads the subscript as numpy does, which is much the quicker way."""
    for part in index if type(index) is tuple else (index,):
        if type(part) is not int and (type(part) is not slice or part.step is not None):
            return False
    return not a._reversed


def get_item(a: ndarray, index: Any) -> Any:
    if _is_plain(a, index):
        part = a._forward[index]
        if part.ndim == 0:
            return scalar(part.item(), a.dtype)
        return restrided(a, part.shape, part.stride(), part.storage_offset())
    subscript = _Subscript(a, index)
    picked = subscript.view
    if subscript.positions:
        parts, backwards = subscript.for_torch()
        elements = picked._forward[parts]
        elements = _C.moved(elements).flip(backwards) if backwards else elements
        if not any([positions.ndim for positions in subscript.positions]):
            elements = elements.squeeze(subscript.first)
        picked = result(elements, a._dtype, subscript.order())
    if picked.ndim or subscript.has_ellipsis:
        return picked
    return scalar(picked._forward.item(), a.dtype)


def set_item(a: ndarray, index: Any, value: Any) -> None:
    if a._frozen:
        raise ValueError(f"assignment destination is read-only, since {a._frozen}")
    source = on_cpu(value, a.dtype)
    if source.ndim == 0 and _is_plain(a, index):
        target, parts = a._forward, index
    else:
        subscript = _Subscript(a, index)
        target, (parts, backwards) = subscript.view._forward, subscript.for_torch()
        if source.ndim:
            source = _fitted(source, subscript)
            source = source.flip(backwards) if backwards else source
    target[parts] = _C.moved(source, target)
    _assignments[0] += 1
    _C.keep_pace()


def _fitted(source: Tensor, subscript: _Subscript) -> Tensor:
    """`source` with an axis for each of the destination's."""
    shape, first, all_positions = subscript.view.shape, subscript.first, subscript.positions
    picked = _broadcast([positions.shape for positions in all_positions])
    shape = (*shape[:first], *picked, *shape[first + len(all_positions) :])
    sizes = ([1] * len(shape) + list(source.shape))[source.ndim :]
    extra = source.shape[: max(source.ndim - len(shape), 0)]
    if set(extra) - {1} or any([size not in (1, wanted) for size, wanted in zip(sizes, shape)]):
        given = tuple(source.shape)
        raise ValueError(f"could not broadcast input array from shape {given} into shape {shape}")
    source = source.reshape(sizes)
    return source.unsqueeze(first) if all_positions and not picked else source


def _broadcast(shapes: list[tuple[int, ...]]) -> list[int]:
    rank = max([len(shape) for shape in shapes], default=0)
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
    return [max(sizes) if all(sizes) else 0 for sizes in zip(*padded)]


def iterate(a: ndarray) -> Iterator[Any]:
    positions = range(len(a))
    return _elements(a) if a.ndim == 1 else (a[position] for position in positions)


def _elements(a: ndarray) -> Iterator[Any]:
    """They are read all at once. After an assignment, which may be to `a`, they are read singly."""
    element_type, assignments, shape = a.dtype, _assignments[0], a.shape
    for position, item in enumerate(a._tensor.reshape(-1).tolist()):
        if assignments != _assignments[0]:
            yield a[_unravelled(position, shape)]
        else:
            yield scalar(item, element_type)


def _unravelled(position: Any, shape: tuple[int, ...]) -> tuple:
    index = []
    for size in reversed(shape):
        index.append(position % size)
        position = position // size
    return tuple(index[::-1])


class flatiter:
    """An array as one axis, in row-major order. Reading gives a copy, and writing reaches it."""

    __module__ = "numpy"

    def __init__(self, base: ndarray) -> None:
        self.base, self._rest = base, _elements(base)

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> flatiter:
        return self

    def __next__(self) -> Any:
        return next(self._rest)

    def __array__(self) -> ndarray:
        return self.base.ravel()

    def copy(self) -> ndarray:
        return self.base.flatten()

    def _places(self, index: Any) -> Any:
        size, part = len(self), _part(index)
        if type(part) is int:
            return _position(part, 0, size)
        return result(_C.count(size))[part]

    def __getitem__(self, index: Any) -> Any:
        base = array(self.base, copy=None, ndmin=1)
        return base[_unravelled(self._places(index), base.shape)]

    def __setitem__(self, index: Any, value: Any) -> None:
        base = array(self.base, copy=None, ndmin=1)
        places, values = self._places(index), asarray(value, base.dtype).ravel()
        if isinstance(places, ndarray):
            # Too few values are repeated.
            places = places.ravel()
            values = values[result(_C.count(places.size)) % values.size]
        base[_unravelled(places, base.shape)] = values
