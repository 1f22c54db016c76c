"""`safetensors.numpy`."""

from __future__ import annotations

from numpy import ndarray
from safetensors import _save, safe_open

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_file(filename: Any) -> dict[str, ndarray]:
    return safe_open(filename, "numpy").get_tensors()


def save_file(tensor_dict: dict[str, ndarray], filename: Any, metadata: dict | None = None) -> None:
    _save(tensor_dict, filename, metadata, ndarray)
