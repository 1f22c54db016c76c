"""Items as batches of tensors."""

from __future__ import annotations

import torch
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _with_values(mapping: dict, values: dict) -> dict:
    """A mapping keeps its class."""
    if type(mapping) is dict:
        return values
    import copy

    twin = copy.copy(mapping)
    for key, value in values.items():
        twin[key] = value
    return twin


def default_collate(batch: list | tuple) -> Any:
    first = batch[0]
    if isinstance(first, (Tensor, torch._C.Array)):
        return torch.stack([torch.as_tensor(item) for item in batch])
    if isinstance(first, (int, float)):
        is_double = isinstance(first, float) and not hasattr(first, "dtype")
        return torch.tensor(batch, dtype=torch.float64 if is_double else None)
    if isinstance(first, (str, bytes)):
        return batch
    if isinstance(first, dict):
        return _with_values(first, {k: default_collate([it[k] for it in batch]) for k in first})
    if not isinstance(first, (tuple, list)):
        raise TypeError(f"default_collate cannot batch items of type {type(first).__name__}")
    if any(len(item) != len(first) for item in batch):
        raise RuntimeError("each element in list of batch should be of equal size")
    columns = [default_collate(column) for column in zip(*batch)]
    return type(first)(*columns) if hasattr(first, "_fields") else columns


def default_convert(data: Any) -> Any:
    """What becomes of an item that is not batched: numpy's arrays and numbers turn into tensors."""
    if isinstance(data, dict):
        return _with_values(data, {key: default_convert(value) for key, value in data.items()})
    if isinstance(data, (tuple, list)):
        parts = [default_convert(part) for part in data]
        return type(data)(*parts) if hasattr(data, "_fields") else parts
    is_numpys = isinstance(data, torch._C.Array) or hasattr(type(data), "_tensor_type")
    return torch.as_tensor(data) if is_numpys else data
