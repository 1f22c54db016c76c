"""`PIL.ImageOps`."""

from __future__ import annotations

from PIL import Image, _exif

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# What sets a picture upright, for each of EXIF's orientations.
_UPRIGHT = {
    2: Image.FLIP_LEFT_RIGHT,
    3: Image.ROTATE_180,
    4: Image.FLIP_TOP_BOTTOM,
    5: Image.TRANSPOSE,
    6: Image.ROTATE_270,
    7: Image.TRANSVERSE,
    8: Image.ROTATE_90,
}


def exif_transpose(image: Image.Image, *, in_place: bool = False) -> Image.Image | None:
    made = image if in_place else image.copy()
    method = _UPRIGHT.get(image.getexif().get(_exif.ORIENTATION))
    if method is not None:
        made._pixels = made.transpose(method)._pixels
        made.getexif().pop(_exif.ORIENTATION, None)
        if "exif" in made.info:
            made.info["exif"] = made.getexif().tobytes()
    return None if in_place else made


def grayscale(image: Image.Image) -> Image.Image:
    return image.convert("L")


def mirror(image: Image.Image) -> Image.Image:
    return image.transpose(Image.FLIP_LEFT_RIGHT)


def flip(image: Image.Image) -> Image.Image:
    return image.transpose(Image.FLIP_TOP_BOTTOM)


def invert(image: Image.Image) -> Image.Image:
    if image.mode not in ("1", "L", "RGB"):
        raise OSError(f"not supported for mode {image.mode}")
    return image._with(~image._pixels)


def _on_canvas(image: Image.Image, size: Sequence[int], at: tuple, colour: Any) -> Image.Image:
    canvas = Image.new(image.mode, size, colour)
    canvas._palette = image._palette
    canvas.paste(image, at)
    return canvas


def expand(image: Image.Image, border: Any = 0, fill: Any = 0) -> Image.Image:
    widths = border if isinstance(border, tuple) else (border,)
    left, top, right, bottom = widths * (4 // len(widths))
    size = left + image.width + right, top + image.height + bottom
    return _on_canvas(image, size, (left, top), fill)


def contain(image: Image.Image, size: Sequence[int], method: int = Image.BICUBIC) -> Image.Image:
    width, height = size
    if image.width / image.height > width / height:
        height = round(image.height / image.width * width)
    elif image.width / image.height < width / height:
        width = round(image.width / image.height * height)
    return image.resize((width, height), method)


def _placed(spare: Sequence[float], centering: Sequence[float]) -> list[float]:
    return [room * min(max(share, 0), 1) for room, share in zip(spare, centering)]


def pad(
    image: Image.Image,
    size: Sequence[int],
    method: int = Image.BICUBIC,
    color: Any = None,
    centering: Sequence[float] = (0.5, 0.5),
) -> Image.Image:
    inner = contain(image, size, method)
    corner = _placed((size[0] - inner.width, size[1] - inner.height), centering)
    return _on_canvas(inner, size, tuple(map(round, corner)), color)


def fit(
    image: Image.Image,
    size: Sequence[int],
    method: int = Image.BICUBIC,
    *,
    centering: Sequence[float] = (0.5, 0.5),
) -> Image.Image:
    shape = size[0] / size[1]
    width, height = min(image.width, shape * image.height), min(image.height, image.width / shape)
    left, top = _placed((image.width - width, image.height - height), centering)
    box = left, top, min(left + width, image.width), min(top + height, image.height)
    return image.resize(size, method, box)
