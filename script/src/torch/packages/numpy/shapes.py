"""Functions that rearrange, join and split arrays."""

from __future__ import annotations

import torch
from numpy import _C
from numpy._array import alike, array, asarray, ndarray, on_cpu, result, view
from numpy._creation import arange, as_shape, full, zeros
from numpy._dtypes import BOOL, INT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _viewed(a: Any, apply: Callable) -> ndarray:
    a = asarray(a)
    return view(a, apply(a._tensor))


def _copied(a: Any, apply: Callable) -> ndarray:
    a = asarray(a)
    return result(apply(on_cpu(a)), a.dtype)


def reshape(a: Any, shape: Any) -> ndarray:
    a, sizes = asarray(a), [shape] if isinstance(shape, int) else list(shape)
    try:
        return view(a, a._tensor.reshape(sizes))
    except RuntimeError:
        problem = f"cannot reshape array of size {a.size} into shape {tuple(sizes)}"
        raise ValueError(problem) from None


def ravel(a: Any) -> ndarray:
    a = asarray(a)
    return reshape(a if a._tensor.is_contiguous() else array(a), a.size)


def transpose(a: Any, axes: Any = None) -> ndarray:
    return _viewed(a, lambda x: x.permute(list(range(x.ndim)[::-1] if axes is None else axes)))


def swapaxes(a: Any, axis1: int, axis2: int) -> ndarray:
    return _viewed(a, lambda x: x.transpose(axis1, axis2))


def moveaxis(a: Any, source: int, destination: int) -> ndarray:
    return _viewed(a, lambda x: x.movedim(source, destination))


def expand_dims(a: Any, axis: int) -> ndarray:
    return _viewed(a, lambda x: x.unsqueeze(axis))


def squeeze(a: Any, axis: Any = None) -> ndarray:
    a, axes = asarray(a), [axis] if isinstance(axis, int) else axis
    if any(a.shape[it] != 1 for it in axes or ()):
        raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
    return view(a, a._tensor.squeeze() if axes is None else a._tensor.squeeze(axes))


def broadcast_to(array: Any, shape: Any) -> ndarray:
    return _viewed(array, lambda x: x.expand(as_shape(shape)))


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    return _viewed(a, lambda x: x.diagonal(offset, axis1, axis2))


def atleast_1d(a: Any) -> ndarray:
    return array(a, copy=None, ndmin=1)


def atleast_2d(a: Any) -> ndarray:
    return array(a, copy=None, ndmin=2)


def ascontiguousarray(a: Any, dtype: Any = None) -> ndarray:
    a = array(a, dtype, copy=None, ndmin=1)
    return a if a._tensor.is_contiguous() and not a._frozen else array(a)


def _joined(join: Callable, arrays: Any, axis: int) -> ndarray:
    tensors, common = alike(arrays)
    try:
        joined = join(tensors, axis)
    except RuntimeError:
        shapes = [tuple(tensor.shape) for tensor in tensors]
        raise ValueError(f"arrays of the shapes {shapes} cannot be joined on axis {axis}") from None
    return result(joined, common)


def concatenate(arrays: Any, axis: int | None = 0) -> ndarray:
    return _joined(torch.cat, map(ravel, arrays) if axis is None else arrays, axis or 0)


def stack(arrays: Any, axis: int = 0) -> ndarray:
    return _joined(torch.stack, arrays, axis)


def vstack(tup: Any) -> ndarray:
    return concatenate(map(atleast_2d, tup))


def hstack(tup: Any) -> ndarray:
    arrays = [atleast_1d(a) for a in tup]
    return concatenate(arrays, 1 if arrays and arrays[0].ndim > 1 else 0)


def _columns(arrays: Any) -> list[ndarray]:
    return [a[:, None] if a.ndim == 1 else a for a in map(atleast_1d, arrays)]


def column_stack(tup: Any) -> ndarray:
    return concatenate(_columns(tup), 1)


class _Joiner:
    """Joins what it is indexed with, where a slice stands for a range."""

    def __init__(self, join: Callable) -> None:
        self._join = join

    def __getitem__(self, parts: Any) -> ndarray:
        parts = parts if isinstance(parts, tuple) else (parts,)
        return self._join([atleast_1d(_unrolled(part)) for part in parts])


