"""`DataLoader`, and how it turns indices into a batch."""

from __future__ import annotations

import torch
from torch import Generator
from torch.utils.data._collate import default_collate, default_convert
from torch.utils.data.dataset import IterableDataset, Subset, TensorDataset
from torch.utils.data.sampler import BatchSampler, RandomSampler, SequentialSampler, _grouped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# Set while one of a loader's workers has its turn.
_worker_info = None


def get_worker_info() -> Any:
    return _worker_info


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
        if num_workers < 0 or (prefetch_factor is not None and prefetch_factor < 1):
            raise ValueError(
                "num_workers must not be negative, and prefetch_factor must be positive"
            )
        if num_workers == 0 and (persistent_workers or prefetch_factor is not None):
            raise ValueError("persistent_workers and prefetch_factor need num_workers > 0")
        if shuffle:
            sampler = RandomSampler(dataset, generator=generator)
        elif sampler is None:
            # A stream has no indices, so this one serves only to count its batches.
            sampler = dataset if self._streams else SequentialSampler(dataset)
        if batch_sampler is not None:
            batch_size = None
        elif batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        self.dataset, self.batch_size, self.drop_last = dataset, batch_size, drop_last
        self.sampler, self.batch_sampler, self.generator = sampler, batch_sampler, generator
        self.num_workers, self.pin_memory = num_workers, pin_memory
        self.worker_init_fn, self.persistent_workers = worker_init_fn, persistent_workers
        self.prefetch_factor = (prefetch_factor or 2) if num_workers else None
        usual = default_convert if batch_sampler is None else default_collate
        self.collate_fn, self._persistent = usual if collate_fn is None else collate_fn, None

    def __class_getitem__(cls, item: Any) -> type:
        return cls

    def _order(self) -> Any:
        return self.sampler if self.batch_sampler is None else self.batch_sampler

    def __len__(self) -> int:
        return len(self._order())

    def _indices(self) -> Iterator[Any]:
        return iter(_endless() if self._streams else self._order())

    def __iter__(self) -> _BaseDataLoaderIter:
        if self.num_workers == 0:
            return _Batches(self)
        if self._persistent is not None:
            self._persistent.rewind()
            return self._persistent
        from torch.utils.data._worker import SharedBatches

        batches = SharedBatches(self)
        self._persistent = batches if self.persistent_workers else None
        return batches


def _endless() -> Iterator[None]:
    while True:
        yield None


class _Fetcher:
    """Makes one epoch's batches from a loader's data set, or from a worker's copy of it."""

    def __init__(self, loader: DataLoader, dataset: Any, collate: Callable) -> None:
        self._dataset, self._collate = dataset, collate
        self._is_batched, self._stream = loader.batch_sampler is not None, None
        if loader._streams:
            self._stream = iter(dataset)
            if self._is_batched:
                self._stream = _grouped(self._stream, loader.batch_size, loader.drop_last)

    def fetch(self, indices: Any) -> Any:
        dataset = self._dataset
        if self._stream is not None:
            return self._collate(next(self._stream))
        if not self._is_batched:
            return self._collate(dataset[indices])
        while type(dataset) is Subset:
            dataset, indices = dataset.dataset, [dataset.indices[at] for at in indices]
        # Whole tensors give a batch with one gather each.
        if type(dataset) is TensorDataset and self._collate is default_collate:
            return list(dataset[torch.tensor(indices)])
        if hasattr(dataset, "__getitems__"):
            return self._collate(dataset.__getitems__(indices))
        return self._collate([dataset[index] for index in indices])


class _BaseDataLoaderIter:
    def __init__(self, loader: DataLoader) -> None:
        self._loader, self._order = loader, loader._indices()
        # PyTorch draws this even if there are no workers to seed.
        self._base_seed = torch._C.draw_seed(generator=loader.generator)

    def __iter__(self) -> _BaseDataLoaderIter:
        return self

    def __len__(self) -> int:
        return len(self._loader)


class _Batches(_BaseDataLoaderIter):
    def __init__(self, loader: DataLoader) -> None:
        super().__init__(loader)
        self._fetcher = _Fetcher(loader, loader.dataset, loader.collate_fn)

    def __next__(self) -> Any:
        return self._fetcher.fetch(next(self._order))
