"""`torch.utils.hooks`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class RemovableHandle:
    """Keeps `hook` among `hooks` until it is removed."""

    def __init__(self, hooks: dict, hook: Callable, first: bool = False) -> None:
        self._hooks = hooks
        hooks[self] = hook
        if first:
            for later in list(hooks)[:-1]:
                hooks[later] = hooks.pop(later)

    def remove(self) -> None:
        self._hooks.pop(self, None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.remove()
