"""Reductions along short rows, and along rows that outgrow a workgroup."""

import torch
from _suite import ALL, FLOATS, plain, run, spiked


def along(dim, *operators):
    return [lambda x, operator=operator: operator(x, dim) for operator in operators]


def norm(p):
    return lambda x, dim: torch.norm(x, p, dim)


run(
    lambda dtype: [spiked(dtype, 9, 5)],
    (ALL, along(1, torch.sum, torch.prod, torch.amax, torch.amin, torch.any, torch.all)),
    (ALL, along(1, torch.logsumexp)),
    (FLOATS, along(1, torch.mean, torch.var, torch.std)),
    (FLOATS, along(1, norm(1), norm(2), norm(3), norm(torch.inf))),
)
run(
    lambda dtype: [plain(dtype, 523, 3)],
    (ALL, [torch.sum, torch.max]),
    ([torch.float32], along(0, torch.sum, torch.amin, torch.var, torch.logsumexp)),
)
