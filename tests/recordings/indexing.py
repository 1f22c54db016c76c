"""Reads and writes through tensors of positions, which repeat."""

import torch
import torch.nn.functional as F
from _suite import ALL, plain, run, spiked

ROWS = torch.tensor([4, 0, 4, 2, 4])
FROM_END = torch.tensor([-1, 0, 4, -3, -1])
NARROW = torch.tensor([3, 3, 0, 1, 3], dtype=torch.int32)
PLACES = torch.tensor([[0, 2, 2], [1, 1, 1], [2, 0, 1], [0, 0, 2], [1, 2, 0]])
MASK = torch.tensor([True, False, True, True, False])


def assign(x, source):
    x = x.clone()
    x[FROM_END] = source
    return x


run(
    lambda dtype: [spiked(dtype, 5, 3), plain(dtype, 5, 3, seed=1)],
    (ALL, [lambda x, _: x.index_select(0, NARROW), lambda x, _: x[FROM_END]]),
    (ALL, [lambda x, _: F.embedding(ROWS, x, padding_idx=2), lambda x, _: x.gather(1, PLACES)]),
    (ALL, [lambda x, _: x[MASK], lambda x, _: x.nonzero()]),
    (ALL, [lambda x, source: x.index_add(0, ROWS, source)]),
    (ALL, [lambda x, source: x.index_put((ROWS,), source, accumulate=True)]),
    (ALL, [lambda x, source: x.index_copy(0, ROWS, source), assign]),
    (ALL, [lambda x, _: x.index_fill(0, ROWS, 1)]),
    (ALL, [lambda x, source: x.scatter(1, PLACES, source)]),
    (ALL, [lambda x, source: x.scatter_add(1, PLACES, source)]),
    ([torch.int64], [lambda x, _: F.one_hot(ROWS, 5)]),
)
