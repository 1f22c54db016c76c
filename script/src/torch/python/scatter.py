"""Writes at many places, beyond those that the tables have."""

from __future__ import annotations

import torch
from torch._C import Tensor
from torch._tensor import in_place, method


@method
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    input, mask = torch.broadcast_tensors(input, mask)
    places = mask.reshape(-1).nonzero()[:, 0]
    if len(places) > source.numel():
        raise RuntimeError(f"the mask has {len(places)} places, and the source {source.numel()}")
    return input.reshape(-1).scatter(0, places, source.reshape(-1)[: len(places)]).view(input.shape)


def _extremes(input: Tensor, dim: int, index: Tensor, src: Tensor, largest: bool) -> Tensor:
    """The last of several writes to one place wins, so they are made in order of size."""
    order = src.argsort(dim, descending=not largest)
    return input.scatter(dim, index.gather(dim, order), src.gather(dim, order))


@method
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    if reduce not in ("sum", "mean", "amax", "amin"):
        raise NotImplementedError(f"reduce must be 'sum', 'mean', 'amax' or 'amin', not '{reduce}'")
    src, zeros = src[tuple([slice(size) for size in index.shape])], torch.zeros_like(input)
    takes_part = (zeros.scatter(dim, index, 1) == 0) | include_self
    if reduce in ("sum", "mean"):
        total = input.where(takes_part, 0).scatter_add(dim, index, src)
        if reduce == "sum":
            return total
        count = takes_part.to(input.dtype).scatter_add(dim, index, torch.ones_like(src))
        return total.div(count, rounding_mode=None if input.is_floating_point() else "floor")
    own, given = input.detach(), src.detach()
    best = _extremes(own, dim, index, given, reduce == "amax")
    best = (best.maximum if reduce == "amax" else best.minimum)(own) if include_self else best
    if not input.is_floating_point():
        return best
    # Those that tie share the gradient, which comes with terms that add nothing.
    stays, wins = takes_part & (own == best), given == best.gather(dim, index)
    count = stays.to(input.dtype).scatter_add(dim, index, wins.to(input.dtype))
    nothing = (input - own).where(stays & own.isfinite(), 0)
    nothing = nothing.scatter_add(dim, index, (src - given).where(wins & given.isfinite(), 0))
    return best + nothing / count.clamp(min=1)


for _name in ("index_put", "masked_scatter", "scatter_reduce"):
    in_place(_name)
