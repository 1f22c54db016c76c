"""Attention with several heads, and its projections."""

from __future__ import annotations

import math

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn import init
from torch.nn.modules.linear import Linear, _parameter
from torch.nn.modules.module import Module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class NonDynamicallyQuantizableLinear(Linear):
    """The name under which PyTorch prints the last projection."""


def _additive(mask: Tensor, shapes: list[tuple[int, ...]], like: Tensor) -> Tensor:
    """A mask as numbers to add to the scores. One of bools says what may not be seen."""
    if tuple(mask.shape) not in shapes:
        wanted = " or ".join([str(shape) for shape in shapes])
        raise RuntimeError(f"the mask's shape is {tuple(mask.shape)}, but should be {wanted}")
    if mask.is_floating_point():
        return mask
    return like.new_zeros(mask.shape).masked_fill(mask, -math.inf)


class MultiheadAttention(Module):
    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if add_bias_kv or add_zero_attn:
            raise NotImplementedError("add_bias_kv and add_zero_attn are not supported")
        if num_heads <= 0 or embed_dim % num_heads:
            raise AssertionError("embed_dim must be divisible by num_heads")
        self.embed_dim, self.kdim, self.vdim = embed_dim, kdim or embed_dim, vdim or embed_dim
        self.num_heads, self.head_dim = num_heads, embed_dim // num_heads
        self.dropout, self.batch_first = dropout, batch_first
        joint = self.kdim == self.vdim == embed_dim
        for name, shape, wanted in [
            ("q_proj_weight", (embed_dim, embed_dim), not joint),
            ("k_proj_weight", (embed_dim, self.kdim), not joint),
            ("v_proj_weight", (embed_dim, self.vdim), not joint),
            ("in_proj_weight", (3 * embed_dim, embed_dim), joint),
            ("in_proj_bias", 3 * embed_dim, bias),
        ]:
            self.register_parameter(name, _parameter(shape, device, dtype, wanted))
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for parameter in self.parameters(recurse=False):
            (init.xavier_uniform_ if parameter.ndim == 2 else init.zeros_)(parameter)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def _project(self, query: Tensor, key: Tensor, value: Tensor) -> Sequence[Tensor]:
        joint, bias = self.in_proj_weight, self.in_proj_bias
        if joint is None:
            weights = self.q_proj_weight, self.k_proj_weight, self.v_proj_weight
        elif query is key is value:
            return F.linear(query, joint, bias).chunk(3, -1)
        else:
            weights = joint.chunk(3)
        biases = [None] * 3 if bias is None else bias.chunk(3)
        return [F.linear(*operands) for operands in zip((query, key, value), weights, biases)]

    def _heads(self, x: Tensor) -> Tensor:
        """As `[batch, heads, length, head_dim]`."""
        x = x[None] if x.ndim == 2 else x if self.batch_first else x.transpose(0, 1)
        return x.unflatten(-1, (self.num_heads, self.head_dim)).transpose(1, 2)

    def _mask(self, q: Tensor, keys: int, pairs: Tensor | None, padding: Tensor | None) -> Any:
        batch, heads, queries, _ = q.shape
        if pairs is not None:
            pairs = _additive(pairs, [(queries, keys), (batch * heads, queries, keys)], q)
            pairs = pairs if pairs.ndim == 2 else pairs.unflatten(0, (batch, heads))
        if padding is None:
            return pairs
        padding = _additive(torch.atleast_2d(padding), [(batch, keys)], q)[:, None, None]
        return padding if pairs is None else pairs + padding

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        if not query.ndim == key.ndim == value.ndim or query.ndim not in (2, 3):
            raise AssertionError("query, key and value must all be 2D, or all 3D")
        if is_causal and attn_mask is None:
            raise RuntimeError("is_causal only describes attn_mask, which must be given too")
        q, k, v = [self._heads(x) for x in self._project(query, key, value)]
        mask, weights = self._mask(q, k.size(2), attn_mask, key_padding_mask), None
        dropout = self.dropout if self.training else 0.0
        if need_weights:
            scores = (q * self.head_dim**-0.5) @ k.mT
            weights = F.dropout((scores if mask is None else scores + mask).softmax(-1), dropout)
            mixed = weights @ v
            weights = weights.mean(1) if average_attn_weights else weights
        elif is_causal and key_padding_mask is None:
            mixed = F.scaled_dot_product_attention(q, k, v, None, dropout, True)
        else:
            mixed = F.scaled_dot_product_attention(q, k, v, mask, dropout)
        if query.ndim == 2:
            output = self.out_proj(mixed[0].transpose(0, 1).flatten(1))
            return output, None if weights is None else weights[0]
        mixed = mixed.transpose(1, 2) if self.batch_first else mixed.movedim(2, 0)
        output = self.out_proj(mixed.flatten(2))
        if self.batch_first and output.requires_grad:
            # Unless it can take its path for inference, PyTorch computes with the steps first.
            steps_first = output.new_empty(output.transpose(0, 1).shape)
            output = torch._C.strided_like(output, [steps_first.transpose(0, 1)])
        return output, weights
