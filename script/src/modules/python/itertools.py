"""`itertools`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

_END: Any = object()


def count(start: Any = 0, step: Any = 1) -> Iterator:
    while True:
        yield start
        start = start + step


def cycle(iterable: Iterable) -> Iterator:
    seen = []
    for item in iterable:
        seen.append(item)
        yield item
    while seen:
        yield from seen


def repeat(item: Any, times: int | None = None) -> Iterator:
    return (item for _ in (count() if times is None else range(times)))


def chain(*iterables: Iterable) -> Iterator:
    return _flatten(iterables)


def _flatten(iterables: Iterable) -> Iterator:
    return (item for iterable in iterables for item in iterable)


chain.from_iterable = _flatten


def islice(iterable: Iterable, *bounds: int | None) -> Iterator:
    if any(bound is not None and bound < 0 for bound in bounds):
        raise ValueError("islice() takes None or integers that are not negative")
    part = slice(*bounds)
    if part.step == 0:
        raise ValueError("the step of islice() must be positive")
    start, step = part.start or 0, part.step or 1
    numbered = zip(count() if part.stop is None else range(part.stop), iterable)
    return (item for index, item in numbered if index >= start and (index - start) % step == 0)


def accumulate(
    iterable: Iterable, func: Callable | None = None, *, initial: Any = None
) -> Iterator:
    total = _END
    for item in iterable if initial is None else chain([initial], iterable):
        if total is _END:
            total = item
        else:
            total = total + item if func is None else func(total, item)
        yield total


def batched(iterable: Iterable, n: int) -> Iterator:
    if n < 1:
        raise ValueError("n must be at least one")
    iterator = iter(iterable)
    return iter(lambda: tuple(islice(iterator, n)), ())


def pairwise(iterable: Iterable) -> Iterator:
    before = _END
    for item in iterable:
        if before is not _END:
            yield before, item
        before = item


def compress(data: Iterable, selectors: Iterable) -> Iterator:
    return (item for item, is_selected in zip(data, selectors) if is_selected)


def filterfalse(predicate: Callable | None, iterable: Iterable) -> Iterator:
    return (item for item in iterable if not (predicate or bool)(item))


def takewhile(predicate: Callable, iterable: Iterable) -> Iterator:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate: Callable, iterable: Iterable) -> Iterator:
    is_dropping = True
    for item in iterable:
        is_dropping = is_dropping and predicate(item)
        if not is_dropping:
            yield item


def starmap(function: Callable, iterable: Iterable) -> Iterator:
    return (function(*arguments) for arguments in iterable)


def zip_longest(*iterables: Iterable, fillvalue: Any = None) -> Iterator:
    iterators = [iter(iterable) for iterable in iterables]
    while True:
        items = [next(iterator, _END) for iterator in iterators]
        if all(item is _END for item in items):
            return
        yield tuple([fillvalue if item is _END else item for item in items])


def groupby(iterable: Iterable, key: Callable | None = None) -> Iterator:
    keyed = ((item if key is None else key(item), item) for item in iterable)
    ahead = next(keyed, None)

    def group(label: Any) -> Iterator:
        nonlocal ahead
        while ahead is not None and (ahead[0] is label or ahead[0] == label):
            yield ahead[1]
            ahead = next(keyed, None)

    while ahead is not None:
        members = group(ahead[0])
        yield ahead[0], members
        for _ in members:
            pass


def tee(iterable: Iterable, n: int = 2) -> tuple:
    iterator = iter(iterable)

    def follow(link: list) -> Iterator:
        while True:
            if not link:
                link += [next(iterator, _END), []]
            item, link = link
            if item is _END:
                return
            yield item

    start: list = []
    return tuple([follow(start) for _ in range(n)])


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
