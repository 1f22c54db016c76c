"""Corners in which a simpler interpreter would give another value, and say nothing."""
# tolerance: rel=0 abs=0
import abc
import collections.abc as abcs
import dataclasses
import enum
import inspect
import numbers
import os
import pathlib
import pickle
import statistics
from collections import defaultdict, deque

print([hash(it) for it in (-1, 2**61, -(2**62), 0.5, -2.75, 1e300, 5e-324, 2.0**62, float("inf"), None, (), (1, 2.5, (None, -1)))])
print({0.5, 0.1, 2.0}, set([(1, 2), (0, 1), (2, 0), (0, 0)]), list(set([True, 7, 0.25, None])), len({2**62, 2.0**62}))
print((2**53 + 1) / 1, (2**62 + 1) / 3, -(2**63 - 1) / 7, 1 / (2**53 + 1), 0 / -(2**60), 9007199254740993 / 9007199254740991)
print(pow(3, -1, 7), pow(38, -3, -97), pow(5, -1, 1), (-0.375).as_integer_ratio(), (5).as_integer_ratio())

for data in ([0.1, 0.2, 0.3], [1e9 + 0.1, 1e9 + 0.2, 1e9 + 0.7], [1, 2, 4], [2**60 + 1, 2**60 + 3], [1e-200, 3e-200], [0.1] * 7,
             [(index * 0.37) % 1 for index in range(50)]):
    print([getattr(statistics, name)(data) for name in ("mean", "fmean", "variance", "pvariance", "stdev", "pstdev")])


class Name:
    def __init__(self, text):
        self.text = text

    def __hash__(self):
        return hash(self.text)

    def __eq__(self, other):
        return self.text == other


table = {Name("a"): 1}
table["a"] += 1
print(len(table), table.get("a"), "a" in table, "a" in {Name("a")}, "b" in table)


class Mixin:
    __hash__ = None

    def __repr__(self):
        return "mixin"

    def __eq__(self, other):
        return "mixin"


class After(tuple, Mixin):
    pass


class Before(Mixin, tuple):
    pass


class Mode(str, enum.Enum):
    A = "a"


class Level(int, enum.Enum):
    LOW = 1


print(After([1]), After([1]) == (1,), {After([1])}, Before([1]), Before([1]) == (1,), [Mode.A, Level.LOW], Mode.A, f"{Mode.A} {Level.LOW}")


class Preparing(type):
    @classmethod
    def __prepare__(cls, name, bases):
        return {"given": 3}


class Prepared(metaclass=Preparing):
    twice = 2 * given


class Quacking(abc.ABC):
    @classmethod
    def __subclasshook__(cls, other):
        return hasattr(other, "append") or NotImplemented


print(Prepared.twice, isinstance([], Quacking), issubclass(list, Quacking), issubclass(int, Quacking))
for base in (abcs.Sequence, abcs.Mapping, abcs.Set, abcs.Iterable, abcs.Hashable, abcs.Callable, numbers.Real, os.PathLike):
    print(base.__name__, [issubclass(kind, base) for kind in (list, str, defaultdict, deque, frozenset, bool, type, pathlib.Path)])


@dataclasses.dataclass
class Settings:
    rate: float = 0.1
    folder: pathlib.Path = None
    later: "Settings" = None
    sizes: list[int] = None


def train(steps: int, mode: Mode = None, *rest) -> None:
    pass


print(Settings.__annotations__, [field.type == float for field in dataclasses.fields(Settings)])
print(train.__annotations__, inspect.signature(train), inspect.signature(train).parameters["steps"].annotation is int)

data = bytearray(b" a,b ")
print(data.strip().split(bytearray(b",")), data.upper(), b"a," in data, data.copy())


class Reduced:
    def __init__(self, size):
        self.size = size

    def __reduce__(self):
        return Reduced, (self.size,), {"note": self.note}


original = Reduced(2)
original.note = "kept"
print(vars(pickle.loads(pickle.dumps(original))), pickle.loads(pickle.dumps([data, defaultdict(list, a=[1])])))


class Last:
    def __del__(self):
        print("the script has ended")


last = Last()
