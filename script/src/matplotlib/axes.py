"""`Axes`: one plot, with its two axes, its title and its legend."""

from __future__ import annotations

from matplotlib import _ignore, _legend, _Styled
from matplotlib._axis import Axis
from matplotlib._marks import Mark, Text
from matplotlib._plotting import Plotting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_STYLING = (
    "autoscale autoscale_view bar_label label_outer locator_params margins minorticks_on patch "
    "relim set_axisbelow set_facecolor set_frame_on spines tick_params ticklabel_format title "
    "get_xticklabels get_yticklabels"
).split()


class Axes(Plotting):
    transAxes, transData = "axes", "data"

    def __init__(self, figure: Any, cell: tuple[float, ...]) -> None:
        """`cell` is its left, top, right and bottom, labels included, as shares of the figure."""
        self.figure, self._cell, self._marks = figure, cell, []
        self.cla()

    def __getattr__(self, name: str) -> Any:
        if name in _STYLING:
            return _Styled(name)
        raise AttributeError(f"'Axes' object has no attribute '{name}'")

    def cla(self) -> None:
        self._marks.clear()
        self._turns, self._title, self._entries, self._legend_place = {}, "", [], None
        self._is_framed, self._is_square, self._colorbar = True, False, None
        self.xaxis, self.yaxis = Axis("x"), Axis("y")
        self.xaxis.sources, self.yaxis.sources = [self._marks], [self._marks]

    clear = cla

    def _share(self, other: Axes, name: str) -> None:
        """The two then have one list of marks to take in, and one pair of limits."""
        own, theirs = getattr(self, f"{name}axis"), getattr(other, f"{name}axis")
        theirs.sources.append(self._marks)
        own.sources, own.fixed, own.categories = theirs.sources, theirs.fixed, theirs.categories

    def _twin(self, shared: str) -> Axes:
        twin = self.figure._add(Axes(self.figure, self._cell))
        twin._share(self, shared)
        hidden, own = (twin.xaxis, twin.yaxis) if shared == "x" else (twin.yaxis, twin.xaxis)
        hidden.is_visible, own.is_opposite = False, True
        hidden.is_log = getattr(self, f"{shared}axis").is_log
        return twin

    def twinx(self) -> Axes:
        return self._twin("x")

    def twiny(self) -> Axes:
        return self._twin("y")

    def set_title(self, label: Any, fontdict: dict | None = None, **style: Any) -> None:
        _ignore(*(fontdict or ()), *style)
        self._title = str(label)

    def get_title(self) -> str:
        return self._title

    def set_xlabel(self, xlabel: Any, fontdict: dict | None = None, **style: Any) -> None:
        _ignore(*(fontdict or ()), *style)
        self.xaxis.label = str(xlabel)

    def set_ylabel(self, ylabel: Any, fontdict: dict | None = None, **style: Any) -> None:
        _ignore(*(fontdict or ()), *style)
        self.yaxis.label = str(ylabel)

    def set_xlim(
        self, left: Any = None, right: Any = None, xmin: Any = None, xmax: Any = None
    ) -> Any:
        limits = xmin if left is None else left, xmax if right is None else right
        return self.xaxis.set_limits(*limits)

    def set_ylim(
        self, bottom: Any = None, top: Any = None, ymin: Any = None, ymax: Any = None
    ) -> Any:
        limits = ymin if bottom is None else bottom, ymax if top is None else top
        return self.yaxis.set_limits(*limits)

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            getattr(self, f"set_{name}")(value)

    def set_aspect(self, aspect: Any, **style: Any) -> None:
        _ignore(*style, *([] if aspect in ("equal", "auto", 1) else [f"aspect={aspect}"]))
        self._is_square = aspect in ("equal", 1)

    def set_axis_off(self) -> None:
        self._is_framed = self.xaxis.is_visible = self.yaxis.is_visible = False

    def axis(self, arg: Any = None) -> tuple[float, ...]:
        if arg is False or (isinstance(arg, str) and arg == "off"):
            self.set_axis_off()
        elif isinstance(arg, str) and arg in ("equal", "scaled", "square", "image"):
            self.set_aspect("equal")
        elif isinstance(arg, (str, bool)):
            _ignore(f"axis({arg!r})")
        elif arg is not None:
            self.set_xlim(arg[0], arg[1])
            self.set_ylim(arg[2], arg[3])
        return self.xaxis.get_limits() + self.yaxis.get_limits()

    def grid(
        self, visible: Any = True, which: str = "major", axis: str = "both", **style: Any
    ) -> None:
        _ignore(*style, *([] if which == "major" else [f"which={which}"]))
        for it in (self.xaxis, self.yaxis) if which != "minor" else ():
            if axis in ("both", it.name):
                it.has_grid = bool(visible)

    def get_legend_handles_labels(self) -> tuple[list[Mark], list[str]]:
        marks = [mark for mark in self._marks if mark.get_label()[:1] not in ("", "_")]
        return marks, [mark.get_label() for mark in marks]

    def legend(
        self, *given: Any, handles: Any = None, labels: Any = None, loc: Any = "best", **style: Any
    ) -> Any:
        _ignore(*style)
        labels = given[-1] if given else labels
        handles = given[0] if len(given) == 2 else handles
        if handles is None and labels is None:
            handles = self.get_legend_handles_labels()[0]
        elif handles is None:
            handles = [mark for mark in self._marks if not isinstance(mark, Text)]
        labels = [mark.get_label() for mark in handles] if labels is None else labels
        self._entries = [(mark, str(label)) for mark, label in zip(handles, labels)]
        self._legend_place = _legend.place_named(loc)
        return _Styled("legend")

    def _margins(self) -> list[float]:
        """The room for labels at its left, top, right and bottom, in points."""
        margins = [8.0, 8.0 + 14 * len(self._title.splitlines()), 10.0, 8.0]
        x, y = self.xaxis.describe(9), self.yaxis.describe(9)
        longest = max([len(label) for _, label in y["ticks"]], default=0)
        margins[2 if y["opposite"] else 0] += (
            6.4 * longest + 7 * bool(longest) + 15 * bool(y["label"])
        )
        margins[1 if x["opposite"] else 3] += 17 * bool(x["ticks"]) + 15 * bool(x["label"])
        return margins

    def _describe(self, box: list[float]) -> dict:
        """`box` is its left, top, right and bottom, in points."""
        limits = [self.xaxis.limits(), self.yaxis.limits()]
        size = [max(box[2] - box[0], 1), max(box[3] - box[1], 1)]
        centre = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
        if self._is_square:
            spans = [abs(end - start) for start, end in limits]
            size = [span * min(size[0] / spans[0], size[1] / spans[1]) for span in spans]
        shapes, taken = [], []
        for mark in self._marks:
            points = mark.points()
            shapes += mark.shapes(points)
            taken += points[:: 1 + len(points) // 200]
        if self._entries:
            shapes += _legend.shapes(self._entries, self._legend_place, limits, size, taken)
        return {
            "box": [mid + side * it / 2 for side in (-1, 1) for mid, it in zip(centre, size)],
            "title": self._title,
            "framed": self._is_framed,
            "x": self.xaxis.describe(int(size[0] / 30)),
            "y": self.yaxis.describe(int(size[1] / 20)),
            "shapes": shapes,
        }


def _add_axis_methods(name: str) -> None:
    def axis(plot: Axes) -> Axis:
        return getattr(plot, f"{name}axis")

    def forward(method: Callable) -> Callable:
        return lambda plot, *arguments, **options: method(axis(plot), *arguments, **options)

    def invert(axis: Axis) -> None:
        axis.is_inverted = not axis.is_inverted
        axis.fixed.reverse()

    setattr(Axes, f"get_{name}axis", axis)
    setattr(Axes, f"get_{name}lim", forward(Axis.get_limits))
    setattr(Axes, f"invert_{name}axis", forward(invert))
    for part in ("ticks", "ticklabels", "scale"):
        setattr(Axes, f"set_{name}{part}", forward(getattr(Axis, f"set_{part}")))


_add_axis_methods("x")
_add_axis_methods("y")
