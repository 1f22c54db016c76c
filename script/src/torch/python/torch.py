"""The part of `torch` that is not a table of functions.

Here `bool`, `int`, `float`, `max` and their like are torch's own, so nothing below uses them.
"""

# ruff: noqa: F401
from __future__ import annotations

from math import e, inf, nan, pi

import torch
import torch._tensor
from torch._C import Generator, OutOfMemoryError, Size, Tensor, device, dtype
from torch.autograd.grad_mode import enable_grad, inference_mode, no_grad, set_grad_enabled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

__version__ = "2.10.0+lockstep"


def _legacy_constructor(element_type: dtype) -> Callable[..., Tensor]:
    def construct(*arguments: Any) -> Tensor:
        return torch._C.legacy_tensor(element_type, arguments)

    construct.dtype = element_type
    return construct


BoolTensor = _legacy_constructor(torch.bool)
ByteTensor = _legacy_constructor(torch.uint8)
IntTensor = _legacy_constructor(torch.int32)
LongTensor = _legacy_constructor(torch.int64)
HalfTensor = _legacy_constructor(torch.float16)
FloatTensor = _legacy_constructor(torch.float32)
DoubleTensor = _legacy_constructor(torch.float64)


def is_tensor(obj: Any) -> Any:
    return isinstance(obj, Tensor)


def get_default_dtype() -> dtype:
    return torch.float32


def compile(model: Callable | None = None, **hints: Any) -> Callable:
    """Every script is compiled already."""
    return (lambda function: function) if model is None else model


def set_float32_matmul_precision(precision: str) -> None:
    """Allows less accuracy, which is never required."""
    if precision not in ("highest", "high", "medium"):
        raise ValueError(f"precision must be 'highest', 'high' or 'medium', not '{precision}'")


def use_deterministic_algorithms(mode: Any, *, warn_only: Any = False) -> None:
    """Every algorithm is deterministic already."""
