"""The standard classes that checkpoints hold, as CPython and PyTorch pickle them.

Each is made from a file by a function that checks its arguments, and never by a name's lookup.
"""

from __future__ import annotations

import importlib
import sys

import torch
from _reduction import Recipe
from torch._placeholders import Name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# What a file may have as values, such as the factory of a `defaultdict`.
_CONSTANTS = {
    "builtins": "Ellipsis bool bytes dict float frozenset int list max min set str sum tuple",
    "collections": "Counter OrderedDict defaultdict deque",
    "numpy": "bool float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64",
}
_VALUES_AND_INDICES = "cummax cummin kthvalue max median min mode sort topk".split()
_MEMORY_FORMATS = "torch.channels_last", "torch.contiguous_format", "torch.preserve_format"
_PATHS = "Path PosixPath WindowsPath PurePath PurePosixPath PureWindowsPath".split()


def is_enum(cls: Any) -> bool:
    return isinstance(cls, type) and _derives(cls, "enum", "Enum")


def is_dtype(value: Any) -> bool:
    return isinstance(value, (torch.dtype, type(torch.complex64)))


def _derives(cls: type, module: str, name: str) -> bool:
    """No class derives from one whose module has not been imported."""
    return module in sys.modules and issubclass(cls, getattr(sys.modules[module], name))


