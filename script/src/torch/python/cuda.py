"""The chosen back end, whichever it is, so that a script takes the same branches everywhere."""

from __future__ import annotations

from torch import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OutOfMemoryError = _C.OutOfMemoryError


def is_available() -> bool:
    return True


def is_bf16_supported(including_emulation: bool = True) -> bool:
    return True


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: Any) -> None:
    _C.device(device)


def get_device_name(device: Any = None) -> str:
    return _C.device_name()


def synchronize(device: Any = None) -> None:
    _C.synchronize()


def manual_seed(seed: int) -> None:
    """Seeds nothing: every sampler draws from the stream that `torch.manual_seed` seeds."""


manual_seed_all = manual_seed


def empty_cache() -> None:
    """The pool releases its cache by itself when memory runs short."""
