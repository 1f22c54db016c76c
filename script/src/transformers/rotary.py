"""Rotary position embeddings, and the ways of stretching them over a longer context."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor, nn


class RotaryEmbedding(nn.Module):
    """Gives `cos` and `sin` such that `x * cos + x.roll(width // 2, -1) * sin` turns a head."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        settings, width = config.rope_parameters, config.head_dim
        if settings["rope_type"] not in _KINDS:
            raise NotImplementedError(
                f"the rope_type {settings['rope_type']!r} is not one of {', '.join(_KINDS)}"
            )
        try:
            plain = [settings["rope_theta"] ** (-at / width) for at in range(0, width, 2)]
            speeds, self.scale = _KINDS[settings["rope_type"]](plain, settings, config)
        except (KeyError, TypeError, ValueError, ArithmeticError) as error:
            raise ValueError(f"the rope_parameters {settings} are wrong: {error!r}") from None
        # An element pairs with the one half a head away, and the first of a pair gets minus the
        # sine. This is no buffer, since `half()` would then round it.
        self._speeds = torch.tensor([-it for it in speeds] + speeds, dtype=torch.float32)

    def forward(self, x: Tensor, position_ids: Tensor) -> tuple[Tensor, Tensor]:
        angles = position_ids[:, None, :, None].float() * self._speeds
        return (angles.cos() * self.scale).to(x.dtype), (angles.sin() * self.scale).to(x.dtype)


def _blend(speed: float, factor: float, share_kept: float) -> float:
    share_kept = min(max(share_kept, 0), 1)
    return speed * share_kept + speed / factor * (1 - share_kept)


def _linear(speeds: list[float], settings: dict, config: Any) -> tuple[list[float], float]:
    return [speed / settings["factor"] for speed in speeds], 1.0


def _llama3(speeds: list[float], settings: dict, config: Any) -> tuple[list[float], float]:
    """Slows the pairs that made few turns in the context that the model was first trained on."""
    context = settings.get("original_max_position_embeddings", config.max_position_embeddings)
    few, many = settings["low_freq_factor"], settings["high_freq_factor"]
    shares = [(context * speed / math.tau - few) / (many - few) for speed in speeds]
    return [_blend(speed, settings["factor"], it) for speed, it in zip(speeds, shares)], 1.0


def _yarn(speeds: list[float], settings: dict, config: Any) -> tuple[list[float], float]:
    """As `_llama3`, with a ramp over the pairs' numbers, and it sharpens attention."""
    context = settings.get("original_max_position_embeddings", config.max_position_embeddings)
    factor = settings.get("factor") or config.max_position_embeddings / context

    def pair_with(turns: float) -> float:
        return len(speeds) * math.log(context / (turns * math.tau), settings["rope_theta"])

    def sharpness(weight: float) -> float:
        return 1 + 0.1 * weight * math.log(max(factor, 1))

    first, last = (
        pair_with(settings.get("beta_fast") or 32),
        pair_with(settings.get("beta_slow") or 1),
    )
    if settings.get("truncate", True):
        first, last = math.floor(first), math.ceil(last)
    first, last = max(first, 0), min(last, config.head_dim - 1)
    shares = [1 - (pair - first) / (last - first or 0.001) for pair in range(len(speeds))]
    weights = settings.get("mscale"), settings.get("mscale_all_dim")
    scale = (
        sharpness(weights[0]) / sharpness(weights[1]) if weights[0] and weights[1] else sharpness(1)
    )
    blended = [_blend(speed, factor, share) for speed, share in zip(speeds, shares)]
    return blended, settings.get("attention_factor") or scale


_KINDS = {
    "default": lambda speeds, settings, config: (speeds, 1.0),
    "linear": _linear,
    "llama3": _llama3,
    "yarn": _yarn,
}
