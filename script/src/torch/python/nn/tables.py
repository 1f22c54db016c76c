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

_USUAL = {"max_norm": None, "norm_type": 2, "scale_grad_by_freq": False}


class _Table(Module):
    def __init__(
        self, shape: tuple[int, int], weight: Tensor | None, place: tuple, **settings: Any
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = shape
        self.__dict__.update(settings)
        if self.sparse:
            raise NotImplementedError("sparse gradients are not supported")
        if settings["padding_idx"] is not None:
            if not -shape[0] <= settings["padding_idx"] < shape[0]:
                raise AssertionError("padding_idx must be within num_embeddings")
            self.padding_idx = settings["padding_idx"] % shape[0]
        if weight is None:
            self.weight = _parameter(shape, *place)
            self.reset_parameters()
        else:
            self.weight = Parameter(weight)

    @classmethod
    def from_pretrained(
        cls: Any, embeddings: Tensor, freeze: bool = True, *args: Any, **kwargs: Any
    ) -> Any:
        rows, columns = embeddings.shape
        return cls(rows, columns, *args, **kwargs, _weight=embeddings).requires_grad_(not freeze)

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            self.weight.data[self.padding_idx] = 0

    def _describe(self, *settings: str) -> str:
        return ", ".join([f"{self.num_embeddings}, {self.embedding_dim}", *settings])


class Embedding(_Table):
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
        settings = dict(zip(_USUAL, (max_norm, norm_type, scale_grad_by_freq)))
        settings.update(padding_idx=padding_idx, sparse=sparse)
        super().__init__((num_embeddings, embedding_dim), _weight, (device, dtype), **settings)

    def forward(self, input: Tensor) -> Tensor:
        scaling = self.max_norm, self.norm_type, self.scale_grad_by_freq
        return F.embedding(input, self.weight, self.padding_idx, *scaling)

    def extra_repr(self) -> str:
        return self._describe(*_unusual(self, {"padding_idx": None, **_USUAL}))


class EmbeddingBag(_Table):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        _weight: Tensor | None = None,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        settings = dict(zip(_USUAL, (max_norm, norm_type, scale_grad_by_freq)))
        settings.update(padding_idx=padding_idx, sparse=sparse)
        super().__init__((num_embeddings, embedding_dim), _weight, (device, dtype), **settings)
        self.mode, self.include_last_offset = mode, include_last_offset

    def forward(
        self, input: Tensor, offsets: Tensor | None = None, per_sample_weights: Tensor | None = None
    ) -> Tensor:
        scaling = self.max_norm, self.norm_type, self.scale_grad_by_freq
        bags = per_sample_weights, self.include_last_offset, self.padding_idx
        return F.embedding_bag(input, self.weight, offsets, *scaling, self.mode, False, *bags)

    def extra_repr(self) -> str:
        padding = _unusual(self, {"padding_idx": None})
        return self._describe(*_unusual(self, _USUAL), f"mode={self.mode!r}", *padding)
