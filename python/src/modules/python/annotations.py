"""The values of a script's annotations. A name is looked up, and anything more stays text."""

import builtins
from typing import Any

_ABSENT = object()


class Unevaluated(str):
    """It refuses a comparison whose answer would depend on its value."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        head = self.partition("[")[0].rpartition(".")[2].lower()
        is_form = isinstance(other, type) and other.__name__.lower() == head
        is_union = isinstance(other, tuple) or getattr(other, "__name__", "") in _UNIONS
        if is_form or (is_union and ("|" in self or head.title() in _UNIONS)):
            raise NotImplementedError(f"Lockstep does not evaluate the annotation {self}")
        return str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return self[:]


_UNIONS = "Optional", "Union"


def evaluate(text: str, scope: dict, members: dict) -> Any:
    """`members` is the namespace of a class's body, in which only classes are looked for."""
    if scope.get("annotations") is True:
        return text
    if text[0] in "'\"":
        return text.strip("'\"")
    first, *rest = text.split(".")
    if isinstance(value := members.get(first), type) or first == "None":
        value = None if first == "None" else value
    else:
        value = scope.get(first, getattr(builtins, first, _ABSENT))
    for name in rest:
        value = getattr(value, name, _ABSENT) if name.isidentifier() else _ABSENT
    return Unevaluated(text) if value is _ABSENT else value
