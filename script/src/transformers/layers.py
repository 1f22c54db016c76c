"""The parts that several families share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput


def _gelu_tanh(x: Tensor) -> Tensor:
    return F.gelu(x, approximate="tanh")


def _quick_gelu(x: Tensor) -> Tensor:
    return x * torch.sigmoid(1.702 * x)


ACT2FN = {
    **dict.fromkeys(("gelu", "gelu_python"), F.gelu),
    **dict.fromkeys(("gelu_new", "gelu_fast", "gelu_pytorch_tanh"), _gelu_tanh),
    **dict.fromkeys(("silu", "swish"), F.silu),
    "leaky_relu": F.leaky_relu,
    "mish": F.mish,
    "quick_gelu": _quick_gelu,
    "relu": F.relu,
    "relu6": F.relu6,
    "sigmoid": F.sigmoid,
    "tanh": F.tanh,
}


def get_activation(name: str) -> Callable[[Tensor], Tensor]:
    if name not in ACT2FN:
        raise NotImplementedError(f"the activation {name!r} is not one of {', '.join(ACT2FN)}")
    return ACT2FN[name]


# What an attention module returns: its result, and in the real library its weights.
Attended = tuple[Tensor, None]


def group(**children: nn.Module) -> nn.Module:
    """A module that only gives its children the paths that checkpoints know them by."""
    module = nn.Module()
    for name, child in children.items():
        module.add_module(name, child)
    return module


def split_heads(x: Tensor, width: int) -> Tensor:
    """From [batch, tokens, heads * width] to [batch, heads, tokens, width]."""
    return x.unflatten(2, (-1, width)).transpose(1, 2)


def join_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


def attend(qkv: Iterable[Tensor], width: int, mask: Tensor | None, dropout: float) -> Tensor:
    """An encoder's attention, in heads of this width."""
    q, k, v = [split_heads(x, width) for x in qkv]
    return join_heads(F.scaled_dot_product_attention(q, k, v, mask, dropout))


def embedded(table: nn.Module, input_ids: Tensor | None, inputs_embeds: Tensor | None) -> Tensor:
    if (input_ids is None) == (inputs_embeds is None):
        raise ValueError("give exactly one of input_ids and inputs_embeds")
    if input_ids is not None and not (isinstance(input_ids, Tensor) and input_ids.ndim == 2):
        raise ValueError(
            "input_ids must be a tensor of [batch, tokens], as return_tensors='pt' makes it"
        )
    return inputs_embeds if input_ids is None else table(input_ids)


def check_length(length: int, most: int) -> None:
    if length > most:
        raise IndexError(f"this model has positions for {most} tokens, and was given {length}")


def check_pixels(pixel_values: Tensor, channels: int) -> None:
    if pixel_values.ndim != 4 or pixel_values.shape[1] != channels:
        wanted = f"pixel_values must be [batch, {channels}, height, width]"
        raise ValueError(f"{wanted}, not {list(pixel_values.shape)}")


def through(
    layers: Iterable[nn.Module],
    x: Tensor,
    context: tuple,
    keeps_states: bool,
    finish: Callable[[Tensor], Tensor] | None = None,
) -> tuple[Tensor, Any]:
    """The result of `layers` and then `finish`. If they are wanted, also each one's input."""
    states = []
    for layer in layers:
        if keeps_states:
            states.append(x)
        result = layer(x, *context)
        x = result[0] if type(result) is tuple else result
    x = x if finish is None else finish(x)
    return x, (*states, x) if keeps_states else None


class Encoder(nn.Module):
    """Layers that each take the states and attention's mask."""

    def __init__(self, layers: list[nn.Module]) -> None:
        super().__init__()
        self.layer = nn.ModuleList(layers)

    def forward(
        self, x: Tensor, attention_mask: Tensor | None = None, *, output_hidden_states: bool = False
    ) -> Any:
        return BaseModelOutput(*through(self.layer, x, (attention_mask,), output_hidden_states))
