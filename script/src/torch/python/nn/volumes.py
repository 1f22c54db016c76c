"""Convolution and pooling over three axes, by way of those over two."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.modules.utils import _triple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _batched(input: Tensor) -> Tensor:
    if input.ndim not in (4, 5):
        raise RuntimeError(f"expected a 4D or 5D input, not one of shape {list(input.shape)}")
    return input if input.ndim == 5 else input[None]


def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Tensor:
    """The slices that a window spans in depth become the channels of one image."""
    (step, *stride), (gap, *dilation) = _triple(stride), _triple(dilation)
    reach = (weight.size(2) - 1) * gap
    if isinstance(padding, str):
        if padding == "same" and step != 1:
            raise RuntimeError("padding='same' needs a stride of 1")
        total = reach if padding == "same" else 0
    else:
        total, padding = 2 * _triple(padding)[0], _triple(padding)[1:]
    volumes = F.pad(_batched(input), (0, 0, 0, 0, total // 2, total - total // 2))
    windows = volumes.unfold(2, reach + 1, step)[..., ::gap].permute(0, 2, 1, 5, 3, 4)
    images = windows.flatten(2, 3).flatten(0, 1)
    images = F.conv2d(images, weight.flatten(1, 2), bias, stride, padding, dilation, groups)
    result = images.unflatten(0, windows.shape[:2]).transpose(1, 2).contiguous()
    result = torch._C.image_like(result, input) if input.ndim == 5 else result[0]
    return torch._C.named(result, "ConvolutionBackward0")


def _pooled(input: Tensor, pools: tuple[Callable, Callable], sizes: list, *flags: bool) -> Tensor:
    """Pools each slice, and then along the depth."""
    volumes = _batched(torch._C.autocast_to_full_on_cpu(input))
    sizes = [_triple(size) for size in sizes]
    images = pools[0](volumes.flatten(0, 1), *[size[1:] for size in sizes], *flags)
    lines = pools[1](images.flatten(2).mT, *[size[0] for size in sizes], *flags)
    result = lines.mT.reshape(*input.shape[:-3], -1, *images.shape[2:]).contiguous()
    return torch._C.image_like(result, input) if input.ndim == 5 else result


def max_pool3d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor:
    if return_indices:
        raise NotImplementedError("max_pool3d() does not support 'return_indices' in Lockstep")
    sizes = [kernel_size, stride or kernel_size, padding, dilation]
    return _pooled(input, (F.max_pool2d, F.max_pool1d), sizes, ceil_mode)


def avg_pool3d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: None = None,
) -> Tensor:
    if divisor_override is not None:
        raise NotImplementedError("avg_pool3d() does not support 'divisor_override' in Lockstep")
    sizes = [kernel_size, stride or kernel_size, padding]
    return _pooled(input, (F.avg_pool2d, F.avg_pool1d), sizes, ceil_mode, count_include_pad)


def adaptive_avg_pool3d(input: Tensor, output_size: Any) -> Tensor:
    return _pooled(input, (F.adaptive_avg_pool2d, F.adaptive_avg_pool1d), [output_size])
