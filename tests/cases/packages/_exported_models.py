"""The models that `_make_exports.py` exports. Tests look for the numbers of some of these lines."""
import collections
import dataclasses

import torch
import torch.nn.functional as F
from torch import nn
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan

Pair = collections.namedtuple("Pair", "low high")


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.head = nn.Embedding(9, 4), nn.Linear(4, 3)

    def forward(self, tokens):
        hidden = self.words(tokens)
        scores = self.head(hidden)
        return torch.tanh(scores * 3)


class Program(nn.Module):
    """Containers, constants, state that changes, branches and loops."""

    def __init__(self):
        super().__init__()
        self.first, self.tied = nn.Linear(4, 4), nn.Linear(4, 4, bias=False)
        self.tied.weight = self.first.weight
        self.norm = nn.BatchNorm1d(4)
        self.register_buffer("calls", torch.arange(8.0)[2:6])
        self.register_buffer("passing", torch.ones(4), persistent=False)
        self.plain = torch.arange(4.0)

    def forward(self, x, more, times, *, log):
        self.calls.add_(1)
        log[1:] += x.detach().sum()
        with torch.no_grad():
            frozen = self.tied(x) * self.plain + self.passing
        y = self.norm(self.first(x)) * times + frozen
        branch = torch.cond(x.sum() > 0, lambda it: it + 1, lambda it: it - float("inf"), (frozen,))
        _, doubled = torch.while_loop(lambda at, it: at < more["turns"], lambda at, it: (at + 1, it * 2), (torch.tensor(0), frozen))
        halves = more["pairs"].reshape(x.shape[0], 2)
        return {"y": y.flatten()[: x.shape[0] * 4 - 1], "rest": [branch, None, doubled, Pair(*halves.unbind(1)), x[x > 0]]}


class Operators(nn.Module):
    """Those whose arguments differ from their Python functions'."""

    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(6, 4, 2, batch_first=True, bidirectional=True, proj_size=3)
        self.gru, self.cell = nn.GRU(6, 3, bias=False), nn.LSTMCell(6, 2)
        self.spread = nn.utils.parametrizations.weight_norm(nn.ConvTranspose2d(4, 2, 3, 2, 1, 1))
        self.norms = nn.Sequential(nn.GroupNorm(2, 4), nn.InstanceNorm2d(4, affine=True), nn.RMSNorm(6), nn.PReLU(4))
        self.bag = nn.EmbeddingBag(5, 2)
        self.register_buffer("turns", torch.polar(torch.ones(6, 3), torch.arange(18.0).view(6, 3)))

    def forward(self, x, index):
        rows, written = x[:, 0], x.clone()
        written[:, 1:3, ::2] = 7
        written[:, index] += 1
        written[0].mul_(2).clamp_(max=9)
        return [
            *(self.lstm(rows[:, :2])[1][1], self.gru(rows)[0], self.cell(rows[0])[0], self.spread(x), self.norms(x), self.bag(index[None])),
            *(written, x[..., index], x.index_add(1, index, x[:, :3], alpha=2), 2 - x, x.sum(), x.amax((1, 2)), x.var(1, correction=0), (x > 0).all(-1)),
            *(F.interpolate(x, (4, 9), mode=mode, antialias=True) for mode in ("bilinear", "bicubic")),
            *(F.interpolate(x, scale_factor=1.7), F.pad(x, (1, 2, 0, 1), "reflect"), F.pad(x, (1, -1), value=2), F.unfold(x, 2, stride=2)),
            *(*F.max_pool2d(x, 3, 2, 1, return_indices=True), F.avg_pool2d(x, 2), F.adaptive_avg_pool2d(x, 4), F.grid_sample(x, x[..., :2], align_corners=False)),
            *(F.elu(x, 0.5), F.selu(x), F.logsigmoid(x), F.cross_entropy(rows[0, :3], index, label_smoothing=0.1), F.mse_loss(x, x.flip(0), reduction="sum")),
            *(torch.einsum("bchw,bdhw->bcd", x, x), x.topk(2).indices, x.as_strided((2, 3), (7, 2), 1), x.to(torch.float16).float(), (index | 4) << 1),
            torch.view_as_real(torch.view_as_complex(rows.reshape(2, 6, 3, 2)) * self.turns.view(1, 6, 3)),
            map_rows(lambda row: row.cos(), rows),
            *scan(lambda total, row: (total + row, total * row), torch.ones(6), rows[0]),
        ]


@dataclasses.dataclass
class Spectrum:
    power: torch.Tensor
    phase: torch.Tensor = None


class Record(nn.Module):
    def forward(self, given):
        return Spectrum(given.power * 2)


class Lacking(nn.Module):
    def forward(self, x):
        small = x.to(torch.float8_e4m3fn)
        return torch.fft.rfft(x).real, torch.special.bessel_j0(x), small, F.avg_pool2d(x.view(1, 2, 2), 2, divisor_override=3)
