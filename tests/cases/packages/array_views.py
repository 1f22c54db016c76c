"""Chains of random operations share memory, copy and lay out their results exactly as numpy does."""
import random
import sys

import numpy as np
import torch

pick = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 0)


def axis(a):
    return pick.randrange(-a.ndim, a.ndim)


def part(size, advanced):
    kind = pick.randrange(9 if advanced else 5)
    ends = [pick.choice([None, None, None, -size - 1, -2, 0, 1, size + 1]) for _ in range(2)]
    if kind < 4 or size == 0:
        return slice(*ends, pick.choice([None, 2, -1, -1, -2])) if kind else slice(None)
    places = [pick.randrange(-size, size) for _ in range(2)]
    return [places[0], places, np.array(places[0]), np.array([places]).T, np.arange(size) % 2 == 0][kind - 4]


def subscript(a, advanced):
    parts = [part(size, advanced) for size in a.shape]
    if pick.random() < 0.4:
        start = pick.randrange(len(parts) + 1)
        parts[start : start + pick.randrange(2)] = [...]
    if pick.random() < 0.3:
        parts.insert(pick.randrange(len(parts) + 1), pick.choice([None, True, np.True_]) if advanced else None)
    return tuple(parts)


def shape_for(a):
    sizes, left = [], a.size
    for _ in range(pick.randrange(3)):
        sizes.append(pick.choice([size for size in range(1, 7) if left % size == 0]))
        left //= sizes[-1]
    return [*sizes, -1]


def assigned(a, index):
    shape = np.shape(a[index])[pick.randrange(2) :]
    a[index] = 100 + np.arange(np.prod(shape, dtype=int)).reshape(shape)
    return a


def assigned_flat(a):
    a.flat[pick.choice([-1, slice(None, None, -2), slice(1, 5)])] = 77
    a.flat[::3] = [88, 99]
    return a


def added(a):
    a += 1
    return a


VIEWS = {
    "slice": lambda a: a[subscript(a, False)], "T": lambda a: a.T, "transpose": lambda a: a.transpose(pick.sample(range(a.ndim), a.ndim)),
    "flip": lambda a: np.flip(a, pick.choice([None, axis(a)])), "swapaxes": lambda a: a.swapaxes(axis(a), axis(a)), "moveaxis": lambda a: np.moveaxis(a, axis(a), axis(a)),
}
OTHERS = {
    "index": lambda a: a[subscript(a, True)], "mask": lambda a: a[a % 3 == 0], "assign": lambda a: assigned(a, subscript(a, False)), "scatter": lambda a: assigned(a, subscript(a, True)),
    "flat": lambda a: a.flat[::-2], "assign flat": assigned_flat, "add in place": added, "flipud": np.flipud, "fliplr": np.fliplr, "rot90": lambda a: np.rot90(a, pick.randrange(4)),
    "reshape": lambda a: a.reshape(shape_for(a)), "reshape F": lambda a: a.reshape(shape_for(a), order="F"), "ravel": lambda a: a.ravel(pick.choice("CCFAK")), "flatten": lambda a: a.flatten(),
    "squeeze": np.squeeze, "expand_dims": lambda a: np.expand_dims(a, axis(a)), "broadcast": lambda a: np.broadcast_to(a, (2, *a.shape)), "diagonal": lambda a: a.diagonal(pick.randrange(-1, 2)),
    "split": lambda a: np.array_split(a, 2, axis(a))[1], "atleast": np.atleast_2d, "einsum": lambda a: np.einsum("ij...->...ji", a), "row": lambda a: next(iter(a)),
    "asarray": np.asarray, "array": np.array, "contiguous": np.ascontiguousarray, "copy": lambda a: a.copy(), "np.copy": np.copy, "ordered": lambda a: np.asarray(a, order=pick.choice("CFAK")),
    "astype": lambda a: a.astype(pick.choice([float, int]), copy=pick.random() < 0.5), "like": np.ones_like, "plus": lambda a: +a, "sum of two": lambda a: a + a.copy(), "outer sum": lambda a: a + a[:1],
    "where": lambda a: np.where(a > 5, a, 0), "clip": lambda a: a.clip(2, 20), "round": lambda a: np.round(a * 1.0, pick.randrange(2)), "round itself": np.round, "nan_to_num": np.nan_to_num,
    "sum": lambda a: a.sum(axis(a), keepdims=pick.random() < 0.5), "max": lambda a: a.max(axis(a)), "argmax": lambda a: a.argmax(axis(a)), "cumsum": lambda a: a.cumsum(axis(a)), "diff": lambda a: np.diff(a, pick.randrange(2), axis(a)),
    "sort": lambda a: np.sort(a, axis(a)), "roll": lambda a: np.roll(a, 1, axis(a)), "pad": lambda a: np.pad(a, 1, pick.choice(["constant", "edge"])), "take": lambda a: a.take(pick.choice([0, [0, -1]]), axis(a)),
    "concatenate": lambda a: np.concatenate([a, a], axis(a)), "stack": lambda a: np.stack([a, a], axis(a)), "delete": lambda a: np.delete(a, pick.choice([0, [0, -1]]), axis(a)), "tile": lambda a: np.tile(a, pick.randrange(1, 3)),
    "repeat": lambda a: a.repeat(2, axis(a)), "through torch": lambda a: torch.from_numpy(a).numpy(),
}


def digest(a):
    return int(sum([item * (1 + place % 7) for place, item in enumerate(np.ravel(a).tolist())]))


def strides(a):
    try:
        return torch.from_numpy(a.squeeze()).stride()
    except ValueError:
        return "backwards"


def describe(a, source):
    if not isinstance(a, np.ndarray) or a.size == 0:
        return np.shape(a), digest(a), type(a).__name__
    facts = [a.shape, digest(a), strides(a), digest(source)]
    try:
        a[...] = -1
    except ValueError:
        facts.append("read-only")
    return *facts, digest(source)


for trial in range(int(sys.argv[2]) if len(sys.argv) > 2 else 400):
    a = source = np.arange(72).reshape(pick.choice([(3, 4, 6), (6, 12), (2, 3, 3, 4)]))
    names = [*pick.choices(list(VIEWS), k=pick.randrange(3)), list(OTHERS)[trial % len(OTHERS)], pick.choice([*VIEWS, "reshape", "plus"])]
    state = pick.random()
    try:
        for name in names[: pick.choice([-1, 4])]:
            if np.ndim(a) >= 1 and a.size > 1:
                a = {**VIEWS, **OTHERS}[name](a)
        print(trial, names, *describe(a, source))
    except (ValueError, IndexError, RuntimeError):
        print(trial, names, "refused")
    pick.seed(int(state * 2**40))

running = np.ones(4)
for place, item in enumerate(running[:3]):
    running[place + 1] += item
single, table = np.array(3), np.zeros((2, 2)).T
single[...][()] = 4
single[True][0] = 5
table.flat = [1, 2, 3]
print(running, single, table.tolist(), list(table.flat), torch.tensor(table).stride())

pixels, grid = np.array([200, 100], np.uint8), torch.arange(4).view(2, 2)
print(repr(pixels.sum()), repr(pixels.cumsum()), repr(pixels.sum() - pixels), repr(pixels.sum() + np.int8(1)), repr(np.uint64(3) * 2))
print(np.nonzero(grid), np.argwhere(grid), np.argmax(grid), np.clip(grid, 1, 2), np.split(grid, 2), np.transpose(grid, (1, 0)))
