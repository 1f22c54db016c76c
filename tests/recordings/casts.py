"""Every type to every other, promotion, and writes in place."""

import torch
from _suite import ALL, FLOATS, edges, plain, run, tensor

# Ties between neighbours in each narrower float, float16's subnormals, and integers' limits.
ROUNDED = [1 + 2.0**-bits for bits in (8, 11, 24)] + [1 + 3 * 2.0**-bits for bits in (8, 11, 24)]
ROUNDED += [6e-8, 3e-5, 65519.0, 65520.0, -0.9, 127.5, -129.0, 500.0, 40000.0]
ROUNDED += [2.0**31, -(2.0**31), 5e9, 2.0**63, -1e19]


def convert(dtype):
    return lambda x: x.to(dtype)


def overwrite(x, y):
    z = x.clone()
    z[0].copy_(y[1])
    z[:, 1].fill_(1)
    z[2, ::2].zero_()
    z[1].mul_(x[0])
    return z


run(
    lambda dtype: [tensor(edges(dtype) + (ROUNDED if dtype in FLOATS else []), dtype)],
    (ALL, [convert(dtype) for dtype in ALL]),
)
run(
    lambda dtype: [plain(dtype, 3, 5), plain(torch.int8, 3, 5), plain(torch.float16, 5)],
    (ALL, [lambda x, i, h: x + i, lambda x, i, h: x * h, lambda x, i, h: overwrite(x, i)]),
)
