"""`SeedSequence`, and the bit generator that it seeds."""

from __future__ import annotations

import operator

from numpy import _C
from numpy._array import asarray, ndarray
from numpy._dtypes import dtype as DType
from numpy._dtypes import uint32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_POOL_SIZE = 4


def words(seed: Any) -> list[int]:
    """The 32-bit words of an integer, the lowest first, or of each of several."""
    if isinstance(seed, (list, tuple, range, ndarray)):
        return [word for part in seed for word in words(part)]
    high, low = divmod(operator.index(seed), 2**32)
    if high < 0:
        raise ValueError("expected non-negative integer")
    return [low, high] if high else [low]


def any_seed() -> list[int] | int:
    if (seed := _C.fresh_seed()) is not None:
        return words(seed)
    # A recording that has no seed is being checked. Its run took these from the clock.
    import time

    _clock_seeds[0] += 1
    return (time.time_ns() + _clock_seeds[0]) % 2**32


_clock_seeds = [0]


class SeedSequence:
    def __init__(self, entropy: Any = None, *, spawn_key: Any = ()) -> None:
        if entropy is None:
            entropy = sum([word << 32 * place for place, word in enumerate(words(any_seed()))])
        self.entropy, self.spawn_key, self.n_children_spawned = entropy, tuple(spawn_key), 0
        own = words(entropy)
        # The padding keeps a child apart from a sequence whose entropy ends as its key does.
        self._words = own + [0] * (_POOL_SIZE - len(own)) + words(self.spawn_key)

    def generate_state(self, n_words: int, dtype: Any = uint32) -> ndarray:
        if DType(dtype) is not uint32.dtype:
            raise NotImplementedError("generate_state gives only uint32")
        return asarray(_C.expand_seed(self._words, n_words), uint32)

    def spawn(self, n_children: int) -> list[SeedSequence]:
        numbers = range(self.n_children_spawned, self.n_children_spawned + n_children)
        self.n_children_spawned += len(numbers)
        return [SeedSequence(self.entropy, spawn_key=(*self.spawn_key, it)) for it in numbers]


class PCG64:
    def __init__(self, seed: Any = None) -> None:
        self.seed_seq = seed if isinstance(seed, SeedSequence) else SeedSequence(seed)
        self._bits = _C.Pcg(self.seed_seq._words)

    def spawn(self, n_children: int) -> list[PCG64]:
        return [PCG64(child) for child in self.seed_seq.spawn(n_children)]

    @property
    def state(self) -> dict[str, Any]:
        """Its two integers of 128 bits can be saved and set again, but not computed with."""
        from torch._placeholders import LongInt

        state, increment, spare = self._bits.state()
        wide = {"state": LongInt(state + b"\0"), "inc": LongInt(increment + b"\0")}
        rest = {"has_uint32": int(spare is not None), "uinteger": spare or 0}
        return {"bit_generator": "PCG64", "state": wide, **rest}

    @state.setter
    def state(self, given: dict[str, Any]) -> None:
        if given["bit_generator"] != "PCG64":
            raise ValueError("state must be for a PCG64 RNG")
        numbers = given["state"]["state"], given["state"]["inc"]
        wide = [it.to_bytes(8, "little") if isinstance(it, int) else it.data for it in numbers]
        spare = given["uinteger"] if given["has_uint32"] else None
        self._bits.set_state(*[(it + bytes(16))[:16] for it in wide], spare)
