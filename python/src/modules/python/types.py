"""`types`."""

import builtins
from typing import Any


class SimpleNamespace:
    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SimpleNamespace) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"namespace({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


BuiltinFunctionType = type(len)
FunctionType = LambdaType = type(lambda: None)
GeneratorType = type(item for item in ())
MethodType = type(SimpleNamespace().__repr__)
ModuleType = type(builtins)
NoneType = type(None)
