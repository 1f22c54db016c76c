"""`matplotlib`: its settings, and the one warning about styling."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

__version__ = "3.10.0+lockstep"

_warned: set[str] = set()


def _warn_once(topic: str, message: str) -> None:
    if topic not in _warned:
        _warned.add(topic)
        print(f"pyplot: {message}", file=sys.stderr)


def _ignore(*names: str) -> None:
    """Notes styling that was asked for, and that a figure has no place for."""
    if names:
        _warn_once("styling", f"some styling is not drawn, the first being {names[0]}")


def _styling(name: str) -> Callable:
    return lambda *arguments, **options: _ignore(name)


class _Styled:
    """A part of a figure that scripts only style, such as its spines."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> _Styled:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Styled(f"{self._name}.{name}")

    def __getitem__(self, key: Any) -> _Styled:
        return self

    def __iter__(self) -> Any:
        _ignore(self._name)
        return iter(())

    def __call__(self, *arguments: Any, **options: Any) -> _Styled:
        _ignore(self._name)
        return self


class _Settings(dict):
    def __setitem__(self, key: str, value: Any) -> None:
        if key not in ("figure.figsize", "figure.dpi"):
            _ignore(key)
        super().__setitem__(key, value)

    def update(self, settings: Any) -> None:  # type: ignore[override]
        for key, value in settings.items():
            self[key] = value


rcParams = _Settings({"figure.figsize": [6.4, 4.8], "figure.dpi": 100.0})
rc, style = _styling("rc"), _Styled("style")


def use(backend: str, *, force: bool = True) -> None:
    """The host decides where figures go."""
