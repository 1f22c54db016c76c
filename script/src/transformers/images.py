"""Image processors, which make a model's `pixel_values` of pictures."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image, ImageOps
from torch import Tensor
from transformers._repository import Repository, json_text, refuse_unknown, write_text
from transformers.tokenization._encoding import BatchFeature

FILE = "preprocessor_config.json"

_MAX_SIDE = 1 << 13
# By Pillow's numbers for its filters.
_MODES = {0: "nearest-exact", 2: "bilinear", 3: "bicubic"}


def load_image(image: Any) -> Image.Image:
    """From itself or its path: upright, and in RGB."""
    if isinstance(image, str) and image.startswith(("http://", "https://")):
        raise NotImplementedError(f"Lockstep leaves out the network: download {image} first")
    if isinstance(image, str) or hasattr(image, "__fspath__"):
        image = Image.open(os.fspath(image))
    if not isinstance(image, Image.Image):
        raise TypeError(f"an image must be PIL's or a path, not a {type(image).__name__}")
    return ImageOps.exif_transpose(image).convert("RGB")


class BaseImageProcessor:
    model_input_names = ["pixel_values"]
    _defaults: dict[str, Any] = {
        "do_convert_rgb": None,
        "do_resize": True,
        "do_center_crop": None,
        "crop_size": None,
        "do_rescale": True,
        "rescale_factor": 1 / 255,
        "do_normalize": True,
        "image_mean": [0.5, 0.5, 0.5],
        "image_std": [0.5, 0.5, 0.5],
    }

    def __init__(self, **settings: Any) -> None:
        self.__dict__.update(self._settings(self._defaults, settings))

    def _settings(self, usual: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        unknown = {name: None for name in given if name not in self._defaults}
        refuse_unknown(type(self).__name__, unknown)
        settings = usual | {name: value for name, value in given.items() if value is not None}
        settings["size"] = _size(settings["size"], "shortest_edge" in self._defaults["size"])
        if settings["resample"] not in _MODES:
            raise NotImplementedError("resample must be NEAREST, BILINEAR or BICUBIC in Lockstep")
        return settings

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **options: Any) -> Any:
        return cls._load(Repository(pretrained_model_name_or_path, options).settings(FILE), options)

    @classmethod
    def _load(cls, stored: dict[str, Any], options: dict[str, Any]) -> Any:
        options.pop("use_fast", None)
        steps = [name for name, value in stored.items() if name.startswith("do_") and value]
        return cls(**{it: stored[it] for it in stored if it in (*cls._defaults, *steps)} | options)

    def to_dict(self) -> dict[str, Any]:
        settings = {name: value for name, value in vars(self).items() if value is not None}
        return settings | {"image_processor_type": type(self).__name__}

    def save_pretrained(self, save_directory: Any) -> list[str]:
        return [write_text(save_directory, FILE, json_text(self.to_dict()))]

    def __repr__(self) -> str:
        return f"{type(self).__name__} {json_text(self.to_dict())}"

    def __call__(self, images: Any, return_tensors: str | None = None, **changes: Any) -> Any:
        settings = self._settings(vars(self), changes)
        is_batch = isinstance(images, (list, tuple)) or getattr(images, "ndim", 0) == 4
        batch = [self._prepared(image, settings) for image in (images if is_batch else [images])]
        values = batch if return_tensors is None else torch.stack(batch)
        return BatchFeature({"pixel_values": values}, return_tensors)

    preprocess = __call__

    def _prepared(self, image: Any, settings: dict[str, Any]) -> Tensor:
        x = _planes(image, settings["do_convert_rgb"])
        if settings["do_resize"]:
            x = self._resized(x, settings)
        if settings["do_center_crop"]:
            crop = _size(settings["crop_size"], False)
            x = _middle(x, crop["height"], crop["width"])
        if settings["do_rescale"]:
            x = x.float() * settings["rescale_factor"]
        if settings["do_normalize"]:
            mean, std = (
                torch.tensor(settings[it]).view(-1, 1, 1) for it in ("image_mean", "image_std")
            )
            if len(mean) not in (1, len(x)):
                raise ValueError(
                    f"the image has {len(x)} channels, not {len(mean)}: call its convert('RGB')"
                )
            x = (x.float() - mean) / std
        return x

    def _resized(self, x: Tensor, settings: dict[str, Any]) -> Tensor:
        size = settings["size"]
        if "shortest_edge" in size:
            return _scaled(x, _keeping_shape(x, size["shortest_edge"]), settings["resample"])
        return _scaled(x, (size["height"], size["width"]), settings["resample"])


class ViTImageProcessor(BaseImageProcessor):
    _defaults = BaseImageProcessor._defaults | {
        "size": {"height": 224, "width": 224},
        "resample": 2,
    }


class ConvNextImageProcessor(BaseImageProcessor):
    """ResNet's. A small picture is the middle of a larger one, and a large one is squeezed."""

    _defaults = BaseImageProcessor._defaults | {
        "size": {"shortest_edge": 384},
        "resample": 3,
        "crop_pct": 0.875,
    }

    def _resized(self, x: Tensor, settings: dict[str, Any]) -> Tensor:
        side, share = settings["size"].get("shortest_edge"), settings["crop_pct"]
        if side is None or not 0.1 <= share <= 1:
            raise ValueError("size must have a shortest_edge, and crop_pct be from 0.1 to 1")
        if side >= 384:
            return _scaled(x, (side, side), settings["resample"])
        larger = _scaled(x, _keeping_shape(x, int(side / share)), settings["resample"])
        return _middle(larger, side, side)


