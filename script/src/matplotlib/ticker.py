"""`matplotlib.ticker`, whose locators and formatters are all styling."""

from __future__ import annotations

from matplotlib import _Styled


def __getattr__(name: str) -> _Styled:
    if not name.endswith(("Locator", "Formatter")):
        raise AttributeError(f"module 'matplotlib.ticker' has no attribute '{name}'")
    return _Styled(name)
