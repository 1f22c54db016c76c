"""`torch.nn.parameter`: tensors that a module registers when they are assigned to it."""

from __future__ import annotations

import torch
from torch._C import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Marked(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor) and getattr(instance, "_is_buffer", False)


class Buffer(metaclass=_Marked):
    """Makes an ordinary tensor with a mark on it."""

    def __new__(cls, data: Tensor | None = None, *, persistent: bool = True) -> Any:
        data = torch.empty(0) if data is None else data
        buffer = data.detach().requires_grad_(data.requires_grad)
        buffer.persistent, buffer._is_buffer = persistent, True
        return buffer
