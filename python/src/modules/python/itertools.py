"""`itertools`.

`_lasting` makes a generator go on after an exception, as CPython's iterators do, by starting again
from its top. So such a generator keeps its state in its parameters.
"""

# ruff: noqa: F821  (reflection.rs defines `_lasting`)

from collections.abc import Callable, Iterable, Iterator
from typing import Any

_END: Any = object()


def count(start: Any = 0, step: Any = 1) -> Iterator:
    while True:
        yield start
        start = start + step


def cycle(iterable: Iterable) -> Iterator:
    def items(iterator: Iterator, seen: list) -> Iterator:
        for item in iterator:
            seen.append(item)
            yield item
        while seen:
            yield from seen

    return _lasting(items(iter(iterable), []))


def repeat(item: Any, times: int | None = None) -> Iterator:
    return (item for _ in (count() if times is None else range(times)))


def chain(*iterables: Iterable) -> Iterator:
    return _flatten(iterables)


def _flatten(iterables: Iterable) -> Iterator:
    def items(outer: Iterator, inner: Iterator) -> Iterator:
        while True:
            for item in inner:  # noqa: UP028  (which would pass on `close`)
                yield item
            if (iterable := next(outer, _END)) is _END:
                return
            inner = iter(iterable)

    return _lasting(items(iter(iterables), iter(())))


chain.from_iterable = _flatten


def islice(iterable: Iterable, *bounds: int | None) -> Iterator:
    if any(bound is not None and bound < 0 for bound in bounds):
        raise ValueError("islice() takes None or integers that are not negative")
    part = slice(*bounds)
    if part.step == 0:
        raise ValueError("the step of islice() must be positive")
    start, step = part.start or 0, part.step or 1
    numbered = zip(count() if part.stop is None else range(max(start, part.stop)), iterable)
    return (item for index, item in numbered if index >= start and (index - start) % step == 0)


def accumulate(
    iterable: Iterable, func: Callable | None = None, *, initial: Any = None
) -> Iterator:
    def totals(iterator: Iterator, total: Any) -> Iterator:
        for item in iterator:
            if total is _END:
                total = item
            else:
                total = total + item if func is None else func(total, item)
            yield total

    iterator = iter(iterable)
    return _lasting(totals(iterator if initial is None else chain([initial], iterator), _END))


def batched(iterable: Iterable, n: int) -> Iterator:
    if n < 1:
        raise ValueError("n must be at least one")
    iterator = iter(iterable)
    return iter(lambda: tuple(islice(iterator, n)), ())


def pairwise(iterable: Iterable) -> Iterator:
    def pairs(iterator: Iterator, before: Any) -> Iterator:
        for item in iterator:
            if before is not _END:
                yield before, item
            before = item

    return pairs(iter(iterable), _END)


def compress(data: Iterable, selectors: Iterable) -> Iterator:
    return _lasting(item for item, is_selected in zip(data, selectors) if is_selected)


def filterfalse(predicate: Callable | None, iterable: Iterable) -> Iterator:
    return _lasting(item for item in iterable if not (predicate or bool)(item))


def takewhile(predicate: Callable, iterable: Iterable) -> Iterator:
    def items(iterator: Iterator) -> Iterator:
        for item in iterator:
            if not predicate(item):
                return
            yield item

    return _lasting(items(iter(iterable)))


def dropwhile(predicate: Callable, iterable: Iterable) -> Iterator:
    def items(iterator: Iterator, is_dropping: bool) -> Iterator:
        for item in iterator:
            is_dropping = is_dropping and predicate(item)
            if not is_dropping:
                yield item

    return _lasting(items(iter(iterable), True))


def starmap(function: Callable, iterable: Iterable) -> Iterator:
    return _lasting(function(*arguments) for arguments in iterable)


def zip_longest(*iterables: Iterable, fillvalue: Any = None) -> Iterator:
    def rows(iterators: list) -> Iterator:
        while True:
            row = [next(iterator, _END) for iterator in iterators]
            if all(item is _END for item in row):
                return
            iterators = [iter(()) if item is _END else it for item, it in zip(row, iterators)]
            yield tuple([fillvalue if item is _END else item for item in row])

    return rows([iter(iterable) for iterable in iterables])


def groupby(iterable: Iterable, key: Callable | None = None) -> Iterator:
    keyed = map(lambda item: (item if key is None else key(item), item), iterable)
    # The key and item that have been read and not given, and in a list the open group's key.
    ahead: Any = None
    current: list = []

    def is_next(group: list) -> bool:
        nonlocal ahead
        ahead = ahead or next(keyed)
        return bool(group) and (ahead[0] is group[0] or ahead[0] == group[0])

    def members(group: list) -> Iterator:
        nonlocal ahead
        while group is current and is_next(group):
            item, ahead = ahead[1], None
            yield item

    def groups() -> Iterator:
        nonlocal ahead, current
        while True:
            current = current.copy()
            while is_next(current):
                ahead = None
            current = [ahead[0]]
            yield current[0], _lasting(members(current))

    return _lasting(groups())


def tee(iterable: Iterable, n: int = 2) -> tuple:
    iterator = iter(iterable)

    def follow(link: list) -> Iterator:
        while True:
            if not link:
                link += [next(iterator), []]
            item, link = link
            yield item

    start: list = []
    return tuple([_lasting(follow(start)) for _ in range(n)])


def product(*iterables: Iterable, repeat: int = 1) -> Iterator:
    pools = [tuple(iterable) for iterable in iterables] * repeat
    return _extend((), len(pools), lambda chosen: pools[len(chosen)])


def _extend(chosen: tuple, length: int, choices: Callable) -> Iterator:
    """Every tuple of `length` items that starts with `chosen`."""
    if len(chosen) >= length:
        yield chosen
        return
    for choice in choices(chosen):
        yield from _extend((*chosen, choice), length, choices)


def _select(pool: tuple, length: int, choices: Callable) -> Iterator:
    return (tuple([pool[index] for index in chosen]) for chosen in _extend((), length, choices))


def permutations(iterable: Iterable, r: int | None = None) -> Iterator:
    pool = tuple(iterable)
    length = len(pool) if r is None else r
    return _select(pool, length, lambda used: [i for i in range(len(pool)) if i not in used])


def combinations(iterable: Iterable, r: int) -> Iterator:
    pool = tuple(iterable)
    spare = len(pool) - r + 1
    return _select(pool, r, lambda used: range(used[-1] + 1 if used else 0, spare + len(used)))


def combinations_with_replacement(iterable: Iterable, r: int) -> Iterator:
    pool = tuple(iterable)
    return _select(pool, r, lambda used: range(used[-1] if used else 0, len(pool)))
