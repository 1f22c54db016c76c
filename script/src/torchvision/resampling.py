"""Bilinear resizing of the last two axes, in the three arithmetics that torchvision uses.

Each resizes rows and then columns. An element of the result is a weighted sum of a few neighbours,
its *taps*, under a triangle that widens to cover what shrinking would skip.
"""

from __future__ import annotations

import numpy as np
import torch
from numpy._array import on_cpu
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The fraction bits of PIL's weights. PyTorch's have as many of those as fit an int16.
_PIL_PRECISION = 22
# A data set has few sizes of image, unless it has a great many.
_known_taps: dict = {}
_MOST_KNOWN = 64


def _taps(length: int, count: int, antialias: bool, dtype: Any) -> tuple[np.ndarray, np.ndarray]:
    """Positions and weights, each with a row for each tap and `count` columns."""
    key = length, count, antialias, dtype
    if key not in _known_taps:
        if len(_known_taps) == _MOST_KNOWN:
            _known_taps.clear()
        _known_taps[key] = _work_out_taps(*key)
    return _known_taps[key]


def _work_out_taps(
    length: int, count: int, antialias: bool, dtype: Any
) -> tuple[np.ndarray, np.ndarray]:
    scale = dtype(length) / dtype(count)
    reach = max(scale, 1) if antialias else 1
    centres = (np.arange(count, dtype=dtype) + 0.5) * scale
    firsts = np.maximum((centres - reach + 0.5).astype(int), 0)
    places = firsts + np.arange(2 * int(np.ceil(reach)) + 1)[:, None]
    distances = np.abs((places.astype(dtype) - centres + 0.5) * (1 / reach))
    weights = np.maximum(1 - distances, 0) * (places < length)
    weights = weights / sum(weights)
    # A tap without weight repeats the heaviest, so that a NaN outside the triangle stays there.
    return np.where(weights > 0, places, firsts + weights.argmax(0)), weights


def _weighted(x: Tensor, places: np.ndarray, weights: np.ndarray) -> Tensor:
    """Along the last axis."""
    positions, factors = [np._C.moved(on_cpu(it), x) for it in (places.ravel(), weights)]
    return (x.index_select(-1, positions).unflatten(-1, places.shape) * factors).sum(-2)


def _separably(x: Tensor, size: tuple, along_rows: Callable[[Tensor, int], Tensor]) -> Tensor:
    height, width = size
    x = x if x.size(-1) == width else along_rows(x, width)
    return (x if x.size(-2) == height else along_rows(x.mT, height).mT).contiguous()


def in_floats(x: Tensor, size: tuple, antialias: bool) -> Tensor:
    """`F.interpolate`'s way. Integers are rounded once, at the end."""
    dtype, working = (np.float64, x) if x.dtype is torch.float64 else (np.float32, x.float())

    def along_rows(rows: Tensor, count: int) -> Tensor:
        return _weighted(rows, *_taps(rows.size(-1), count, antialias, dtype))

    resized = _separably(working, size, along_rows)
    return (resized if x.is_floating_point() else resized.round()).to(x.dtype)


def _in_fixed_point(x: Tensor, size: tuple, antialias: bool, weight_bits: int) -> Tensor:
    def along_rows(rows: Tensor, count: int) -> Tensor:
        places, weights = _taps(rows.size(-1), count, antialias, np.float64)
        precision, heaviest = _PIL_PRECISION, weights.max().item()
        while heaviest * 2**precision + 0.5 >= 2**weight_bits:
            precision -= 1
        total = _weighted(rows.int(), places, (weights * 2**precision + 0.5).astype(np.int32))
        return ((total + 2 ** (precision - 1)) >> precision).clamp(0, 255).to(torch.uint8)

    return _separably(x, size, along_rows)


def as_pil(x: Tensor, size: tuple) -> Tensor:
    return _in_fixed_point(x, size, True, 31)


def in_bytes(x: Tensor, size: tuple, antialias: bool) -> Tensor:
    """PyTorch's kernel for uint8 on the CPU, which `v2` uses."""
    return _in_fixed_point(x, size, antialias, 15)
