"""`torch.compiler` and `torch._dynamo`: hints to a compiler that every script has already."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def disable(fn: Callable | None = None, recursive: bool = True) -> Any:
    return disable if fn is None else fn


allow_in_graph = disable


def is_compiling() -> bool:
    return False


def reset() -> None:
    """A plan is never out of date."""
