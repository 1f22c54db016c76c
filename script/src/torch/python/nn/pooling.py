"""Pooling and unpooling along one axis, as of an image whose height is 1."""

from __future__ import annotations

import torch.nn.functional as F
from torch import Tensor
from torch.nn.modules.utils import _single

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _row(value: Any, height: int) -> Any:
    """A setting for one axis, as that of an image whose height is 1."""
    return None if value is None else (height, *_single(value))


def _as_image(input: Tensor) -> Tensor:
    if input.ndim not in (2, 3):
        raise RuntimeError(f"expected a 2D or 3D input, not one of shape {list(input.shape)}")
    return input.unsqueeze(-2)


def _as_lines(pooled: Any) -> Any:
    if isinstance(pooled, Tensor):
        return pooled.squeeze(-2).contiguous()
    return tuple(map(_as_lines, pooled))


def max_pool1d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    window = _row(kernel_size, 1), _row(stride, 1), _row(padding, 0), _row(dilation, 1)
    return _as_lines(F.max_pool2d(_as_image(input), *window, ceil_mode, return_indices))


def max_unpool1d(
    input: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    output_size: Any = None,
) -> Tensor:
    window = _row(kernel_size, 1), _row(stride, 1), _row(padding, 0)
    size = None if output_size is None else (1, output_size[-1])
    return _as_lines(F.max_unpool2d(_as_image(input), _as_image(indices), *window, size))


def avg_pool1d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    window = _row(kernel_size, 1), _row(stride, 1), _row(padding, 0)
    return _as_lines(F.avg_pool2d(_as_image(input), *window, ceil_mode, count_include_pad))


def adaptive_avg_pool1d(input: Tensor, output_size: Any) -> Tensor:
    return _as_lines(F.adaptive_avg_pool2d(_as_image(input), (1, *_single(output_size))))


def adaptive_max_pool1d(input: Tensor, output_size: Any, return_indices: bool = False) -> Any:
    return _as_lines(F.adaptive_max_pool2d(_as_image(input), _row(output_size, 1), return_indices))
