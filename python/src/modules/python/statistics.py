"""`statistics`. Sums are exact, and a result is rounded once."""

import math
from collections.abc import Iterable
from typing import Any

from _exact import expansion, nearest, product


class StatisticsError(ValueError):
    pass


def _at_least(count: int, data: Iterable) -> list:
    if len(items := list(data)) < count:
        raise StatisticsError(f"this requires at least {count} data point{'s' * (count > 1)}")
    return items


def _scaled(items: list) -> tuple[list[list[float]], int]:
    """Each item as a sum of floats, all divided by the power of two that is also returned."""
    power = math.frexp(max(abs(float(item)) for item in items))[1]
    terms = [[it - it % 2048, it % 2048] if isinstance(it, int) else [it] for it in items]
    return [[math.ldexp(term, -power) for term in sum_] for sum_ in terms], power


def _quotient(dividend: list[float], divisor: int) -> tuple[float, float]:
    """The nearest float, and what it is short by."""
    guess = nearest(dividend) / divisor
    short = nearest(expansion([*dividend, *product([-guess], [float(divisor)])])) / divisor
    return guess + short, short - ((guess + short) - guess)


def _like(items: list, power: int, result: float, short: float) -> Any:
    """A whole result from integers is an integer."""
    result, short = math.ldexp(result, power), math.ldexp(short, power)
    is_whole = result.is_integer() and short.is_integer() and abs(result) < 2.0**63
    if is_whole and all(isinstance(item, int) for item in items):
        return int(result) + int(short)
    return result


def _not_finite(items: list) -> float:
    """The sum of the infinities and NaNs, which is 0 if there are none."""
    return sum(item for item in items if not math.isfinite(item))


def fmean(data: Iterable) -> float:
    items = _at_least(1, data)
    return math.fsum(items) / len(items)


def mean(data: Iterable) -> Any:
    if total := _not_finite(items := _at_least(1, data)):
        return total
    sums, power = _scaled(items)
    return _like(
        items, power, *_quotient(expansion(it for sum_ in sums for it in sum_), len(items))
    )


def median(data: Iterable) -> Any:
    items = sorted(_at_least(1, data))
    half = len(items) // 2
    return items[half] if len(items) % 2 else (items[half - 1] + items[half]) / 2


def mode(data: Iterable) -> Any:
    from collections import Counter

    return Counter(_at_least(1, data)).most_common(1)[0][0]


def _spread(data: Iterable, correction: int, is_root: bool) -> Any:
    if total := _not_finite(items := _at_least(1 + correction, data)):
        return total
    (sums, power), count = _scaled(items), len(items)
    plain = expansion(it for sum_ in sums for it in sum_)
    squares = expansion(it for sum_ in sums for it in product(sum_, sum_))
    spread = [*product(squares, [float(count)]), *product(plain, [-it for it in plain])]
    result, short = _quotient(expansion(spread), count * (count - correction))
    if not is_root:
        return _like(items, 2 * power, result, short)
    root = math.sqrt(result)
    excess = nearest(expansion([result, short, *product([root], [-root])]))
    return root and math.ldexp(root + excess / (2 * root), power)


def variance(data: Iterable) -> Any:
    return _spread(data, 1, False)


def pvariance(data: Iterable) -> Any:
    return _spread(data, 0, False)


def stdev(data: Iterable) -> float:
    return _spread(data, 1, True)


def pstdev(data: Iterable) -> float:
    return _spread(data, 0, True)
