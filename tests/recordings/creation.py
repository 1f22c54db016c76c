"""Constructors and samplers. Most compute nothing until they are used, so each is cloned."""

import torch
from _suite import ALL, FLOATS, LOCKSTEP, NUMBERS, run, tensor

torch.manual_seed(0)


def cloned(*constructors):
    return [lambda x, make=make: make(x.detach()).clone() for make in constructors]


run(
    lambda dtype: [tensor([0.1, 0.5, 0.0, 1.0, 0.9, 0.3, 0.7] * 3, dtype)],
    (ALL, cloned(torch.zeros_like, torch.ones_like, lambda x: torch.full_like(x, 1))),
    (ALL, cloned(lambda x: x.new_zeros(21), lambda x: x.new_ones(21))),
    (ALL, cloned(lambda x: x.new_full((21,), 1), lambda x: x.new_tensor([0, 1, 1] * 7))),
    (ALL, cloned(lambda x: torch.zeros(21, dtype=x.dtype))),
    (ALL, cloned(lambda x: torch.ones(21, dtype=x.dtype))),
    (ALL, cloned(lambda x: torch.as_tensor([1, 0, 1] * 7, dtype=x.dtype))),
    (ALL, cloned(lambda x: torch.eye(3, 7, dtype=x.dtype))),
    (ALL, cloned(lambda x: torch.randint(0, 2, (21,), dtype=x.dtype))),
    (NUMBERS, cloned(lambda x: torch.full((21,), 101, dtype=x.dtype))),
    (NUMBERS, cloned(lambda x: torch.arange(105, 0, -5, dtype=x.dtype))),
    (NUMBERS, cloned(lambda x: torch.linspace(3, 103, 21, dtype=x.dtype))),
    (NUMBERS if LOCKSTEP else [torch.int64], cloned(lambda x: torch.randperm(21, dtype=x.dtype))),
    (FLOATS, cloned(lambda x: torch.arange(-1, 1.05, 0.1, dtype=x.dtype))),
    (FLOATS, cloned(torch.rand_like, lambda x: torch.rand(21, dtype=x.dtype))),
    (FLOATS, cloned(torch.randn_like, lambda x: torch.randn(21, dtype=x.dtype))),
    (FLOATS, cloned(lambda x: torch.normal(1.0, 2.0, (21,), dtype=x.dtype))),
    (FLOATS, cloned(lambda x: x.clone().uniform_(-2, 3), lambda x: x.clone().normal_(1, 2))),
    (FLOATS, cloned(lambda x: x.clone().exponential_(2), torch.bernoulli)),
    (FLOATS, cloned(lambda x: torch.multinomial(x, 1), lambda x: torch.multinomial(x, 5, True))),
)
