"""The logarithm of the gamma function, and its derivative, by Stirling's series."""

from __future__ import annotations

import math

import torch
from torch._C import Tensor
from torch._tensor import method

# The Bernoulli numbers B2 to B14, which reach float64's accuracy from `_SHIFT` on.
_BERNOULLI = 1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6
_SHIFT = 10


def _series(z: Tensor, coefficients: list[float]) -> Tensor:
    """A polynomial in `1 / z²`, from its constant term up."""
    total, step = torch.zeros_like(z), z.reciprocal().square()
    for coefficient in reversed(coefficients):
        total = total * step + coefficient
    return total


def _reflected(input: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Where `input` is negative, what to evaluate at, and the angle of Euler's reflection."""
    x = input if input.dtype is torch.float64 else input.float()
    negative = x < 0
    return negative, torch.where(negative, 1 - x, x), (x - x.round()).where(negative, 0.5) * math.pi


def _like(input: Tensor, result: Tensor, name: str) -> Tensor:
    return torch._C.named(result.to(input.dtype) if input.is_floating_point() else result, name)


@method
def lgamma(input: Tensor) -> Tensor:
    negative, x, angle = _reflected(input)
    z = x + _SHIFT
    tail = _series(z, [b / (2 * k * (2 * k - 1)) for k, b in enumerate(_BERNOULLI, 1)]) / z
    # The factors that the shift added are taken out as ratios, so that little has to cancel.
    ratios = math.prod([(x + step) / z for step in range(1, _SHIFT)], start=x / z)
    direct = (x - 0.5) * z.log() - z + math.log(2 * math.pi) / 2 + tail - ratios.log()
    result = torch.where(negative, (math.pi / angle.sin().abs()).log() - direct, direct)
    return _like(input, result.masked_fill(x.isinf(), math.inf), "LgammaBackward0")


@method
def digamma(input: Tensor) -> Tensor:
    negative, x, angle = _reflected(input)
    z = x + _SHIFT
    tail = _series(z, [b / (2 * k) for k, b in enumerate(_BERNOULLI, 1)]) / z.square()
    direct = z.log() - 0.5 / z - tail - sum([(x + step).reciprocal() for step in range(_SHIFT)])
    result = torch.where(negative, direct - math.pi / angle.tan(), direct)
    return _like(input, result.masked_fill(angle == 0, math.nan), "DigammaBackward0")