def _unrolled(part: Any) -> Any:
    return arange(part.start or 0, part.stop, part.step or 1) if isinstance(part, slice) else part


r_, c_ = _Joiner(concatenate), _Joiner(lambda parts: concatenate(_columns(parts), -1))


def append(arr: Any, values: Any, axis: int | None = None) -> ndarray:
    return concatenate([arr, values], axis)


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    ary, cuts = asarray(ary), asarray(indices_or_sections, INT).tolist()
    return [view(ary, part) for part in ary._tensor.tensor_split(cuts, axis)]


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    if isinstance(indices_or_sections, int) and asarray(ary).shape[axis] % indices_or_sections:
        raise ValueError("array split does not result in an equal division")
    return array_split(ary, indices_or_sections, axis)


def take(a: Any, indices: Any, axis: int | None = None) -> Any:
    a = ravel(a) if axis is None else asarray(a)
    places = asarray(indices)
    places = places.astype(INT) if places.dtype is BOOL else places
    taken = a[(slice(None),) * range(a.ndim)[axis or 0] + (places,)]
    # A single position gave a view.
    return taken.copy() if taken.ndim and not places.ndim else taken


def take_along_axis(arr: Any, indices: Any, axis: int = -1) -> ndarray:
    size = asarray(arr).shape[axis]
    places = on_cpu(indices)
    return _copied(arr, lambda x: x.take_along_dim(places.where(places >= 0, places + size), axis))


def delete(arr: Any, obj: Any, axis: int | None = None) -> ndarray:
    arr = ravel(arr) if axis is None else asarray(arr)
    kept = full(arr.shape[axis or 0], True)
    kept[obj] = False
    return take(arr, kept.nonzero()[0], axis)


def repeat(a: Any, repeats: Any, axis: int | None = None) -> ndarray:
    a = ravel(a) if axis is None else asarray(a)
    if isinstance(repeats, int):
        return _copied(a, lambda x: x.repeat_interleave(repeats, axis or 0))
    counts = broadcast_to(repeats, a.shape[axis or 0]).tolist()
    return take(a, [place for place, count in enumerate(counts) for _ in range(count)], axis)


def tile(A: Any, reps: Any) -> ndarray:
    return _copied(A, lambda x: x.tile(as_shape(reps)))


def flip(m: Any, axis: Any = None) -> ndarray:
    m = asarray(m)
    axes = range(m.ndim) if axis is None else [axis] if isinstance(axis, int) else axis
    turned = [range(m.ndim)[it] for it in axes]
    return m[tuple(slice(None, None, -1 if it in turned else 1) for it in range(m.ndim))]


def roll(a: Any, shift: int, axis: int | None = None) -> ndarray:
    return _copied(a, lambda x: x.roll(shift) if axis is None else x.roll(shift, axis))


def triu(m: Any, k: int = 0) -> ndarray:
    return _copied(m, lambda x: x.triu(k))


def tril(m: Any, k: int = 0) -> ndarray:
    return _copied(m, lambda x: x.tril(k))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return triu(full((n, n if m is None else m), True), k).nonzero()


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return tril(full((n, n if m is None else m), True), k).nonzero()


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    return (arange(n),) * ndim


def diag(v: Any, k: int = 0) -> ndarray:
    v = asarray(v)
    if v.ndim != 1:
        return diagonal(v, k)
    square = zeros((v.size + abs(k),) * 2, v.dtype)
    diagonal(square, k)[:] = v
    return square


def pad(array: Any, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> ndarray:
    a = asarray(array)
    widths = broadcast_to(pad_width, (a.ndim, 2)).tolist()
    if mode == "edge":
        for axis, (before, after) in enumerate(widths):
            size = a.shape[axis]
            a = take(a, result((_C.count(before + size + after) - before).clamp(0, size - 1)), axis)
        return a
    if mode != "constant" or not isinstance(constant_values, (int, float)):
        raise NotImplementedError("pad takes the mode 'edge', or 'constant' with one value")
    spans = [(before, before + size, after) for size, (before, after) in zip(a.shape, widths)]
    padded = full([end + after for _, end, after in spans], constant_values, a.dtype)
    padded[tuple(slice(start, end) for start, end, _ in spans)] = a
    return padded