def _size(size: Any, is_shortest: bool) -> dict[str, int]:
    if isinstance(size, int):
        size = {"shortest_edge": size} if is_shortest else (size, size)
    if isinstance(size, (list, tuple)):
        size = dict(zip(("height", "width"), size))
    if not isinstance(size, dict) or set(size) not in ({"height", "width"}, {"shortest_edge"}):
        raise ValueError(f"a size has a height and a width, or a shortest_edge, not {size!r}")
    if not all(type(side) is int and 0 < side <= _MAX_SIDE for side in size.values()):
        raise ValueError(f"the sides of a size must be from 1 to {_MAX_SIDE}, not {size}")
    return dict(size)


def _planes(image: Any, converts: bool) -> Tensor:
    """[channels, height, width]. An array or a tensor may have its channels first or last."""
    is_picture = not isinstance(image, (Tensor, np.ndarray))
    if is_picture:
        is_ready = isinstance(image, Image.Image)
        image = np.array(
            (image.convert("RGB") if converts else image) if is_ready else load_image(image)
        )
    x = torch.as_tensor(image)
    if x.ndim == 2:
        return x[None]
    if x.ndim != 3 or not (is_picture or {x.shape[0], x.shape[2]} & {1, 3}):
        raise ValueError(f"an image must have 1 or 3 channels, first or last, not {list(x.shape)}")
    return x if x.shape[0] in (1, 3) and not is_picture else x.permute(2, 0, 1)


def _keeping_shape(x: Tensor, shortest: int) -> tuple[int, ...]:
    return tuple(shortest * side // min(x.shape[1:]) for side in x.shape[1:])


def _scaled(x: Tensor, sides: tuple[int, ...], resample: int) -> Tensor:
    if x.shape[1:] == sides:
        return x
    return F.interpolate(x[None], sides, mode=_MODES[resample], antialias=resample != 0)[0]


def _middle(x: Tensor, height: int, width: int) -> Tensor:
    """With zeros around a picture that is smaller."""
    top, left = (x.shape[1] - height) // 2, (x.shape[2] - width) // 2
    return F.pad(x, (-left, left + width - x.shape[2], -top, top + height - x.shape[1]))
