"""`random`. After the same integer seed, it draws what CPython draws."""

# ruff: noqa: F821  (random.rs defines the other globals, and annotations are never evaluated)

import math
import time

_clock_seeds = [0]


def _any_seed() -> int:
    if (seed := _fresh_seed()) is not None:
        return seed
    # A recording that has no seed is being checked. Its run took these from the clock.
    _clock_seeds[0] += 1
    return time.time_ns() ^ (_clock_seeds[0] << 32)


class Random(_Twister):
    def __init__(self, seed: int | None = None) -> None:
        self.seed(seed)

    def seed(self, a: int | None = None) -> None:
        if a is None:
            a = _any_seed()
        if not hasattr(a, "__index__"):
            raise TypeError(f"a seed must be an integer in Lockstep, not {type(a).__name__}")
        super().seed(a)
        self._spare_normal: float | None = None

    def getstate(self) -> tuple:
        return 3, self._words(), self._spare_normal

    def setstate(self, state: tuple) -> None:
        self._set_words(state[1])
        self._spare_normal = state[2]

    def __copy__(self) -> Any:
        twin = _Twister.__new__(type(self))
        twin.__dict__.update(vars(self))
        twin.setstate(self.getstate())
        return twin

    def __deepcopy__(self, memo: dict) -> Any:
        return self.__copy__()

    def _below(self, bound: int) -> int:
        bits = bound.bit_length()
        while (drawn := self.getrandbits(bits)) >= bound:
            pass
        return drawn

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if stop is None and step != 1:
            raise TypeError("randrange() takes a step only with a stop")
        choices = range(start) if stop is None else range(start, stop, step)
        if not choices:
            raise ValueError(f"empty {choices} in randrange()")
        return choices[self._below(len(choices))]

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def choice(self, items: Sequence) -> Any:
        if not len(items):
            raise IndexError("Cannot choose from an empty sequence")
        return items[self._below(len(items))]

    def shuffle(self, items: list) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self._below(last + 1)
            items[last], items[other] = items[other], items[last]

    def sample(self, population: Sequence, k: int) -> list:
        size = len(population)
        if not 0 <= k <= size:
            raise ValueError("Sample larger than population or is negative")
        # Which of the two methods is used decides the draws.
        if size > 21 + (4 ** math.ceil(math.log(3 * k, 4)) if k > 5 else 0):
            places = {}
            while len(places) < k:
                places[self._below(size)] = None
            return [population[place] for place in places]
        left, taken = list(population), []
        while len(taken) < k:
            place = self._below(len(left))
            left[place], left[-1] = left[-1], left[place]
            taken.append(left.pop())
        return taken

    def choices(
        self,
        population: Sequence,
        weights: Iterable | None = None,
        *,
        cum_weights: Sequence | None = None,
        k: int = 1,
    ) -> list:
        size = len(population)
        if weights is not None:
            if cum_weights is not None:
                raise TypeError("Cannot specify both weights and cumulative weights")
            total = 0
            cum_weights = [total := total + weight for weight in weights]
        if cum_weights is None:
            return [population[int(self.random() * size)] for _ in range(k)]
        if len(cum_weights) != size or not 0 < cum_weights[-1] < math.inf:
            raise ValueError("there must be one weight for each item, with a positive finite total")
        return [population[self._weighted_place(cum_weights)] for _ in range(k)]

    def _weighted_place(self, running_totals: Sequence) -> int:
        target = self.random() * running_totals[-1]
        low, high = 0, len(running_totals) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if target < running_totals[middle] else (middle + 1, high)
        return low

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def expovariate(self, lambd: float = 1.0) -> float:
        return -math.log(1.0 - self.random()) / lambd

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """Box and Muller's method, which makes two at a time."""
        normal, self._spare_normal = self._spare_normal, None
        if normal is None:
            angle = self.random() * math.tau
            radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
            normal, self._spare_normal = math.cos(angle) * radius, math.sin(angle) * radius
        return mu + normal * sigma

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """Kinderman and Monahan's ratio of uniforms."""
        scale = 4 * math.exp(-0.5) / math.sqrt(2.0)
        while True:
            above, below = self.random() - 0.5, 1.0 - self.random()
            normal = scale * above / below
            if normal * normal / 4.0 <= -math.log(below):
                return mu + normal * sigma


_shared = Random()
for _name in dir(Random):
    if not _name.startswith("_"):
        globals()[_name] = getattr(_shared, _name)
