"""`safetensors.torch`."""

from __future__ import annotations

from safetensors import _save, safe_open
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_file(filename: Any, device: Any = "cpu") -> dict[str, Tensor]:
    return safe_open(filename, "pt", device).get_tensors()


def load(data: bytes) -> dict[str, Tensor]:
    return load_file(data)


def save_file(tensors: dict[str, Tensor], filename: Any, metadata: dict | None = None) -> None:
    _save(tensors, filename, metadata, Tensor)


def save(tensors: dict[str, Tensor], metadata: dict | None = None) -> bytes:
    return _save(tensors, None, metadata, Tensor)
