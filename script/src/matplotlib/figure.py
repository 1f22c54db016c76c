"""`Figure`: plots on a grid, laid out as the plain data that the host draws."""

from __future__ import annotations

import os

import numpy as np
from matplotlib import _C, _ignore, _Styled, _warn_once, rcParams
from matplotlib.axes import Axes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_POINTS_PER_INCH, _COLORBAR_ROOM = 72, 60
_STYLING = ("canvas", "legend", "patch", "set_facecolor", "subplots_adjust", "text")


class _Grid(list):
    """Stands for an array of plots, with one axis or two."""

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, tuple):
            picked = list.__getitem__(self, index)
            return _Grid(picked) if isinstance(index, slice) else picked
        row, column = index
        return _Grid([it[column] for it in self[row]]) if type(row) is slice else self[row][column]

    def flatten(self) -> _Grid:
        return _Grid([plot for it in self for plot in (it if isinstance(it, _Grid) else [it])])

    ravel, flat = flatten, property(flatten)

    def reshape(self, *shape: Any) -> _Grid:
        def picked(place: Any) -> Any:
            return _Grid(map(picked, place)) if isinstance(place, list) else plots[place]

        plots = self.flatten()
        return picked(np.arange(len(plots)).reshape(*shape).tolist())

    @property
    def T(self) -> _Grid:
        return self if len(self.shape) == 1 else _Grid(map(_Grid, zip(*self)))

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), *getattr(self[0], "shape", ()))

    @property
    def size(self) -> int:
        return len(self.flatten())


class Figure:
    _made = 0

    def __init__(self, figsize: Any = None, dpi: Any = None, **style: Any) -> None:
        _ignore(*(name for name in style if not name.endswith("layout")))
        self.set_size_inches(rcParams["figure.figsize"] if figsize is None else figsize)
        Figure._made += 1
        self.dpi, self._serial, self.number = dpi or rcParams["figure.dpi"], Figure._made, 0
        self.clf()

    def __getattr__(self, name: str) -> Any:
        if name in _STYLING:
            return _Styled(name)
        raise AttributeError(f"'Figure' object has no attribute '{name}'")

    def set_size_inches(self, w: Any, h: Any = None) -> None:
        self._size = [float(side) * _POINTS_PER_INCH for side in (w if h is None else (w, h))]

    def clf(self) -> None:
        self.axes: list[Axes] = []
        self._title, self._current, self._mapped = "", None, None

    clear = clf

    def _add(self, plot: Axes) -> Axes:
        self.axes.append(plot)
        self._current = plot
        return plot

    def gca(self) -> Axes:
        return self._current or self.add_subplot()

    def add_subplot(
        self, *place: Any, sharex: Any = None, sharey: Any = None, **settings: Any
    ) -> Axes:
        if settings.pop("projection", None):
            raise NotImplementedError("plots are flat and rectangular here: there is no projection")
        plot = self._add(Axes(self, cell(*place)))
        for name, other in (("x", sharex), ("y", sharey)):
            if other is not None:
                plot._share(other, name)
        plot.set(**settings)
        return plot

    def subplots(
        self, nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **options: Any
    ) -> Any:
        plots = [self.add_subplot(nrows, ncols, at + 1) for at in range(nrows * ncols)]
        for name in "xy":
            way = options.pop(f"share{name}", False)
            for at, plot in enumerate(plots):
                first = {"row": at - at % ncols, "col": at % ncols, "none": at}.get(way, 0)
                if way and first != at:
                    plot._share(plots[first], name)
        _ignore(*options)
        if squeeze and 1 in (nrows, ncols):
            return plots[0] if len(plots) == 1 else _Grid(plots)
        return _Grid(plots).reshape(nrows, ncols)

    def suptitle(self, t: Any, **style: Any) -> None:
        _ignore(*style)
        self._title = str(t)

    def tight_layout(self, **spacing: Any) -> None:
        """Every layout leaves just the room that labels need."""
        _ignore(*spacing)

    def colorbar(self, mappable: Any, ax: Any = None, label: str = "", **style: Any) -> Any:
        if mappable is None or mappable.cmap is None:
            raise RuntimeError("there is no image or scatter plot for a colorbar to explain")
        _ignore(*style)
        owners = [plot for plot in self.axes if mappable in plot._marks] or [self.gca()]
        owner = ax if isinstance(ax, Axes) else owners[0]
        bar = owner._colorbar = Axes(self, owner._cell)
        ramp, extent = np.linspace(0, 1, 128)[:, None], (0, 1, *mappable.norm)
        bar.imshow(ramp, mappable.cmap, aspect="auto", origin="lower", extent=extent)
        bar.xaxis.is_visible, bar.yaxis.is_opposite, bar.yaxis.label = False, True, label
        self._mapped = mappable
        return _Styled("colorbar")

    def _box(self, plot: Axes, margins: dict) -> list[float]:
        """Plots whose cells start or end together get the same margin there, and so line up."""
        (width, height), top = self._size, 20 * len(self._title.splitlines())
        box = []
        for side, share in enumerate(plot._cell):
            edge = top + share * (height - top) if side % 2 else share * width
            room = max(margins[it][side] for it in self.axes if it._cell[side] == share)
            box.append(edge + room if side < 2 else edge - room)
        return box

    def _describe(self, dpi: float) -> dict:
        margins, plots = {plot: plot._margins() for plot in self.axes}, []
        for plot in self.axes:
            box = self._box(plot, margins)
            box[2] -= _COLORBAR_ROOM if plot._colorbar else 0
            plots.append(plot._describe(box))
            if plot._colorbar:
                _, top, right, bottom = plots[-1]["box"]
                plots.append(plot._colorbar._describe([right + 10, top, right + 22, bottom]))
        figure = {"number": self._serial, "size": self._size, "dpi": float(dpi)}
        return figure | {"title": self._title, "plots": plots}

    def _send(self, path: str | None, dpi: float) -> None:
        if not _C.plot(self._describe(dpi), path):
            _warn_once("host", "figures are not drawn in this kind of run")

    def show(self) -> None:
        self._send(None, self.dpi)

    def savefig(
        self, fname: Any, *, dpi: Any = None, format: str | None = None, **style: Any
    ) -> None:
        _ignore(*(name for name in style if name != "bbox_inches"))
        path = os.fspath(fname)
        extension = os.path.splitext(path)[1][1:].lower()
        wanted = format or extension or "png"
        written = "svg" if wanted in ("svg", "pdf", "eps", "ps") else "png"
        if extension != written:
            path += f".{written}"
            if extension or wanted != written:
                _warn_once("format", f"figures are PNG or SVG files, so {fname} is saved as {path}")
        self._send(path, self.dpi if dpi in (None, "figure") else dpi)


def cell(*place: Any) -> tuple[float, ...]:
    """Where `subplot(rows, columns, index)` or `subplot(rci)` is, as shares of the figure."""
    rows, columns, index = place if len(place) == 3 else map(int, str(place[0] if place else 111))
    first, last = index if isinstance(index, tuple) else (index, index)
    if not 1 <= first <= last <= rows * columns:
        raise ValueError(f"num must be an integer with 1 <= num <= {rows * columns}, not {index}")
    (top, left), (bottom, right) = divmod(first - 1, columns), divmod(last - 1, columns)
    return left / columns, top / rows, (right + 1) / columns, (bottom + 1) / rows
