"""`torchvision.io`: image files as tensors of size (C, H, W), through PIL's codecs."""

from __future__ import annotations

import enum

import numpy as np
import torch
from PIL import ImageOps, _files
from torch import Tensor
from torchvision.transforms import functional as F

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ImageReadMode(enum.Enum):
    UNCHANGED = 0
    GRAY = 1
    GRAY_ALPHA = 2
    RGB = 3
    RGB_ALPHA = 4
    RGBA = 4


def _as_tensor(contents: bytes) -> Tensor:
    return torch.from_numpy(np.frombuffer(contents, np.uint8).copy())


def _as_bytes(data: Tensor) -> bytes:
    if data.dtype is not torch.uint8 or data.ndim != 1:
        raise RuntimeError("a file's contents are a 1-dimensional tensor of uint8")
    return data.cpu().numpy().tobytes()


def read_file(path: Any) -> Tensor:
    return _as_tensor(np._files.read(path))


def write_file(filename: Any, data: Tensor) -> None:
    np._files.write(filename, _as_bytes(data))


def _decode(source: Any, mode: Any, apply_exif_orientation: bool, format: str = "") -> Tensor:
    mode = ImageReadMode[mode.upper()] if isinstance(mode, str) else mode
    is_data = isinstance(source, Tensor)
    contents = _as_bytes(source) if is_data else np._files.read(source)
    try:
        image = _files.decoded(contents, "the image" if is_data else repr(str(source)))
    except OSError as error:
        raise RuntimeError(str(error)) from None
    if format not in ("", image.format):
        raise RuntimeError(f"the image is a {image.format}, not a {format}")
    if image.mode == "I;16":
        raise NotImplementedError("Lockstep's tensors have no uint16: open it with PIL.Image")
    wanted = [{"1": "L"}.get(image.mode, image.mode), "L", "LA", "RGB", "RGBA"][mode.value]
    wanted = "RGB" if image.format == "GIF" else wanted
    if apply_exif_orientation:
        ImageOps.exif_transpose(image, in_place=True)
    return F.pil_to_tensor(image.convert(wanted))


def decode_image(
    input: Any, mode: Any = ImageReadMode.UNCHANGED, apply_exif_orientation: bool = False
) -> Tensor:
    return _decode(input, mode, apply_exif_orientation)


def read_image(
    path: Any, mode: Any = ImageReadMode.UNCHANGED, apply_exif_orientation: bool = False
) -> Tensor:
    return _decode(path, mode, apply_exif_orientation)


def decode_png(
    input: Tensor, mode: Any = ImageReadMode.UNCHANGED, apply_exif_orientation: bool = False
) -> Tensor:
    return _decode(input, mode, apply_exif_orientation, "PNG")


def decode_jpeg(
    input: Any,
    mode: Any = ImageReadMode.UNCHANGED,
    device: Any = "cpu",
    apply_exif_orientation: bool = False,
) -> Any:
    if isinstance(input, list):
        return [decode_jpeg(it, mode, device, apply_exif_orientation) for it in input]
    return _decode(input, mode, apply_exif_orientation, "JPEG").to(device)


def _encode(planes: Tensor, format: str, **options: Any) -> bytes:
    if planes.dtype is not torch.uint8 or planes.ndim != 3 or len(planes) not in (1, 3):
        raise RuntimeError("an image is uint8, of size (1, H, W) or (3, H, W)")
    if not 1 <= options.get("quality", 1) <= 100:
        raise ValueError("Image quality should be a positive number between 1 and 100")
    return _files.encoded(F.to_pil_image(planes), format, options)


def encode_png(input: Tensor, compression_level: int = 6) -> Tensor:
    return _as_tensor(_encode(input, "PNG"))


def encode_jpeg(input: Any, quality: int = 75) -> Any:
    if isinstance(input, list):
        return [encode_jpeg(it, quality) for it in input]
    return _as_tensor(_encode(input, "JPEG", quality=quality))


def write_png(input: Tensor, filename: Any, compression_level: int = 6) -> None:
    np._files.write(filename, _encode(input, "PNG"))


def write_jpeg(input: Tensor, filename: Any, quality: int = 75) -> None:
    np._files.write(filename, _encode(input, "JPEG", quality=quality))
