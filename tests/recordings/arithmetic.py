"""Arithmetic on every pair of edges, and with Python's numbers."""

import torch
from _suite import ALL, FLOATS, INTEGERS, LEAST, LOCKSTEP, NUMBERS, pairs, run, tensor


def divisions(dtype):
    a, b = pairs(dtype)
    if dtype in FLOATS:
        return a, b
    traps = [] if LOCKSTEP else [(LEAST[dtype], -1)]
    safe = [3 if y == 0 or (x, y) in traps else y for x, y in zip(a.tolist(), b.tolist())]
    return a, tensor(safe, dtype)


run(
    pairs,
    (ALL, [torch.add, torch.mul, torch.div, torch.maximum, torch.minimum]),
    (NUMBERS, [torch.sub, torch.pow, lambda a, b: torch.add(a, b, alpha=3)]),
    (ALL, [lambda a, _: a * 3, lambda a, _: torch.true_divide(a, 4)]),
    (NUMBERS, [lambda a, _: 5 - a, lambda a, _: a**3]),
    (FLOATS, [lambda a, _: a**-0.5, lambda a, _: a**1.7, lambda a, _: 2.5**a]),
)
run(
    divisions,
    (NUMBERS, [lambda a, b: torch.div(a, b, rounding_mode="trunc")]),
    (NUMBERS, [lambda a, b: torch.div(a, b, rounding_mode="floor")]),
    (NUMBERS, [torch.remainder, torch.fmod]),
    (INTEGERS, [lambda a, _: torch.floor_divide(a, 7), lambda a, _: a % 7]),
)
