"""Pickles, heaps, warnings, imports by name and sub-commands."""

import argparse
import ast
import bisect
import collections
import copy
import dataclasses
import heapq
import importlib.util
import json
import operator
import pdb
import pickle
import random
import statistics
import timeit
import traceback
import typing
import warnings
from urllib.request import urlretrieve


class Vocabulary:
    def __init__(self):
        self.words = collections.Counter("abca")
        self.same = self.words


# What CPython wrote for one value, with protocols 2 and 4.
for data in [
    b'\x80\x02}q\x00(X\x04\x00\x00\x00sizeq\x01KAX\x04\x00\x00\x00itosq\x02}q\x03(K\x00X\x02\x00\x00\x00\xc3\xa9q\x04M,\x01Jp\x11\x01\x00uX\x01\x00\x00\x00tq\x05(G?\xf8\x00\x00\x00\x00\x00\x00N\x88\x8a\x06\x00\x00\x00\x00\x00\x01J\xfd\xff\xff\xfftq\x06X\x01\x00\x00\x00bq\x07c_codecs\nencode\nq\x08X\x02\x00\x00\x00\xc3\xbfq\tX\x06\x00\x00\x00latin1q\n\x86q\x0bRq\x0cX\x01\x00\x00\x00sq\rc__builtin__\nset\nq\x0e]q\x0fK\x01a\x85q\x10Rq\x11X\x01\x00\x00\x00oq\x12ccollections\nOrderedDict\nq\x13)Rq\x14(X\x01\x00\x00\x00aq\x15]q\x16K\x01ah\x07h\x16uu.',
    b'\x80\x04\x95\x8d\x00\x00\x00\x00\x00\x00\x00}\x94(\x8c\x04size\x94KA\x8c\x04itos\x94}\x94(K\x00\x8c\x02\xc3\xa9\x94M,\x01Jp\x11\x01\x00u\x8c\x01t\x94(G?\xf8\x00\x00\x00\x00\x00\x00N\x88\x8a\x06\x00\x00\x00\x00\x00\x01J\xfd\xff\xff\xfft\x94\x8c\x01b\x94C\x01\xff\x94\x8c\x01s\x94\x8f\x94(K\x01\x90\x8c\x01o\x94\x8c\x0bcollections\x94\x8c\x0bOrderedDict\x94\x93\x94)R\x94(\x8c\x01a\x94]\x94K\x01ah\x07h\x11uu.',
]:
    print(pickle.loads(data))
nested = [Vocabulary(), collections.defaultdict(list, a=[1]), collections.deque([1], 2), -(2**63)]
vocabulary, *rest = pickle.loads(pickle.dumps(nested + [{1.5, "é"} == {"é", 1.5}, (b"x", None, 128)]))
print(vocabulary.words, vocabulary.same is vocabulary.words, rest)
try:
    pickle.loads(data[:20])
except pickle.UnpicklingError as error:
    print(error)

heap = [5, 3, 8, 1, 9, 2, 7]
heapq.heapify(heap)
heapq.heappush(heap, 4)
print(heapq.heappop(heap), heap, heapq.nlargest(2, heap), bisect.bisect([1, 2, 2, 3], 2))
print(sorted([(1, "b"), (2, "a")], key=operator.itemgetter(1)), operator.mul(2, 3), operator.neg(1))
print(statistics.mean([1, 2, 3]), statistics.median([4, 1]), statistics.stdev([1.0, 3.0, 5.0]))

random.seed(1)
random.random()
state = random.getstate()
drawn = random.random()
random.setstate(state)
print(drawn, random.random() == drawn)

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    warnings.filterwarnings("ignore", message="quiet")
    warnings.warn("Quiet one")
    warnings.warn("loud one", RuntimeWarning)
print([(it.category.__name__, str(it.message), it.lineno) for it in caught])
try:
    {}["key"]
except KeyError:
    print(traceback.format_exc().splitlines()[-1])

print(importlib.import_module("os.path").sep, __import__("os.path").__name__)
print(importlib.util.find_spec("json") is None, importlib.util.find_spec("no_such_package"))
try:
    import no_such_package
except ImportError as error:
    print(error.name)
calls = []
print(timeit.timeit(lambda: calls.append(1), number=3) >= 0, timeit.timeit("x", "x = 1", number=1) >= 0, calls)

parser = argparse.ArgumentParser()
group = parser.add_mutually_exclusive_group()
group.add_argument("--fast", action="store_true")
group.add_argument("--slow", action="store_true")
train = parser.add_subparsers(dest="command").add_parser("train", help="fits")
train.add_argument("--sizes", type=int, nargs="+", action="extend")
print(parser.parse_args("--fast train --sizes 1 2 --sizes 3".split()), parser.parse_args([]))
try:
    parser.parse_args(["--fast", "--slow"])
except SystemExit as stop:
    print(stop.code)

for text in ["-1.5e-3", "[1, (2,), {'a': None}, \"b\" 'c', ()]", "cuda", "1+2", "f(1)", "'a'.b", "[1][0]", "[1"]:
    try:
        print(ast.literal_eval(text))
    except (SyntaxError, ValueError):
        print("refused")


@dataclasses.dataclass
class Options:
    rate: float = 0.5

    def __getstate__(self):
        return [self.rate]

    def __setstate__(self, state):
        self.rate = 2 * state[0]

    def show(self): ...


class Encoder(json.JSONEncoder):
    def default(self, value):
        return vars(value)


print(copy.deepcopy(Options()), pickle.loads(pickle.dumps(Options())), Options().show)
print(dataclasses.fields(Options)[0].type, json.dumps([Options()], cls=Encoder), len.__call__("a"))
print(json.loads('{"rate": 2}', object_hook=lambda it: Options(**it)), {5, 3, 1}.pop(), (3).__sub__(1))
print(typing.NamedTuple("Pair", [("a", int)])(1), collections.OrderedDict.fromkeys("a"))

import argparse
import io
import keyword

data = bytearray("hé", "utf-8")
data.append(33)
data += b"?"
data[0], data[-1:] = 72, [1, 2]
stream = io.BytesIO(data[:1])
stream.write(data[1:])
print(data, len(data), data.pop(), data[:3].decode(), data == bytes(data), b"<" + data, list(bytearray(2)), stream.getvalue())
print(keyword.iskeyword("in"), len(keyword.kwlist), EnvironmentError is OSError)
print([issubclass(kind, Warning) for kind in (ImportWarning, PendingDeprecationWarning, SyntaxWarning)])
parser = argparse.ArgumentParser()
parser.add_argument("--size", type=int)
parser.add_argument("--whole", dest="size", action="store_const", const="all")
print(parser.parse_args(["--whole"]))

import warnings

with warnings.catch_warnings(record=True) as caught:
    warnings.filterwarnings("ignore", module="elsewhere")
    warnings.warn("shown")
    warnings.filterwarnings("ignore", module="__main")
    warnings.warn("hidden")
print([str(it.message) for it in caught])
