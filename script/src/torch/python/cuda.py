"""The chosen back end, whichever it is, so that a script takes the same branches everywhere."""

from __future__ import annotations

import sys

from torch import _C
from torch._tensor import legacy_types as _legacy_types
from torch.cuda.streams import Event as Event
from torch.cuda.streams import Stream as Stream
from torch.cuda.streams import current_stream as current_stream
from torch.cuda.streams import default_stream as default_stream
from torch.cuda.streams import set_stream as set_stream
from torch.cuda.streams import stream as stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OutOfMemoryError = _C.OutOfMemoryError
sys.modules[__name__].__dict__.update(_legacy_types(True))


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


def get_device_capability(device: Any = None) -> tuple[int, int]:
    """That of the first cards with bfloat16, which every back end has."""
    return 8, 0


def memory_allocated(device: Any = None) -> int:
    return _C.memory()


def max_memory_allocated(device: Any = None) -> int:
    return _C.peak_memory(False)


memory_reserved, max_memory_reserved = memory_allocated, max_memory_allocated


def reset_peak_memory_stats(device: Any = None) -> None:
    _C.peak_memory(True)


def synchronize(device: Any = None) -> None:
    _C.synchronize()


def manual_seed(seed: int) -> None:
    """Seeds nothing: every sampler draws from the stream that `torch.manual_seed` seeds."""


manual_seed_all = manual_seed


def empty_cache() -> None:
    """The pool releases its cache by itself when memory runs short."""
