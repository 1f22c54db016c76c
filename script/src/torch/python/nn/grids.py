"""Sampling an image at points, as spatial transformers and optical flow do."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    if len(size) != 4:
        raise NotImplementedError(f"affine_grid takes the size of 2D images, not {list(size)}")
    if theta.shape[1:] != (2, 3):
        raise ValueError(f"expected matrices of shape [N, 2, 3], not {list(theta.shape)}")

    def centres(count: int) -> Tensor:
        end = 1.0 if align_corners and count > 1 else 1 - 1 / count
        return torch.linspace(-end, end, count, dtype=theta.dtype, device=theta.device)

    y, x = torch.meshgrid(centres(size[2]), centres(size[3]))
    grid = torch.stack([x, y, torch.ones_like(x)], -1) @ theta.mT[:, None]
    return torch._C.named(grid, "AffineGridGeneratorBackward0")


def _pixel(place: Tensor, side: int, padding_mode: str, aligned: bool) -> Tensor:
    """A coordinate from -1 to 1, in pixels."""
    low, span = (0.0, side - 1) if aligned else (-0.5, side)
    distance = (place + 1) / 2 * span
    if padding_mode == "reflection" and span:
        distance = span - (distance % (2 * span) - span).abs()
    # At an edge itself no gradient passes, which is where `hardtanh` differs from `clamp`.
    return distance + low if padding_mode == "zeros" else F.hardtanh(distance + low, 0, side - 1)


def _neighbours(pixel: Tensor, side: int, mode: str) -> list[tuple[Tensor, Tensor]]:
    """The whole pixels that a position takes from, with their weights."""
    below = pixel.detach().round() if mode == "nearest" else pixel.detach().floor()
    # The nearest pixel's share has a gradient too, which is zero.
    shares = [pixel.sign() * 0 + 1] if mode == "nearest" else [below + 1 - pixel, pixel - below]
    places = [below + step for step in range(len(shares))]
    return [
        (place.long().clamp(0, side - 1), ((place >= 0) & (place < side)) * share)
        for place, share in zip(places, shares)
    ]


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    if input.ndim != 4 or mode not in ("bilinear", "nearest"):
        raise NotImplementedError("grid_sample takes 2D images, and 'bilinear' or 'nearest'")
    if padding_mode not in ("zeros", "border", "reflection"):
        raise ValueError(f"there is no padding_mode '{padding_mode}'")
    input, grid = [torch._C.autocast_to_full(it) for it in (input, grid)]
    count, channels, height, width = input.shape
    if grid.ndim != 4 or (grid.size(0), grid.size(3)) != (count, 2):
        raise RuntimeError(f"expected a grid of shape [{count}, H, W, 2], not {list(grid.shape)}")
    columns, rows = [
        _neighbours(_pixel(place, side, padding_mode, bool(align_corners)), side, mode)
        for place, side in zip(grid.flatten(1, 2)[:, None].unbind(-1), (width, height))
    ]
    terms = [
        input.flatten(2).gather(2, (row * width + column).expand(-1, channels, -1)) * down * across
        for row, down in rows
        for column, across in columns
    ]
    image = sum(terms[1:], terms[0]).unflatten(2, grid.shape[1:3])
    return torch._C.named(image, "GridSampler2DBackward0")
