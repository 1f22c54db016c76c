"""An exported graph as a list of calls: a function from inputs to a list of outputs."""

from __future__ import annotations

import torch
from _torch_export import operators, schema
from _torch_export.schema import name_in, variant
from torch._C import attribute_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PLAIN = {f"as_{kind}{end}" for kind in ("bool", "int", "string") for end in ("", "s")}
_PLAIN.add("as_int_lists")
_WRAPPERS = "as_optional_tensor", "as_sym_bool", "as_sym_float", "as_sym_int"
_LISTS = "as_optional_tensors", "as_sym_bools", "as_sym_floats", "as_sym_ints"
_KEYWORD = 2
# Keywords that cannot change a result, given that every tensor is strided.
_IDLE = "implicit", "layout", "non_blocking", "pin_memory", "sparse_grad"
_MOST_NESTING = 32


class _Slot:
    """An argument that is one of the graph's values."""

    def __init__(self, number: int) -> None:
        self.number = number


class _Slots(list):
    """An argument that is a list with some of those."""


def _site(trace: str) -> tuple[str, int] | None:
    """The innermost line of a stack trace that is the author's, and not PyTorch's own."""
    for line in reversed(trace.split("\n")):
        path, found, rest = line.strip().removeprefix('File "').rpartition('", line ')
        number, path = rest.partition(",")[0], path.replace("\\", "/")
        is_ours = "-packages/torch/" in path or path.startswith("<eval_with_key>")
        if found and number.isdigit() and len(number) < 9 and not is_ours:
            return path, int(number)
    return None


