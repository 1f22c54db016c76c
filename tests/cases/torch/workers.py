"""A loader's workers have their own data sets and random numbers, and give their batches in turn."""
import random

import numpy as np
import torch
from torch.utils import data
from torch.utils.data import DataLoader, get_worker_info


class Noisy(data.Dataset):
    def __init__(self):
        self.calls, self.tag, self.rng = 0, -1, np.random.default_rng(0)

    def __len__(self):
        return 7

    def __getitem__(self, index):
        self.calls += 1
        draws = torch.randint(100, ()), random.randrange(100), np.random.randint(100), self.rng.integers(100)
        return torch.tensor([index, self.calls, self.tag, *map(int, draws)])


def start(number):
    info = get_worker_info()
    assert (info.id, info.seed) == (number, torch.initial_seed())
    info.dataset.tag = info.num_workers * 10 + number


def reseed(number):
    np.random.seed(torch.initial_seed() % 2**32)


shared, offset = np.random.default_rng(1), 0


class Global(data.Dataset):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        return self.base + offset + int(shared.integers(10))


def start_globals(number):
    global offset
    offset, named.base = 100 * (number + 1), 1000 * (number + 1)


named = Global()


class Shards(data.IterableDataset):
    def __init__(self, sizes):
        self.sizes, self.epochs = sizes, 0
        self.with_history = torch.ones(1, requires_grad=True) * 2

    def __iter__(self):
        self.epochs += 1
        number = get_worker_info().id if get_worker_info() else 0
        return iter([self.epochs * 100 + number * 10 + at for at in range(self.sizes[number])])


class Restless(data.Sampler):
    def __iter__(self):
        return (int(torch.randint(7, ())) for _ in range(9))


def epochs(dataset, stop=None, **options):
    torch.manual_seed(1), random.seed(2), np.random.seed(3)
    loader = DataLoader(dataset, **options)
    for _ in range(2):
        for count, batch in enumerate(loader):
            print(torch.as_tensor(batch).tolist(), int(torch.randint(100, ())), end=" ")
            if count == stop:
                break
        print()
    print(random.randrange(100), np.random.randint(100), get_worker_info(), vars(dataset).get("calls"))


if __name__ == "__main__":
    epochs(Noisy(), batch_size=2, num_workers=2, shuffle=True, worker_init_fn=start)
    epochs(Noisy(), batch_size=3, num_workers=1, worker_init_fn=reseed, generator=torch.Generator().manual_seed(4))
    epochs(Noisy(), 1, num_workers=2, shuffle=True, persistent_workers=True)
    epochs(Noisy(), batch_size=None, num_workers=2, sampler=Restless(), prefetch_factor=1)
    epochs(Noisy(), batch_size=4, worker_init_fn=start)
    epochs(named, num_workers=2, worker_init_fn=start_globals)
    print(offset, shared.integers(10), vars(named))
    epochs(Shards([5, 1, 3]), batch_size=2, num_workers=3)
    epochs(Shards([0, 5]), batch_size=2, num_workers=2, drop_last=True, persistent_workers=True)
    epochs(Shards([2, 1]), batch_size=None, num_workers=2)
    epochs(Shards([3]), batch_size=2)
    for options in {"shuffle": False}, {"seed": 3}, {"drop_last": True}:
        sampler = data.DistributedSampler(range(7), 3, 2, **options)
        sampler.set_epoch(1)
        print(list(sampler), len(sampler))
    print(data.default_convert({"a": (np.float32(1), np.ones(1), 2)}))
