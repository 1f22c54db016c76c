"""The methods of a plot that add marks to it."""

from __future__ import annotations

import numpy as np
from matplotlib import _ignore
from matplotlib._marks import Areas, Image, Line, Mapped, Scatter, Text
from matplotlib._pen import cycle_color, long_names, parse_format

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Plotting:
    _marks: list
    _turns: dict[str, int]

    def _add(self, mark: Any, unused: dict) -> Any:
        _ignore(*unused)
        self._marks.append(mark)
        if isinstance(mark, Mapped) and mark.cmap:
            self.figure._mapped = mark
        return mark

    def _colored(self, family: str, options: dict) -> dict:
        """Lines take the usual colours in turn, and so do the other marks."""
        options = long_names(options)
        if "facecolor" in options:
            options["color"] = options.pop("facecolor")
        if "color" not in options:
            self._turns[family] = self._turns.get(family, -1) + 1
            options["color"] = cycle_color(self._turns[family])
        return options

    def plot(self, *arguments: Any, **options: Any) -> list[Line]:
        waiting, lines = list(arguments), []
        while waiting:
            data = [waiting.pop(0)]
            if waiting and not isinstance(waiting[0], str):
                data.append(waiting.pop(0))
            style = parse_format(waiting.pop(0)) if waiting and isinstance(waiting[0], str) else {}
            y = self.yaxis.numbers(data[-1])
            x = self.xaxis.numbers(data[0] if len(data) == 2 else np.arange(len(y)))
            if len(x) != len(y) or max(x.ndim, y.ndim) > 2:
                raise ValueError(
                    "x and y must have same first dimension and at most one more, "
                    f"but have shapes {x.shape} and {y.shape}"
                )
            xs, ys = [[it] if it.ndim == 1 else list(it.T) for it in (x, y)]
            count = max(len(xs), len(ys))
            for turn in range(count):
                own = self._colored("lines", style | long_names(options))
                if count > 1 and isinstance(own.get("label"), (list, tuple)):
                    own["label"] = own["label"][turn]
                lines.append(
                    self._add(Line(self, xs[turn % len(xs)], ys[turn % len(ys)], own), own)
                )
        return lines

    def semilogx(self, *arguments: Any, **options: Any) -> list[Line]:
        self.xaxis.set_scale("log")
        return self.plot(*arguments, **options)

    def semilogy(self, *arguments: Any, **options: Any) -> list[Line]:
        self.yaxis.set_scale("log")
        return self.plot(*arguments, **options)

    def loglog(self, *arguments: Any, **options: Any) -> list[Line]:
        self.xaxis.set_scale("log")
        return self.semilogy(*arguments, **options)

    def _rule(self, spans: str, x: Any, y: Any, options: dict) -> Line:
        options = {"color": "C0", **long_names(options)}
        line = Line(self, [x, x], [y, y], options)
        line.spans = spans
        return self._add(line, options)

    def axhline(self, y: Any = 0, **options: Any) -> Line:
        return self._rule("x", 1, y, options)

    def axvline(self, x: Any = 0, **options: Any) -> Line:
        return self._rule("y", x, 1, options)

    def scatter(self, x: Any, y: Any, s: Any = None, c: Any = None, **options: Any) -> Scatter:
        options = self._colored("areas", options | ({} if c is None else {"color": c}))
        return self._add(Scatter(self, x, y, s, options.pop("color"), options), options)

    def _bars(
        self, upright: bool, at: Any, length: Any, width: Any, base: Any, options: dict
    ) -> Areas:
        along, across = (self.xaxis, self.yaxis) if upright else (self.yaxis, self.xaxis)
        options = self._colored("areas", options)
        at, length, width = along.numbers(at), across.numbers(length), np.asarray(width, float)
        first = at - (width / 2 if options.pop("align", "center") == "center" else 0) + 0 * length
        base = across.numbers(0 if base is None else base) + np.zeros(len(first))
        sides = np.stack([first, first + width, first + width, first], 1)
        ends = np.stack([base, base, base + length, base + length], 1)
        bars = Areas(self, *((sides, ends) if upright else (ends, sides)), 4, options)
        bars.bases[across.name] = base.tolist()
        if "tick_label" in options:
            along.set_ticks(at, options.pop("tick_label"))
        return self._add(bars, options)

    def bar(
        self, x: Any, height: Any, width: Any = 0.8, bottom: Any = None, **options: Any
    ) -> Areas:
        return self._bars(True, x, height, width, bottom, options)

    def barh(
        self, y: Any, width: Any, height: Any = 0.8, left: Any = None, **options: Any
    ) -> Areas:
        return self._bars(False, y, width, height, left, options)

    def hist(
        self,
        x: Any,
        bins: Any = None,
        range: Any = None,
        density: bool = False,
        weights: Any = None,
        cumulative: bool = False,
        *,
        log: bool = False,
        **options: Any,
    ) -> tuple[np.ndarray, np.ndarray, Areas]:
        x = self.xaxis.numbers(x).squeeze()
        if x.ndim > 1 or isinstance(bins, str):
            raise NotImplementedError("hist takes one vector, and a count of bins or their edges")
        if cumulative < 0:
            raise NotImplementedError("hist is cumulative only from the left")
        if range is None and np.isnan(x).any() and not np.isnan(x).all():
            range = x[~np.isnan(x)].min(), x[~np.isnan(x)].max()
        counts, edges = np.histogram(x, 10 if bins is None else bins, range, density, weights)
        counts, widths = counts.astype(float), np.diff(edges)
        if cumulative:
            counts = (counts * widths if density else counts).cumsum()
        if log:
            self.yaxis.set_scale("log")
        options["align"] = "edge"
        return counts, edges, self.bar(edges[:-1], counts, widths, **options)

    def fill_between(self, x: Any, y1: Any, y2: Any = 0, **options: Any) -> Areas:
        x, options = self.xaxis.numbers(x), self._colored("areas", options)
        upper, lower = [self.yaxis.numbers(y) + np.zeros(len(x)) for y in (y1, y2)]
        x, y = np.append(x, x[::-1]), np.append(upper, lower[::-1])
        return self._add(Areas(self, x, y, len(x), options), options)

    def imshow(self, X: Any, cmap: Any = None, *, aspect: Any = None, **options: Any) -> Image:
        options = long_names(options | {"cmap": cmap})
        if options.get("interpolation") in ("nearest", "none"):
            del options["interpolation"]
        self.set_aspect(aspect or "equal")
        return self._add(Image(self, X, options), options)

    def matshow(self, Z: Any, **options: Any) -> Image:
        self.xaxis.is_opposite = self.xaxis.wants_integers = self.yaxis.wants_integers = True
        return self.imshow(Z, **options)

    def text(self, x: Any, y: Any, s: Any, fontdict: dict | None = None, **options: Any) -> Text:
        options = long_names((fontdict or {}) | options)
        return self._add(Text(self, x, y, s, options), options)

    def annotate(
        self, text: Any, xy: Any, xytext: Any = None, *, textcoords: str = "data", **options: Any
    ) -> Text:
        if options.get("xycoords") == "axes fraction":
            options["transform"], _ = "axes", options.pop("xycoords")
        if xytext is None or textcoords == "data":
            x, y = xy if xytext is None else xytext
            return self.text(x, y, text, **options)
        mark = self.text(xy[0], xy[1], text, **options)
        if textcoords.startswith("offset"):
            mark.offset = float(xytext[0]), float(xytext[1])
        else:
            _ignore(f"textcoords={textcoords}")
        return mark
