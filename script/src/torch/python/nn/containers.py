"""Modules that hold other modules."""

from __future__ import annotations

from torch._C import Parameter, Tensor
from torch.nn.modules.module import Module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any


class _Ordered(Module):
    def __len__(self) -> int:
        return len(self._own_modules)

    def __iter__(self) -> Iterator[Module]:
        return iter(self._own_modules.values())

    def __setitem__(self, index: int, module: Module) -> None:
        self.add_module(list(self._own_modules)[index], module)

    def __delitem__(self, index: int | slice) -> None:
        modules = list(self)
        del modules[index]
        self._renumber(modules)

    def __iadd__(self, modules: Iterable[Module]) -> _Ordered:
        return self.extend(list(modules) if modules is self else modules)

    def _renumber(self, modules: list[Module]) -> _Ordered:
        for name in list(self._own_modules):
            delattr(self, name)
        return self.extend(modules)

    def insert(self, index: int, module: Module) -> _Ordered:
        modules = list(self)
        modules.insert(index, module)
        return self._renumber(modules)

    def pop(self, key: int) -> Module:
        module = list(self)[key]
        del self[key]
        return module

    def append(self, module: Module) -> _Ordered:
        self.add_module(str(len(self)), module)
        return self

    def extend(self, modules: Iterable[Module]) -> _Ordered:
        for module in modules:
            self.append(module)
        return self


class Sequential(_Ordered):
    def __init__(self, *args: Module | dict[str, Module]) -> None:
        super().__init__()
        if len(args) == 1 and isinstance(args[0], dict):
            for name, module in args[0].items():
                self.add_module(name, module)
        else:
            self.extend(args)

    def __getitem__(self, index: int | slice) -> Module:
        picked = list(self._own_modules.items())[index]
        return Sequential(dict(picked)) if isinstance(index, slice) else picked[1]

    def __add__(self, other: Sequential) -> Sequential:
        return Sequential(*self, *other)

    def forward(self, input: Any) -> Any:
        for module in self._own_modules.values():
            input = module(input)
        return input


class ModuleList(_Ordered):
    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        super().__init__()
        if modules is not None:
            self.extend(modules)

    def __add__(self, other: Iterable[Module]) -> ModuleList:
        return ModuleList([*self, *other])

    def __getitem__(self, index: int | slice) -> Module:
        picked = list(self._own_modules.values())[index]
        return ModuleList(picked) if isinstance(index, slice) else picked

    def _child_lines(self) -> list[str]:
        """A run of modules that print alike takes one line."""
        texts, lines, first = [repr(module) for module in self], [], 0
        for last, text in enumerate(texts):
            if texts[last + 1 : last + 2] != [text]:
                run = f"({first}-{last}): {last - first + 1} x" if first < last else f"({last}):"
                lines.append(f"{run} {text}")
                first = last + 1
        return lines


class _Keyed(Module):
    _registry = ""

    def __init__(self, items: Any = None) -> None:
        super().__init__()
        if items is not None:
            self.update(items)

    def __getitem__(self, key: str) -> Any:
        return self.__dict__[self._registry][key]

    def __delitem__(self, key: str) -> None:
        del self.__dict__[self._registry][key]
        self.__dict__.pop(key, None)

    def __len__(self) -> int:
        return len(self.keys())

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, key: str) -> bool:
        return key in self.keys()

    def keys(self) -> Any:
        return self.__dict__[self._registry].keys()

    def values(self) -> Iterable[Any]:
        return self.__dict__[self._registry].values()

    def items(self) -> Iterable[tuple[str, Any]]:
        return self.__dict__[self._registry].items()

    def pop(self, key: str) -> Any:
        item = self[key]
        del self[key]
        return item

    def update(self, items: Any) -> None:
        for key, item in list(items.items()) if hasattr(items, "items") else items:
            self.__setitem__(key, item)


class ModuleDict(_Keyed):
    _registry = "_own_modules"

    def __init__(self, modules: Any = None) -> None:
        super().__init__(modules)

    def __setitem__(self, key: str, module: Module) -> None:
        self.add_module(key, module)


def _as_parameter(tensor: Tensor) -> Parameter:
    return tensor if isinstance(tensor, Parameter) else Parameter(tensor)


def _parameter_lines(holder: Module, kind: Callable[[Tensor], Any]) -> str:
    def line(name: str, x: Tensor) -> str:
        size = "x".join([str(size) for size in x.shape])
        return f"  ({name}): Parameter containing: [{kind(x)} of size {size}]"

    return "\n".join([line(name, x) for name, x in holder._own_parameters.items()])


class ParameterDict(_Keyed):
    _registry = "_own_parameters"

    def __setitem__(self, key: str, parameter: Tensor) -> None:
        self.register_parameter(key, _as_parameter(parameter))

    def update(self, items: Any) -> None:
        # PyTorch sorts the keys of a plain dictionary here, though not in a ModuleDict.
        super().update(sorted(items.items()) if type(items) is dict else items)

    def extra_repr(self) -> str:
        return _parameter_lines(self, Tensor.type)


class ParameterList(Module):
    def __init__(self, values: Iterable[Tensor] | None = None) -> None:
        super().__init__()
        self.extend(() if values is None else values)

    def __len__(self) -> int:
        return len(self._own_parameters)

    def __iter__(self) -> Iterator[Parameter]:
        return iter(self._own_parameters.values())

    def __getitem__(self, index: int | slice) -> Any:
        picked = list(self)[index]
        return ParameterList(picked) if isinstance(index, slice) else picked

    def __setitem__(self, index: int, value: Tensor) -> None:
        self.register_parameter(list(self._own_parameters)[index], _as_parameter(value))

    def append(self, value: Tensor) -> ParameterList:
        self.register_parameter(str(len(self)), _as_parameter(value))
        return self

    def extend(self, values: Iterable[Tensor]) -> ParameterList:
        for value in values:
            self.append(value)
        return self

    __iadd__ = extend

    def extra_repr(self) -> str:
        return _parameter_lines(self, lambda parameter: parameter.dtype)


class DataParallel(Module):
    """There is one device, so the whole batch goes to it."""

    def __init__(self, module: Module, device_ids: Any = None, output_device: Any = None) -> None:
        super().__init__()
        self.module = module

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.module(*inputs, **kwargs)
