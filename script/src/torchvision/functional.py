"""`torchvision.transforms.functional`. An image is a tensor, or a stand-in for one of PIL's."""

from __future__ import annotations

import numpy as np
import torch
import torch.nn.functional as F
from numpy._array import on_cpu, result
from torch import Tensor
from torch.nn.modules.utils import _pair
from torchvision import _resampling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Image:
    """Stands for a PIL image, as far as transforms, numpy and pyplot need one."""

    def __init__(self, pixels: np.ndarray) -> None:
        self._pixels, self.size = pixels, pixels.shape[1::-1]
        self.mode = "L" if pixels.ndim == 2 else "RGB"

    def __array__(self) -> np.ndarray:
        return self._pixels


def _planes_on_cpu(pic: Any) -> Tensor:
    if not (isinstance(pic, np.ndarray) or hasattr(pic, "__array__")) or isinstance(pic, Tensor):
        raise TypeError(f"pic should be PIL Image or ndarray. Got {type(pic)}")
    pixels = on_cpu(pic)
    if pixels.ndim not in (2, 3):
        raise ValueError(f"pic should be 2/3 dimensional. Got {pixels.ndim} dimensions.")
    return pixels[None] if pixels.ndim == 2 else pixels.permute(2, 0, 1)


def _tensor_on_cpu(pic: Any) -> Tensor:
    """`pic` must be one that `_has_bytes`."""
    return _planes_on_cpu(pic).to(torch.get_default_dtype()) / 255


def _has_bytes(pic: Any) -> bool:
    """Whether `ToTensor` scales it, and so shares no memory with it."""
    if isinstance(pic, np.ndarray):
        return pic.dtype == np.uint8
    return isinstance(pic, Image)


def _shared_planes(pic: Any) -> Tensor:
    """An array's memory is shared if its planes are contiguous as they lie."""
    planes = _planes_on_cpu(pic)
    if not isinstance(pic, np.ndarray):
        return _for_script(planes)
    pixels = pic[None] if pic.ndim == 2 else pic.transpose(2, 0, 1)
    return torch.from_numpy(np.ascontiguousarray(pixels))


def _for_script(tensor: Tensor) -> Tensor:
    return torch.from_numpy(result(tensor))


def _changed(img: Any, change: Callable[[Tensor], Tensor]) -> Any:
    """`change` works on the last two axes. One image is too little work for a device."""
    if isinstance(img, Tensor):
        return change(img)
    return Image(result(change(_planes_on_cpu(img)).permute(1, 2, 0).squeeze(2)))


def _sides(img: Any) -> tuple[int, ...]:
    return tuple(img.shape[-2:]) if isinstance(img, Tensor) else img.size[::-1]


def _numbers(given: Any) -> list[float]:
    if isinstance(given, (list, tuple)):
        return list(given)
    if np.ndim(given) > 1 and np.shape(given)[-2:] != (1, 1):
        raise NotImplementedError(
            "Normalize takes a mean and a std for each channel, not each pixel"
        )
    return np.ravel(given).tolist()


def to_tensor(pic: Any) -> Tensor:
    return _for_script(_tensor_on_cpu(pic)) if _has_bytes(pic) else _shared_planes(pic)


def normalize(tensor: Tensor, mean: Any, std: Any, inplace: bool = False) -> Tensor:
    if not isinstance(tensor, Tensor) or not tensor.is_floating_point():
        raise TypeError("Normalize takes a float tensor: put ToTensor before it")
    if tensor.ndim < 3:
        raise ValueError(f"expected an image of size (..., C, H, W), not {tensor.shape}")
    mean, std, channels = _numbers(mean), _numbers(std), tensor.shape[-3]
    if 0 in std:
        raise ValueError("std evaluated to zero, leading to division by zero")
    if len(mean) not in (1, channels) or len(std) not in (1, channels):
        raise RuntimeError(f"mean={mean} and std={std} do not suit {channels} channels")
    if len(mean) == len(std) == 1:
        normal = (tensor - mean[0]) / std[0]
    else:
        planes = zip(tensor.unbind(-3), mean * channels, std * channels)
        normal = torch.stack([(plane - centre) / scale for plane, centre, scale in planes], -3)
    return tensor.copy_(normal) if inplace else normal


def hflip(img: Any) -> Any:
    return _changed(img, lambda x: x.flip(-1))


def pad(img: Any, padding: Any, fill: float = 0, padding_mode: str = "constant") -> Any:
    if padding_mode not in ("constant", "edge", "reflect"):
        raise NotImplementedError(f"padding_mode '{padding_mode}' is not supported")
    widths = [padding] if isinstance(padding, int) else list(padding)
    left, top, right, bottom = widths * (4 // len(widths))
    mode, value = padding_mode.replace("edge", "replicate"), fill * (padding_mode == "constant")
    return _changed(img, lambda x: F.pad(x, (left, right, top, bottom), mode, value))


def crop(img: Any, top: int, left: int, height: int, width: int) -> Any:
    """What lies outside the image is zero."""
    rows, columns = _sides(img)
    widths = -left, left + width - columns, -top, top + height - rows
    return _changed(img, lambda x: F.pad(x, widths))


def center_crop(img: Any, output_size: Any) -> Any:
    wanted = _pair(output_size)
    spare = [side - size for side, size in zip(_sides(img), wanted)]
    top, left = [round(it / 2) if it >= 0 else -(-it // 2) for it in spare]
    return crop(img, top, left, *wanted)


def resize(img: Any, size: Any, *, antialias: bool | None = True) -> Any:
    """Bilinearly. One number is the length of the shorter side."""
    return _resize(img, size, antialias, _resampling.in_floats)


def _resize(img: Any, size: Any, antialias: bool | None, for_tensors: Callable) -> Any:
    sizes, sides = [size] if isinstance(size, int) else size, _sides(img)
    wanted = tuple(sizes if len(sizes) == 2 else [sizes[0] * it // min(sides) for it in sides])
    if min(wanted) <= 0:
        raise ValueError(f"an image cannot be resized to {wanted}")
    if wanted == sides:
        return img
    if isinstance(img, Tensor):
        return for_tensors(img, wanted, bool(antialias))
    return _changed(img, lambda x: _resampling.as_pil(x, wanted))
