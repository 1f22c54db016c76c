"""The files of `_saved.py` come back whole: those that PyTorch wrote, or those of a given folder."""
import random
import sys
from pathlib import Path

import numpy as np
import torch

import _saved

folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "saved"


def load(name):
    return torch.load(folder / f"{name}.pt", weights_only=False)


def show_tensors(saved):
    print(saved["buffer"], saved["buffer"].persistent, isinstance(saved["buffer"], torch.nn.Buffer))
    print(saved["tagged"], saved["tagged"].no_decay)
    print([(saved[name].tolist(), saved[name].stride()) for name in ("turned", "repeated")])
    print(saved["complex"].dtype, torch.view_as_real(saved["complex"]).tolist())


for saved, tensors in (load("standard"), load("tensors")), load("legacy"):
    for name, value in saved.items():
        print(name, value)
    saved["history"]["new"].append(saved["best"].indices)
    show_tensors(tensors)

print(load("arrays"), torch.from_numpy(load("arrays")["turned"]).stride())
names, one, raw, notes = load("strings")
print(repr(names), names, repr(one), repr(raw), notes.item(), sep="\n")

saved = load("generators")
restored = random.Random(), np.random.RandomState(), np.random.default_rng(), torch.Generator()
restored[0].setstate(saved["states"][0])
restored[1].set_state(saved["states"][1])
restored[2].bit_generator.state = saved["states"][2]
restored[3].set_state(saved["states"][3])
for own, twister, pcg, generator in saved["objects"], restored:
    print(own.gauss(0, 1), own.random(), twister.randn(2), torch.rand(2, generator=generator))
    print(pcg.integers(99, size=2, dtype=np.int32), pcg.random())
print(saved["states"][2], saved["objects"][2].spawn(1)[0].random(), saved["child"].spawn(1)[0].random())

config, score, slotted, cached, tree, (nested, method, partial), ring, data, *small = load("own_classes")
print(ring[0][0] is ring, list(data), small, type(small[2]).__name__)
print(config.width, config.stage is _saved.Stage.FINE, config.activation is torch.nn.GELU, score)
print(slotted.x, vars(cached), type(tree).__name__, tree.note, tree["children"][0][0]["parent"] is tree)
print(nested is _saved.Config.Nested, method(), method.__self__ is config, partial(-torch.ones(1)))

model, optimizer, schedule = load("training")
print(model.training, list(model.state_dict()), model.features, model.lstm)
print([_saved.step(model, optimizer, schedule) for _ in range(2)], schedule.get_last_lr(), model.cell.bias_hh)

with np.load(folder / "mixed.npz") as archive:
    print(archive.files, archive["tokens"], archive["wide"].dtype, torch.from_numpy(archive["turned"]).stride())
    names = archive["names"]
    print(names.shape, names.dtype, names.tolist(), names[1, 1], list(names[:, 0]), names == "cat", "horse" in names)
    print(names[names != ""], str(archive["title"]), archive["raw"].tolist(), len(archive), "raw" in archive)
    try:
        archive["notes"]
    except ValueError as error:
        print(error)
with open(folder / "several.npy", "rb") as file:
    print([np.load(file, allow_pickle=True).tolist() for _ in range(3)], file.read())
