"""`bisect`."""

from collections.abc import Callable
from typing import Any


def _first(a: Any, lo: int, hi: int | None, key: Callable | None, is_past: Callable) -> int:
    hi = len(a) if hi is None else hi
    while lo < hi:
        middle = (lo + hi) // 2
        if is_past(a[middle] if key is None else key(a[middle])):
            hi = middle
        else:
            lo = middle + 1
    return lo


def bisect_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    return _first(a, lo, hi, key, lambda item: not item < x)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> int:
    return _first(a, lo, hi, key, lambda item: x < item)


def insort_left(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> None:
    a.insert(bisect_left(a, key(x) if key else x, lo, hi, key=key), x)


def insort_right(a: Any, x: Any, lo: int = 0, hi: int | None = None, *, key: Any = None) -> None:
    a.insert(bisect_right(a, key(x) if key else x, lo, hi, key=key), x)


bisect, insort = bisect_right, insort_right
