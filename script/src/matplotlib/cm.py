"""`matplotlib.cm`: maps from numbers to colours."""

from __future__ import annotations

import numpy as np
from matplotlib import _ignore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TAB10 = "1f77b4 ff7f0e 2ca02c d62728 9467bd 8c564b e377c2 7f7f7f bcbd22 17becf"
# Colours at even steps along each map.
_STOPS = {
    "viridis": "440154 472d7b 3b528b 2c728e 21918c 28ae80 5ec962 addc30 fde725",
    "plasma": "0d0887 4c02a1 7e03a8 aa2395 cc4778 e66c5c f89540 fdc527 f0f921",
    "inferno": "000004 210c4a 57106e 8a226a bc3754 e45a31 f98e09 f9cb35 fcffa4",
    "magma": "000004 1d1147 51127c 832681 b73779 e75263 fc8961 fec488 fcfdbf",
    "hot": "0b0000 5f0000 b30000 ff0800 ff5c00 ffb000 ffff07 ffff85 ffffff",
    "bone": "000000 1c1c27 38384e 545574 707b90 8ca2ac a9c8c8 d5e4e4 ffffff",
    "jet": "000080 0000ff 0080ff 16ffe1 7dff7a e4ff13 ff9400 ff1e00 800000",
    "rainbow": "8000ff 4062fa 00b5eb 40ecd4 80ffb4 c0eb8d ffb360 ff5f30 ff0000",
    "coolwarm": "3b4cc0 6282ea 8db0fe b9d0f9 dddcdc f5c4ac f4987a dd5f4b b40426",
    "RdBu": "67001f bb2a34 e58368 fbceb7 f6f7f7 c0dceb 68abd0 2870b1 053061",
    "RdYlGn": "a50026 de402e f98e52 fed481 feffbe cbe982 84ca66 2aa054 006837",
    "Blues": "f7fbff deebf7 c6dbef 9dcae1 6aaed6 4191c6 2070b4 08509b 08306b",
    "Greys": "ffffff f0f0f0 d9d9d9 bdbdbd 959595 727272 515151 242424 000000",
    "gray": "000000 ffffff",
    "binary": "ffffff 000000",
    "tab10": _TAB10,
}


def _channels(code: str) -> list[float]:
    return [int(code[at : at + 2], 16) / 255 for at in range(0, len(code), 2)]


class Colormap:
    def __init__(self, name: str) -> None:
        self.name, base = name, name.removesuffix("_r").replace("grey", "gray")
        if base not in _STOPS:
            _ignore(f"the colour map {name}")
        codes = _STOPS.get(base, _STOPS["viridis"]).split()[:: -1 if name.endswith("_r") else 1]
        self._stops = np.array([_channels(code + "ff") for code in codes])
        self._is_smooth = base != "tab10"

    def __call__(self, X: Any) -> Any:
        """Red, green, blue and opacity for floats from 0 to 1. NaN is transparent."""
        shares, count = np.asarray(X), len(self._stops)
        if shares.dtype.kind != "f":
            shares = shares / (255 if self._is_smooth else count - 1)
        places = np.nan_to_num(shares.reshape(-1)).clip(0, 1) * (count - self._is_smooth)
        below = np.minimum(places.astype(int), count - 1 - self._is_smooth)
        colors = self._stops[below]
        if self._is_smooth:
            colors = colors + (self._stops[below + 1] - colors) * (places - below)[:, None]
        colors = (colors * ~np.isnan(shares).reshape(-1, 1)).reshape(shares.shape + (4,))
        return colors if shares.ndim else tuple(colors.tolist())


def get_cmap(name: Any = None) -> Colormap:
    return name if isinstance(name, Colormap) else Colormap(name or "viridis")


def __getattr__(name: str) -> Colormap:
    if name.startswith("_"):
        raise AttributeError(f"module 'matplotlib.cm' has no attribute '{name}'")
    return Colormap(name)
