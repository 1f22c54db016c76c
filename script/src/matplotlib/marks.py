"""What is drawn inside a plot. Each kind describes itself as plain shapes for the host."""

from __future__ import annotations

import numpy as np
from matplotlib import _ignore, _Styled
from matplotlib._axis import Axis
from matplotlib._pen import dashes_of, rgba, rgbas, shape_of
from matplotlib.cm import get_cmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Mark:
    """Takes the keywords that it draws out of `options`. Sizes are in points."""

    def __init__(self, plot: Any, x: Any, y: Any, options: dict) -> None:
        self._marks, self._axes = plot._marks, (plot.xaxis, plot.yaxis)
        self.set_data(x, y)
        self._label = str(options.pop("label", ""))
        self._alpha = options.pop("alpha", None)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("set_"):
            return _Styled(name)
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def set_data(self, x: Any, y: Any) -> None:
        self.set_xdata(x)
        self.set_ydata(y)

    def set_xdata(self, x: Any) -> None:
        self._x = self._axes[0].numbers(x).ravel()

    def set_ydata(self, y: Any) -> None:
        self._y = self._axes[1].numbers(y).ravel()

    def get_xdata(self) -> np.ndarray:
        return self._x

    def get_ydata(self) -> np.ndarray:
        return self._y

    def set_label(self, label: Any) -> None:
        self._label = str(label)

    def get_label(self) -> str:
        return self._label

    def remove(self) -> None:
        self._marks.remove(self)

    def reach(self, axis: str) -> Any:
        """The values that an axis's limits should take in."""
        return self._x if axis == "x" else self._y

    def edges(self, axis: str) -> list[float]:
        """The values that a margin should not go past."""
        return []

    def points(self) -> list[list[float]]:
        x, y = self._axes
        return np.stack([x.scaled(self._x), y.scaled(self._y)], 1).tolist()

    def shapes(self, points: list) -> list[dict]:
        raise NotImplementedError

    def sample(self, left: float, right: float, y: float, height: float) -> list[dict]:
        """Its likeness in a legend."""
        return self.shapes([[(left + right) / 2, y]])


class Line(Mark):
    # The axis that it spans from end to end, if any.
    spans = ""

    def __init__(self, plot: Any, x: Any, y: Any, options: dict) -> None:
        super().__init__(plot, x, y, options)
        self._color = options.pop("color")
        self._rgba, self._width = rgba(self._color, self._alpha), options.pop("linewidth", 1.5)
        self._dashes = dashes_of(options.pop("linestyle", "-"))
        marker = options.pop("marker", None)
        self._size = options.pop("markersize", 6) / (2 if marker == "." else 1)
        self._shape = shape_of(marker)

    def get_color(self) -> Any:
        return self._color

    def reach(self, axis: str) -> Any:
        return [] if axis == self.spans else super().reach(axis)

    def points(self) -> list[list[float]]:
        points = super().points()
        for place, axis in enumerate(self._axes):
            if axis.name == self.spans:
                points[0][place], points[1][place] = axis.limits()
        return points

    def shapes(self, points: list) -> list[dict]:
        line = {"kind": "line", "points": points, "color": self._rgba}
        line |= {"width": float(self._width), "dashes": self._dashes}
        markers = _markers(points, self._shape, [self._rgba], [float(self._size)])
        return [line] * (self._dashes is not None) + markers

    def sample(self, left: float, right: float, y: float, height: float) -> list[dict]:
        return self.shapes([[left, y], [right, y]])


def _markers(points: list, shape: str | None, colors: list, sizes: list) -> list[dict]:
    markers = {"kind": "markers", "points": points, "shape": shape}
    return [markers | {"colors": colors, "sizes": sizes}] if shape else []


class Mapped(Mark):
    """A mark whose colours may stand for numbers."""

    cmap, norm = None, (0.0, 1.0)

    def _map(self, values: np.ndarray, options: dict) -> np.ndarray:
        finite = values[np.isfinite(values)]
        low = float(options.pop("vmin", finite.min() if finite.size else 0))
        high = float(options.pop("vmax", finite.max() if finite.size else 1))
        self.cmap, self.norm = get_cmap(options.pop("cmap", None)), (low, high)
        colors = self.cmap((values - low) / ((high - low) or 1))
        return colors if self._alpha is None else colors * [1, 1, 1, self._alpha]


class Scatter(Mapped):
    def __init__(self, plot: Any, x: Any, y: Any, s: Any, c: Any, options: dict) -> None:
        super().__init__(plot, x, y, options)
        if self._x.size != self._y.size:
            raise ValueError("x and y must be the same size")
        self._shape = shape_of(options.pop("marker", "o"))
        self._sizes = np.sqrt(np.asarray(36 if s is None else s, float)).ravel().tolist()
        is_numeric = not isinstance(c, str) and not (len(c) and isinstance(c[0], str))
        if is_numeric and np.size(c) == self._x.size:
            self._colors = self._map(np.asarray(c, float).ravel(), options).tolist()
        else:
            self._colors = rgbas(c, self._alpha)

    def shapes(self, points: list) -> list[dict]:
        return _markers(points, self._shape, self._colors, self._sizes)


