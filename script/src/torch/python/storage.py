"""Storages, as far as scripts use them: to ask which tensors share one, and how large it is."""

from __future__ import annotations

from torch._C import Tensor, whole_storage


class UntypedStorage:
    def __init__(self, tensor: Tensor) -> None:
        self._elements, self.device = whole_storage(tensor), tensor.device

    def data_ptr(self) -> int:
        return self._elements.data_ptr()

    def nbytes(self) -> int:
        return self._elements.nbytes

    size = __len__ = nbytes