class Graph:
    def __init__(self, graph: dict, lacking: schema.Lacking, depth: int = 0) -> None:
        if depth > _MOST_NESTING:
            raise ValueError(f"its graphs nest more than {_MOST_NESTING} deep")
        self._lacking, self._depth, self._metas = lacking, depth, graph["tensor_values"]
        # Slot 0 takes the values that nothing reads.
        self._slots: dict[str, int] = {}
        self._last_readers: dict[int, int] = {}
        self._steps: list[tuple] = []
        self._place = ""
        self._inputs = [self._define(name_in(it)) for it in graph["inputs"]]
        wanted = set(_names([node["inputs"] for node in graph["nodes"]] + graph["outputs"]))
        site = None
        for node in graph["nodes"]:
            # A node that PyTorch added has no line, and goes with the one before it.
            site = _site(node["metadata"].get("stack_trace", "")) or site
            self._place = f"{site[0]}:{site[1]}" if site else ""
            self._add(node, site, wanted)
        self._outputs = _Slots([self._argument(it) for it in graph["outputs"]])
        self.arity = len(self._inputs), len(self._outputs)
        # A value that is still held when work starts has to be stored, and so cannot be fused away.
        for slot in range(1, len(self._slots) + 1):
            if self._last_readers[slot] < len(self._steps):
                self._steps[self._last_readers[slot]][-1].append(slot)
        del self._metas

    def _define(self, name: str | None) -> int:
        if name is None:
            return 0
        if name in self._slots:
            raise ValueError(f"it defines {name} twice")
        if meta := self._metas.get(name):
            self._lacking.dtype(meta["dtype"], self._place or name)
            if meta["layout"] != schema.STRIDED:
                self._lacking.note("sparse tensors", self._place or name)
        slot = self._slots[name] = len(self._slots) + 1
        self._last_readers[slot] = len(self._steps)
        return slot

    def _read(self, name: str) -> _Slot:
        self._last_readers[self._slots[name]] = len(self._steps)
        return _Slot(self._slots[name])

    def _argument(self, argument: dict) -> Any:
        kind, value = variant(argument)
        if kind in ("as_tensor", "as_name"):
            return self._read(value if kind == "as_name" else value["name"])
        if kind in _PLAIN or kind == "as_layout":
            return value
        if kind in _WRAPPERS:
            return self._argument(value)
        if kind in _LISTS:
            return _Slots([self._argument(it) for it in value])
        match kind:
            case "as_none":
                return None
            case "as_tensors":
                return _Slots([self._read(it["name"]) for it in value])
            # Infinities and NaN are text.
            case "as_float":
                return float(value)
            case "as_floats":
                return [float(it) for it in value]
            case "as_scalar_type":
                return self._lacking.dtype(value, self._place)
            case "as_memory_format":
                return schema.MEMORY_FORMATS[value]
            case "as_device":
                return torch.device("cuda" if value["type"] == "cuda" else "cpu")
            case "as_graph":
                return Graph(value["graph"], self._lacking, self._depth + 1)
        self._lacking.note(f"an argument of the kind {kind.removeprefix('as_')}", self._place)
        return None

    def _add(self, node: dict, site: tuple | None, wanted: set[str]) -> None:
        # Positional arguments go by their numbers.
        arguments: dict[Any, Any] = {}
        for entry in node["inputs"]:
            name = "input" if entry["name"] == "self" else entry["name"]
            value = self._argument(entry["arg"])
            if operators.is_refused(node["target"], name, value):
                operator = node["target"].removeprefix("torch.ops.")
                self._lacking.note(f"the operator {operator} with {name}={value!r}", self._place)
            if entry.get("kind") != _KEYWORD:
                arguments[len(arguments)] = value
            elif name not in _IDLE:
                arguments[name] = value
        outputs = node["outputs"]
        only_first = not wanted.intersection(_names(outputs[1:]))
        function, gives_first = self._function(node, only_first)
        is_tuple = len(outputs) > 1 or ".higher_order." in node["target"]
        if gives_first:
            outputs, is_tuple = outputs[:1], False
        if len(outputs) == 1 and "as_tensors" in outputs[0]:
            outputs, is_tuple = outputs[0]["as_tensors"], True
        slots = [self._define(name_in(it)) for it in outputs]
        positional = [it for key, it in arguments.items() if isinstance(key, int)]
        keywords = {key: it for key, it in arguments.items() if isinstance(key, str)}
        reads = [(key, it.number) for key, it in arguments.items() if type(it) is _Slot]
        lists = [(key, it) for key, it in arguments.items() if type(it) is _Slots]
        results = slots if is_tuple else slots[0] if slots else 0
        self._steps.append((site, function, positional, keywords, reads, lists, results, [0]))

    def _function(self, node: dict, only_first: bool) -> tuple[Callable | None, bool]:
        inputs = [self._metas.get(name) for name in _names(node["inputs"])]
        metas = inputs + [self._metas.get(name) for name in _names(node["outputs"])]
        is_complex = any(it and schema.DTYPES.get(it["dtype"]) in schema.PARTS for it in metas)
        try:
            return operators.find(node["target"], inputs, is_complex, only_first)
        except NotImplementedError as error:
            self._lacking.note(str(error), self._place)
            return None, False

    def __call__(self, *inputs: Any) -> list:
        values: list = [None] * (len(self._slots) + 1)
        for slot, value in zip(self._inputs, inputs, strict=True):
            values[slot] = value
        current = None
        try:
            for site, function, positional, keywords, reads, lists, results, spent in self._steps:
                if site is not current:
                    attribute_to(*site)
                    current = site
                args, kwargs = positional.copy(), keywords and keywords.copy()
                for key, slot in reads:
                    (args if type(key) is int else kwargs)[key] = values[slot]
                for key, items in lists:
                    (args if type(key) is int else kwargs)[key] = _gathered(items, values)
                if type(results) is int:
                    values[results] = function(*args, **kwargs)
                else:
                    _scatter(function(*args, **kwargs), results, values)
                for slot in spent:
                    values[slot] = None
        finally:
            attribute_to(None)
        return _gathered(self._outputs, values)


def _gathered(items: list, values: list) -> list:
    return [values[it.number] if type(it) is _Slot else it for it in items]


def _scatter(results: Any, slots: list[int], values: list) -> None:
    if len(results) != len(slots):
        raise RuntimeError(f"an operator gave {len(results)} results, and not {len(slots)}")
    for slot, result in zip(slots, results):
        values[slot] = result


def _names(part: Any) -> list[str]:
    """The values that some arguments mention, outside any graph among them."""
    if isinstance(part, list):
        return [name for it in part for name in _names(it)]
    if not isinstance(part, dict) or "as_graph" in part:
        return []
    if "arg" in part:
        return _names(part["arg"])
    name = part.get("name") or part.get("as_name")
    return [name] if name else _names(list(part.values()))
