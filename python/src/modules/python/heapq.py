"""`heapq`. A heap's list is laid out as CPython's would be."""

from collections.abc import Callable, Iterable
from typing import Any


def _rise(heap: list, place: int, top: int) -> None:
    while place > top and heap[place] < heap[parent := (place - 1) // 2]:
        heap[place], heap[parent], place = heap[parent], heap[place], parent


def _settle(heap: list, top: int) -> None:
    """Takes an item down to a leaf, by the smaller children, and lets it rise from there."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        child += child + 1 < len(heap) and not heap[child] < heap[child + 1]
        heap[place], heap[child], place = heap[child], heap[place], child
    _rise(heap, place, top)


def heapify(heap: list) -> None:
    for place in reversed(range(len(heap) // 2)):
        _settle(heap, place)


def heappush(heap: list, item: Any) -> None:
    heap.append(item)
    _rise(heap, len(heap) - 1, 0)


def heapreplace(heap: list, item: Any) -> Any:
    least, heap[0] = heap[0], item
    _settle(heap, 0)
    return least


def heappop(heap: list) -> Any:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heappushpop(heap: list, item: Any) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def nsmallest(n: int, iterable: Iterable, key: Callable | None = None) -> list:
    return sorted(iterable, key=key)[:n] if n > 0 else []


def nlargest(n: int, iterable: Iterable, key: Callable | None = None) -> list:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []
