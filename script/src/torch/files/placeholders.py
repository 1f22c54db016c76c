"""What stands for the parts of a file that cannot be made here. They run nothing, give up all that
they hold, and are saved again as they were."""

from __future__ import annotations

from _reduction import Recipe
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# Where an `nn.Module` keeps what its `state_dict()` has.
_REGISTRIES = "_parameters", "_buffers", "_modules"


class Name:
    """A class, a function or a constant."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"{self} cannot be called: it was loaded as a placeholder")

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"

    def __repr__(self) -> str:
        return f"<placeholder for {self}>"


class LongInt:
    """An integer of more than 64 bits, as little-endian bytes in two's complement."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __index__(self) -> NoReturn:
        raise OverflowError(f"{self} does not fit Lockstep's 64-bit integers")

    __int__ = __index__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LongInt) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        is_negative, group, groups = self.data[-1] >= 128, 10**15, [0]
        # A negative number's magnitude is its complement, and one more.
        steps = [(256, byte ^ 255 * is_negative) for byte in reversed(self.data)]
        for factor, carry in [*steps, (1, int(is_negative))]:
            for place, digits in enumerate(groups):
                carry, groups[place] = divmod(digits * factor + carry, group)
            groups += [carry] if carry else []
        return "-" * is_negative + "".join([f"{it:015}" for it in groups[::-1]]).lstrip("0")


class Bits:
    """A storage, or a tensor or an array of a type that Lockstep lacks. `tensor` has its bits."""

    def __init__(self, role: str, tensor: Tensor, element: str | None) -> None:
        self.role, self.tensor, self.element = role, tensor, element

    def __str__(self) -> str:
        return f"{self.element or str(self.tensor.dtype).removeprefix('torch.')} {self.role}"

    def __repr__(self) -> str:
        return f"<placeholder for a {self}>"


class Placeholder:
    """An object. It has that object's attributes, and `recipe` has all else that is known of it."""

    _recipe: Recipe

    @property
    def recipe(self) -> Recipe:
        attributes = {**vars(self)}
        own = attributes.pop("_recipe")
        state = (attributes or None) if own.state is None else own.state
        items = list(self) if isinstance(self, list) else own.items
        entries = list(dict.items(self)) if isinstance(self, dict) else own.entries
        return Recipe(own.maker, own.arguments, state, items, entries, own.is_new)

    def _fill(self, items: list, entries: list, state: Any) -> None:
        if isinstance(self, dict):
            dict.update(self, entries)
        if isinstance(self, list):
            list.extend(self, items)
        else:
            self._recipe.items = items
        if type(state) is dict and all([type(it) is str and it != "_recipe" for it in state]):
            vars(self).update(state)
        else:
            self._recipe.state = state

    def __getattr__(self, name: str) -> Any:
        own = vars(self)
        state = own["_recipe"].state if "_recipe" in own else None
        slots = state if type(state) is tuple else ()
        for holder in (*[own.get(it) for it in _REGISTRIES], *slots, self):
            if isinstance(holder, dict) and name in holder:
                return holder[name]
        raise AttributeError(
            f"{type(self).__name__} was loaded as a placeholder, "
            f"which has its saved attributes, but not {name!r}"
        )

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            f"{type(self).__name__} cannot be called: it was loaded as a placeholder. "
            "If it is a model, load its state_dict() into one of the script's own"
        )

    def __repr__(self) -> str:
        return f"<placeholder for {type(self).__name__}>"

    def state_dict(self) -> dict[str, Any]:
        """A model's tensors, by the names that it would give them."""
        from collections import OrderedDict

        own, state = vars(self), OrderedDict()
        registries = [own[it] for it in _REGISTRIES if it in own] or [own]
        left_out = own.get("_non_persistent_buffers_set", ())
        for name, member in [pair for it in registries for pair in it.items()]:
            if isinstance(member, Tensor) and name not in left_out:
                state[name] = member.detach()
            elif hasattr(type(member), "state_dict"):
                state.update({f"{name}.{key}": it for key, it in member.state_dict().items()})
        return state


_classes: dict[tuple[str, type], Any] = {}


def placeholder(recipe: Recipe, has_items: bool, has_entries: bool) -> Placeholder:
    """It is a `dict`, a `list` or a `tuple` too, if the object seems to have been one."""
    is_tuple = recipe.is_new and len(recipe.arguments) > 0
    base: Any = dict if has_entries else list if has_items else tuple if is_tuple else object
    name = title(recipe.maker)
    if (name, base) not in _classes:
        _classes[name, base] = type(name, (Placeholder, base), {})
    cls = _classes[name, base]
    made = tuple.__new__(cls, recipe.arguments) if base is tuple else base.__new__(cls)
    made._recipe = recipe
    return made


def title(maker: Any) -> str:
    if isinstance(maker, (type, type(title))):
        return f"{maker.__module__}.{maker.__qualname__}"
    return str(maker) if isinstance(maker, Name) else "an object"
