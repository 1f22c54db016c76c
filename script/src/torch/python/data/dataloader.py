"""Batches, loaded in the one thread whatever `num_workers` says."""

from __future__ import annotations

import torch
from torch import Generator, Tensor
from torch.utils.data.dataset import IterableDataset, Subset, TensorDataset
from torch.utils.data.sampler import BatchSampler, RandomSampler, SequentialSampler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def get_worker_info() -> None:
    """There are no workers."""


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
        return {key: default_collate([item[key] for item in batch]) for key in first}
    if not isinstance(first, (tuple, list)):
        raise TypeError(f"default_collate cannot batch items of type {type(first).__name__}")
    if any(len(item) != len(first) for item in batch):
        raise RuntimeError("each element in list of batch should be of equal size")
    columns = [default_collate(column) for column in zip(*batch)]
    return type(first)(*columns) if hasattr(first, "_fields") else columns


class DataLoader:
    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        batch_sampler: Any = None,
        num_workers: int = 0,
        collate_fn: Callable | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: Callable | None = None,
        multiprocessing_context: Any = None,
        generator: Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
    ) -> None:
        self._streams = isinstance(dataset, IterableDataset)
        orders = [shuffle or None, sampler, batch_sampler, self._streams or None]
        if sum([order is not None for order in orders]) > 1:
            raise ValueError(
                "shuffle, sampler, batch_sampler and IterableDataset exclude each other"
            )
        if batch_sampler is not None and (batch_size != 1 or drop_last):
            raise ValueError("batch_sampler excludes batch_size and drop_last")
        if shuffle:
            sampler = RandomSampler(dataset, generator=generator)
        elif sampler is None:
            # A stream gives its items themselves, where a sampler gives their indices.
            sampler = dataset if self._streams else SequentialSampler(dataset)
        if batch_sampler is not None:
            batch_size = None
        elif batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        self.dataset, self.batch_size, self.drop_last = dataset, batch_size, drop_last
        self.sampler, self.batch_sampler, self.generator = sampler, batch_sampler, generator
        self.num_workers, self.pin_memory = num_workers, pin_memory
        self.collate_fn = collate_fn or (_convert if batch_sampler is None else default_collate)

    def __class_getitem__(cls, item: Any) -> type:
        return cls

    def _order(self) -> Any:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    def __len__(self) -> int:
        return len(self._order())

    def __iter__(self) -> _Batches:
        return _Batches(self)

    def _fetch(self, indices: Any) -> Any:
        dataset = self.dataset
        if self._streams:
            return self.collate_fn(indices)
        if self.batch_sampler is None:
            return self.collate_fn(dataset[indices])
        while type(dataset) is Subset:
            dataset, indices = dataset.dataset, [dataset.indices[at] for at in indices]
        # Whole tensors give a batch with one gather each.
        if type(dataset) is TensorDataset and self.collate_fn is default_collate:
            return list(dataset[torch.tensor(indices)])
        if hasattr(dataset, "__getitems__"):
            return self.collate_fn(dataset.__getitems__(indices))
        return self.collate_fn([dataset[index] for index in indices])


class _Batches:
    def __init__(self, loader: DataLoader) -> None:
        self._loader, self._order = loader, iter(loader._order())
        # PyTorch draws a seed for its workers here, so later draws match only if we do too.
        torch._C.draw_seed(generator=loader.generator)

    def __iter__(self) -> _Batches:
        return self

    def __next__(self) -> Any:
        return self._loader._fetch(next(self._order))

    def __len__(self) -> int:
        return len(self._loader)


def _convert(item: Any) -> Any:
    """What becomes of an item that is not batched: arrays turn into tensors."""
    if isinstance(item, dict):
        return {key: _convert(value) for key, value in item.items()}
    if type(item) in (tuple, list):
        return [_convert(part) for part in item]
    return torch.as_tensor(item) if isinstance(item, torch._C.Array) else item
