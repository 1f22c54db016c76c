"""How a call's arguments become a graph's inputs, and its outputs the call's result.

PyTorch describes each as a *pytree*: containers, whose leaves are taken in order.
"""

from __future__ import annotations

import json
from collections import OrderedDict, namedtuple

from _torch_export import guards, schema
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_SEQUENCES = {"builtins.list": list, "builtins.tuple": tuple, "torch.Size": tuple}
_MAPPINGS = {"builtins.dict": dict, "collections.OrderedDict": OrderedDict}
_SEQUENCES["torch.fx.immutable_collections.immutable_list"] = list
_MAPPINGS["torch.fx.immutable_collections.immutable_dict"] = dict


class _Record(OrderedDict):
    """Stands for a class of the author's: a dataclass, or a `ModelOutput` of transformers."""

    _absent: list[str] = []

    def __getattr__(self, name: str) -> Any:
        if name not in self and name not in self._absent:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return self.get(name)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key) if isinstance(key, str) else self.to_tuple()[key]

    def __repr__(self) -> str:
        fields = ", ".join([f"{name}={value!r}" for name, value in self.items()])
        return f"{type(self).__name__}({fields})"

    def to_tuple(self) -> tuple:
        return tuple(self.values())


class _Tree:
    """A leaf has no `kind`. `keys` are those of a container that is no sequence."""

    def __init__(self, spec: dict, tuples: dict, lacking: schema.Lacking) -> None:
        self.children = [_Tree(it, tuples, lacking) for it in spec["children_spec"]]
        self.kind: Any = None
        self.keys: list | None = None
        name, context = spec["type"], spec["context"]
        if name is None or name in _SEQUENCES:
            self.kind = _SEQUENCES.get(name)
        elif name == "collections.namedtuple":
            made = namedtuple(context.rpartition(".")[2], tuples[context]["field_names"])  # type: ignore[misc]
            self.kind = made._make
        else:
            keys, absent = json.loads(context) if isinstance(context, str) else None, []
            # A dataclass lists its fields, and then those that are None.
            if isinstance(keys, list) and list(map(type, keys)) == [list, list]:
                keys, absent = keys
            if not isinstance(keys, list) or len(keys) != len(self.children):
                lacking.note(f"an argument or a result of the class {name}")
            self.keys, self.kind = keys, _MAPPINGS.get(name)
            self.kind = self.kind or type(name.rpartition(".")[2], (_Record,), {"_absent": absent})

    def leaves(self, value: Any, name: str) -> Iterator[tuple[str, Any]]:
        """With what the script calls each."""
        if self.kind is None:
            yield name, value
            return
        if self.keys is None:
            if not isinstance(value, (list, tuple)) or len(value) != len(self.children):
                raise ValueError(f"{name} was exported with {len(self.children)} items")
            parts = list(enumerate(value))
        elif hasattr(value, "keys"):
            if set(value.keys()) != set(self.keys):
                raise ValueError(f"{name} was exported with {self.keys}, not {list(value.keys())}")
            parts = [(key, value[key]) for key in self.keys]
        else:
            parts = [(key, getattr(value, key)) for key in self.keys]
        for child, (key, part) in zip(self.children, parts):
            yield from child.leaves(part, f"{name}[{key!r}]")

    def build(self, leaves: Iterator) -> Any:
        if self.kind is None:
            return next(leaves)
        parts = [child.build(leaves) for child in self.children]
        return self.kind(parts if self.keys is None else zip(self.keys, parts))

    def count(self) -> int:
        return 1 if self.kind is None else sum(child.count() for child in self.children)


class _Sources:
    """What guards call `L`: the arguments, by the names of the author's parameters."""

    def __init__(self, named: dict[str, Any], leaves: list) -> None:
        self._named = {"flat_args": leaves} | named

    def __getitem__(self, name: str) -> Any:
        if name in self._named:
            return self._named[name]
        # It is `*name`, whose items the signature calls `name_0` and so on, or else `**name`.
        numbers = [it for it in range(len(self._named)) if f"{name}_{it}" in self._named]
        return self._named | {it: self._named[f"{name}_{it}"] for it in numbers}


