"""`pprint`, for dictionaries, lists, tuples and sets. Long strings stay on one line."""

from typing import Any

_BRACKETS: dict = {dict: "{}", list: "[]", tuple: "()", set: "{}"}


def _in_order(items: Any) -> list:
    try:
        return sorted(items)
    except TypeError:
        return list(items)


class PrettyPrinter:
    def __init__(
        self, indent: int = 1, width: int = 80, stream: Any = None, *, sort_dicts: bool = True
    ) -> None:
        self._indent, self._width, self._stream, self._sorts = indent, width, stream, sort_dicts

    def _parts(self, value: Any) -> list[tuple[str, Any]]:
        """A container's items, each with the text in front of it."""
        if type(value) is dict:
            keys = _in_order(value) if self._sorts else value
            return [(f"{self._flat(key)}: ", value[key]) for key in keys]
        return [("", item) for item in (_in_order(value) if type(value) is set else value)]

    def _ends(self, value: Any) -> tuple[str, str]:
        first, last = _BRACKETS[type(value)]
        return first, ",)" if last == ")" and len(value) == 1 else last

    def _flat(self, value: Any) -> str:
        if type(value) not in (dict, list, tuple):
            return repr(value)
        parts = [label + self._flat(item) for label, item in self._parts(value)]
        return ", ".join(parts).join(self._ends(value))

    def _lay_out(self, value: Any, column: int, after: int) -> str:
        flat = self._flat(value)
        if column + len(flat) + after <= self._width or type(value) not in _BRACKETS or not value:
            return flat
        (first, last), column, lines = self._ends(value), column + self._indent, []
        for number, (label, item) in enumerate(self._parts(value), 1):
            following = after + len(last) if number == len(value) else 1
            lines.append(label + self._lay_out(item, column + len(label), following))
        return first.ljust(self._indent) + f",\n{' ' * column}".join(lines) + last

    def pformat(self, value: Any) -> str:
        return self._lay_out(value, 0, 0)

    def pprint(self, value: Any) -> None:
        print(self.pformat(value), file=self._stream)


def pformat(value: Any, indent: int = 1, width: int = 80, *, sort_dicts: bool = True) -> str:
    return PrettyPrinter(indent, width, sort_dicts=sort_dicts).pformat(value)


def pprint(value: Any, stream: Any = None, *args: Any, **options: Any) -> None:
    print(pformat(value, *args, **options), file=stream)


def pp(value: Any, *args: Any, sort_dicts: bool = False, **options: Any) -> None:
    pprint(value, *args, sort_dicts=sort_dicts, **options)