def _class(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def constant(module: str, name: str) -> Any:
    if name in _CONSTANTS.get(module, "").split():
        return _class(module, name)
    if module == "torch._utils" and name in _MEMORY_FORMATS:
        return getattr(torch, name.removeprefix("torch."))
    found = vars(torch).get(name) if module == "torch" else None
    return found if is_dtype(found) else None


def _of(value: Any, *classes: type) -> Any:
    if not isinstance(value, classes):
        raise TypeError
    return value


def _device(kind: str, index: int | None = None) -> torch.device:
    """Whichever card it names, a script has one, which is the first."""
    name = _of(kind, str) if index is None else f"{kind}:{index}"
    return torch.device("cuda:0" if name.startswith("cuda:") else name)


def _path(name: str, *parts: str) -> Any:
    """A path of another system can be taken apart, but not opened."""
    import pathlib

    if name == "WindowsPath" or name == "PosixPath":
        name = name if type(pathlib.Path()).__name__ == name else f"Pure{name}"
    return getattr(pathlib, name)(*[_of(part, str) for part in parts])


def _moment(name: str, packed: bytes, zone: Any = None) -> Any:
    """The year takes two bytes, the microseconds three, and each other field one."""
    if zone is not None:
        raise ValueError
    fields = [int.from_bytes(_of(packed, bytes)[:2], "big"), packed[2] % 128, *packed[3:7]]
    fields += [int.from_bytes(packed[7:], "big")] * (name == "datetime")
    return _class("datetime", name)(*fields)


def _packed(moment: Any) -> bytes:
    packed = moment.year.to_bytes(2, "big") + bytes([moment.month, moment.day])
    if not _derives(type(moment), "datetime", "datetime"):
        return packed
    clock = bytes([moment.hour, moment.minute, moment.second])
    return packed + clock + moment.microsecond.to_bytes(3, "big")


def _plainly(module: str, name: str, *classes: type) -> Callable:
    """Calls a class with arguments of these classes."""
    return lambda *arguments: _class(module, name)(*[_of(it, *classes) for it in arguments])


_MAKERS: dict[str, Callable] = {
    "argparse.Namespace": _plainly("argparse", "Namespace"),
    "builtins.bytearray": _plainly("builtins", "bytearray", bytes),
    "builtins.frozenset": _plainly("builtins", "frozenset", list, tuple),
    "builtins.range": _plainly("builtins", "range", int),
    "builtins.set": _plainly("builtins", "set", list, tuple),
    "builtins.slice": slice,
    "collections.Counter": _plainly("collections", "Counter", dict),
    "collections.OrderedDict": _plainly("collections", "OrderedDict"),
    "collections.defaultdict": lambda factory=None: _class("collections", "defaultdict")(factory),
    "collections.deque": _plainly("collections", "deque", list, tuple, int, type(None)),
    "datetime.date": lambda packed: _moment("date", packed),
    "datetime.datetime": lambda *arguments: _moment("datetime", *arguments),
    "datetime.timedelta": _plainly("datetime", "timedelta", int),
    "functools.partial": lambda function: _class("functools", "partial")(function),
    "random.Random": lambda: _class("random", "Random")(0),
    "torch.Size": _plainly("torch", "Size", list, tuple),
    "torch._C.Generator": lambda device: torch.Generator(device),
    "torch.device": _device,
    "torch.torch_version.TorchVersion": _plainly("builtins", "str", str),
    "types.SimpleNamespace": _plainly("types", "SimpleNamespace"),
}


def standard_maker(module: str, name: str) -> Callable | None:
    """What to give the arguments with which a file would call this."""
    if module in ("pathlib", "pathlib._local") and name in _PATHS:
        return lambda *parts: _path(name, *parts)
    if module == "torch.return_types" and name in _VALUES_AND_INDICES:
        make = torch._tensor.return_type(name, "values", "indices")
        return lambda results, extra=None: make(*_of(results, tuple))
    if module.partition(".")[0] == "numpy":
        return _class("numpy._pickled", "MAKERS").get(name)
    return _MAKERS.get(f"{module}.{name}")


def _update(made: Any, state: dict) -> None:
    vars(made).update(_of(state, dict))


def _finish_partial(made: Any, state: tuple) -> None:
    made.func, made.args, made.keywords = state[0], tuple(state[1]), dict(state[2] or {})


_FINISHERS: dict[str, Callable] = {
    "Generator": lambda made, state: made.set_state(state[2]),
    "Namespace": _update,
    "OrderedDict": _update,
    "Random": lambda made, state: made.setstate(state),
    "SimpleNamespace": _update,
    "partial": _finish_partial,
}


def finisher(made: Any) -> Callable | None:
    """What gives its state to something that a standard maker has made."""
    if type(made).__module__.startswith("numpy"):
        return _class("numpy._pickled", "finish")
    return _FINISHERS.get(type(made).__name__)


def standard_recipe(value: Any) -> Recipe | None:
    """For an instance of one of these classes, or of a subclass."""
    cls = type(value)
    if isinstance(value, (set, frozenset)):
        return Recipe(cls, (list(value),))
    if cls in (range, slice):
        return Recipe(cls, (value.start, value.stop, value.step))
    if isinstance(value, bytearray):
        return Recipe(cls, (bytes(value),))
    if isinstance(value, BaseException) and cls.__module__ == "builtins":
        return Recipe(cls, value.args)
    if cls is torch.Size:
        return Recipe(cls, (tuple(value),))
    if cls is torch.device:
        return Recipe(cls, (value.type,) if value.index is None else (value.type, value.index))
    if cls is torch.Generator:
        state = value.initial_seed(), None, value.get_state()
        return Recipe(Name("torch._C", "Generator"), (torch.device("cpu"),), state)
    if isinstance(value, tuple) and cls.__module__ == "torch.return_types":
        return Recipe(Name(cls.__module__, cls.__name__), (tuple(value), {}))
    for module, name, recipe in _RECIPES:
        if _derives(cls, module, name):
            return recipe(cls, value)
    return None


def _attributes(value: Any) -> dict | None:
    return {**vars(value)} or None


_RECIPES: list[tuple[str, str, Callable[[type, Any], Recipe]]] = [
    (
        "collections",
        "OrderedDict",
        lambda cls, it: Recipe(cls, (), _attributes(it), entries=it.items()),
    ),
    ("collections", "Counter", lambda cls, it: Recipe(cls, (dict(it),))),
    (
        "collections",
        "defaultdict",
        lambda cls, it: Recipe(cls, (it.default_factory,), entries=it.items()),
    ),
    ("collections", "deque", lambda cls, it: Recipe(cls, ((), it.maxlen), items=it)),
    ("argparse", "Namespace", lambda cls, it: Recipe(cls, (), _attributes(it), is_new=True)),
    ("types", "SimpleNamespace", lambda cls, it: Recipe(cls, (), _attributes(it))),
    ("pathlib", "PurePath", lambda cls, it: Recipe(cls, it.parts)),
    ("datetime", "date", lambda cls, it: Recipe(cls, (_packed(it),))),
    ("datetime", "timedelta", lambda cls, it: Recipe(cls, (it.days, it.seconds, it.microseconds))),
    ("enum", "Enum", lambda cls, it: Recipe(cls, (it.value,))),
    ("logging", "Logger", lambda cls, it: Recipe(Name("logging", "getLogger"), (it.name,))),
    ("re", "Pattern", lambda cls, it: Recipe(Name("re", "compile"), (it.pattern, int(it.flags)))),
    ("random", "Random", lambda cls, it: Recipe(cls, (), it.getstate())),
    (
        "functools",
        "partial",
        lambda cls, it: Recipe(cls, (it.func,), (it.func, it.args, it.keywords, None)),
    ),
]
