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
from torch.random import _on_cuda, _use_on_cuda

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


def manual_seed(seed: Any) -> None:
    _use_on_cuda(_C.Generator().manual_seed(int(seed)))


def seed() -> None:
    manual_seed(_C.Generator().seed())


manual_seed_all, seed_all = manual_seed, seed


def initial_seed() -> int:
    return _on_cuda().initial_seed()


def get_rng_state(device: Any = "cuda") -> _C.Tensor:
    return _on_cuda().get_state()


def set_rng_state(new_state: _C.Tensor, device: Any = "cuda") -> None:
    _use_on_cuda(_C.Generator().set_state(new_state))


def get_rng_state_all() -> list[_C.Tensor]:
    return [get_rng_state()]


def set_rng_state_all(new_states: Any) -> None:
    """The states of any further cards have nothing to go to."""
    for state in list(new_states)[:1]:
        set_rng_state(state)


def empty_cache() -> None:
    """The pool releases its cache by itself when memory runs short."""
