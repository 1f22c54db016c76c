"""Recurrent layers, and their single steps."""

from __future__ import annotations

import math

import torch
import torch.nn.functional as F
from torch import _C, Tensor
from torch.nn import init
from torch.nn.modules.linear import _parameter
from torch.nn.modules.module import Module, _unusual
from torch.nn.utils.rnn import PackedSequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}
_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh", "weight_hr")
_USUAL = {
    "proj_size": 0,
    "num_layers": 1,
    "bias": True,
    "batch_first": False,
    "dropout": 0,
    "bidirectional": False,
}


def _plain_mode(nonlinearity: str) -> str:
    if nonlinearity not in ("tanh", "relu"):
        raise ValueError(f"nonlinearity must be 'tanh' or 'relu', not '{nonlinearity}'")
    return f"RNN_{nonlinearity.upper()}"


class _Recurrent(Module):
    """A state is a list of the hidden state and, in an LSTM, the cell."""

    def __init__(self, mode: str, input_size: int, hidden_size: int, bias: bool) -> None:
        super().__init__()
        if hidden_size <= 0:
            raise ValueError("hidden_size must be greater than zero")
        self.input_size, self.hidden_size = input_size, hidden_size
        self.mode, self.bias = mode, bias

    def _add_weights(self, suffix: str, inputs: int, projected: int, *place: Any) -> None:
        gates = _GATES[self.mode] * self.hidden_size
        bias = gates if self.bias else None
        projection = (projected, self.hidden_size) if projected else None
        shapes = (gates, inputs), (gates, projected or self.hidden_size), bias, bias, projection
        for name, shape in zip(_WEIGHTS, shapes):
            if shape is not None:
                self.register_parameter(name + suffix, _parameter(shape, *place))

    def reset_parameters(self) -> None:
        bound = 1 / math.sqrt(self.hidden_size)
        for weight in self.parameters():
            init.uniform_(weight, -bound, bound)

    def _first_state(self, input: Tensor, hx: Any, leading: tuple, projected: int) -> list[Tensor]:
        if input.size(-1) != self.input_size:
            found = input.size(-1)
            raise RuntimeError(f"input.size(-1) must be input_size, {self.input_size}, not {found}")
        shapes = [(*leading, projected or self.hidden_size), (*leading, self.hidden_size)]
        shapes = shapes if self.mode == "LSTM" else shapes[:1]
        if hx is None:
            return [input.new_zeros(shape) for shape in shapes]
        state = [hx] if isinstance(hx, Tensor) else list(hx)
        found = [tuple(part.shape) for part in state]
        if found != shapes:
            raise RuntimeError(f"Expected hidden sizes {shapes}, got {found}")
        return state

    def _result(self, state: Sequence[Tensor]) -> Any:
        return tuple(state) if self.mode == "LSTM" else state[0]

    def _step(self, gates: Tensor, state: Sequence[Tensor], weights: list) -> Sequence[Tensor]:
        """The next state, given the input's share of the gates."""
        _, weight, _, bias, projection = weights
        if self.mode == "LSTM":
            hidden, cell = _C.lstm_step(gates, *state, weight, bias)
            return hidden if projection is None else F.linear(hidden, projection), cell
        if self.mode == "GRU":
            return [_C.gru_step(gates, state[0], weight, bias)]
        total = gates + F.linear(state[0], weight, bias)
        return [total.tanh() if self.mode == "RNN_TANH" else total.relu()]

    def _weights(self, suffix: str) -> list:
        return [getattr(self, name + suffix, None) for name in _WEIGHTS]

    def _describe(self, usual: dict[str, Any]) -> str:
        return ", ".join([f"{self.input_size}, {self.hidden_size}", *_unusual(self, usual)])


