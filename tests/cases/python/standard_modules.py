"""The modules that scripts organise themselves with."""

from __future__ import annotations

import contextlib
import copy
import functools
import io
import itertools as it
import sys
from abc import ABC, abstractmethod
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Iterable, Mapping
from dataclasses import FrozenInstanceError, asdict, dataclass, field, fields, replace
from typing import ClassVar, Generic, List, NamedTuple, Optional, TypeVar

print(list(it.islice(it.count(3, 2), 1, 7, 2)), list(it.chain("ab", [1])), list(it.repeat(0, 2)))
print(list(it.product("ab", repeat=2)), list(it.permutations(range(3), 2)), list(it.combinations("abcd", 3)))
print([(k, list(g)) for k, g in it.groupby("aabccc")], list(it.accumulate([1, 2, 3])), list(it.pairwise("abc")))
print(list(it.zip_longest("ab", [1])), list(it.islice(it.cycle("ab"), 5)), list(it.batched("abc", 2)))
print(list(it.chain.from_iterable([[1], [2]])), [list(t) for t in it.tee(iter("ab"))])

groups = defaultdict(list)
groups["a"].append(1)
window = deque(range(5), maxlen=3)
window.appendleft(9)
window.rotate()
ordered = OrderedDict(a=1, b=2)
ordered.move_to_end("a")
print(groups, window, window[-1], window.popleft(), ordered, Counter("abracadabra").most_common(2))
Step = namedtuple("Step", "state reward", defaults=[0.0])


class Shape(NamedTuple):
    rows: int
    columns: Optional[List[int]] = 1


print(Step("s"), Step(*"ab")._replace(reward=2)._asdict(), Shape(2).columns, Shape(columns=3, rows=1))
print(isinstance([], Iterable), isinstance(3, Iterable), isinstance(groups, Mapping), Counter("aab") - Counter("ab"))


@dataclass
class Config:
    limit: ClassVar[int] = 9
    width: int
    heads: int = 2
    names: list[str] = field(default_factory=list, repr=False)

    def __post_init__(self):
        self.size = self.width // self.heads


@dataclass(frozen=True, order=True)
class Key:
    a: int
    b: str = "b"


config = Config(8)
config.names.append("x")
print(config, config.size, asdict(replace(config, heads=4)), [f.name for f in fields(config)], Config(8).names)
print(sorted([Key(2), Key(1, "z")]), {Key(1): 1}[Key(1)], config == Config(8, 2, ["x"]))
with contextlib.suppress(FrozenInstanceError):
    Key(1).a = 2
    print("not reached")

config.itself = config
deep, shallow = copy.deepcopy(config), copy.copy(config)
print(deep.itself is deep, deep.names is config.names, shallow.names is config.names, copy.deepcopy([groups, Step(1)]))


@functools.lru_cache(maxsize=None)
def ways(n):
    """Counts."""
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)


print(ways(80), ways.__name__, ways.__doc__, functools.reduce(lambda a, b: a * b, [2, 3], 4))
print(functools.partial(int, base=2)("101"), sorted([1, 3, 2], key=functools.cmp_to_key(lambda a, b: b - a)))


@contextlib.contextmanager
def section(name):
    print("<", name)
    try:
        yield name
    except KeyError:
        print("caught", sys.exc_info()[0].__name__)
    finally:
        print(">", name)


with contextlib.redirect_stdout(io.StringIO()) as captured, contextlib.ExitStack() as stack:
    print(stack.enter_context(section("a")), stack.enter_context(contextlib.nullcontext(1)))
    raise KeyError
sys.stdout.write(repr(captured.getvalue()) + "\n")


class Model(ABC, Generic[TypeVar("T")]):
    @abstractmethod
    def run(self): ...

    @functools.cached_property
    def once(self):
        print("computed")
        return 1


class Concrete(Model):
    def run(self):
        return self.once + self.once


try:
    Model()
except TypeError:
    print("abstract", Concrete().run(), sys.version_info >= (3, 8))
