"""Functions of one number."""

import torch
from _suite import ALL, FLOATS, NUMBERS, edges, run, tensor


def operands(dtype):
    extra = [-0.999, -0.5, 1.5, 2.5, -1e-4, 1.001, 3.14159, 10.0, 87.0, 6e4]
    return [tensor(edges(dtype) + (extra if dtype in FLOATS else []), dtype)]


run(
    operands,
    (ALL, [torch.exp, torch.expm1, torch.exp2, torch.sigmoid, torch.erf]),
    (ALL, [torch.log, torch.log1p, torch.log2, torch.log10]),
    (ALL, [torch.sqrt, torch.rsqrt, torch.reciprocal]),
    (ALL, [torch.sin, torch.cos, torch.tan, torch.sinh, torch.cosh, torch.tanh]),
    (ALL, [torch.sign, torch.square, torch.isnan, torch.isinf, torch.isfinite]),
    (NUMBERS, [torch.neg, torch.abs, torch.floor, torch.ceil, torch.trunc, torch.round]),
)
