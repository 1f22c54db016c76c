"""Mixed precision."""

from __future__ import annotations

import torch
from torch import _C, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _is_cuda(device_type: str) -> bool:
    return torch.device(device_type).type == "cuda"


class autocast:
    """Applies to the tensors that say that they are on `device_type`."""

    def __init__(
        self,
        device_type: str,
        dtype: torch.dtype | None = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        self._on_cuda, self._outer = _is_cuda(device_type), []
        if dtype not in (None, torch.float16, torch.bfloat16, torch.float32):
            raise RuntimeError(f"autocast cannot compute in {dtype}")
        self._dtype = dtype
        self._enabled = enabled and (self._on_cuda or dtype is not torch.float32)

    def __enter__(self) -> autocast:
        self._outer.append(_C.autocast_type(self._on_cuda))
        dtype = self._dtype or get_autocast_dtype("cuda" if self._on_cuda else "cpu")
        _C.set_autocast_type(self._on_cuda, dtype if self._enabled else None)
        return self

    def __exit__(self, *exception: Any) -> None:
        _C.set_autocast_type(self._on_cuda, self._outer.pop())

    def __call__(self, function: Callable) -> Callable:
        import functools

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return call


def in_full_precision(function: Any) -> Any:
    """For a function that is one operation to PyTorch, and here is made of products that autocast
    must leave alone. Its operands become float32 instead."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if not (is_autocast_enabled("cpu") or is_autocast_enabled("cuda")):
            return function(*args, **kwargs)
        full = [_C.autocast_to_full(it) if isinstance(it, Tensor) else it for it in args]
        with autocast("cpu", enabled=False), autocast("cuda", enabled=False):
            return function(*full, **kwargs)

    call.__name__ = call.__qualname__ = function.__name__
    return call


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    return _C.autocast_type(_is_cuda(device_type)) is not None


def get_autocast_dtype(device_type: str) -> torch.dtype:
    on_cuda = _is_cuda(device_type)
    return _C.autocast_type(on_cuda) or (torch.float16 if on_cuda else torch.bfloat16)


class GradScaler:
    """Scales a loss up so that float16 gradients do not vanish, and skips steps that overflow."""

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 65536.0,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        self._enabled = enabled
        self._state = {
            "scale": float(init_scale),
            "growth_factor": growth_factor,
            "backoff_factor": backoff_factor,
            "growth_interval": growth_interval,
            "_growth_tracker": 0,
        }
        # For each optimiser that was unscaled since the last update, whether all was finite.
        self._finite: dict[Any, Tensor] = {}

    def is_enabled(self) -> bool:
        return self._enabled

    def get_scale(self) -> float:
        return self._state["scale"] if self._enabled else 1.0

    def scale(self, outputs: Any) -> Any:
        if not isinstance(outputs, Tensor):
            return type(outputs)([self.scale(output) for output in outputs])
        if not self._enabled:
            return outputs
        return outputs * torch.tensor(self.get_scale(), dtype=torch.float32)

    def unscale_(self, optimizer: Any) -> None:
        if not self._enabled:
            return
        if optimizer in self._finite:
            raise RuntimeError("unscale_() was already called on this optimizer since update()")
        finite = torch.tensor(True)
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    finite = finite & parameter.grad.div_(self.get_scale()).isfinite().all()
        self._finite[optimizer] = finite

    def step(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        if optimizer not in self._finite:
            self.unscale_(optimizer)
        return optimizer.step(*args, **kwargs) if self._finite.get(optimizer, True) else None

    def update(self, new_scale: float | None = None) -> None:
        state, finite, self._finite = self._state, all(self._finite.values()), {}
        if new_scale is not None:
            state["scale"] = float(new_scale)
        elif not finite:
            state.update(scale=state["scale"] * state["backoff_factor"], _growth_tracker=0)
        elif state["_growth_tracker"] + 1 == state["growth_interval"]:
            state.update(scale=state["scale"] * state["growth_factor"], _growth_tracker=0)
        else:
            state["_growth_tracker"] += 1

    def state_dict(self) -> dict[str, float]:
        return dict(self._state) if self._enabled else {}

    def load_state_dict(self, state_dict: dict[str, float]) -> None:
        self._state.update(state_dict)
