"""`numpy.random`: a seed gives the numbers that it gives in numpy."""

from __future__ import annotations

import math
import time

import numpy as np
from numpy import _C
from numpy._array import asarray, ndarray, result
from numpy._creation import as_shape
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _drawn(draw: Callable[[int], Tensor], size: Any, *parameters: Any) -> Any:
    """With no size there is a draw for each set of parameters, and a single one is a float."""
    own = np.shape(sum([it for it in parameters if isinstance(it, ndarray)]))
    shape = own if size is None else as_shape(size)
    if own and np.shape(np.zeros(own) + np.zeros(shape)) != shape:
        raise ValueError(f"the size {shape} does not hold parameters of the shape {own}")
    numbers = draw(math.prod(shape))
    return numbers.item() if size is None and not shape else result(numbers.view(shape))


class RandomState:
    _unseeded = 0

    def __init__(self, seed: int | None = None) -> None:
        self.seed(seed)

    def seed(self, seed: int | None = None) -> None:
        if seed is None:
            RandomState._unseeded += 1
            seed = (time.time_ns() + RandomState._unseeded) % 2**32
        if not 0 <= seed < 2**32:
            raise ValueError("Seed must be between 0 and 2**32 - 1")
        self._twister = _C.Twister(seed)

    def random(self, size: Any = None) -> Any:
        return _drawn(self._twister.uniform, size)

    def standard_normal(self, size: Any = None) -> Any:
        return _drawn(self._twister.normal, size)

    random_sample = random

    def rand(self, *shape: int) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: int) -> Any:
        return self.standard_normal(shape or None)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        low, high = _reals(low, high)
        return low + (high - low) * _drawn(self._twister.uniform, size, low, high)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        loc, scale = _reals(loc, scale)
        if np.any(scale < 0):
            raise ValueError("scale < 0")
        return loc + scale * _drawn(self._twister.normal, size, loc, scale)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        (scale,) = _reals(scale)
        return scale * _drawn(lambda count: -(1 - self._twister.uniform(count)).log(), size, scale)

    def randint(self, low: int, high: int | None = None, size: Any = None, dtype: Any = int) -> Any:
        low, high = (0, int(low)) if high is None else (int(low), int(high))
        if low >= high:
            raise ValueError("low >= high")
        element_type = np.dtype(dtype)
        if np.array([low, high - 1], element_type).tolist() != [low, high - 1]:
            raise ValueError(f"the bounds are out of range for {element_type}")
        if element_type.kind == "f":
            raise TypeError(f"Unsupported dtype {element_type!r} for randint")
        bits = 1 if element_type.kind == "b" else 8 * element_type.itemsize
        drawn = low + _drawn(lambda count: self._twister.bounded(count, high - 1 - low, bits), size)
        return drawn if size is None and dtype is int else asarray(drawn, dtype)[()]

    def permutation(self, x: Any) -> ndarray:
        if isinstance(x, int):
            return result(self._twister.permutation(x))
        return asarray(x)[self.permutation(len(x))]

    def shuffle(self, x: Any) -> None:
        order = self.permutation(len(x))
        x[:] = [x[place] for place in order.tolist()] if isinstance(x, list) else x[order]

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        """From a list of anything but numbers, it gives an item or a list of them."""
        count = a if isinstance(a, int) else len(a)
        shape = () if size is None else as_shape(size)
        places = self._places(count, math.prod(shape), replace, p).reshape(shape)
        if isinstance(a, int):
            return places.item() if size is None else places
        if isinstance(a, (list, tuple)) and not isinstance(a[0], (int, float)):
            return a[places] if size is None else [a[place] for place in places]
        return asarray(a)[places]

    def _places(self, count: int, wanted: int, replace: bool, p: Any) -> ndarray:
        if count <= 0 or (wanted > count and not replace):
            raise ValueError(f"cannot take a sample of {wanted} from a population of {count}")
        if p is None:
            return self.randint(count, size=wanted) if replace else self.permutation(count)[:wanted]
        p = asarray(p)
        slack = np.finfo(p.dtype if p.dtype.kind == "f" else float).eps.item() ** 0.5
        p = np.array(p, float)
        if p.shape != (count,) or np.any(p < 0) or not abs(p.sum() - 1) <= slack:
            raise ValueError(f"p must be {count} probabilities that sum to 1")
        if replace:
            return self._weighted(p, wanted)
        if np.count_nonzero(p) < wanted:
            raise ValueError("Fewer non-zero entries in p than size")
        found: list[int] = []
        while len(found) < wanted:
            p[found] = 0
            found += dict.fromkeys(self._weighted(p, wanted - len(found)).tolist())
        return asarray(found, int)

    def _weighted(self, p: ndarray, wanted: int) -> ndarray:
        ends = p.cumsum()
        return np.searchsorted(ends / ends[-1], self.random(wanted), "right")


class Generator:
    """The newer methods, over the older stream: a seed gives other numbers than in numpy."""

    def __init__(self, seed: int | None) -> None:
        self._state = state = RandomState(seed)
        self.uniform, self.normal, self.exponential = state.uniform, state.normal, state.exponential
        self.choice, self.shuffle, self.permutation = state.choice, state.shuffle, state.permutation

    def random(self, size: Any = None, dtype: Any = float) -> Any:
        drawn = self._state.random(size)
        # Rounding to a narrower type must not give 1.
        below_one = 1 - np.finfo(dtype).eps / 2
        return drawn if size is None else np.minimum(drawn.astype(dtype), below_one)

    def standard_normal(self, size: Any = None, dtype: Any = float) -> Any:
        drawn = self._state.standard_normal(size)
        return drawn if size is None else drawn.astype(dtype)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        low, high = (0, low) if high is None else (low, high)
        return self._state.randint(low, high + endpoint, size, dtype)


def default_rng(seed: int | Generator | None = None) -> Generator:
    return seed if isinstance(seed, Generator) else Generator(seed)


def _reals(*parameters: Any) -> list:
    return [float(it) if isinstance(it, (int, float)) else asarray(it, float) for it in parameters]


_state = RandomState()
seed, random, random_sample = _state.seed, _state.random, _state.random
rand, randn, standard_normal = _state.rand, _state.randn, _state.standard_normal
uniform, normal, exponential = _state.uniform, _state.normal, _state.exponential
randint, choice = _state.randint, _state.choice
permutation, shuffle = _state.permutation, _state.shuffle