class Areas(Mark):
    """Polygons with `corners` points each: bars, or a band between two lines."""

    def __init__(self, plot: Any, x: Any, y: Any, corners: int, options: dict) -> None:
        super().__init__(plot, x, y, options)
        self._corners, self._colors = max(corners, 1), rgbas(options.pop("color"), self._alpha)
        self.bases: dict[str, list[float]] = {}

    def edges(self, axis: str) -> list[float]:
        return self.bases.get(axis, [])

    def points(self) -> list[list[float]]:
        # On a log scale, a bar that starts at zero starts at the edge of the plot.
        floors = [min(axis.limits()) for axis in self._axes]
        points = super().points()
        return [[floor if it == -np.inf else it for it, floor in zip(xy, floors)] for xy in points]

    def shapes(self, points: list) -> list[dict]:
        starts, colors = range(0, len(points), self._corners), self._colors
        return [
            area(points[start : start + self._corners], colors[turn % len(colors)])
            for turn, start in enumerate(starts)
        ]

    def sample(self, left: float, right: float, y: float, height: float) -> list[dict]:
        return [area(rectangle(left, right, y - height / 2, y + height / 2), self._colors[0])]


def area(points: list, color: list[float]) -> dict:
    return {"kind": "area", "points": points, "color": color}


def rectangle(left: float, right: float, bottom: float, top: float) -> list[list[float]]:
    return [[left, bottom], [right, bottom], [right, top], [left, top]]


class Image(Mapped):
    def __init__(self, plot: Any, pixels: Any, options: dict) -> None:
        pixels = np.asarray(pixels)
        if pixels.ndim == 3 and pixels.shape[2] == 1:
            pixels = pixels[..., 0]
        if pixels.size == 0 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
            raise TypeError(f"Invalid shape {pixels.shape} for image data")
        (rows, columns), is_upright = pixels.shape[:2], options.pop("origin", "upper") == "upper"
        ends = (rows - 0.5, -0.5) if is_upright else (-0.5, rows - 0.5)
        left, right, bottom, top = options.pop("extent", (-0.5, columns - 0.5, *ends))
        super().__init__(
            plot, [left, right], [top, bottom] if is_upright else [bottom, top], options
        )
        plot.yaxis.is_inverted = bool(bottom > top)
        if pixels.ndim == 2:
            colors = self._map(pixels.astype(float), options)
        else:
            colors = np.ones((rows, columns, 4))
            colors[..., : pixels.shape[2]] = pixels if pixels.dtype.kind == "f" else pixels / 255
            colors[..., 3] *= 1 if self._alpha is None else self._alpha
        self._columns = columns
        self._pixels = (colors.clip(0, 1) * 255 + 0.5).astype(np.uint8).tobytes().hex()

    def edges(self, axis: str) -> list[float]:
        return self.reach(axis).tolist()

    def shapes(self, points: list) -> list[dict]:
        return [{"kind": "image", "points": points, "columns": self._columns, "rgba": self._pixels}]

    def sample(self, left: float, right: float, y: float, height: float) -> list[dict]:
        return []


class Text(Mark):
    # How far it is from its place, in points.
    offset = (0.0, 0.0)

    def __init__(self, plot: Any, x: Any, y: Any, text: Any, options: dict) -> None:
        super().__init__(plot, x, y, options)
        self._text, size = str(text), options.pop("fontsize", options.pop("size", 10))
        if isinstance(size, str):
            _ignore(f"the font size {size}")
        self._size = 10 if isinstance(size, str) else float(size)
        self._color = rgba(options.pop("color", "k"), self._alpha)
        across = options.pop("ha", options.pop("horizontalalignment", "left"))
        down = options.pop("va", options.pop("verticalalignment", "bottom"))
        self._anchor = [
            {"left": 0, "center": 1, "right": 2}[across],
            {"top": 0, "center": 1}.get(down, 2),
        ]
        self._is_relative = options.pop("transform", None) == "axes"

    def set_text(self, text: Any) -> None:
        self._text = str(text)

    def reach(self, axis: str) -> Any:
        return []

    def points(self) -> list[list[float]]:
        if not self._is_relative:
            return super().points()
        return [[between(*it) for it in zip(self._axes, (self._x.item(), self._y.item()))]]

    def shapes(self, points: list) -> list[dict]:
        return [text(points[0], self._text, self._size, self._color, self._anchor, self.offset)]


def text(point: list, words: str, size: float, color: list, anchor: list, offset: Any) -> dict:
    shape = {"kind": "text", "point": point, "text": words, "size": size, "color": color}
    return shape | {"anchor": anchor, "offset": offset}


def between(axis: Axis, share: float) -> float:
    start, end = axis.limits()
    return start + share * (end - start)
