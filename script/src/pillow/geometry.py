"""Resizing, cropping and turning arrays of pixels, with Pillow's rounding.

A size is (width, height), and a box is (left, top, right, bottom).
"""

from __future__ import annotations

import math

import numpy as np
from numpy._array import on_cpu, result
from PIL import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Box = Sequence[float]

# How far each filter reaches, by its number.
_SUPPORTS = {1: 3.0, 2: 1.0, 3: 2.0, 4: 0.5, 5: 1.0}


def _spans(box: Box, size: Sequence[int]) -> list[tuple[int, int, float, float]]:
    """Each axis of the array, its new length, and where results start and how wide they are.

    Pillow holds a box in float32.
    """
    edges = np.array(box, np.float32)
    starts, lengths = edges[:2].tolist(), (edges[2:] - edges[:2]).tolist()
    return [(1 - it, size[it], starts[it], lengths[it] / size[it]) for it in (0, 1)]


def nearest(pixels: np.ndarray, size: Sequence[int], box: Box) -> np.ndarray:
    for axis, count, start, step in _spans(box, size):
        # A running sum, whose rounding decides ties.
        places, centre = [], start + step / 2
        for _ in range(count):
            places.append(min(int(centre), pixels.shape[axis] - 1))
            centre += step
        pixels = pixels.take(places, axis)
    return pixels


def filtered(pixels: np.ndarray, size: Sequence[int], box: Box, resample: int) -> np.ndarray:
    """Each pass is rounded to the pixels' own type."""
    (height, width), element_type = pixels.shape[:2], pixels.dtype
    is_ribbon = height > 100 * width and size[1] < height
    for axis, count, start, step in _spans(box, size)[:: -1 if is_ribbon else 1]:
        if (count, start, step) == (pixels.shape[axis], 0, 1):
            continue
        working = pixels if element_type == np.uint8 else pixels.astype(np.float64)
        pixels = result(_C.resample(on_cpu(working), axis, count, start, step, int(resample)))
        if element_type != np.uint8:
            pixels = _rounded(pixels, element_type)
    return pixels


def _rounded(pixels: np.ndarray, element_type: np.dtype) -> np.ndarray:
    if element_type.kind != "f":
        limits = np.iinfo(element_type)
        pixels = np.trunc(pixels + np.sign(pixels) / 2).clip(limits.min, limits.max)
    return pixels.astype(element_type)


def roughly_shrunk(
    pixels: np.ndarray, size: Sequence[int], box: Box, resample: int, gap: float
) -> tuple[np.ndarray, Box]:
    """Averages blocks, to leave at least `gap` times `size`. Also gives what `box` has become."""
    starts, ends, factors = [], [], []
    for low, high, count, whole in zip(box[:2], box[2:], size, pixels.shape[1::-1]):
        step = (high - low) / count
        margin = (_SUPPORTS[resample] - 0.5) * step
        starts.append(max(int(low - margin), 0))
        ends.append(min(math.ceil(high + margin), whole))
        factors.append(max(int(step / gap), 1))
    if factors == [1, 1]:
        return pixels, box
    moved = [(edge - starts[at % 2]) / factors[at % 2] for at, edge in enumerate(box)]
    return block_means(cropped(pixels, starts + ends), factors), moved


def block_means(pixels: np.ndarray, factors: Sequence[int]) -> np.ndarray:
    """The blocks on the right and at the bottom may be smaller."""
    (height, width), (across, down) = pixels.shape[:2], factors
    rows, columns = -(-height // down), -(-width // across)
    blocks = cropped(pixels, (0, 0, columns * across, rows * down))
    sums = blocks.reshape(rows, down, columns, across, -1).sum((1, 3), dtype=np.float64)
    heights = np.minimum(height - down * np.arange(rows), down)
    counts = np.outer(heights, np.minimum(width - across * np.arange(columns), across))[..., None]
    if pixels.dtype == np.uint8:
        reciprocals = (np.float32(2**24) / counts.astype(np.float32)).astype(int)
        means = ((sums.astype(int) + counts // 2) * reciprocals >> 24).astype(np.uint8)
    else:
        means = _rounded(sums / counts, pixels.dtype)
    return means.reshape(rows, columns, *pixels.shape[2:])


def overlap(shape: Sequence[int], box: Sequence[int]) -> tuple[tuple, tuple]:
    """Where a box lies on an array: as the array's slices, and as the box's own."""
    outer, inner = [], []
    for low, high, whole in zip(box[1::-1], box[:1:-1], shape):
        start = max(low, 0)
        end = max(min(high, whole), start)
        outer.append(slice(start, end))
        inner.append(slice(start - low, end - low))
    return tuple(outer), tuple(inner)


def cropped(pixels: np.ndarray, box: Sequence[int]) -> np.ndarray:
    """What lies outside the image is zero."""
    (outer, inner), sides = overlap(pixels.shape, box), (box[3] - box[1], box[2] - box[0])
    part = pixels[outer]
    if part.shape[:2] == sides:
        return part
    made = np.zeros(sides + pixels.shape[2:], pixels.dtype)
    made[inner] = part
    return made


def transposed(pixels: np.ndarray, method: int) -> np.ndarray:
    """By one of `Image.Transpose`."""
    flips = [(1,), (0,), (1,), (0, 1), (0,), (), (0, 1)][method]
    flipped = np.flip(pixels, flips) if flips else pixels
    return flipped if method in (0, 1, 3) else flipped.swapaxes(0, 1)
