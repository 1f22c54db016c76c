"""`torchvision.transforms`."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import Module
from torch.nn.modules.utils import _pair
from torchvision.transforms import functional as F

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class ToTensor:
    def __call__(self, pic: Any) -> Tensor:
        return F.to_tensor(pic)

    def __repr__(self) -> str:
        return "ToTensor()"


class Normalize(Module):
    def __init__(self, mean: Any, std: Any, inplace: bool = False) -> None:
        super().__init__()
        self.mean, self.std, self.inplace = mean, std, inplace

    def forward(self, tensor: Tensor) -> Tensor:
        return F.normalize(tensor, self.mean, self.std, self.inplace)

    def extra_repr(self) -> str:
        return f"mean={self.mean}, std={self.std}"


class Resize(Module):
    def __init__(self, size: Any, *, antialias: bool | None = True) -> None:
        super().__init__()
        self.size, self.antialias = size, antialias

    def forward(self, img: Any) -> Any:
        return F.resize(img, self.size, antialias=self.antialias)

    def extra_repr(self) -> str:
        return (
            f"size={self.size}, interpolation=bilinear, max_size=None, antialias={self.antialias}"
        )


class CenterCrop(Module):
    def __init__(self, size: Any) -> None:
        super().__init__()
        self.size = _pair(size)

    def forward(self, img: Any) -> Any:
        return F.center_crop(img, self.size)

    def extra_repr(self) -> str:
        return f"size={self.size}"


class RandomCrop(Module):
    def __init__(
        self, size: Any, padding: Any = None, *, fill: float = 0, padding_mode: str = "constant"
    ) -> None:
        super().__init__()
        self.size, self.padding = _pair(size), padding
        self.fill, self.padding_mode = fill, padding_mode

    def forward(self, img: Any) -> Any:
        if self.padding is not None:
            img = F.pad(img, self.padding, self.fill, self.padding_mode)
        spare = [side - size for side, size in zip(F._sides(img), self.size)]
        if min(spare) < 0:
            raise ValueError(f"cannot crop {self.size} from an image of {F._sides(img)}")
        top, left = [int(torch.randint(most + 1, (1,))) if any(spare) else 0 for most in spare]
        return F.crop(img, top, left, *self.size)

    def extra_repr(self) -> str:
        return f"size={self.size}, padding={self.padding}"


class RandomHorizontalFlip(Module):
    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        self.p = p

    def forward(self, img: Any) -> Any:
        return F.hflip(img) if torch.rand(1).item() < self.p else img

    def extra_repr(self) -> str:
        return f"p={self.p}"


class Lambda:
    def __init__(self, lambd: Callable) -> None:
        self.lambd = lambd

    def __call__(self, img: Any) -> Any:
        return self.lambd(img)

    def __repr__(self) -> str:
        return "Lambda()"


class Compose:
    def __init__(self, transforms: list[Callable]) -> None:
        self.transforms = transforms

    def __call__(self, img: Any) -> Any:
        steps = list(self.transforms)
        while steps:
            step = steps.pop(0)
            if type(step) is not ToTensor or not F._has_bytes(img):
                img = step(img)
                continue
            # One image is too little work for a device, so the usual next steps stay on the CPU.
            img = F._tensor_on_cpu(img)
            while steps and type(steps[0]) is Normalize and not steps[0].inplace:
                img = steps.pop(0).forward(img)
            img = F._for_script(img)
        return img

    def __repr__(self) -> str:
        return "Compose(" + "".join(f"\n    {step}" for step in self.transforms) + "\n)"
