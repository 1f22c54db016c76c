"""The keys and values that a decoder keeps, and attention over them.

They lie in tensors with room to spare, which a step writes in place and attends to whole, under a
mask. So one token's graph differs from the last only in a number, and is replayed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def room_for(length: int) -> int:
    """How many places to keep for so many tokens. Each new size may compile kernels."""
    return max(256, 1 << (length - 1).bit_length()) if length <= 1024 else length + -length % 1024


class CacheLayer:
    """Tensors of [batch, heads, room, width], whose first `length` places are in use."""

    def __init__(self, keys: Tensor, values: Tensor) -> None:
        self.all_keys, self.all_values, self.length = keys, values, keys.shape[2]

    keys = property(lambda self: self.all_keys[:, :, : self.length])
    values = property(lambda self: self.all_values[:, :, : self.length])

    def change(self, function: Callable[[Tensor], Tensor]) -> None:
        self.all_keys, self.all_values = function(self.all_keys), function(self.all_values)


class Cache:
    pass


class DynamicCache(Cache):
    def __init__(self, config: Any = None) -> None:
        self.layers: list[CacheLayer] = []

    def __len__(self) -> int:
        return len(self.layers)

    def __iter__(self) -> Iterator[tuple]:
        return ((layer.keys, layer.values, None) for layer in self.layers)

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self.layers[layer_idx].length if layer_idx < len(self.layers) else 0

    def _reserve(self, length: int) -> int:
        """Makes room for so many tokens in all, and says how much there is."""
        room = self.layers[0].all_keys.shape[2]
        if room >= length:
            return room
        added = room_for(length) - room
        self._change(lambda tensor: F.pad(tensor, (0, 0, 0, added)))
        return room + added

    def _change(self, function: Callable[[Tensor], Tensor]) -> None:
        for layer in self.layers:
            layer.change(function)

    def crop(self, max_length: int) -> None:
        """Keeps so many tokens, or drops so many if the number is negative."""
        for layer in self.layers:
            layer.length = len(range(layer.length)[:max_length])

    def reset(self) -> None:
        self.layers = []

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self._change(lambda tensor: tensor[beam_idx])

    batch_select_indices = reorder_cache

    def batch_repeat_interleave(self, repeats: int) -> None:
        self._change(lambda tensor: tensor.repeat_interleave(repeats, 0))


class EncoderDecoderCache(Cache):
    def __init__(
        self, self_attention_cache: DynamicCache, cross_attention_cache: DynamicCache
    ) -> None:
        self.self_attention_cache = self_attention_cache
        self.cross_attention_cache = cross_attention_cache

    def __len__(self) -> int:
        return len(self.self_attention_cache)

    def get_seq_length(self, layer_idx: int = 0) -> int:
        return self.self_attention_cache.get_seq_length(layer_idx)

    def _reserve(self, length: int) -> int:
        return self.self_attention_cache._reserve(length)

    def crop(self, max_length: int) -> None:
        self.self_attention_cache.crop(max_length)

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self.self_attention_cache.reorder_cache(beam_idx)
        self.cross_attention_cache.reorder_cache(beam_idx)


def padding_mask(attention_mask: Tensor | None) -> Tensor | None:
    """What to add to attention's scores, from ones for tokens and zeros for padding.

    One with four axes is for each query and key, and is bools or what to add already.
    """
    if attention_mask is None or (attention_mask.ndim == 4 and attention_mask.is_floating_point()):
        return attention_mask
    if attention_mask.ndim == 2:
        attention_mask = attention_mask[:, None, None]
    elif attention_mask.ndim != 4:
        raise ValueError(f"an attention_mask has 2 or 4 axes, not {attention_mask.ndim}")
    return torch.where(attention_mask.bool(), 0.0, -math.inf)


class CausalSpan:
    """The tokens of one pass through a decoder, which follow those in its cache."""

    def __init__(
        self, x: Tensor, attention_mask: Tensor | None, cache: Any, position_ids: Any = None
    ) -> None:
        if cache is not None and not isinstance(cache, DynamicCache):
            raise TypeError(f"the cache must be a DynamicCache, not a {type(cache).__name__}")
        self.start = 0 if cache is None else cache.get_seq_length()
        self.end = self.start + x.shape[1]
        if cache is not None and not self.start:
            cache.reset()
        self._layers = None if cache is None else cache.layers
        self._unwritten = iter(self._layers or ())
        self._room = cache._reserve(self.end) if self.start else self.end
        self.places = torch.arange(self.start, self.end, device=x.device)
        self._padding = padding_mask(attention_mask)
        if self._padding is not None:
            if self._padding.shape[-1] < self.end:
                covered = f"the attention_mask covers {self._padding.shape[-1]} tokens"
                raise ValueError(f"{covered}, but with those in the cache there are {self.end}")
            self._padding = F.pad(self._padding, (0, self._room - self._padding.shape[-1]))
        elif cache is None and position_ids is not None:
            # Several texts may be packed into a row. Each starts where the positions jump.
            texts = F.pad(position_ids.diff() != 1, (1, 0)).cumsum(-1)
            self._padding = padding_mask((texts[:, :, None] == texts[:, None])[:, None])
        self._is_custom = attention_mask is not None and attention_mask.ndim == 4
        self._masks: dict[int | None, tuple[Tensor | None, bool]] = {}

    def distances(self) -> Tensor:
        """How far each key lies before each query."""
        return self.places[:, None] - torch.arange(self._room, device=self.places.device)

    def mask(self, window: int | None = None) -> tuple[Tensor | None, bool]:
        """Attention's `attn_mask` and `is_causal`, where a query sees at most `window` keys."""
        if window not in self._masks:
            is_narrow = window is not None and window < self._room
            if self._is_custom or not (self.start or is_narrow):
                self._masks[window] = self._padding, not self._is_custom
            else:
                distances = self.distances()
                is_seen = (distances >= 0) & (distances < window) if is_narrow else distances >= 0
                seen = 0.0 if self._padding is None else self._padding
                self._masks[window] = torch.where(is_seen, seen, -math.inf), False
        return self._masks[window]

    def remember(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Adds to the next layer's keys and values, and gives all that `mask` covers."""
        if self._layers is None:
            return keys, values
        if not self.start:
            self._layers.append(CacheLayer(keys, values))
            return keys, values
        layer = next(self._unwritten)
        layer.length = self.end
        return (
            layer.all_keys.index_copy_(2, self.places, keys),
            layer.all_values.index_copy_(2, self.places, values),
        )
