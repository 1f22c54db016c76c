"""Comparisons, bits, and choices between operands."""

import torch
from _suite import ALL, DISCRETE, FLOATS, INTEGERS, NUMBERS, pairs, plain, run


def operands(dtype):
    a, b = pairs(dtype)
    return a, b, plain(dtype, len(a)), plain(torch.bool, len(a))


def binary(*operators):
    return [lambda a, b, c, mask, operator=operator: operator(a, b) for operator in operators]


run(
    operands,
    (ALL, binary(torch.eq, torch.ne, torch.lt, torch.le, torch.gt, torch.ge, torch.isclose)),
    (ALL, binary(torch.logical_and, torch.logical_or, torch.logical_xor)),
    (ALL, binary(lambda a, _: torch.logical_not(a))),
    (DISCRETE, binary(torch.bitwise_and, torch.bitwise_or, torch.bitwise_xor)),
    (DISCRETE, binary(lambda a, _: torch.bitwise_not(a))),
    (INTEGERS, binary(torch.bitwise_left_shift, torch.bitwise_right_shift)),
    (ALL, [lambda a, b, c, mask: torch.where(mask, a, b)]),
    (ALL, [lambda a, b, c, mask: a.masked_fill(mask, 1)]),
    (ALL, [lambda a, b, c, mask: torch.where(mask, a, b).masked_fill_(~mask, 0)]),
    (NUMBERS, binary(torch.clamp_min, torch.clamp_max, lambda a, _: a.clamp(1, 3))),
    (NUMBERS, [lambda a, b, c, mask: a.clamp(c, b)]),
    (FLOATS, [lambda a, b, c, mask: torch.lerp(a, b, c)]),
)

for dtype in ALL:
    a, b = pairs(dtype)
    print(torch.equal(a, b), torch.allclose(b, b))
