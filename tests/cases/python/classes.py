"""Inheritance, descriptors and special methods."""


class Base:
    made = []

    def __init_subclass__(cls, tag=None, **options):
        super().__init_subclass__(**options)
        Base.made.append((cls.__name__, tag))

    def __init__(self):
        self.trail = ["base"]

    @classmethod
    def create(cls):
        return cls()

    @staticmethod
    def twice(x):
        return 2 * x


class Left(Base, tag="l"):
    def __init__(self):
        super().__init__()
        self.trail.append("left")


class Right(Base):
    def __init__(self):
        super(Right, self).__init__()
        self.trail.append("right")


class Both(Left, Right):
    @classmethod
    def create(cls):
        return super().create().trail


print(Both.create(), Both().twice(2), Base.made, [c.__name__ for c in Both.__mro__])
print(isinstance(Both(), (int, Right)), issubclass(Left, Right), Both, type(Both), type(1.0))
try:
    type("Bad", (Base, Left), {})
except TypeError:
    print("no consistent order")


class Vector:
    def __init__(self, *items):
        self.items = list(items)
        self.__secret = 1

    @property
    def first(self):
        return self.items[0]

    @first.setter
    def first(self, value):
        self.items[0] = value

    def __repr__(self):
        return f"Vector{tuple(self.items)}"

    def __add__(self, other):
        if isinstance(other, Vector):
            return Vector(*(a + b for a, b in zip(self, other)))
        return NotImplemented

    def __radd__(self, other):
        return Vector(*[other + a for a in self])

    def __iadd__(self, other):
        self.items.append(other)
        return self

    def __matmul__(self, other):
        return sum(a * b for a, b in zip(self, other))

    def __neg__(self):
        return Vector(*[-a for a in self])

    def __eq__(self, other):
        return isinstance(other, Vector) and self.items == other.items

    def __lt__(self, other):
        return self.items < other.items

    def __hash__(self):
        return hash(tuple(self.items))

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __call__(self, scale=1):
        return [a * scale for a in self]

    def __format__(self, spec):
        return "|".join(format(a, spec) for a in self)


v = w = Vector(1, 2)
v += 3
v.first += 9
print(v, v is w, v + v, 1 + v, -v, v @ v, v(scale=2), f"{v:03d} {v!r}", sorted(vars(v)))
print([v, {"k": (v,)}], "%s and %r" % (v, v), bool(Vector()), 2 in v, list(reversed(v)))
print({Vector(1): "a", Vector(2): "b"}[Vector(2)], len({Vector(1), Vector(1)}), v != w)
many = [Vector(3), Vector(1), Vector(2), Vector(1)]
print(sorted(many), max(many), many.index(Vector(2)), many.count(Vector(1)), Vector(9) in many)
many.remove(Vector(1))
print(many == [Vector(3), Vector(2), Vector(1)], many > [Vector(3), Vector(1)], sum(many))
try:
    v + 1
except TypeError as error:
    print(error)


class Record:
    def __init__(self):
        object.__setattr__(self, "fields", {})

    def __setattr__(self, name, value):
        self.fields[name] = value

    def __getattr__(self, name):
        if name in self.fields:
            return self.fields[name]
        raise AttributeError(name)

    def __delattr__(self, name):
        del self.fields[name]


record = Record()
record.a = record.b = 1
del record.b
print(record.a, hasattr(record, "b"), getattr(record, "c", None), record.__dict__)


class Countdown:
    def __init__(self, start):
        self.left = start

    def __iter__(self):
        return self

    def __next__(self):
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.left

    def __index__(self):
        return self.left

    def __float__(self):
        return self.left / 2


a, b, c = Countdown(3)
print(a, b, c, [*Countdown(2)], "abcd"[Countdown(1) : Countdown(3)], [5, 6][Countdown(1)])
print(list(range(Countdown(2))), float(Countdown(3)), "%d %.1f" % (Countdown(2), Countdown(5)))


class Settings(dict):
    def __missing__(self, key):
        return key * 2

    def __setitem__(self, key, value):
        super().__setitem__(key.lower(), value)


class Point(tuple):
    def __new__(cls, x, y):
        return super().__new__(cls, (x, y))


settings = Settings(a=1)
settings["B"] = 2
print(settings, settings["zz"], {**settings}, Point(1, 2) + (3,), Point(1, 2) == (1, 2))
