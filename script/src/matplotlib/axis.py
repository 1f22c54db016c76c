"""One axis of a plot: its scale, its limits and its ticks."""

from __future__ import annotations

import math

import numpy as np
from matplotlib import _ignore, _Styled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARGIN = 0.05


class Axis:
    """Positions are given to the host on a linear scale, so those of a log axis are exponents."""

    def __init__(self, name: str) -> None:
        self.name, self.label = name, ""
        self.is_log = self.is_inverted = self.is_opposite = self.has_grid = False
        self.is_visible, self.wants_integers = True, False
        self.fixed: list[float | None] = [None, None]
        self.ticks: list[float] | None = None
        self.tick_labels: list[str] | None = None
        self.categories: dict[str, float] = {}
        # The marks of every plot that shares it.
        self.sources: list[list] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(_Styled(f"{self.name}axis"), name)

    def set_visible(self, visible: bool) -> None:
        self.is_visible = bool(visible)

    def set_ticks(self, ticks: Any, labels: Any = None, **style: Any) -> None:
        _ignore(*style)
        self.ticks = self.numbers(ticks).tolist()
        self.tick_labels = None if labels is None else [str(label) for label in labels]

    def set_ticklabels(self, labels: Any, **style: Any) -> None:
        _ignore(*style)
        self.tick_labels = [str(label) for label in labels]

    def set_scale(self, scale: str) -> None:
        if scale not in ("linear", "log"):
            raise NotImplementedError(f"a scale is 'linear' or 'log' here, not {scale!r}")
        self.is_log = scale == "log"

    def set_limits(self, start: Any, end: Any) -> tuple[float, float]:
        if end is None and np.ndim(0 if start is None else start):
            start, end = start
        for place, limit in enumerate((start, end)):
            if limit is not None and not math.isfinite(limit):
                raise ValueError("Axis limits cannot be NaN or Inf")
            self.fixed[place] = self.fixed[place] if limit is None else float(limit)
        return self.get_limits()

    def get_limits(self) -> tuple[float, float]:
        start, end = self.limits()
        return (10**start, 10**end) if self.is_log else (start, end)

    def numbers(self, data: Any) -> np.ndarray:
        """Each new string takes the next whole number."""
        if not (hasattr(data, "shape") or isinstance(data, (int, float))):
            data = [data] if isinstance(data, str) else list(data)
            if data and isinstance(data[0], str):
                data = [self.categories.setdefault(name, len(self.categories)) for name in data]
        return np.array(data, float, ndmin=1)

    def scaled(self, numbers: Any) -> Any:
        return np.log10(numbers) if self.is_log else numbers

    def limits(self) -> tuple[float, float]:
        marks = [mark for source in self.sources for mark in source]
        reached = self.scaled(np.concatenate([[], *(mark.reach(self.name) for mark in marks)]))
        reached = reached[np.isfinite(reached)]
        low, high = (float(reached.min()), float(reached.max())) if reached.size else (0.0, 1.0)
        if reached.size:
            low, high = _apart(low, high)
            edges = [edge for mark in marks for edge in mark.edges(self.name)]
            margin = _MARGIN * (high - low)
            is_free = [self.is_log or limit not in edges for limit in (low, high)]
            low, high = low - margin * is_free[0], high + margin * is_free[1]
        shown = [float(it) for it in self.scaled(np.array(self.ticks or [])) if math.isfinite(it)]
        low, high = min([low, *shown]), max([high, *shown])
        limits = [high, low] if self.is_inverted else [low, high]
        for place, limit in enumerate(self.fixed):
            if limit is not None and (limit > 0 or not self.is_log):
                limits[place] = float(self.scaled(limit))
        return _apart(*limits)

    def describe(self, most_steps: int) -> dict:
        limits = self.limits()
        low, high = sorted(limits)
        if self.ticks is None and self.categories:
            places, labels = list(self.categories.values()), list(self.categories)
        elif self.ticks is None and self.is_log:
            places = _even_ticks(low, high, most_steps, high - low >= 1)
            labels = [f"{10.0 ** min(place, 308):.3g}" for place in places]
        else:
            given = self.ticks
            values = (
                _even_ticks(low, high, most_steps, self.wants_integers) if given is None else given
            )
            places, labels = self.scaled(np.array(values)).tolist(), _number_labels(values)
        if self.tick_labels is not None:
            labels = self.tick_labels + [""] * len(places)
        slack = 1e-9 * (high - low)
        ticks = [it for it in zip(places, labels) if low - slack <= it[0] <= high + slack]
        return {
            "limits": limits,
            "ticks": ticks if self.is_visible else [],
            "label": self.label if self.is_visible else "",
            "opposite": self.is_opposite,
            "grid": self.has_grid,
        }


def _apart(start: float, end: float) -> tuple[float, float]:
    if abs(end - start) > 1e-13 * max(abs(start), abs(end), 1e-280):
        return start, end
    spread = _MARGIN * (abs(start) if abs(start) > 1e-280 else 1)
    return start - spread, end + spread


def _even_ticks(low: float, high: float, most_steps: int, whole: bool) -> list[float]:
    """At a round step, from the last one at or before `low` to the first at or after `high`."""
    least = (high - low) / min(max(most_steps, 1), 9)
    unit = 10.0 ** math.floor(math.log10(least))
    factors = (1, 2, 5, 10) if whole else (1, 2, 2.5, 5, 10)
    step = next(unit * factor for factor in factors if unit * factor >= least * (1 - 1e-9))
    step = max(step, 1) if whole else step
    return [turn * step for turn in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _number_labels(values: list[float]) -> list[str]:
    """With the fewest places that show them all."""
    if not values:
        return []
    largest = max(map(abs, values))
    style = "f" if largest == 0 or 1e-4 <= largest < 1e7 else "e"
    slack = 1e-3 * ((max(values) - min(values)) or largest)
    for places in range(16):
        labels = [f"{value:.{places}{style}}" for value in values]
        if all(abs(float(label) - value) <= slack for label, value in zip(labels, values)):
            break
    return labels
