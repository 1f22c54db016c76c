"""Metaclasses, slots, finalizers, cycles, patterns and the order of sets."""

import abc
import copy
import enum
import functools
import gc
import inspect
import numbers
import types
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, fields


def attempt(action):
    try:
        return action()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


class Registry(type):
    known = {}

    def __new__(mcls, name, bases, members, tag=None):
        cls = super().__new__(mcls, name, bases, {**members, "tag": tag})
        mcls.known[name] = cls
        return cls

    def __call__(cls, *args):
        made = super().__call__(*args)
        made.stamped = True
        return made

    def __len__(cls):
        return len(cls.known)


class Base(metaclass=Registry):
    def __init__(self, size=0):
        self.size = size


class Child(Base, tag="c"):
    def __init__(self):
        super().__init__(3)


print(list(Registry.known), len(Base), type(Child).__name__, Child.tag, vars(Child()))


class Shape(abc.ABC):
    @property
    @abc.abstractmethod
    def area(self): ...


class Square(Shape):
    area = 4


class Colour(enum.Enum):
    RED = enum.auto()
    GREEN = enum.auto()
    CRIMSON = 1

    def other(self):
        return Colour(3 - self.value)


Level = enum.IntEnum("Level", "LOW HIGH")


class Mode(str, enum.Enum):
    TRAIN = "train"


print(attempt(Shape), Square().area, isinstance(2.0, numbers.Integral), isinstance(2, numbers.Real))
print(list(Colour), Colour["CRIMSON"].other(), Colour, attempt(lambda: Colour(7)), {Colour.RED: 1})
print(Level.HIGH + 1, f"{Level.LOW}", Mode("train") == "train", f"{Mode.TRAIN}", Mode.TRAIN.upper())
print(copy.deepcopy([Level.LOW])[0] is Level.LOW, "ab"[Level.LOW], max(Level))


class Point:
    __slots__ = ("x", "__hidden")

    def __init__(self):
        self.x = self.__hidden = 1


class Open(Point):
    pass


class Settings(dict):
    def __init__(self, **values):
        super().__init__(**values)
        self.__dict__ = self


class Loud:
    def __getattribute__(self, name):
        return super().__getattribute__(name) * 2


class Wrong:
    def __init__(self):
        return 1


loud, settings = Loud(), Settings(a=1)
loud.word, settings.b, Open().y = "ab", 2, 0
print(attempt(lambda: setattr(Point(), "y", 1)), loud.word, settings, settings.a, attempt(Wrong)[:9])


class Changing:
    def get(self):
        return "method"


def read_each(subject):
    """One instruction meets a class before and after it changes."""
    for change in (
        lambda: None,
        lambda: setattr(Changing, "get", lambda self: "replaced"),
        lambda: setattr(subject, "get", lambda: "own"),
        lambda: setattr(Changing, "get", property(lambda self: lambda: "property")),
        lambda: setattr(Changing, "__setattr__", lambda *args: print("hook")),
    ):
        change()
        subject.last = subject.get()
        yield subject.last


print(list(read_each(Changing())))


class Declines:
    def __add__(self, other):
        return NotImplemented if other else "added"

    def __radd__(self, other):
        return "reflected"

    def __getitem__(self, index, scale=2):
        return index * scale

    @property
    def broken(self):
        return self.nothing


class Forgives(Declines):
    def __getattr__(self, name):
        return name.upper() if name == "broken" else super().__getattribute__(name)


print(Declines() + 0, Declines() + Forgives(), attempt(lambda: Declines() + 1), Declines()[4])
print(attempt(lambda: Declines().broken), Forgives().broken)

deaths = []
count = 0


class Mortal:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        global count
        count += 1
        deaths.append(self.name)


def closure_cycle():
    held = Mortal("closure")

    def walk():
        return walk, held


def self_method():
    it = Mortal("method")
    it.callback, it.items = it.__init__, {"all": [(it,)]}


