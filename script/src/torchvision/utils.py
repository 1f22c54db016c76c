"""`torchvision.utils`: grids of images, and saving one."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torchvision import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _stretched(images: Tensor, value_range: tuple | None) -> Tensor:
    low, high = value_range or (images.min().item(), images.max().item())
    return (images.clamp(low, high) - low) / max(high - low, 1e-5)


@torch.no_grad()
def make_grid(
    tensor: Tensor | list[Tensor],
    nrow: int = 8,
    padding: int = 2,
    normalize: bool = False,
    value_range: tuple | None = None,
    scale_each: bool = False,
    pad_value: float = 0.0,
) -> Tensor:
    images = torch.stack(tensor) if isinstance(tensor, list) else tensor
    if not 2 <= images.ndim <= 4:
        raise ValueError(f"expected images of size (N, C, H, W), not {images.shape}")
    images = images[(None,) * (4 - images.ndim)]
    if images.shape[1] == 1:
        images = images.repeat(1, 3, 1, 1)
    if normalize:
        parts = images.split(1) if scale_each else [images]
        images = torch.cat([_stretched(part, value_range) for part in parts])
    count, channels, height, width = images.shape
    if count == 1:
        return images[0]
    columns = min(nrow, count)
    rows, height, width = -(-count // columns), height + padding, width + padding
    # Each cell has its padding above and to the left, and the grid has the last strips.
    cells = images.new_full((rows * columns, channels, height, width), pad_value)
    cells[:count, :, padding:, padding:] = images
    cells = cells.view(rows, columns, channels, height, width).permute(2, 0, 3, 1, 4)
    grid = images.new_full(
        (channels, rows * height + padding, columns * width + padding), pad_value
    )
    grid[:, : rows * height, : columns * width] = cells.reshape(channels, rows * height, -1)
    return grid


@torch.no_grad()
def save_image(tensor: Any, fp: Any, format: str | None = None, **options: Any) -> None:
    pixels = (make_grid(tensor, **options) * 255 + 0.5).clamp(0, 255).permute(1, 2, 0)
    # This encoder needs no host's codecs, and so also works in the library and the npm package.
    if (format or str(getattr(fp, "name", fp)).rpartition(".")[2]).lower() == "png":
        np._files.write(fp, _C.png(pixels.to(torch.uint8)))
    else:
        from PIL import Image

        Image.fromarray(pixels.to(torch.uint8).cpu().numpy()).save(fp, format)
