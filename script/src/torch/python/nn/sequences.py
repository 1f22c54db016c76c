"""Batches of sequences whose lengths differ."""

from __future__ import annotations

from collections import namedtuple

import torch
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_Fields = namedtuple(
    "_Fields", "data batch_sizes sorted_indices unsorted_indices", defaults=(None, None)
)


class PackedSequence(_Fields):
    """Step by step, the items of the sequences that last so long, the longest first."""

    def to(self, *args: Any, **kwargs: Any) -> PackedSequence:
        return PackedSequence(self.data.to(*args, **kwargs), *self[1:])


def _places(batch_sizes: list[int], width: int) -> Tensor:
    """Where a packed sequence's items lie among the padded ones."""
    return torch.tensor(
        [at * width + n for at, size in enumerate(batch_sizes) for n in range(size)]
    )


def pad_sequence(
    sequences: Sequence[Tensor],
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Tensor:
    if padding_side not in ("left", "right"):
        raise ValueError(f"padding_side must be 'left' or 'right', not '{padding_side}'")
    longest, padded = max([len(sequence) for sequence in sequences]), []
    for sequence in sequences:
        filler = sequence.new_full((longest - len(sequence), *sequence.shape[1:]), padding_value)
        padded.append(
            torch.cat([sequence, filler] if padding_side == "right" else [filler, sequence])
        )
    return torch.stack(padded, 0 if batch_first else 1)


def pack_padded_sequence(
    input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    steps = input.transpose(0, 1) if batch_first else input
    lengths = torch.as_tensor(lengths, dtype=torch.int64).tolist()
    if len(lengths) != steps.size(1) or not all([0 < n <= len(steps) for n in lengths]):
        raise RuntimeError(f"expected {steps.size(1)} lengths from 1 to {len(steps)}: {lengths}")
    order = restore = None
    if not enforce_sorted:
        order = torch.tensor(sorted(range(len(lengths)), key=lambda at: -lengths[at]))
        steps, restore = steps.index_select(1, order), order.argsort()
    elif lengths != sorted(lengths, reverse=True):
        raise RuntimeError("`lengths` must be in decreasing order, or enforce_sorted=False")
    sizes = [sum([length > step for length in lengths]) for step in range(max(lengths))]
    data = steps.flatten(0, 1).index_select(0, _places(sizes, len(lengths)))
    data = torch._C.named(data, "PackPaddedSequenceBackward0")
    return PackedSequence(data, torch.tensor(sizes), order, restore)


def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    data, sizes, restore = sequence.data, sequence.batch_sizes.tolist(), sequence.unsorted_indices
    steps, width = len(sizes) if total_length is None else total_length, sizes[0]
    if steps < len(sizes):
        raise ValueError(
            f"total_length is {steps}, but the longest sequence has {len(sizes)} items"
        )
    padded = data.new_full((steps * width, *data.shape[1:]), padding_value)
    padded = padded.index_copy(0, _places(sizes, width), data).unflatten(0, (steps, width))
    lengths = torch.tensor([sum([size > at for size in sizes]) for at in range(width)])
    if restore is not None:
        padded, lengths = padded.index_select(1, restore), lengths[restore]
    return padded.transpose(0, 1) if batch_first else padded, lengths


def unpad_sequence(padded_sequences: Tensor, lengths: Any, batch_first: bool = False) -> list:
    rows = padded_sequences.unbind(0 if batch_first else 1)
    return [row[:length].clone() for row, length in zip(rows, torch.as_tensor(lengths).tolist())]


def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    return unpad_sequence(*pad_packed_sequence(packed_sequences))


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    lengths = [len(sequence) for sequence in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, False, enforce_sorted)
