"""`matplotlib.pyplot`: the current figure and plot. Nothing here waits for the viewer."""

from __future__ import annotations

from matplotlib import _Styled, cm, rc, rcParams, style  # noqa: F401
from matplotlib import use as switch_backend  # noqa: F401
from matplotlib.axes import Axes
from matplotlib.cm import get_cmap  # noqa: F401
from matplotlib.figure import Figure, cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# By number or name, with the current one last.
_figures: dict[Any, Figure] = {}
_interactive = [False]


def figure(num: Any = None, figsize: Any = None, dpi: Any = None, **options: Any) -> Figure:
    following = max([it.number for it in _figures.values()], default=0) + 1
    key = _key(following if num is None else num)
    should_clear = options.pop("clear", False)
    chosen = _figures.pop(key, None) or Figure(figsize, dpi, **options)
    chosen.number = chosen.number or (key if isinstance(key, int) else following)
    if should_clear:
        chosen.clf()
    _figures[key] = chosen
    return chosen


def _key(wanted: Any) -> Any:
    return next((key for key, it in _figures.items() if wanted in (it, it.number)), wanted)


def gcf() -> Figure:
    return list(_figures.values())[-1] if _figures else figure()


def get_fignums() -> list[int]:
    return sorted(it.number for it in _figures.values())


def close(fig: Any = None) -> None:
    if fig == "all":
        _figures.clear()
    elif _figures:
        _figures.pop(_key(gcf() if fig is None else fig), None)


def sca(ax: Axes) -> None:
    figure(ax.figure)._current = ax


def subplot(*place: Any, **settings: Any) -> Axes:
    wanted = cell(*place)
    existing = next((plot for plot in gcf().axes if plot._cell == wanted), None)
    sca(existing if existing and not settings else gcf().add_subplot(*place, **settings))
    return gcf().gca()


def axes(**settings: Any) -> Axes:
    return gcf().add_subplot(**settings)


def subplots(nrows: int = 1, ncols: int = 1, **options: Any) -> tuple[Figure, Any]:
    names = ("sharex", "sharey", "squeeze")
    for_grid = {name: options.pop(name) for name in names if name in options}
    made = figure(**options)
    return made, made.subplots(nrows, ncols, **for_grid)


def matshow(A: Any, **options: Any) -> Any:
    return figure().gca().matshow(A, **options)


def colorbar(mappable: Any = None, **options: Any) -> Any:
    return gcf().colorbar(mappable or gcf()._mapped, **options)


def _ticks(name: str) -> Callable:
    def set_ticks(ticks: Any = None, labels: Any = None, **options: Any) -> None:
        if ticks is not None:
            getattr(gcf().gca(), f"{name}axis").set_ticks(ticks, labels, **options)
        else:
            _Styled(f"{name}ticks")()

    return set_ticks


xticks, yticks = _ticks("x"), _ticks("y")


def ion() -> None:
    _interactive[0] = True


def ioff() -> None:
    _interactive[0] = False


def isinteractive() -> bool:
    return _interactive[0]


def draw() -> None:
    if _figures:
        gcf().show()


def pause(interval: float) -> None:
    draw()


def show(block: bool | None = None) -> None:
    """Where matplotlib would wait for the figures to be closed, they are closed at once."""
    for shown in _figures.values():
        shown.show()
    if block or (block is None and not isinteractive()):
        _figures.clear()


def _forward(names: str, prefix: str, owner: Callable) -> None:
    def function(method: str) -> Callable:
        return lambda *arguments, **options: getattr(owner(), method)(*arguments, **options)

    globals().update({name: function(prefix + name) for name in names.split()})


_forward("clf gca savefig subplots_adjust suptitle tight_layout", "", gcf)
_forward("title xlabel ylabel xlim ylim xscale yscale", "set_", lambda: gcf().gca())
_forward(
    "annotate autoscale axhline axis axvline bar barh cla fill_between grid hist imshow legend "
    "locator_params loglog margins minorticks_on plot scatter semilogx semilogy text tick_params "
    "ticklabel_format twinx twiny",
    "",
    lambda: gcf().gca(),
)
setp, box = _Styled("setp"), _Styled("box")
