"""`torchvision.transforms.v2`: its two steps that replace `ToTensor`, and the older transforms."""

from __future__ import annotations

import torch
from torch import Tensor
from torchvision import transforms
from torchvision.transforms import (  # noqa: F401
    CenterCrop,
    Compose,
    InterpolationMode,
    Lambda,
    Normalize,
    PILToTensor,
    ToPILImage,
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
        sides = F._resized_sides(img, self.size, self.max_size)
        return F._resize(img, sides, self.interpolation, self.antialias, True)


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
