"""The functions that only arrange their operands for those in the tables."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.amp import in_full_precision as _in_full_precision
from torch.nn._bags import embedding_bag  # noqa: F401
from torch.nn._pooling import (  # noqa: F401
    adaptive_avg_pool1d,
    adaptive_max_pool1d,
    avg_pool1d,
    max_pool1d,
    max_unpool1d,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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


def upsample_nearest(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return F.interpolate(input, size, scale_factor)


def upsample_bilinear(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return F.interpolate(input, size, scale_factor, "bilinear", True)


def relu_(input: Tensor) -> Tensor:
    return F.relu(input, True)


def leaky_relu_(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    return F.leaky_relu(input, negative_slope, True)
