"""Reductions over bags of a table's rows."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor


def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    if mode not in ("sum", "mean"):
        raise NotImplementedError(f"mode must be 'sum' or 'mean', not '{mode}'")
    if scale_grad_by_freq:
        raise NotImplementedError("embedding_bag() does not support 'scale_grad_by_freq'")
    if input.ndim != (2 if offsets is None else 1):
        raise ValueError("the input must be a matrix, or a vector with offsets")
    rows = F.embedding(input, weight, None, max_norm, norm_type, sparse=sparse)
    if per_sample_weights is not None:
        if mode != "sum":
            raise NotImplementedError("per_sample_weights is only for mode='sum'")
        if per_sample_weights.shape != input.shape:
            raise ValueError("per_sample_weights must have the input's shape")
        rows = rows * per_sample_weights[..., None]
    counts = rows.new_ones(*input.shape, 1)
    if padding_idx is not None:
        is_padding = (input == range(len(weight))[padding_idx])[..., None]
        rows, counts = rows.masked_fill(is_padding, 0), counts.masked_fill(is_padding, 0)

    def totals(items: Tensor) -> Tensor:
        if offsets is None:
            return items.sum(1)
        bags = torch.bucketize(torch.arange(len(input)), offsets, right=True) - 1
        sums = items.new_zeros(len(offsets), items.size(1)).index_add(0, bags, items)
        return sums[:-1].clone() if include_last_offset else sums

    return totals(rows) if mode == "sum" else totals(rows) / totals(counts).clamp(min=1)
