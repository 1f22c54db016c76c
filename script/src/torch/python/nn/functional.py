"""The functions that only arrange their operands for those in the tables."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.amp import in_full_precision as _in_full_precision
from torch.nn._bags import embedding_bag  # noqa: F401
from torch.nn._grids import affine_grid, grid_sample  # noqa: F401
from torch.nn._pooling import (  # noqa: F401
    _as_image,
    _as_lines,
    _row,
    adaptive_avg_pool1d,
    adaptive_max_pool1d,
    avg_pool1d,
    max_pool1d,
    max_unpool1d,
    max_unpool2d,
)
from torch.nn._volumes import adaptive_avg_pool3d, avg_pool3d, conv3d, max_pool3d  # noqa: F401
from torch.nn.modules.utils import _pair

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def conv_transpose1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Tensor:
    settings = _row(stride, 1), _row(padding, 0), _row(output_padding, 0), groups, _row(dilation, 1)
    image = F.conv_transpose2d(_as_image(input), weight.unsqueeze(-2), bias, *settings)
    return torch._C.named(_as_lines(image), "ConvolutionBackward0")


def unfold(
    input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1
) -> Tensor:
    if input.ndim not in (3, 4):
        raise RuntimeError(f"expected a 3D or 4D input, not one of shape {list(input.shape)}")
    top, left = _pair(padding)
    patches = F.pad(input, (left, left, top, top))
    for size, gap, step in zip(_pair(kernel_size), _pair(dilation), _pair(stride)):
        patches = patches.unfold(-2, (size - 1) * gap + 1, step)[..., ::gap]
        patches = patches.movedim(-1, -3)
        patches = patches.transpose(-2, -1)
    columns = patches.flatten(-5, -3).flatten(-2).contiguous()
    return torch._C.named(columns, "Im2ColBackward0")


def fold(
    input: Tensor,
    output_size: Any,
    kernel_size: Any,
    dilation: Any = 1,
    padding: Any = 0,
    stride: Any = 1,
) -> Tensor:
    """Adds each element where `unfold` would have taken it from. Padding is place 0."""
    height, width = _pair(output_size)
    places = torch.arange(1, height * width + 1).view(1, height, width)
    places = unfold(places, kernel_size, dilation, padding, stride)
    taps, blocks = places.shape
    if input.ndim not in (2, 3) or input.size(-2) % taps or input.size(-1) != blocks:
        raise RuntimeError(f"expected {blocks} blocks of {taps} per channel, not {input.shape}")
    columns = input.unflatten(-2, (-1, taps)).flatten(-2)
    sums = columns.new_zeros(*columns.shape[:-1], height * width + 1)
    image = sums.index_add(-1, places.flatten(), columns)[..., 1:].unflatten(-1, (height, width))
    return torch._C.named(image.contiguous(), "Col2ImBackward0")


def _copy(x: Tensor) -> Tensor:
    return x.clone(memory_format=torch.contiguous_format)


def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    blocks = input.unflatten(-3, (-1, upscale_factor, upscale_factor))
    image = _copy(blocks.movedim(-3, -1).transpose(-4, -3)).flatten(-4, -3).flatten(-2)
    return torch._C.named(torch._C.image_like(image, input), "PixelShuffleBackward0")


def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    blocks = input.unflatten(-1, (-1, downscale_factor)).unflatten(-3, (-1, downscale_factor))
    image = _copy(blocks.transpose(-4, -3).movedim(-1, -3)).flatten(-5, -3)
    return torch._C.named(torch._C.image_like(image, input), "PixelUnshuffleBackward0")


def instance_norm(
    input: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    if not use_input_stats:
        return F.batch_norm(input, running_mean, running_var, weight, bias, False, momentum, eps)
    if input.shape[2:].numel() == 1:
        raise ValueError(f"expected more than 1 spatial element, got input size {input.shape}")
    if running_mean is not None and running_var is not None:
        var, mean = torch.var_mean(input.detach().flatten(2), 2)
        running_mean.lerp_(mean.mean(0), momentum)
        running_var.lerp_(var.mean(0), momentum)
    result = F.group_norm(input, input.size(1), weight, bias, eps).contiguous()
    return torch._C.named(result, "ViewBackward0")


def dropout1d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    if input.ndim == 2:
        return F.dropout2d(input[None], p, training, inplace)[0]
    return F.dropout2d(input, p, training, inplace)


def dropout3d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    if input.ndim == 4:
        return F.dropout2d(input[None], p, training, inplace)[0]
    return F.dropout2d(input, p, training, inplace)


@_in_full_precision
def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    products = torch.einsum("...i,oij,...j->...o", input1, weight, input2)
    return products if bias is None else products + bias


def softmin(input: Tensor, dim: int | None = None, *, dtype: Any = None) -> Tensor:
    return F.softmax(-input, dim, dtype=dtype)


def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    return torch.where(input.abs() <= lambd, 0, input)


def tanhshrink(input: Tensor) -> Tensor:
    return input - input.tanh()


def gumbel_softmax(logits: Tensor, tau: float = 1, hard: bool = False, *, dim: int = -1) -> Tensor:
    soft = ((logits - logits.new_empty(logits.shape).exponential_().log()) / tau).softmax(dim)
    if not hard:
        return soft
    return torch.zeros_like(soft).scatter(dim, soft.argmax(dim, True), 1) - soft.detach() + soft


def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    squares = F.pad(input.square().movedim(1, -1), (size // 2, (size - 1) // 2))
    return input / (squares.unfold(-1, size, 1).mean(-1).movedim(-1, 1) * alpha + k) ** beta


def upsample_nearest(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return F.interpolate(input, size, scale_factor)


def upsample_bilinear(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return F.interpolate(input, size, scale_factor, "bilinear", True)


def relu_(input: Tensor) -> Tensor:
    return F.relu(input, True)


def leaky_relu_(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    return F.leaky_relu(input, negative_slope, True)
