"""Views, splits and joins. A view computes nothing, so each result is cloned."""

import torch
import torch.nn.functional as F
from _suite import ALL, run, spiked

MOVES = [
    lambda x: x.view(5, 9).t().reshape(-1),
    lambda x: x.transpose(0, 2).flatten(1).unflatten(1, (3, 3)),
    lambda x: x.permute(2, 0, 1).unsqueeze(1).movedim(0, -1).squeeze(0),
    lambda x: x.narrow(1, 1, 1).expand(3, 3, 5).view_as(x),
    lambda x: x.select(0, -1).broadcast_to(3, 3, 5).reshape_as(x),
    lambda x: x.diagonal(1, 0, 2).view(3, 3, 1).expand_as(x),
    lambda x: x.view(-1)[:31].unfold(0, 3, 2),
    lambda x: x.detach()[:, :, ::2].contiguous(),
    lambda x: x.flip(0, 2),
    lambda x: x.roll(2, 2),
    lambda x: x[0].repeat(3, 1),
    lambda x: x[1].tile(3),
    lambda x: x[2].repeat_interleave(3, 1),
    lambda x: x.tril(1),
    lambda x: x.triu(-1),
    lambda x: F.pad(x, (2, -2, -1, 1), value=1),
    lambda x: torch.cat(x.split([1, 4], 2)[::-1], 2),
    lambda x: torch.cat(x.chunk(2, 1)[::-1] + x.tensor_split([0], 1)[:1], 1),
    lambda x: torch.stack(x.unbind(0), 2),
]

run(
    lambda dtype: [spiked(dtype, 3, 3, 5)],
    (ALL, [lambda x, move=move: move(x).clone() for move in MOVES]),
)
