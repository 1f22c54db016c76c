"""The memory that a `bytearray` shares with the arrays that are made from it."""

from __future__ import annotations

import torch
from numpy import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from torch import Tensor


class _SharedItems:
    """Stands in for a bytearray's list, until a change of its length parts it from the arrays."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self.tensor = _C.from_bytes(bytes(owner), torch.uint8, 0, len(owner))

    def __len__(self) -> int:
        return len(self.tensor)

    def __iter__(self) -> Iterator[int]:
        return iter(self.tensor.tolist())

    def __eq__(self, other: object) -> bool:
        return list(self) == other

    def __getitem__(self, index: Any) -> Any:
        is_backwards = type(index) is slice and (index.step or 1) < 0
        return list(self)[index] if is_backwards else self.tensor[index].tolist()

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is slice:
            self._change("__setitem__", index, value)
        else:
            self.tensor[index] = value

    def __getattr__(self, name: str) -> Any:
        return lambda *args: self._change(name, *args)

    def _change(self, method: str, *args: Any) -> Any:
        items = list(self)
        returned = getattr(items, method)(*args)
        if len(items) == len(self):
            self.tensor.copy_(_C.from_bytes(bytes(items), torch.uint8, 0, len(items)))
        else:
            self._owner._items = items
        return returned


def shared(buffer: Any) -> Tensor:
    """A bytearray's bytes, as a tensor that changes with it and changes it."""
    if not isinstance(buffer._items, _SharedItems):
        buffer._items = _SharedItems(buffer)
    return buffer._items.tensor
