"""Positions of extremes, sorts and scans, with ties and NaN."""

import torch
from _suite import ALL, NUMBERS, plain, run, spiked

run(
    lambda dtype: [spiked(dtype, 6, 11)],
    (NUMBERS, [lambda x: x.argmax(1), lambda x: x.argmin(1)]),
    (ALL, [lambda x: x.max(1), lambda x: x.min(1)]),
    (ALL, [lambda x: x.sort(dim=1, stable=True), lambda x: x.argsort(dim=1, descending=True)]),
    (NUMBERS, [lambda x: x.topk(3)]),
    (ALL, [lambda x: x.cumsum(1), lambda x: x.cumprod(1)]),
)
run(
    lambda dtype: [plain(dtype, 1100, 2)],
    ([torch.int64, torch.float32], [lambda x: x.sort(dim=0, stable=True), lambda x: x.cumsum(0)]),
)
