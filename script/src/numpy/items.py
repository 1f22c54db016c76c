"""Arrays of strings and of objects, as files hold them. They can be read, but not computed with."""

from __future__ import annotations

import math

import numpy
from numpy._array import asarray, ndarray

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn


class str_(str):
    __module__ = "numpy"

    def __repr__(self) -> str:
        return f"np.str_({self[:]!r})"

    def item(self) -> str:
        return self[:]


class ItemType:
    """The `dtype` of such an array, by numpy's code: `U5`, `S5` or `O`."""

    def __init__(self, code: str) -> None:
        self.code, self.kind = code, code[0]
        self.str = f"{'<' if self.kind == 'U' else '|'}{code}"

    def __eq__(self, other: object) -> bool:
        is_object = self.kind == "O" and other is object
        return is_object or str(other) in (str(self), self.str, self.code)

    def __str__(self) -> Any:
        return "object" if self.kind == "O" else self.str

    def __repr__(self) -> Any:
        return f"dtype({self.str.lstrip('|')!r})"


class ItemArray:
    """A list of items, and an array of their places in it, to which subscripts apply."""

    __module__ = "numpy"

    def __init__(self, items: list, places: ndarray, dtype: ItemType) -> None:
        self._items, self._places, self.dtype = items, places, dtype
        self.shape, self.ndim, self.size = places.shape, places.ndim, places.size

    @classmethod
    def of(cls, items: list, shape: tuple, code: str) -> ItemArray:
        return cls(items, numpy.arange(math.prod(shape)).reshape(shape), ItemType(code))

    def _with(self, places: Any) -> Any:
        if isinstance(places, ndarray):
            return ItemArray(self._items, places, self.dtype)
        item = self._items[places]
        return str_(item) if self.dtype.kind == "U" else item

    def _flat(self) -> list:
        return [self._items[place] for place in self._places.ravel().tolist()]

    def __getitem__(self, index: Any) -> Any:
        return self._with(self._places[index])

    def __iter__(self) -> Iterator[Any]:
        return map(self._with, self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, item: Any) -> bool:
        return item in self._flat()

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, (list, tuple)):
            other = storable(other)
        if not isinstance(other, ItemArray):
            return asarray([it == other for it in self._flat()], bool).reshape(self.shape)[()]
        own, others = self._places + 0 * other._places, other._places + 0 * self._places
        pairs = zip(self._with(asarray(own))._flat(), other._with(asarray(others))._flat())
        return asarray([first == second for first, second in pairs], bool).reshape(own.shape)[()]

    def __ne__(self, other: Any) -> Any:
        return numpy.logical_not(self == other)

    def __bool__(self) -> bool:
        return bool(asarray([bool(it) for it in self._flat()]))

    def __array__(self) -> NoReturn:
        raise TypeError(f"an array of {self.dtype} can only be read in Lockstep: use tolist()")

    def reshape(self, *shape: Any) -> ItemArray:
        return self._with(self._places.reshape(*shape))

    def ravel(self) -> ItemArray:
        return self.reshape(-1)

    flatten = ravel

    def item(self, *index: int) -> Any:
        return self._items[self._places.item(*index)]

    def tolist(self) -> Any:
        return self.item() if self.ndim == 0 else self._listed(self._places.tolist())

    def _listed(self, places: list) -> list:
        return [self._listed(it) if type(it) is list else self._items[it] for it in places]

    def _text(self, separator: str, indent: int) -> str:
        if self.ndim == 0:
            return repr(self.item())
        if self.ndim == 1:
            return f"[{(separator + ' ').join([repr(it) for it in self._flat()])}]"
        between = separator + "\n" * (self.ndim - 1) + " " * (indent + 1)
        return f"[{between.join([row._text(separator, indent + 1) for row in self])}]"

    def __str__(self) -> str:
        return self._text("", 0) if self.ndim else str(self.item())

    def __repr__(self) -> str:
        name = "object" if self.dtype.kind == "O" else repr(self.dtype.str)
        return f"array({self._text(',', len('array('))}, dtype={name})"


def storable(value: Any) -> Any:
    """The array that `numpy.save` makes of a value."""
    if isinstance(value, ItemArray):
        return value
    shape, items = [], [value]
    while items and all([isinstance(it, (list, tuple)) for it in items]):
        if len({len(it) for it in items}) > 1:
            raise ValueError("setting an array element with a sequence: the shapes are not alike")
        shape.append(len(items[0]))
        items = [item for row in items for item in row]
    if all([_is_numeric(it) for it in items]):
        return asarray(value)
    for cls, kind in (str, "U"), (bytes, "S"):
        if all([isinstance(it, cls) for it in items]):
            longest = max([1, *map(len, items)])
            return ItemArray.of([it[:] for it in items], tuple(shape), f"{kind}{longest}")
    return ItemArray.of(items, tuple(shape), "O")


def _is_numeric(item: Any) -> bool:
    is_array = isinstance(item, ndarray) or hasattr(type(item), "__array__")
    return is_array or isinstance(item, (int, float, range)) or hasattr(type(item), "numpy")
