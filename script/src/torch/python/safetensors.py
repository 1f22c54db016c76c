"""`safetensors.torch`."""

from __future__ import annotations

import os

from torch import _C, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_file(filename: Any, device: Any = "cpu") -> dict[str, Tensor]:
    kind, tensors = _C.read_tensors(os.fspath(filename))
    if kind != "safetensors":
        raise ValueError(f"{filename} is an {kind} file, not a safetensors file")
    return {name: tensor.to(device) for name, tensor in tensors}