class Signature:
    def __init__(self, program: dict, lacking: schema.Lacking) -> None:
        module = program["graph_module"]
        graph, call = module["graph"], module["module_call_graph"][0]["signature"]
        tuples = module.get("treespec_namedtuple_fields", {})
        given, self._result = [
            _Tree(json.loads(call[key])[1], tuples, lacking) for key in ("in_spec", "out_spec")
        ]
        self._args, self._kwargs = given.children
        self._names = call.get("forward_arg_names") or []
        self._ranges = program["range_constraints"]
        self._guards = [guards.parse(it, lacking) for it in program.get("guards_code", [])]
        # For each leaf, its kind, and the sizes or the constant that it was exported for.
        self._expected: list[tuple[str, Any]] = []
        for spec, argument in zip(module["signature"]["input_specs"], graph["inputs"]):
            kind, fields = schema.variant(spec)
            if kind == "constant_input":
                form, value = schema.variant(fields["value"])
                value = float(value) if form == "as_float" else None if form == "as_none" else value
                self._expected.append(("constant", value))
            elif kind == "user_input" and "as_tensor" in argument:
                meta = graph["tensor_values"][schema.name_in(argument)]
                self._expected.append(("tensor", [_size(it, lacking) for it in meta["sizes"]]))
            elif kind == "user_input":
                size = graph["sym_int_values"].get(schema.name_in(argument))
                self._expected.append(("size", _size(size, lacking)) if size else ("any", None))
        results = sum("user_output" in it for it in module["signature"]["output_specs"])
        if (given.count(), self._result.count()) != (len(self._expected), results):
            raise ValueError("its signature does not match its graph")

    def flatten(self, args: tuple, kwargs: dict, check_guards: bool) -> list:
        count, keywords = len(self._args.children), self._kwargs.keys or []
        names = (self._names + [f"args_{it}" for it in range(len(self._names), count)])[:count]
        if len(args) != count or set(kwargs) != set(keywords):
            raise ValueError(
                f"the program was exported with the positional arguments {names} and the keywords "
                f"{keywords}, but was given {len(args)} and {list(kwargs)}"
            )
        values = [*args, *[kwargs[it] for it in keywords]]
        trees, names = self._args.children + self._kwargs.children, names + keywords
        leaves = [it for each in zip(trees, values, names) for it in each[0].leaves(*each[1:])]
        if check_guards:
            self._check(leaves)
            scope = {"L": _Sources(dict(zip(names, values)), [value for _, value in leaves])}
            for guard in self._guards:
                if not guard.evaluate(scope):
                    raise AssertionError(f"Guard failed: {guard.text}")
        return [value for _, value in leaves]

    def _check(self, leaves: list[tuple[str, Any]]) -> None:
        """The graph is right only for the constants and the sizes that it was exported for."""
        sizes = []
        for (name, value), (kind, expected) in zip(leaves, self._expected):
            if kind == "constant" and value != expected and expected == expected:
                raise AssertionError(f"Guard failed: {name} == {expected!r}")
            if kind == "size":
                sizes.append((name, value, expected))
            elif kind == "tensor":
                if not isinstance(value, Tensor) or value.ndim != len(expected):
                    raise AssertionError(f"Guard failed: {name} has {len(expected)} axes")
                pairs = enumerate(zip(value.shape, expected))
                sizes += [(f"{name}.size()[{axis}]", *pair) for axis, pair in pairs]
        symbols: dict[str, int] = {}
        for name, size, expected in sizes:
            if not isinstance(expected, int) and expected.bind(size, symbols):
                self._check_range(name, expected.symbol, symbols[expected.symbol])
        for name, size, expected in sizes:
            wanted = expected if isinstance(expected, int) else expected.evaluate(symbols)
            if size != wanted:
                raise AssertionError(f"Guard failed: {name} == {wanted}, but it is {size}")

    def _check_range(self, name: str, symbol: str, size: int) -> None:
        """PyTorch traces as if sizes were at least 2, and then lets them be less."""
        limits = self._ranges.get(symbol, {})
        least, most = limits.get("min_val") or 0, limits.get("max_val")
        if (least > 2 and size < least) or (most is not None and size > most):
            raise AssertionError(
                f"Guard failed: {name} is outside the range that it was exported for, "
                f"where {symbol} is from {least} to {'any size' if most is None else most}"
            )

    def unflatten(self, leaves: list) -> Any:
        return self._result.build(iter(leaves))


def _size(size: dict, lacking: schema.Lacking) -> Any:
    kind, value = schema.variant(size)
    return value if kind == "as_int" else guards.parse(value["expr_str"], lacking)
