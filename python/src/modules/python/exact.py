"""Sums and products of floats with no rounding, for `math.fsum` and `statistics`.

A number is held as an expansion: floats that do not overlap, smallest first, whose sum it is.
"""

from collections.abc import Iterable, Iterator


def expansion(terms: Iterable[float]) -> list[float]:
    parts: list[float] = []
    for carry in terms:
        kept = []
        for part in parts:
            total = carry + part
            lost = part - (total - carry) if abs(carry) >= abs(part) else carry - (total - part)
            if lost:
                kept.append(lost)
            carry = total
        kept.append(carry)
        parts = kept
    return parts


def nearest(parts: list[float]) -> float:
    total, rest = 0.0, parts.copy()
    while rest:
        part, before = rest.pop(), total
        total += part
        if lost := part - (total - before):
            # What looked like a tie is none if there is more on the same side.
            is_tie = (total + 2 * lost) - total == 2 * lost
            return total + 2 * lost if is_tie and rest and (rest[-1] < 0) == (lost < 0) else total
    return total


def _halves(number: float) -> tuple[float, float]:
    """Each has 26 bits at most, so that their products are exact."""
    scaled = number * 134_217_729.0
    high = scaled - (scaled - number)
    return high, number - high


def product(first: Iterable[float], second: Iterable[float]) -> Iterator[float]:
    """The terms of the product of two sums, whose own must be far from overflow and underflow."""
    halves = [half for term in second for half in _halves(term)]
    return (a * b for term in first for a in _halves(term) for b in halves)
