"""What training runs put in their files. `python _saved.py saved` writes the folder of that name."""
import argparse
import dataclasses
import datetime
import enum
import functools
import random
import sys
import types
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import Subset, TensorDataset

Score = namedtuple("Score", "loss step")


class Stage(enum.Enum):
    WARM = "warm"
    FINE = "fine"


@dataclasses.dataclass
class Config:
    width: int
    stage: Stage
    activation: type = nn.GELU

    class Nested:
        pass

    def double(self):
        return 2 * self.width


class Attributes(dict):
    pass


class Slotted:
    __slots__ = ("x",)


@dataclasses.dataclass(slots=True)
class Compact:
    x: int


@dataclasses.dataclass(slots=True, frozen=True)
class Sealed:
    x: int
    y: int


class Level(int):
    pass


class Cached:
    def __getstate__(self):
        return [self.value]

    def __setstate__(self, state):
        self.value, self.cache = state[0], "rebuilt"


def doubled(module, args, kwargs, output):
    return 2 * output


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(5, 4)
        self.features = nn.Sequential(
            nn.Conv1d(4, 4, 3, padding="same", padding_mode="reflect"), nn.BatchNorm1d(4), nn.ReLU6(),
            nn.MaxPool1d(1), nn.Upsample(scale_factor=2), nn.Dropout(0.25), nn.LeakyReLU(0.5),
        )
        self.lstm = nn.LSTM(4, 2, batch_first=True, bidirectional=True)
        self.cell = nn.GRUCell(4, 4)
        self.block = nn.TransformerEncoderLayer(4, 2, 4, activation=F.gelu, batch_first=True)
        self.scales = nn.ParameterList([torch.ones(4)])
        self.loss = nn.CrossEntropyLoss(torch.arange(1.0, 5), label_smoothing=0.125)
        self.register_buffer("shift", torch.ones(4), persistent=False)
        self.embed.register_forward_hook(doubled, with_kwargs=True)

    def forward(self, tokens):
        x = self.lstm(self.features(self.embed(tokens).mT).mT)[0]
        x = self.cell(self.block(x)[:, -1]) * self.scales[0] + self.shift
        return self.loss(x, tokens[:, 0])


def standard():
    history = defaultdict(list)
    history["loss"].append(np.float32(0.5))
    return {
        "args": argparse.Namespace(out=PurePosixPath("runs/a"), data=PureWindowsPath("C:/x/y")),
        "path": Path("runs") / "b",
        "history": history,
        "window": deque([1, 2.5], maxlen=3),
        "when": [datetime.datetime(2031, 2, 3, 4, 5, 6, 789), datetime.date(1999, 12, 31)],
        "took": datetime.timedelta(days=-1, seconds=5),
        "options": types.SimpleNamespace(lr=0.5, inner=types.SimpleNamespace()),
        "builtins": [range(1, 9, 2), slice(1, None), frozenset([3]), bytearray(b"a\xff"), ..., int],
        "counts": [Counter("aab"), OrderedDict(a={1})],
        "best": torch.tensor([[1.0, 3]]).max(1),
    }


def arrays():
    return {
        "tokens": np.array([0, 50256, 65535], np.uint16),
        "wide": np.array([2**32 - 1], np.uint32),
        "turned": np.arange(6.0).reshape(2, 3).T,
    }


def tensors():
    tagged = nn.Parameter(torch.ones(2))
    tagged.no_decay = True
    base = torch.arange(6.0).view(2, 3)
    return {
        "buffer": nn.Buffer(torch.ones(2), persistent=False),
        "tagged": tagged,
        "turned": base.clone().T,
        "repeated": torch.arange(2).expand(3, 2),
        "complex": torch.complex(base, -base)[:, 1:],
    }


def generators():
    own, twister, pcg = random.Random(1), np.random.RandomState(2), np.random.default_rng(3)
    generator = torch.Generator().manual_seed(4)
    child = pcg.spawn(2)[1]
    own.gauss(0, 1), twister.randn(), pcg.integers(9, dtype=np.int32), torch.rand(3, generator=generator)
    states = own.getstate(), twister.get_state(), pcg.bit_generator.state, generator.get_state()
    return {"objects": (own, twister, pcg, generator), "child": child, "states": states}


def own_classes():
    slotted, cached, config = Slotted(), Cached(), Config(3, Stage.FINE)
    slotted.x, cached.value, cached.cache = 1, torch.ones(1), lambda: None
    tree = Attributes(children=[], weight=torch.zeros(1))
    tree.note = "kept"
    tree["children"].append((Attributes(parent=tree),))
    callables = Config.Nested, config.double, functools.partial(F.leaky_relu, negative_slope=0.5)
    ring = ([],)
    ring[0].append(ring)
    data = Subset(TensorDataset(torch.arange(3)), [2])
    return [config, Score(0.5, 2), slotted, cached, tree, callables, ring, data, Compact(1), Sealed(2, 3), Level(4)]


def training():
    torch.manual_seed(0)
    model = Net().eval()
    optimizer = torch.optim.Adam(model.parameters(), 0.125)
    schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)
    step(model, optimizer, schedule)
    return model, optimizer, schedule


def step(model, optimizer, schedule):
    loss = model(torch.tensor([[1, 2, 4], [3, 0, 1]]))
    model.cell.zero_grad()
    loss.backward(inputs=[model.cell.bias_hh])
    optimizer.step()
    schedule.step()
    return loss.item()


def write(folder):
    for make in standard, arrays, tensors, generators, own_classes, training:
        torch.save(make(), folder / f"{make.__name__}.pt")
    torch.save([standard(), tensors()], folder / "legacy.pt", _use_new_zipfile_serialization=False)
    notes = {"epoch": 3, "w": np.ones(2)}
    np.savez(folder / "mixed.npz", names=[["cat", "é𝛑"], ["", "horse"]], raw=[b"a", b"bc"], title="one", notes=notes, **arrays())
    with np.load(folder / "mixed.npz", allow_pickle=True) as archive:
        torch.save([archive["names"], archive["names"][0, 1], archive["raw"], archive["notes"]], folder / "strings.pt")
    with open(folder / "several.npy", "wb") as file:
        for array in np.arange(3), notes, arrays()["turned"]:
            np.save(file, array)


if __name__ == "__main__":
    import _saved

    _saved.write(Path(sys.argv[1]))
