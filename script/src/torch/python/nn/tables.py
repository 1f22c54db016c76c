"""Tables of embeddings."""

from __future__ import annotations

import torch.nn.functional as F
from torch import Tensor
from torch._C import Parameter
from torch.nn import init
from torch.nn.modules.linear import _parameter
from torch.nn.modules.module import Module, _unusual

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Embedding(Module):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if scale_grad_by_freq or sparse:
            raise NotImplementedError("scale_grad_by_freq and sparse gradients are not supported")
        if padding_idx is not None:
            if not -num_embeddings <= padding_idx < num_embeddings:
                raise AssertionError("padding_idx must be within num_embeddings")
            padding_idx %= num_embeddings
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx, self.max_norm, self.norm_type = padding_idx, max_norm, norm_type
        if _weight is None:
            self.weight = _parameter((num_embeddings, embedding_dim), device, dtype)
            self.reset_parameters()
        else:
            self.weight = Parameter(_weight)

    @classmethod
    def from_pretrained(
        cls, embeddings: Tensor, freeze: bool = True, *args: Any, **kwargs: Any
    ) -> Embedding:
        rows, columns = embeddings.shape
        kwargs["_weight"] = embeddings
        return cls(rows, columns, *args, **kwargs).requires_grad_(not freeze)

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            self.weight.data[self.padding_idx] = 0

    def forward(self, input: Tensor) -> Tensor:
        if self.max_norm is not None:
            rows = self.weight.data[input]
            norms = rows.norm(self.norm_type, -1, True)
            shrunk = rows * (self.max_norm / (norms + 1e-7))
            self.weight.data[input] = shrunk.where(norms > self.max_norm, rows)
        return F.embedding(input, self.weight, self.padding_idx)

    def extra_repr(self) -> str:
        unusual = _unusual(self, {"padding_idx": None, "max_norm": None, "norm_type": 2})
        return ", ".join([f"{self.num_embeddings}, {self.embedding_dim}", *unusual])


class EmbeddingBag(Module):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        *,
        mode: str = "mean",
        sparse: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if sparse:
            raise NotImplementedError("sparse gradients are not supported")
        self.num_embeddings, self.embedding_dim, self.mode = num_embeddings, embedding_dim, mode
        self.weight = _parameter((num_embeddings, embedding_dim), device, dtype)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        init.normal_(self.weight)

    def forward(self, input: Tensor, offsets: Tensor | None = None) -> Tensor:
        return F.embedding_bag(input, self.weight, offsets, mode=self.mode)

    def extra_repr(self) -> str:
        return f"{self.num_embeddings}, {self.embedding_dim}, mode={self.mode!r}"
