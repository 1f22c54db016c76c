"""How a mark is drawn: colours, format strings and the keywords that stand for them."""

from __future__ import annotations

import numpy as np
from matplotlib import _ignore
from matplotlib.cm import _TAB10, _channels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CYCLE = _TAB10.split()
_TABLEAU = "blue orange green red purple brown pink gray olive cyan".split()
_LETTERS = dict(zip("bgrcmykw", "0000ff 008000 ff0000 00bfbf bf00bf bfbf00 000000 ffffff".split()))
_NAMES = {
    **_LETTERS,
    **{f"c{place}": code for place, code in enumerate(_CYCLE)},
    **{f"tab:{name}": code for name, code in zip(_TABLEAU, _CYCLE)},
    "none": "00000000",
    "black": "000000",
    "blue": "0000ff",
    "brown": "a52a2a",
    "crimson": "dc143c",
    "cyan": "00ffff",
    "darkblue": "00008b",
    "darkgreen": "006400",
    "darkorange": "ff8c00",
    "darkred": "8b0000",
    "gold": "ffd700",
    "gray": "808080",
    "green": "008000",
    "lightblue": "add8e6",
    "lightgray": "d3d3d3",
    "lime": "00ff00",
    "magenta": "ff00ff",
    "navy": "000080",
    "olive": "808000",
    "orange": "ffa500",
    "pink": "ffc0cb",
    "purple": "800080",
    "red": "ff0000",
    "skyblue": "87ceeb",
    "steelblue": "4682b4",
    "teal": "008080",
    "white": "ffffff",
    "yellow": "ffff00",
}
# Lengths that are drawn and skipped by turns, in line widths.
_DASHES = {"--": [3.7, 1.6], "-.": [6.4, 1.6, 1, 1.6], "-": [], ":": [1, 1.65]}
_DASH_NAMES = {"dashed": "--", "dashdot": "-.", "solid": "-", "dotted": ":"}
_MARKERS = ".,ov^<>sDd+x*phH|_1234PX"
_SHORT_NAMES = {"c": "color", "lw": "linewidth", "ls": "linestyle", "ms": "markersize"}


def cycle_color(turn: int) -> str:
    return f"C{turn % len(_CYCLE)}"


def rgba(color: Any, alpha: float | None = None) -> list[float]:
    """Red, green, blue and opacity, each from 0 to 1."""
    if not isinstance(color, str):
        channels = np.asarray(color, float).ravel().tolist()
    elif color.startswith("#"):
        is_short = len(color) < 6
        channels = _channels("".join(it * 2 for it in color[1:]) if is_short else color[1:])
    elif color[:1].isdigit():
        channels = [float(color)] * 3
    else:
        name = color.lower().replace("grey", "gray")
        if name not in _NAMES:
            _ignore(f"the colour {color}")
        channels = _channels(_NAMES.get(name, _CYCLE[0]))
    if len(channels) not in (3, 4) or not all(0 <= channel <= 1 for channel in channels):
        raise ValueError(f"{color!r} is not a valid value for color")
    opacity = channels[3] if len(channels) == 4 else 1.0
    return [*channels[:3], opacity if alpha is None or opacity == 0 else float(alpha)]


def rgbas(colors: Any, alpha: float | None) -> list[list[float]]:
    """One colour, or a sequence of them."""
    is_one = isinstance(colors, str) or isinstance(colors[0], (int, float))
    return [rgba(color, alpha) for color in ([colors] if is_one else colors)]


def long_names(options: dict) -> dict:
    return {_SHORT_NAMES.get(name, name): it for name, it in options.items() if it is not None}


def parse_format(text: str) -> dict:
    """The keywords that a string such as `ro--` stands for."""
    options, rest = {}, text
    if text.lower() in _NAMES or text.startswith("#"):
        return {"color": text}
    while rest:
        dashes = next((style for style in _DASHES if rest.startswith(style)), "")
        if dashes:
            name, token = "linestyle", dashes
        elif rest[0] in _LETTERS or rest[0] == "C":
            name, token = "color", rest[: 1 + (rest[0] == "C")]
        elif rest[0] in _MARKERS:
            name, token = "marker", rest[0]
        else:
            raise ValueError(f"{text!r} is not a valid format string")
        options[name], rest = token, rest[len(token) :]
    return {"linestyle": "none", **options} if "marker" in options else options


def dashes_of(linestyle: Any) -> list[float] | None:
    """None if there is to be no line."""
    if linestyle in ("none", "None", "", " "):
        return None
    if not isinstance(linestyle, str):
        return [float(length) for length in linestyle[1] or ()]
    style = _DASH_NAMES.get(linestyle, linestyle)
    if style not in _DASHES:
        raise ValueError(f"{linestyle!r} is not a valid value for linestyle")
    return list(_DASHES[style])


def shape_of(marker: Any) -> str | None:
    if marker in (None, "", "none", "None"):
        return None
    if marker not in (".", "o", "s", "^", "v", "D", "+", "x"):
        _ignore(f"the marker {marker}")
        return "o"
    return "o" if marker == "." else marker
