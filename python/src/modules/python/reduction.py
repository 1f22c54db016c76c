"""How objects are taken apart and put together again, for `pickle` and for packages' own files."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Recipe:
    """The steps by which `pickle` makes an object. `entries` are pairs."""

    def __init__(
        self,
        maker: Any,
        arguments: tuple = (),
        state: Any = None,
        items: Any = (),
        entries: Any = (),
        is_new: bool = False,
    ) -> None:
        self.maker, self.arguments, self.is_new = maker, arguments, is_new
        self.state, self.items, self.entries = state, items, entries


def is_own(module: str) -> bool:
    """Whether this is the script, or a file that it has imported."""
    return module == "__main__" or "__file__" in getattr(sys.modules.get(module), "__dict__", ())


def reduced_recipe(steps: tuple) -> Recipe:
    """From what `__reduce__` returned."""
    maker, arguments, *optional = steps
    state, items, entries = (*optional, None, None, None)[:3]
    return Recipe(maker, arguments, state, items or (), entries or ())


def instance_recipe(value: Any, get_state: Callable | None) -> Recipe:
    """What CPython's `object.__reduce_ex__` gives."""
    cls: Any = type(value)
    arguments: tuple = ()
    if hasattr(cls, "__getnewargs__"):
        arguments = value.__getnewargs__()
    elif isinstance(value, tuple):
        arguments = tuple(value) if hasattr(cls, "_fields") else (tuple(value),)
    elif isinstance(value, (str, bytes)):
        arguments = (value[:],)
    elif isinstance(value, (int, float)):
        arguments = (int(value) if isinstance(value, int) else float(value),)
    if get_state:
        state = get_state()
    elif hasattr(cls, "__dataclass_fields__") and {"__slots__", "__setattr__"} <= {*vars(cls)}:
        # A frozen dataclass with slots is pickled as a list of its fields.
        state = [getattr(value, name) for name in cls.__slots__]
    else:
        state = {**vars(value)}
        slots = [name for it in cls.__mro__ for name in _slots(it) if name in state]
        in_slots = {name: state.pop(name) for name in slots}
        state = (state or None, in_slots) if in_slots else state or None
    items = value if isinstance(value, list) else ()
    entries = dict.items(value) if isinstance(value, dict) else ()
    return Recipe(cls, arguments, state, items, entries, is_new=True)


def _slots(cls: type) -> list[str]:
    slots = vars(cls).get("__slots__", ())
    return [slots] if isinstance(slots, str) else list(slots)


def set_state(made: Any, state: Any) -> None:
    """Gives an instance the state of its recipe."""
    if hasattr(type(made), "__setstate__"):
        made.__setstate__(state)
    elif type(state) is list and hasattr(made, "__dataclass_fields__"):
        vars(made).update(zip(made.__dataclass_fields__, state))
    else:
        set_attributes(made, state)


def set_attributes(made: Any, state: Any) -> None:
    """`state` is a dictionary, or one of attributes and one of slots."""
    for part in state if isinstance(state, tuple) else [state]:
        vars(made).update(part or {})
