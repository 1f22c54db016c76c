"""`PIL.Image`."""

from __future__ import annotations

import enum
import math
import os

import numpy as np
import PIL
from PIL import UnidentifiedImageError, _geometry, _modes
from PIL._exif import Exif

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

MAX_IMAGE_PIXELS: int | None = 2**30 // 12


class DecompressionBombError(Exception):
    pass


class Resampling(enum.IntEnum):
    NEAREST = 0
    LANCZOS = 1
    BILINEAR = 2
    BICUBIC = 3
    BOX = 4
    HAMMING = 5


class Transpose(enum.IntEnum):
    FLIP_LEFT_RIGHT = 0
    FLIP_TOP_BOTTOM = 1
    ROTATE_90 = 2
    ROTATE_180 = 3
    ROTATE_270 = 4
    TRANSPOSE = 5
    TRANSVERSE = 6


class Dither(enum.IntEnum):
    NONE = 0
    FLOYDSTEINBERG = 3


NEAREST, LANCZOS, BILINEAR, BICUBIC, BOX, HAMMING = range(6)
FLIP_LEFT_RIGHT, FLIP_TOP_BOTTOM, ROTATE_90, ROTATE_180, ROTATE_270, TRANSPOSE, TRANSVERSE = range(
    7
)


class Image:
    """Images share `_pixels` until one of them is written to."""

    def __init__(self, mode: str, pixels: np.ndarray) -> None:
        self.mode, self._pixels = mode, pixels
        self.format: str | None = None
        self.info: dict[str, Any] = {}
        self._palette: list[int] | None = None
        self._exif: Exif | None = None
        self._unshared: np.ndarray | None = None

    def _with(self, pixels: np.ndarray, mode: str | None = None) -> Image:
        made, self._unshared = Image(mode or self.mode, pixels), None
        made.info, made._palette = dict(self.info), self._palette if made.mode == "P" else None
        return made

    def _writable(self) -> np.ndarray:
        if self._unshared is not self._pixels:
            self._unshared = self._pixels = self._pixels.copy()
        return self._pixels

    @property
    def size(self) -> tuple[int, int]:
        return self._pixels.shape[1::-1]

    @property
    def width(self) -> int:
        return self.size[0]

    @property
    def height(self) -> int:
        return self.size[1]

    def __array__(self) -> np.ndarray:
        made = self._pixels.copy()
        made._frozen = "it is an image's"
        return made

    def __repr__(self) -> str:
        size = f"{self.width}x{self.height}"
        return f"<PIL.Image.Image image mode={self.mode} size={size} at 0x{id(self):X}>"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Image)
            and (self.mode, self.info, self._palette) == (other.mode, other.info, other._palette)
            and np.array_equal(self._pixels, other._pixels)
        )

    def __enter__(self) -> Image:
        return self

    def __exit__(self, *exception: Any) -> None:
        pass

    def close(self) -> None:
        """`open` has read, checked and closed the file."""

    verify = close

    def load(self) -> _PixelAccess:
        return _PixelAccess(self)

    def copy(self) -> Image:
        return self._with(self._pixels)

    def getbands(self) -> tuple[str, ...]:
        return tuple(_modes.MODES[self.mode][1])

    def getchannel(self, channel: int | str) -> Image:
        return self.split()[self.getbands().index(channel) if isinstance(channel, str) else channel]

    def split(self) -> tuple[Image, ...]:
        if self._pixels.ndim == 2:
            return (self.copy(),)
        return tuple(self._with(self._pixels[..., it], "L") for it in range(len(self.mode)))

    def getpixel(self, xy: Sequence[int]) -> Any:
        level = self._pixels[int(xy[1]), int(xy[0])].tolist()
        return tuple(level) if isinstance(level, list) else level * (255 if self.mode == "1" else 1)

    def putpixel(self, xy: Sequence[int], value: Any) -> None:
        self._writable()[xy[1], xy[0]] = _modes.pixel(self.mode, value)

    def getpalette(self) -> list[int] | None:
        return self._palette and list(self._palette)

    def putpalette(self, data: Any) -> None:
        if self.mode not in ("L", "P"):
            raise ValueError("illegal image mode")
        if len(data) > 768:
            raise ValueError("invalid palette size")
        self.mode, self._palette = "P", [int(level) for level in data]

    def getexif(self) -> Exif:
        if self._exif is None:
            self._exif = Exif(self.info.get("exif", b""))
        return self._exif

    def tobytes(self) -> bytes:
        if self.mode == "1":
            raise NotImplementedError("an image of mode 1 has no bytes here: convert it to L")
        return self._pixels.tobytes()

    def convert(self, mode: str | None = None, *, dither: int | None = None) -> Image:
        transparency = self.info.get("transparency")
        if mode is None and self.mode == "P":
            mode = "RGB" if transparency is None else "RGBA"
        if mode is None or mode == self.mode:
            return self.copy()
        if mode == "P" and self.mode == "L":
            made = self.copy()
            made.putpalette(np.arange(768) // 3)
            return made
        if mode == "P":
            raise NotImplementedError("Lockstep converts only the mode L to P")
        if mode == "1" and dither != Dither.NONE:
            raise NotImplementedError("Lockstep does not dither: pass dither=Image.Dither.NONE")
        pixels = _modes.converted(self._pixels, self.mode, mode, self._palette, transparency)
        made = self._with(pixels, mode)
        made.info.pop("transparency", None)
        return made

    def resize(
        self,
        size: Sequence[int],
        resample: int | None = None,
        box: Sequence[float] | None = None,
        reducing_gap: float | None = None,
    ) -> Image:
        resample = BICUBIC if resample is None else resample
        if resample not in range(6):
            raise ValueError(f"Unknown resampling filter ({resample}). Use an Image.Resampling")
        if reducing_gap is not None and reducing_gap < 1:
            raise ValueError("reducing_gap must be 1.0 or greater")
        size, box = _checked(size, 1), tuple(box or (0, 0, *self.size))
        if not (0 <= box[0] <= box[2] <= self.width and 0 <= box[1] <= box[3] <= self.height):
            raise ValueError(f"the box {box} is not within an image of size {self.size}")
        pixels = self._pixels
        if size == self.size and box == (0, 0, *size):
            return self.copy()
        if resample == NEAREST or self.mode in ("1", "P"):
            return self._with(_geometry.nearest(pixels, size, box))
        if self.mode.endswith("A"):
            pixels = _geometry.filtered(_modes.premultiplied(pixels), size, box, resample)
            return self._with(_modes.straight(pixels))
        if reducing_gap is not None:
            pixels, box = _geometry.roughly_shrunk(pixels, size, box, resample, reducing_gap)
        return self._with(_geometry.filtered(pixels, size, box, resample))

    def thumbnail(
        self, size: Sequence[float], resample: int = BICUBIC, reducing_gap: float | None = 2.0
    ) -> None:
        (width, height), shape = map(math.floor, size), self.width / self.height
        if width >= self.width and height >= self.height:
            return
        # One side stays, and the other is rounded to keep the shape as nearly as can be.
        if width / height >= shape:
            sizes = [(it(height * shape), height) for it in (math.floor, math.ceil)]
        else:
            sizes = [(width, it(width / shape)) for it in (math.floor, math.ceil)]
        sizes = [(max(across, 1), max(down, 1)) for across, down in sizes]
        best = min(sizes, key=lambda it: abs(shape - it[0] / it[1]))
        self._pixels = self.resize(best, resample, None, reducing_gap)._pixels

    def crop(self, box: Sequence[float] | None = None) -> Image:
        left, top, right, bottom = box or (0, 0, *self.size)
        if right < left or bottom < top:
            raise ValueError(f"the box {box} ends before it starts")
        edges = [int(round(edge)) for edge in (left, top, right, bottom)]
        return self._with(_geometry.cropped(self._pixels, edges))

    def transpose(self, method: int) -> Image:
        return self._with(_geometry.transposed(self._pixels, Transpose(method)))

    def rotate(self, angle: float, resample: int = NEAREST, expand: bool = False) -> Image:
        turns, rest = divmod(angle % 360, 90)
        if rest or (turns % 2 and not expand and self.width != self.height):
            raise NotImplementedError(
                "Lockstep rotates only by right angles, and with expand=True if the size changes"
            )
        return self.transpose(ROTATE_90 + int(turns) - 1) if turns else self.copy()

    def paste(self, im: Any, box: Any = None, mask: Image | None = None) -> None:
        if isinstance(box, Image) and mask is None:
            box, mask = None, box
        box, sized = tuple(box or (0, 0)), im if isinstance(im, Image) else mask
        if len(box) == 2:
            if sized is None:
                raise ValueError("cannot determine region size; use 4-item box")
            box += (box[0] + sized.width, box[1] + sized.height)
        size = box[2] - box[0], box[3] - box[1]
        source = im.convert(self.mode) if isinstance(im, Image) else new(self.mode, size, im)
        if source.size != size or (mask is not None and mask.size != size):
            raise ValueError("images do not match")
        outer, inner = _geometry.overlap(self._pixels.shape, box)
        pixels, part = self._writable(), source._pixels[inner]
        if mask is not None:
            if mask.mode not in ("1", "L", "LA", "RGBA"):
                raise ValueError("bad transparency mask")
            if pixels.dtype != np.uint8:
                raise NotImplementedError(f"Lockstep cannot paste through a mask on {self.mode}")
            cover = mask.split()[-1].convert("L")._pixels[inner].astype(np.int32)
            cover = cover[..., None] if part.ndim == 3 else cover
            part = _modes.over_255(part * cover + pixels[outer] * (255 - cover))
        pixels[outer] = part

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        format = format.upper() if format else PIL._files.format_of(fp)
        np._files.write(fp, PIL._files.encoded(self, format, params))

    def show(self, title: str | None = None) -> None:
        import matplotlib.pyplot as plt

        plt.figure()
        plt.imshow(self.convert("RGBA"))
        plt.axis("off")
        plt.title(title or "")
        plt.show()


class _PixelAccess:
    def __init__(self, image: Image) -> None:
        self._image = image

    def __getitem__(self, xy: tuple[int, int]) -> Any:
        return self._image.getpixel(xy)

    def __setitem__(self, xy: tuple[int, int], value: Any) -> None:
        self._image.putpixel(xy, value)


def _checked(size: Sequence[int], least: int) -> tuple[int, int]:
    width, height = size
    if not all(hasattr(side, "__index__") or isinstance(side, int) for side in size):
        raise TypeError(f"a size has whole numbers, unlike {size}")
    if min(width, height) < least:
        raise ValueError(f"height and width must be at least {least}")
    return int(width), int(height)


def open(fp: Any, mode: str = "r", formats: Sequence[str] | None = None) -> Image:
    if mode != "r":
        raise ValueError(f"bad mode {mode!r}")
    is_open = hasattr(fp, "read")
    if is_open and hasattr(fp, "seek"):
        fp.seek(0)
    name = repr(fp if is_open else os.fspath(fp))
    image = PIL._files.decoded(np._files.read(fp), name)
    if formats is not None and image.format not in [it.upper() for it in formats]:
        raise UnidentifiedImageError(f"cannot identify image file {name}")
    image.filename = "" if is_open else os.fspath(fp)
    return image


def new(mode: str, size: Sequence[int], color: Any = 0) -> Image:
    pixel = _modes.pixel(mode, color or 0)
    return Image(mode, np.full(_checked(size, 0)[::-1] + pixel.shape, pixel))


def frombytes(mode: str, size: Sequence[int], data: bytes) -> Image:
    element_type, bands = _modes.layout(mode)
    if mode == "1":
        raise NotImplementedError("an image of mode 1 cannot be made of bytes here")
    shape = _checked(size, 0)[::-1] + bands
    if len(data) < math.prod(shape) * np.dtype(element_type).itemsize:
        raise ValueError("not enough image data")
    return Image(mode, np.frombuffer(bytes(data), element_type, math.prod(shape)).reshape(shape))


def fromarray(obj: Any, mode: str | None = None) -> Image:
    if not isinstance(obj, (np.ndarray, Image)):
        raise AttributeError(f"fromarray takes a numpy array, not a {type(obj).__name__}")
    pixels = np.asarray(obj)
    pixels = pixels[:, None] if pixels.ndim == 1 else pixels
    wider = {"int16": np.int32, "float64": np.float32}.get(pixels.dtype.name, pixels.dtype)
    for name in _modes.MODES if mode is None else [mode]:
        element_type, bands = _modes.layout(name)
        if np.dtype(wider) == element_type and pixels.shape[2:] == bands:
            return Image(name, np.array(pixels, element_type, order="C"))
    kind = f"{(1, 1, *pixels.shape[2:])}, {pixels.dtype}" + (f", as {mode}" if mode else "")
    raise TypeError(f"Cannot handle this data type: {kind}")


def merge(mode: str, bands: Sequence[Image]) -> Image:
    if len(bands) != math.prod(_modes.layout(mode)[1]):
        raise ValueError("wrong number of bands")
    if len(bands) == 1:
        return bands[0].copy()
    if any((band.mode, band.size) != ("L", bands[0].size) for band in bands):
        raise ValueError("the bands must be of mode L, and of one size")
    return Image(mode, np.stack([band._pixels for band in bands], -1))