first = Mortal("plain")
first = None
print(count, deaths)
kept, other = Mortal("kept"), Mortal("partner")
kept.other, other.other = other, kept
del other
closure_cycle()
self_method()
gc.collect()
print(sorted(deaths), kept.other.other.name)
del kept
gc.collect()
print(len(deaths))
for _ in range(2000):
    self_method()
print(count > 1000)


@dataclass
class Layer:
    width: int
    scale: InitVar[int] = 1
    _: KW_ONLY
    bias: bool = False

    def __post_init__(self, scale):
        self.width *= scale


def describe(subject):
    match subject:
        case 0 | None:
            return "nothing"
        case str(text) | [str() as text]:
            return text
        case [first, *middle, last] if first != last:
            return middle
        case {"size": int(size), **rest}:
            return size, rest
        case Layer(8, bias=True):
            return "wide"
        case Layer(width=width):
            return width
        case Colour.RED:
            return "red"
    return "other"


subjects = [None, "a", ["b"], (1, 2, 3), [1, 1], {"size": 1, "x": 2}, {"size": ""}, Colour.RED]
print([describe(it) for it in [*subjects, Layer(4, 2, bias=True), Layer(5)]])
print(Layer(2, 3), [field.name for field in fields(Layer)])


class Table(MutableMapping):
    def __init__(self):
        self.data = {}

    __getitem__ = lambda self, key: self.data[key]
    __setitem__ = lambda self, key, value: self.data.update({key: value})
    __delitem__ = lambda self, key: self.data.pop(key)
    __iter__ = lambda self: iter(self.data)
    __len__ = lambda self: len(self.data)


@functools.total_ordering
class Rank:
    def __init__(self, n):
        self.n = n

    __eq__ = lambda self, other: self.n == other.n
    __gt__ = lambda self, other: self.n > other.n


table = Table()
table.update(a=1, b=2)
print(table.pop("a"), dict(table), "b" in table, isinstance(table, Mapping), isinstance({}, Sequence))
print([(Rank(1) < it, Rank(1) <= it, Rank(1) >= it) for it in map(Rank, range(3))])


def every_kind(a, /, b=1, *rest, c, **more): ...


print(inspect.signature(every_kind), inspect.signature(Base.__init__), inspect.signature(Mortal))
print(types.MethodType(lambda self: self.a, types.SimpleNamespace(a=5))(), types.SimpleNamespace(a=1))

print(set([3, 1, 2, 1]), set([100, -1, 8, 16, 2**40]), list({n * 37 % 101 for n in range(30)}))
print([member for member in frozenset(range(40, 0, -7))], sum([0.1] * 10), sum([1e308] * 2))


def outer():
    """Generators inside generators, with calls, handlers and operators that call back."""
    try:
        for item in inner():
            yield item, Declines() + Forgives(), sorted(n for n in (2, 1))
    except KeyError as error:
        yield repr(error)
    yield attempt(lambda: next(running))


def inner():
    yield max((n for n in range(3)), key=lambda n: -n)
    raise KeyError(1)


running = outer()
print([*running], list(running))
print(sum(0.1 * n for n in range(99)), sum(iter([1, 1e100, 1.0, -1e100, True])), sum(iter([0.1] * 10)))


class Even(type):
    def __instancecheck__(cls, it):
        return it % 2 == 0


print(isinstance(2, Even("Number", (), {})), isinstance(2, Even), isinstance(Even("Other", (), {}), Even))


class Countable(type):
    def __iter__(cls):
        yield from "ab"


class Letters(metaclass=Countable):
    pass


def matcher():
    class Local:
        pass

    def is_local(subject):
        match subject:
            case Local():
                return True
        return False

    return [is_local(subject) for subject in (Local(), 1, Local())]


print(list(enumerate(Letters)), list(zip(Letters, [1, 2])), matcher())
print(OSError("full").errno, OSError(28, "full").errno)
