"""Corners of the standard modules in which a simpler reading gives a wrong answer and no error."""
import argparse
import collections
import copy
import dataclasses
import enum
import io
import itertools
import logging
import os
import pathlib
import random
import re
import tempfile
import time
import typing


@dataclasses.dataclass
class Box:
    content: object = None

    def get(self):
        return self.content


box = Box(1)
box.getter = box.get
twin = copy.deepcopy(box)
twin.content = 2
print(box.getter(), twin.getter(), copy.copy(box).getter())
print(dataclasses.asdict(Box([collections.namedtuple("Pair", "a b")(box, 0), collections.OrderedDict(a=box)])))

counts = alias = collections.Counter(a=3)
counts |= collections.Counter(a=1, b=2)
counts += collections.Counter(c=4)
counts -= collections.Counter(c=1)
counts &= collections.Counter(a=9, c=9)
print(alias, counts == collections.Counter(a=3, c=3, d=0), counts != collections.Counter(a=3, c=3, d=0), counts == {"a": 3})


class Level(enum.Enum):
    HIGH = 5
    _1 = 1
    NEXT = enum.auto()


class Named(enum.Enum):
    def _generate_next_value_(name, start, count, last_values):
        return f"{name}{count}"

    A = enum.auto()


@typing.runtime_checkable
class Holder(typing.Protocol):
    content: object

    def get(self): ...


print(list(Level), list(Named), isinstance(box, Holder), isinstance({}, Holder), repr(typing.NewType("Id", int)("3")))

parser = argparse.ArgumentParser()
parser.set_defaults(early=1)
parser.add_argument("--early", default=2, type=None)
parser.add_argument("--bare", nargs="?", const="3", type=int)
parser.add_argument("--preset", type=int)
print(sorted(vars(parser.parse_args(["--bare"], argparse.Namespace(preset="4"))).items()), parser.parse_args(["--early", "5"]).early)

log = io.StringIO()
logging.basicConfig(stream=log, style="{")
logging.error("failed", exc_info=ValueError("why"))
logging.root.handlers[0].terminator = "|"
logging.warning("joined")
logging.root.disabled = True
logging.error("hidden")
print(repr(log.getvalue()), isinstance(logging.root.handlers[0], logging.NullHandler), time.gmtime(0.9999999).tm_sec)

with tempfile.TemporaryDirectory() as folder:
    for _ in range(2):
        with open(os.path.join(folder, "log.csv"), "a") as file:
            print(file.tell(), file.write("row\n"))

for mistake in [
    lambda: collections.defaultdict({"a": 1}),
    lambda: itertools.islice("abc", 0, 2, 0),
    lambda: pathlib.Path("a.txt").with_suffix("csv"),
    lambda: random.randrange(10, step=2),
    lambda: random.choices("ab", [1, 1], cum_weights=[1, 2]),
    lambda: re.search(re.compile("a"), "A", re.IGNORECASE),
    lambda: isinstance(1, typing.Any),
]:
    try:
        print(mistake())
    except (TypeError, ValueError) as error:
        print(type(error).__name__)
