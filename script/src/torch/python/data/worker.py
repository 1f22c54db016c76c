"""A loader's workers, which take turns in the one thread.

Each has what a process of its own would give it: copies of the data set and of the random
generators, and global variables of its own. Other objects that those name are not copied.
"""

from __future__ import annotations

import copy
import random
import sys

import torch
from torch.random import _Snapshot
from torch.utils.data import dataloader
from torch.utils.data.dataset import Dataset, Subset, TensorDataset

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PLAIN = {bool, int, float, str, bytes, type(None)}
_END = object()


class WorkerInfo:
    def __init__(self, id: int, num_workers: int, seed: int, dataset: Any) -> None:
        self.id, self.num_workers, self.seed, self.dataset = id, num_workers, seed, dataset

    def __repr__(self) -> str:
        return f"WorkerInfo({', '.join([f'{name}={it}' for name, it in vars(self).items()])})"


def _numpy_random() -> Any:
    """A script that has not imported numpy need not wait for it."""
    return sys.modules["numpy"].random if "numpy" in sys.modules else None


class _Context:
    """What differs between processes, as it is now. `namespaces` are the globals of modules."""

    def __init__(self, namespaces: list[dict]) -> None:
        self._info, self._torch = dataloader._worker_info, _Snapshot()
        self._python, numpy = random.getstate(), _numpy_random()
        self._numpy = numpy and numpy._state._bits
        self.variables = [(namespace, dict(namespace)) for namespace in namespaces]

    def restore(self) -> None:
        dataloader._worker_info = self._info
        self._torch.restore()
        random.setstate(self._python)
        if self._numpy is not None:
            _numpy_random()._state._bits = self._numpy
        for namespace, variables in self.variables:
            namespace.update(variables)
            for name in set(namespace) - set(variables):
                del namespace[name]


def _namespaces(*parts: Any) -> list[dict]:
    """Those of the script, and of its modules that define these."""
    names = {"__main__", *[getattr(part, "__module__", "") for part in parts]}
    own = [name for name in names if name in sys.modules and not name.startswith("torch")]
    return [vars(sys.modules[name]) for name in own]


def _is_stateless(dataset: Any) -> bool:
    while type(dataset) is Subset:
        dataset = dataset.dataset
    return type(dataset) in (TensorDataset, torch.Tensor, range)


def _special_parts(value: Any, seen: set[int]) -> list:
    """What `deepcopy` is not to be given of a data set: tensors that have a history, which it
    refuses, and lists of plain items or rows, which it would take long over."""
    if isinstance(value, torch.Tensor):
        return [] if value.is_leaf else [value]
    if type(value) is list:
        return [value] if _is_row(value) or all(map(_is_row, value)) else []
    if not isinstance(value, Dataset) or id(value) in seen:
        return []
    seen.add(id(value))
    return [it for part in vars(value).values() for it in _special_parts(part, seen)]


def _copy_special(part: Any) -> Any:
    if isinstance(part, torch.Tensor):
        return part.clone()
    return [row[:] for row in part] if part and type(part[0]) in (list, tuple) else part[:]


def _is_row(items: Any) -> bool:
    return type(items) in (list, tuple) and _PLAIN.issuperset(map(type, items))


def _is_generator(value: Any) -> bool:
    is_numpys = type(value).__module__ == "numpy.random"
    return is_numpys or isinstance(value, (random.Random, torch.Generator))


class Worker:
    def __init__(self, loader: Any, number: int, base_seed: int, special: list) -> None:
        parts = loader.dataset, loader.collate_fn, loader.worker_init_fn
        copies = {id(part): _copy_special(part) for part in special}
        if loader.worker_init_fn is not None or not _is_stateless(loader.dataset):
            parts = copy.deepcopy(parts, copies)
        self._loader, (dataset, self._collate, self._init) = loader, parts
        self._info = WorkerInfo(number, loader.num_workers, base_seed + number, dataset)
        self._namespaces = _namespaces(*parts)
        self._context = _Context(self._namespaces)
        for _, variables in self._context.variables:
            for name, value in list(variables.items()):
                if id(value) in copies or _is_generator(value):
                    variables[name] = copy.deepcopy(value, copies)
        self._run(lambda: self._start(base_seed))

    def _run(self, work: Callable[[], Any]) -> Any:
        outer, was_elsewhere = _Context(self._namespaces), torch._C.swap_elsewhere(True)
        try:
            self._context.restore()
            return work()
        finally:
            self._context = _Context(self._namespaces)
            outer.restore()
            torch._C.swap_elsewhere(was_elsewhere)

    def _start(self, base_seed: int) -> None:
        info = dataloader._worker_info = self._info
        random.seed(info.seed)
        torch.manual_seed(info.seed)
        if numpy := _numpy_random():
            entropy = [info.id, base_seed % 2**32, base_seed >> 32, 0]
            numpy.seed(numpy.SeedSequence(entropy).generate_state(4))
        if self._init is not None:
            self._init(info.id)

    def rewind(self) -> None:
        parts = self._loader, self._info.dataset, self._collate
        self._fetcher = self._run(lambda: dataloader._Fetcher(*parts))

    def fetch(self, indices: Any) -> Any:
        return self._run(lambda: self._fetcher.fetch(indices))


class SharedBatches(dataloader._BaseDataLoaderIter):
    """The sampler runs ahead as far as it does in PyTorch, since it may draw from the main stream.
    A batch is made only when it is asked for."""

    def __init__(self, loader: Any) -> None:
        super().__init__(loader)
        seed, special = self._base_seed, _special_parts(loader.dataset, set())
        self._workers = [Worker(loader, it, seed, special) for it in range(loader.num_workers)]
        self._tasks: list[tuple[Worker, Any]] = []
        self.rewind()

    def rewind(self) -> None:
        # Workers that persist have already made the batches that the last epoch did not take.
        while self._tasks:
            self._finish_task()
        for worker in self._workers:
            worker.rewind()
        self._order, self._turns = self._loader._indices(), list(self._workers)
        for _ in range(self._loader.prefetch_factor * len(self._workers)):
            self._add_task()

    def _add_task(self) -> None:
        if self._turns and (indices := next(self._order, _END)) is not _END:
            self._tasks.append((self._turns[0], indices))
            self._turns.append(self._turns.pop(0))

    def _finish_task(self) -> Any:
        worker, indices = self._tasks.pop(0)
        try:
            return worker.fetch(indices) if worker in self._turns else _END
        except StopIteration:
            self._turns.remove(worker)
            return _END

    def __next__(self) -> Any:
        while self._tasks:
            self._add_task()
            if (batch := self._finish_task()) is not _END:
                return batch
        raise StopIteration
