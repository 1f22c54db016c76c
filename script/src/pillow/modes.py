"""Modes, colours and conversion, in Pillow's integer arithmetic.

Pixels are an array of size (H, W), or (H, W, C) if the mode has several bands.
"""

from __future__ import annotations

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each mode's element type and bands.
MODES = {name: (np.uint8, name) for name in ("L", "LA", "P", "RGB", "RGBA")}
MODES |= {"1": (np.bool_, "1"), "I;16": (np.uint16, "I"), "I": (np.int32, "I")}
MODES["F"] = np.float32, "F"

_NAMED = dict(
    zip(
        "black white red lime green blue yellow cyan magenta gray grey orange purple".split(),
        "000 fff f00 0f0 008000 00f ff0 0ff f0f 808080 808080 ffa500 800080".split(),
    )
)


def layout(mode: str) -> tuple[Any, tuple[int, ...]]:
    """The element type, and the axes after height and width."""
    if mode not in MODES:
        raise NotImplementedError(f"Lockstep's images have the modes {list(MODES)}, not {mode!r}")
    element_type, bands = MODES[mode]
    return element_type, (len(bands),) if len(bands) > 1 else ()


def pixel(mode: str, colour: Any) -> np.ndarray:
    """One pixel of a colour, which is a number, a tuple, a name or `#rrggbb`."""
    element_type, bands = layout(mode)
    if isinstance(colour, str):
        return converted(np.array([[_parsed(colour)]], np.uint8), "RGBA", mode)[0, 0, ...]
    if isinstance(colour, int) and bands:
        colour = (colour, 0) if mode == "LA" else [colour >> 8 * it & 255 for it in range(*bands)]
    levels = list(colour) if isinstance(colour, (tuple, list)) else [colour]
    if mode.endswith("A") and len(levels) == len(mode) - 1:
        levels.append(255)
    levels = levels[:3] if mode == "RGB" and len(levels) == 4 else levels
    if len(levels) != len(MODES[mode][1]):
        raise TypeError(f"{colour} is not a color of the mode {mode}")
    made = np.array(levels).reshape(bands)
    return np.asarray(made.clip(0, 255) if element_type is np.uint8 else made, element_type)


def _parsed(colour: str) -> list[int]:
    digits = colour[1:] if colour.startswith("#") else _NAMED.get(colour.lower(), "")
    if len(digits) not in (3, 4, 6, 8):
        raise ValueError(f"unknown color specifier: {colour!r}. Use #rrggbb, or {list(_NAMED)}")
    digits = "".join(it * 2 for it in digits) if len(digits) < 6 else digits
    return [int((digits + "ff")[at : at + 2], 16) for at in range(0, 8, 2)]


def colours(palette: list[int] | None) -> np.ndarray:
    """Red, green and blue for each of 256 indices."""
    return np.array(((palette or []) + [0] * 768)[:768], np.uint8).reshape(256, 3)


def opacities(transparency: int | bytes) -> np.ndarray:
    """Those of 256 indices, from the one that is clear or from the first few."""
    first = [255] * transparency + [0] if isinstance(transparency, int) else list(transparency)
    return np.array((first + [255] * 256)[:256], np.uint8)


def converted(
    pixels: np.ndarray, source: str, target: str, palette: Any = None, transparency: Any = None
) -> np.ndarray:
    """Into any mode but P. `1` is by a threshold."""
    alpha = None
    if source == "P":
        table = colours(palette)
        if transparency is not None:
            table = np.concatenate([table, opacities(transparency)[:, None]], 1)
        table = converted(table[None], "RGB" if transparency is None else "RGBA", target)[0]
        return table[pixels.astype(np.int32)]
    if source.endswith("A"):
        pixels, alpha = pixels[..., 0] if source == "LA" else pixels[..., :3], pixels[..., -1]
    elif source == "1":
        pixels = pixels.astype(np.uint8) * 255
    if transparency is not None and alpha is None and target.endswith("A"):
        differs = pixels != np.array(transparency)
        alpha = (differs.any(-1) if pixels.ndim == 3 else differs).astype(np.uint8) * 255
    if pixels.ndim == 3 and not target.startswith("RGB"):
        pixels = _luma(pixels, target)
    if target == "1":
        return pixels >= 128
    element_type = layout(target)[0]
    if pixels.dtype != element_type:
        most = {np.uint8: 255, np.uint16: 65535}.get(element_type)
        pixels = (pixels.astype(np.float64).clip(0, most) if most else pixels).astype(element_type)
    if target.startswith("RGB") and pixels.ndim == 2:
        pixels = np.stack([pixels] * 3, -1)
    if not target.endswith("A"):
        return pixels
    alpha = np.full(pixels.shape[:2], 255, np.uint8) if alpha is None else alpha
    return np.concatenate([pixels.reshape(*alpha.shape, len(target) - 1), alpha[..., None]], -1)


def _luma(pixels: np.ndarray, target: str) -> np.ndarray:
    """By ITU-R 601-2."""
    red, green, blue = [pixels[..., band].astype(np.int32) for band in range(3)]
    if target in ("1", "F"):
        return (red * 299 + green * 587 + blue * 114).astype(np.float32) / 1000
    return (red * 19595 + green * 38470 + blue * 7471 + 2**15) >> 16


def over_255(products: np.ndarray) -> np.ndarray:
    """Rounded to the nearest byte."""
    return ((products + 127) // 255).astype(np.uint8)


def premultiplied(pixels: np.ndarray) -> np.ndarray:
    alpha = pixels[..., -1:]
    return np.concatenate([over_255(pixels[..., :-1].astype(np.int32) * alpha), alpha], -1)


def straight(pixels: np.ndarray) -> np.ndarray:
    """Undoes `premultiplied`."""
    alpha = pixels[..., -1:]
    levels = pixels[..., :-1].astype(np.int32) * 255 // np.where(alpha == 0, 255, alpha)
    return np.concatenate([levels.clip(0, 255).astype(np.uint8), alpha], -1)
