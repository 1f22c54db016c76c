"""A part of a package that Lockstep leaves out. Its names can be imported, but not called."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


class _LeftOut:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> _LeftOut:
        if name.startswith("_"):
            raise AttributeError(name)
        return _LeftOut(f"{self._name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{self._name} cannot be used: Lockstep leaves out {__name__}")


__getattr__ = _LeftOut(__name__).__getattr__


def is_available() -> bool:
    return False


is_initialized = is_available
