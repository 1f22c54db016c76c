"""`torchvision.transforms.v2`: its two steps that replace `ToTensor`, and the older transforms."""

from __future__ import annotations

import torch
from torch import Tensor
from torchvision import _resampling, transforms
from torchvision.transforms import (  # noqa: F401
    CenterCrop,
    Compose,
    Lambda,
    Normalize,
    ToTensor,
)
from torchvision.transforms import functional as F

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ToImage(torch.nn.Module):
    def forward(self, inpt: Any) -> Tensor:
        if isinstance(inpt, Tensor):
            return inpt[None] if inpt.ndim == 2 else inpt
        return F._shared_planes(inpt)


class Resize(transforms.Resize):
    def forward(self, img: Any) -> Any:
        has_bytes = isinstance(img, Tensor) and img.dtype is torch.uint8
        method = _resampling.in_bytes if has_bytes else _resampling.in_floats
        return F._resize(img, self.size, self.antialias, method)


class ToDtype(torch.nn.Module):
    def __init__(self, dtype: torch.dtype, scale: bool = False) -> None:
        super().__init__()
        self.dtype, self.scale = dtype, scale

    def forward(self, inpt: Tensor) -> Tensor:
        if not self.scale or inpt.dtype is self.dtype:
            return inpt.to(self.dtype)
        if not self.dtype.is_floating_point:
            raise NotImplementedError("ToDtype scales only to a float type")
        largest = 1 if inpt.is_floating_point() else torch.iinfo(inpt.dtype).max
        return inpt.to(self.dtype) * (1 / largest)

    def extra_repr(self) -> str:
        return f"scale={self.scale}"
