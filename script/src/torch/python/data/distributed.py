"""One replica's share of a data set. There are no process groups, so it must be told which."""

from __future__ import annotations

import torch
from torch.utils.data.sampler import Sampler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class DistributedSampler(Sampler):
    def __init__(
        self,
        dataset: Any,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        if num_replicas is None or rank is None:
            raise NotImplementedError(
                "DistributedSampler needs num_replicas and rank: Lockstep leaves out "
                "torch.distributed"
            )
        if not 0 <= rank < num_replicas:
            raise ValueError(f"the rank must be from 0 to {num_replicas - 1}, not {rank}")
        self.dataset, self.num_replicas, self.rank = dataset, num_replicas, rank
        self.shuffle, self.seed, self.drop_last, self.epoch = shuffle, seed, drop_last, 0
        each, rest = divmod(len(dataset), num_replicas)
        self.num_samples = each + (rest > 0 and not drop_last)
        self.total_size = self.num_samples * num_replicas

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[int]:
        size, generator = len(self.dataset), torch.Generator().manual_seed(self.seed + self.epoch)
        order = torch.randperm(size, generator=generator).tolist() if self.shuffle else range(size)
        # The order starts again until every replica has as many.
        places = range(self.rank, self.total_size, self.num_replicas)
        return iter([order[place % size] for place in places])

    def __len__(self) -> int:
        return self.num_samples
