"""What consumes an iterator takes the items that CPython takes, when CPython takes them."""
import collections
import collections.abc
import csv
import heapq
import itertools as it
import math

log = []


def source(*items):
    for item in items:
        log.append(item)
        if item == "!":
            raise KeyError
        yield item


def attempt(compute):
    try:
        return compute()
    except Exception as error:
        return type(error).__name__


def show(label, compute):
    print(label, attempt(compute), "took", log)
    log.clear()


# What has arrived stays after an exception.
for kind, methods in [(list, "extend"), (set, "update difference_update intersection_update symmetric_difference_update"),
                      (collections.deque, "extend extendleft"), (collections.Counter, "update subtract")]:
    for method in methods.split():
        target = kind([1, 2])
        show(method, lambda: (attempt(lambda: getattr(target, method)(source(2, 3, "!"))), target))
for kind in (dict, collections.OrderedDict):
    target = kind()
    show("update", lambda: (attempt(lambda: target.update(source((1, 2), "!"))), attempt(lambda: target.update([(3, 4), (5,)])), target))
    target |= ((key, len(target)) for key in "ab")
    print(target)

# Each stops as soon as it knows.
for method in "isdisjoint issuperset issubset intersection union difference".split():
    show(method, lambda: getattr({1, 2}, method)(source(1, 3, 2, 4)))
show("endless", lambda: ({5}.isdisjoint(it.count()), 5 in it.count(), any(it.count()), all(it.count())))
show("unhashable", lambda: set(source(1, [], 2)))
show("no pair", lambda: dict(source((1, 2), 3, (4, 5))))
show("zip", lambda: list(zip(source(1, 2, 3), source("a"))))
show("nsmallest", lambda: heapq.nsmallest(0, source(1)))
show("DictReader", lambda: bool(csv.DictReader(source("a,b"))))
for bounds in [(2,), (3, 1), (0, 4, 3), (1, None, 2)]:
    show("islice", lambda: list(it.islice(source(1, 2, 3, 4, 5), *bounds)))


def reused():
    pair = [0, 0]
    for pair[0] in range(3):
        yield pair


show("one list for each pair", lambda: dict(reused()))

# A container that changes while it is iterated.
items = [1, 2]
items.extend(it.islice(items, 5))
items += zip(items, "abcdefghi")
items.extend(items)
print(items)
items = [1, 2, 3, 4]
for item in reversed(items):
    items[0] += item
    print(item, end=" ")
print([items.pop() and items.pop() for _ in reversed(items)])
queue = collections.deque([1, 2])
queue.extend(queue)
show("deque", lambda: [queue.append(item) for item in queue])
items = [2, 1]
show("sort", lambda: items.sort(key=lambda item: items.append(0) or item))


# Iterators that are no generators go on after an exception.
class Flaky:
    def __init__(self):
        self.count = 0

    def __iter__(self):
        return self

    def __next__(self):
        self.count += 1
        if self.count > 4:
            raise StopIteration
        return 6 // (self.count - 2)


for label, iterator in dict(
    map=map(int, "1x3"), maps=map(divmod, [1, 2, 3], [1, 0, 1]), filter=filter(int, "1x03"), zip=zip(Flaky(), "abcd"),
    enumerate=enumerate(Flaky()), sentinel=iter(Flaky().__next__, 3), chain=it.chain(Flaky(), "z"), islice=it.islice(Flaky(), 4),
    starmap=it.starmap(divmod, [(1, 0), (1, 1)]), accumulate=it.accumulate(Flaky()), cycle=it.cycle(Flaky()), tee=it.tee(Flaky())[0],
    takewhile=it.takewhile(bool, Flaky()), dropwhile=it.dropwhile(bool, Flaky()), filterfalse=it.filterfalse(int, "0x0"),
    compress=it.compress(Flaky(), [1] * 4), pairwise=it.pairwise(Flaky()), longest=it.zip_longest(Flaky(), "ab"),
    stopped=map(next, [iter("a"), iter("")]), generator=(item for item in Flaky()),
).items():
    print(label, [attempt(lambda: next(iterator)) for _ in range(5)])
for make in (it.cycle, it.accumulate, it.pairwise, it.zip_longest, it.groupby, enumerate):
    print(attempt(lambda: make(5)), end=" ")
show("groups", lambda: [(key, next(group)) for key, group in it.groupby(source(1, 1, 2, 1))])
show("stale groups", lambda: [list(group) for _, group in list(it.groupby("aaba"))])
show("one group", lambda: next(it.groupby(source(1, 1, 2)))[0])


# `yield from` passes on all that it is given.
def inner():
    try:
        while True:
            try:
                log.append((yield "item"))
            except KeyError:
                yield "handled"
            except IndexError:
                return "result"
    finally:
        log.append("inner ends")


def outer():
    try:
        yield (yield from inner())
    finally:
        log.append("outer ends")


generator = outer()
show("throw", lambda: [next(generator), generator.send(1), generator.throw(KeyError), next(generator), generator.throw(IndexError)])
show("close", generator.close)
for end in (lambda it: it.close(), lambda it: it.throw(ValueError)):
    generator = outer()
    show("ending", lambda: (next(generator), end(generator)))


class Lazy(collections.abc.MutableMapping):
    __delitem__ = __len__ = None

    def __iter__(self):
        return iter("abc")

    def __getitem__(self, key):
        log.append(key)
        return key

    def __setitem__(self, key, value):
        log.append(key * 2)


show("values", lambda: (next(iter(Lazy().values())), next(iter(Lazy().items()))))
show("update", lambda: Lazy().update(source("ab", "cd")))


class Recent(collections.OrderedDict):
    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > 2:
            self.popitem(last=False)


print(Recent((key, 0) for key in "abc"), math.fsum(source(1e-16, 1, 1e16)))