class RNNBase(_Recurrent):
    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(mode, input_size, hidden_size, bias)
        if num_layers <= 0 or not 0 <= dropout <= 1:
            raise ValueError("num_layers must be positive, and dropout from 0 to 1")
        if proj_size and not (mode == "LSTM" and 0 < proj_size < hidden_size):
            raise ValueError("proj_size is for an LSTM, and must be less than hidden_size")
        self.num_layers, self.batch_first, self.dropout = num_layers, batch_first, float(dropout)
        self.bidirectional, self.proj_size = bidirectional, proj_size
        self._directions = ("", "_reverse") if bidirectional else ("",)
        for layer in range(num_layers):
            inputs = (proj_size or hidden_size) * len(self._directions) if layer else input_size
            for direction in self._directions:
                self._add_weights(f"_l{layer}{direction}", inputs, proj_size, device, dtype)
        self.reset_parameters()

    @property
    def all_weights(self) -> list[list[Tensor]]:
        sweeps = [f"_l{n}{way}" for n in range(self.num_layers) for way in self._directions]
        return [[it for it in self._weights(sweep) if it is not None] for sweep in sweeps]

    def flatten_parameters(self) -> None:
        """How the weights lie in memory makes no difference here."""

    def forward(self, input: Any, hx: Any = None) -> tuple[Any, Any]:
        if isinstance(input, PackedSequence):
            return self._forward_packed(input, hx)
        if input.ndim not in (2, 3):
            raise ValueError(f"expected a 2D or 3D input, got {input.ndim}D")
        swaps = self.batch_first and input.ndim == 3
        steps = input.transpose(0, 1) if swaps else input
        if len(steps) == 0:
            raise RuntimeError("a sequence must have at least one step")
        state = self._stacked_state(steps, hx, steps.shape[1:-1])
        output, state = self._layers(steps, state, Tensor.unbind, torch.stack)
        if swaps:
            output = _C.named(output.transpose(0, 1), "TransposeBackward1")
        return output, self._result(state)

    def _forward_packed(self, input: PackedSequence, hx: Any) -> tuple[PackedSequence, Any]:
        data, sizes, order, restore = input
        counts = sizes.tolist()
        state = self._stacked_state(data, hx, counts[:1])
        if order is not None:
            state = [part.index_select(1, order) for part in state]
        data, state = self._layers(data, state, lambda gates: gates.split(counts), torch.cat)
        if restore is not None:
            state = [part.index_select(1, restore) for part in state]
        return PackedSequence(data, sizes, order, restore), self._result(state)

    def _stacked_state(self, input: Tensor, hx: Any, batch: Sequence[int]) -> list[Tensor]:
        sweeps = self.num_layers * len(self._directions)
        return self._first_state(input, hx, (sweeps, *batch), self.proj_size)

    def _layers(
        self, x: Tensor, state: list[Tensor], split: Callable, join: Callable
    ) -> tuple[Tensor, list[Tensor]]:
        """`split` cuts a sequence into its steps, and `join` puts those together."""
        firsts, lasts = zip(*[part.unbind() for part in state]), []
        for layer in range(self.num_layers):
            x, outputs = F.dropout(x, self.dropout, self.training and layer > 0), []
            for direction in self._directions:
                weights, way = self._weights(f"_l{layer}{direction}"), -1 if direction else 1
                gates = F.linear(x, weights[0], weights[2])
                if gates.ndim == 3 and gates.numel() > 0 and not self.proj_size:
                    hiddens, last = self._whole_sweep(gates, next(firsts), weights, way)
                else:
                    each, last = self._sweep(split(gates)[::way], next(firsts), weights)
                    hiddens = join(each[::way])
                outputs.append(hiddens)
                lasts.append(last)
            x = torch.cat(outputs, -1) if self.bidirectional else outputs[0]
        return x, [torch.stack(parts) for parts in zip(*lasts)]

    def _whole_sweep(
        self, gates: Tensor, state: Sequence[Tensor], weights: list, way: int
    ) -> tuple[Tensor, Sequence[Tensor]]:
        """For a batch of sequences of one length: the hidden states, and the last state."""
        if self.mode != "LSTM":
            state = [state[0].to(gates.dtype)]
        states = _C.recurrent_sweep(gates, self.mode, state, weights[1], weights[3], way < 0)
        return _C.named(states[0].clone(), "StackBackward0"), states[:, min(0, -way)].unbind()

    def _sweep(
        self, steps: Sequence[Tensor], state: Sequence[Tensor], weights: list
    ) -> tuple[list[Tensor], Sequence[Tensor]]:
        hiddens = []
        for gates in steps:
            if gates.ndim == 1 or len(gates) == len(state[0]):
                state = moved = self._step(gates, state, weights)
            else:
                # The sequences that do not last until this step keep their state.
                moved = self._step(gates, [part[: len(gates)] for part in state], weights)
                state = [torch.cat([new, old[len(gates) :]]) for new, old in zip(moved, state)]
            hiddens.append(moved[0])
        return hiddens, state

    def extra_repr(self) -> str:
        return self._describe(_USUAL)


class RNN(RNNBase):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        mode = _plain_mode(nonlinearity)
        super().__init__(mode, input_size, hidden_size, num_layers, *args, **kwargs)
        self.nonlinearity = nonlinearity


class LSTM(RNNBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", *args, **kwargs)


class GRU(RNNBase):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", *args, **kwargs)


class _Cell(_Recurrent):
    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(mode, input_size, hidden_size, bias)
        self._add_weights("", input_size, 0, device, dtype)
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        if input.ndim not in (1, 2):
            raise ValueError(f"expected a 1D or 2D input, got {input.ndim}D")
        state, weights = self._first_state(input, hx, input.shape[:-1], 0), self._weights("")
        return self._result(self._step(F.linear(input, weights[0], weights[2]), state, weights))

    def extra_repr(self) -> str:
        return self._describe({"bias": True})


class RNNCell(_Cell):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        **place: Any,
    ) -> None:
        super().__init__(_plain_mode(nonlinearity), input_size, hidden_size, bias, **place)
        self.nonlinearity = nonlinearity

    def extra_repr(self) -> str:
        return self._describe({"bias": True, "nonlinearity": "tanh"})


class LSTMCell(_Cell):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", *args, **kwargs)


class GRUCell(_Cell):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", *args, **kwargs)
