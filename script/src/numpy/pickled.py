"""numpy's arrays, types and generators, to and from a file's nodes."""

from __future__ import annotations

import functools

import numpy
import torch
from _reduction import Recipe
from numpy._array import asarray, ndarray
from numpy._dtypes import dtype as DType
from numpy._dtypes import generic
from numpy._items import ItemArray, storable, str_
from torch import Tensor
from torch._loading import build
from torch._pickled_models import Unfit
from torch._placeholders import LongInt, Name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_CONSTRUCTORS = "numpy.random._pickle"


def array_of(tensor: Tensor, element: str | None) -> Any:
    """The array of what `_files` has read, or `None` if Lockstep has no such array."""
    if element is None or element.startswith("uint"):
        if element == "uint64" and (tensor < 0).any():
            return None
        array = ndarray(tensor)
        array._dtype = element and DType(element)
        return array
    if element[0] not in "US":
        return None
    shape = tuple(tensor.shape[:-1])
    rows = tensor.reshape(torch.Size(shape).numel(), tensor.shape[-1]).tolist()
    if element[0] == "U":
        items: list = ["".join(map(chr, row)).rstrip("\0") for row in rows]
    else:
        items = [bytes(row).rstrip(b"\0") for row in rows]
    return ItemArray.of(items, shape, element)


def load_array(nodes: list, name: str, allow_pickle: bool = False) -> Any:
    kind, contents = nodes[-1]
    if kind == "tensor" and len(nodes) == 1:
        _, tensor, element, *_ = contents
        array = array_of(tensor, element)
        if array is None:
            beyond = " with values of 2**63 or more" * (element == "uint64")
            raise ValueError(f"{name}: the element type {element}{beyond} is not supported")
        return array
    if kind != "plain" and not allow_pickle:
        raise ValueError("Object arrays cannot be loaded when allow_pickle=False")
    return build(nodes, name, None, True)


def node_or_recipe(value: Any, place: Callable[[Any], int]) -> Any:
    """A node, or a `Recipe`, or else `None`."""
    if isinstance(value, (ndarray, generic, str_)):
        array = storable(value) if isinstance(value, str_) else asarray(value)
        return _node(array, "ndarray" if isinstance(value, ndarray) else "generic", place)
    if isinstance(value, ItemArray):
        return _node(value, "ndarray", place)
    if isinstance(value, DType):
        return Recipe(Name("numpy", "dtype"), (value.name,))
    if isinstance(value, numpy.random.RandomState):
        twister = Recipe(Name(_CONSTRUCTORS, "__bit_generator_ctor"), ("MT19937",))
        maker = Name(_CONSTRUCTORS, "__randomstate_ctor")
        return Recipe(maker, (twister,), value.get_state(legacy=False))
    if isinstance(value, numpy.random.Generator):
        return Recipe(Name(_CONSTRUCTORS, "__generator_ctor"), (value.bit_generator,))
    if isinstance(value, numpy.random.PCG64):
        maker = Name(_CONSTRUCTORS, "__bit_generator_ctor")
        return Recipe(maker, (Name("numpy.random._pcg64", "PCG64"),), (value.state, value.seed_seq))
    if isinstance(value, numpy.random.SeedSequence):
        cls = Name("numpy.random.bit_generator", "SeedSequence")
        options = {"spawn_key": value.spawn_key, "n_children_spawned": value.n_children_spawned}
        return Recipe(functools.partial(cls, value.entropy, **options))
    return None


def _node(array: Any, role: str, place: Callable[[Any], int]) -> tuple[str, Any]:
    if isinstance(array, ndarray):
        element = array.dtype.name if array.dtype._is_borrowed else None
        return "tensor", (role, array._tensor, element, False, None, None)
    if array.dtype.kind == "O":
        return "objects", (array.shape, [place(item) for item in array._flat()])
    width, is_text = int(array.dtype.code[1:]), array.dtype.kind == "U"
    rows = [[*(map(ord, it) if is_text else it), *[0] * (width - len(it))] for it in array._flat()]
    codes = asarray(rows, "int32" if is_text else "uint8").reshape(*array.shape, width)
    return "tensor", (role, codes._tensor, array.dtype.code, False, None, None)


def _bit_generator(kind: Any, *unused: Any) -> Any:
    if isinstance(kind, numpy.random.PCG64):
        return kind
    if str(kind).rpartition(".")[2] != "PCG64":
        raise Unfit
    return numpy.random.PCG64(0)


# By the names of the functions that numpy's pickles call.
MAKERS: dict[str, Callable] = {
    "__bit_generator_ctor": _bit_generator,
    "__generator_ctor": lambda *given: numpy.random.Generator(_bit_generator(*given)),
    "__randomstate_ctor": lambda *given: numpy.random.RandomState(0),
    "dtype": lambda code, *flags: DType(code),
}


def finish(made: Any, state: Any) -> None:
    """Gives its state to what one of `MAKERS` has made."""
    if isinstance(made, DType):
        if state[1] == ">":
            raise Unfit
    elif isinstance(made, numpy.random.RandomState):
        made.set_state(state)
    elif isinstance(made, numpy.random.Generator):
        made.bit_generator.state = state
    elif isinstance(state, dict):
        made.state = state
    else:
        made.state, made.seed_seq = state[0], _seed_sequence(state[1].recipe)


def _seed_sequence(recipe: Recipe) -> Any:
    """From the recipe that `node_or_recipe` gives, or from numpy's own."""
    if recipe.state is None:
        (entropy,), options = recipe.maker.args, recipe.maker.keywords
        key, children = options["spawn_key"], options["n_children_spawned"]
    else:
        entropy, children, _, _, key = recipe.state
    if isinstance(entropy, LongInt):
        data = entropy.data.rstrip(b"\0")
        entropy = [int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4)]
    made = numpy.random.SeedSequence(entropy, spawn_key=key)
    made.n_children_spawned = children
    return made
