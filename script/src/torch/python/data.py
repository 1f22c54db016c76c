"""Data sets and their batches, loaded in the one thread whatever `num_workers` says."""

from __future__ import annotations

import torch
from torch import Generator, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


class Dataset:
    def __class_getitem__(cls, item: Any) -> type:
        return cls

    def __getitem__(self, index: int) -> Any:
        raise NotImplementedError("a subclass of Dataset must define __getitem__")


class TensorDataset(Dataset):
    def __init__(self, *tensors: Tensor) -> None:
        if any(len(tensor) != len(tensors[0]) for tensor in tensors):
            raise AssertionError("Size mismatch between tensors")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple([tensor[index] for tensor in self.tensors])

    def __len__(self) -> int:
        return len(self.tensors[0])


def default_collate(batch: list | tuple) -> Any:
    first = batch[0]
    if isinstance(first, (Tensor, torch._C.Array)):
        return torch.stack([torch.as_tensor(item) for item in batch])
    if isinstance(first, (int, float)):
        return torch.tensor(batch, dtype=torch.float64 if isinstance(first, float) else None)
    if isinstance(first, (str, bytes)):
        return batch
    if isinstance(first, dict):
        return {key: default_collate([item[key] for item in batch]) for key in first}
    if not isinstance(first, (tuple, list)):
        raise TypeError(f"default_collate cannot batch items of type {type(first).__name__}")
    if any(len(item) != len(first) for item in batch):
        raise RuntimeError("each element in list of batch should be of equal size")
    return [default_collate(column) for column in zip(*batch)]


class DataLoader:
    def __init__(
        self,
        dataset: Any,
        batch_size: int = 1,
        shuffle: bool | None = None,
        *,
        num_workers: int = 0,
        collate_fn: Callable | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
    ) -> None:
        if not isinstance(batch_size, int) or batch_size <= 0:
            raise ValueError(f"batch_size should be a positive integer, not {batch_size}")
        self.dataset, self.batch_size, self.drop_last = dataset, batch_size, drop_last
        self.num_workers, self.pin_memory = num_workers, pin_memory
        self.collate_fn, self._shuffle = collate_fn or default_collate, shuffle

    def __len__(self) -> int:
        whole, rest = divmod(len(self.dataset), self.batch_size)
        return whole + (rest > 0 and not self.drop_last)

    def __iter__(self) -> Iterator[Any]:
        # PyTorch draws a seed for its workers here, so later draws match only if we do too.
        torch._C.draw_seed()
        return self._batches()

    def _batches(self) -> Iterator[Any]:
        dataset, size = self.dataset, self.batch_size
        order = range(len(dataset))
        if self._shuffle:
            generator = Generator().manual_seed(torch._C.draw_seed())
            order = torch.randperm(len(dataset), generator=generator).tolist()
        # Whole tensors give a batch with one gather each.
        gathers = type(dataset) is TensorDataset and self.collate_fn is default_collate
        for start in range(0, len(self) * size, size):
            indices = list(order[start : start + size])
            if gathers:
                yield list(dataset[torch.tensor(indices)])
            else:
                yield self.collate_fn([dataset[index] for index in indices])
