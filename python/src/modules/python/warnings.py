"""`warnings`. A warning is placed on the innermost line of the user's."""

# ruff: noqa: F821  (reflection.rs defines the other globals, and annotations are never evaluated)

import sys

filters: list = []
_shown: set = set()
_records: list = []


class WarningMessage:
    def __init__(self, message: Warning, filename: str, lineno: int) -> None:
        self.message, self.category = message, type(message)
        self.filename, self.lineno = filename, lineno


def filterwarnings(
    action: str,
    message: str = "",
    category: type = Warning,
    module: str = "",
    append: bool = False,
) -> None:
    if action not in ("always", "default", "error", "ignore", "module", "once"):
        raise ValueError(f"invalid action: {action!r}")
    filters.insert(len(filters) if append else 0, (action, message, category, module))


def simplefilter(action: str, category: type = Warning, append: bool = False) -> None:
    filterwarnings(action, category=category, append=append)


def resetwarnings() -> None:
    filters.clear()


def _starts_with(pattern: str, text: str) -> bool:
    if not pattern:
        return True
    import re

    return bool(re.match(pattern, text, re.IGNORECASE))


def _action(warning: Warning, file: str) -> str:
    owners = [name for name, it in sys.modules.items() if getattr(it, "__file__", None) == file]
    for action, pattern, category, module in filters:
        is_from = not module or any(_starts_with(module, name) for name in owners)
        if is_from and isinstance(warning, category) and _starts_with(pattern, str(warning)):
            return action
    return "default"


def warn(message: str | Warning, category: type | None = None, stacklevel: int = 1) -> None:
    warning = message if isinstance(message, Warning) else (category or UserWarning)(message)
    file, line, code = _place() or ("<lockstep>", 0, "")
    action = _action(warning, file)
    if action == "error":
        raise warning
    key = type(warning), str(warning), action == "default" and (file, line)
    if action == "ignore" or (action != "always" and key in _shown):
        return
    _shown.add(key)
    if _records and _records[-1] is not None:
        _records[-1].append(WarningMessage(warning, file, line))
    else:
        print(f"{file}:{line}: {type(warning).__name__}: {warning}\n  {code}", file=sys.stderr)


class catch_warnings:
    def __init__(self, *, record: bool = False, action: str = "", category: type = Warning) -> None:
        self._record, self._action, self._category = record, action, category

    def __enter__(self) -> list | None:
        self._filters = list(filters)
        _shown.clear()
        _records.append([] if self._record else None)
        if self._action:
            simplefilter(self._action, self._category)
        return _records[-1]

    def __exit__(self, *exception: Any) -> None:
        filters[:] = self._filters
        _records.pop()
