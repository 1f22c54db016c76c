"""Takes Python's objects apart into a file's nodes, as CPython's `pickle` would."""

from __future__ import annotations

import sys

import torch
from _reduction import Recipe, instance_recipe, is_own, reduced_recipe
from torch import _C, Tensor
from torch._pickled_classes import is_dtype, standard_recipe
from torch._pickled_models import to_pytorch
from torch._placeholders import Bits, LongInt, Name, Placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

_PLAIN = type(None), bool, int, float, str, bytes
_FUNCTIONS = type(len), type(lambda: None)
_METHOD = type(Name("", "").__str__)
# Where PyTorch and Lockstep both have a name, wherever each defines it.
_PUBLIC = "builtins", "torch.nn", "torch.optim", "torch.nn.functional", "torch", "numpy"


def nodes_of(root: Any) -> list[tuple[str, Any]]:
    """The root's node comes first. An object that appears twice has one node."""
    objects, places, nodes = [root], {id(root): 0}, []

    def place(item: Any) -> int:
        if type(item) in _PLAIN or places.setdefault(id(item), len(objects)) == len(objects):
            objects.append(item)
            return len(objects) - 1
        return places[id(item)]

    while len(nodes) < len(objects):
        nodes.append(_node(objects[len(nodes)], place))
    return nodes


def _node(value: Any, place: Callable[[Any], int]) -> tuple[str, Any]:
    cls = type(value)
    if cls in _PLAIN:
        return "plain", value
    if isinstance(value, Tensor):
        return "tensor", _tensor(value, place)
    if cls is list or cls is tuple:
        return cls.__name__, [place(item) for item in value]
    if cls is dict:
        return "dict", [place(part) for pair in value.items() for part in pair]
    if cls is LongInt:
        return "long", value.data
    if cls is torch.UntypedStorage:
        return "tensor", ("Storage", value._elements, None, False, None, None)
    if cls is Bits:
        return "tensor", (value.role, value.tensor, value.element, False, None, None)
    if cls is Name or is_dtype(value) or value is ... or isinstance(value, (type, *_FUNCTIONS)):
        name = _name(value) or _refuse_name(value)
        return "global", (name.module, name.name)
    if isinstance(value, _C.Array) or cls.__module__.partition(".")[0] == "numpy":
        from numpy._pickled import node_or_recipe

        recipe = node_or_recipe(value, place)
        if type(recipe) is tuple:
            return recipe
    else:
        recipe = _recipe(value)
    if recipe is None:
        raise TypeError(f"cannot save a {cls.__name__!r} object")
    if not isinstance(recipe, Recipe):
        return _node(recipe, place)
    items = [place(item) for item in recipe.items]
    entries = [place(part) for pair in recipe.entries for part in pair]
    state = None if recipe.state is None else place(recipe.state)
    arguments = place(tuple(recipe.arguments))
    return "object", (place(recipe.maker), arguments, recipe.is_new, items, entries, state)


def _tensor(tensor: Tensor, place: Callable[[Any], int]) -> tuple:
    role = "Parameter" if isinstance(tensor, _C.Parameter) else "Tensor"
    requires_grad, element, cls = tensor.requires_grad, None, type(tensor)
    attributes = {name: it for name, it in vars(tensor).items() if name != "_pairs"}
    if tensor.is_complex():
        element = str(tensor.dtype).removeprefix("torch.")
        tensor = tensor._pairs.detach().contiguous()
        tensor = tensor.clone() if tensor.storage_offset() % 2 else tensor
    subclass = place(cls) if role == "Tensor" and is_own(cls.__module__) else None
    return role, tensor, element, requires_grad, subclass, place(attributes) if attributes else None


def _name(value: Any) -> Name | None:
    """Where any loader will find a class, a function or a constant."""
    if isinstance(value, Name):
        return value
    if is_dtype(value):
        return Name(*str(value).split("."))
    if value is ...:
        return Name("builtins", "Ellipsis")
    home = getattr(value, "__module__", None) or ""
    name = getattr(value, "__qualname__", value.__name__)
    if (home, name) == ("torch.nn._attention", "NonDynamicallyQuantizableLinear"):
        return Name("torch.nn.modules.linear", name)
    if home == "__main__":
        # A class that a call makes, such as a named tuple, says this wherever it was made.
        modules = [*[it for it in sys.modules if it != home and is_own(it)], home]
    elif is_own(home):
        modules = [home]
    else:
        modules = [*_PUBLIC, home.partition("._")[0]] * (not name.startswith("_"))
    for module in modules:
        found: Any = sys.modules.get(module)
        for part in name.split("."):
            found = getattr(found, "__dict__", {}).get(part)
        if found is value:
            return Name(module, name)
    return None


def _refuse_name(value: Any) -> NoReturn:
    import pickle

    name = getattr(value, "__qualname__", value.__name__)
    if is_own(getattr(value, "__module__", "")):
        raise pickle.PicklingError(f"cannot save {name}: it is not at the top level of a module")
    raise pickle.PicklingError(f"cannot save {name}: save the state_dict() of what holds it")


def _own_method(value: Any, name: str) -> Any:
    """A method that the script has defined, and not one that Lockstep's own classes have."""
    method = getattr(type(value), name, None)
    return getattr(value, name) if is_own(getattr(method, "__module__", None) or "") else None


def _recipe(value: Any) -> Any:
    """A `Recipe`, or else a simpler value to save in this one's place, or else `None`."""
    cls = type(value)
    if cls is Recipe:
        return value
    if isinstance(value, Placeholder):
        return value.recipe
    if cls is _METHOD:
        return Recipe(Name("builtins", "getattr"), (value.__self__, value.__name__))
    reduce_ex, reduce = _own_method(value, "__reduce_ex__"), _own_method(value, "__reduce__")
    if reduce_ex or reduce:
        steps = reduce_ex(2) if reduce_ex else reduce()
        return Name(cls.__module__, steps) if isinstance(steps, str) else reduced_recipe(steps)

    recipe = standard_recipe(value)
    base = next((it for it in (dict, list, tuple, set) if isinstance(value, it)), None)
    if base and (nameless := _nameless_part(value, recipe)):
        if is_own(nameless.__module__):
            import warnings

            why = f"{nameless.__qualname__} is not at the top level of a module"
            warnings.warn(f"a {cls.__name__} is saved as a {base.__name__}: {why}", stacklevel=2)
        return base(value)
    if recipe or not (is_own(cls.__module__) or cls.__module__.startswith("torch")):
        return recipe
    if not hasattr(value, "__dict__"):
        return None
    recipe = instance_recipe(value, _own_method(value, "__getstate__"))
    recipe.state = to_pytorch(value, recipe.state)
    return recipe


def _nameless_part(container: Any, recipe: Recipe | None) -> Any:
    """Its class or its factory, if a file cannot name that."""
    parts = [recipe.maker, *recipe.arguments] if recipe else [type(container)]
    return next((it for it in parts if isinstance(it, (type, *_FUNCTIONS)) and not _name(it)), None)
