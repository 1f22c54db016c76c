"""`logging`: loggers, levels, and handlers for streams and files."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any

NOTSET, DEBUG, INFO, WARNING, ERROR, CRITICAL = range(0, 60, 10)
WARN, FATAL = WARNING, CRITICAL
_NAMES = dict(zip(range(0, 60, 10), "NOTSET DEBUG INFO WARNING ERROR CRITICAL".split()))
_disabled = NOTSET
_BASIC_FORMAT = "%(levelname)s:%(name)s:%(message)s"


def getLevelName(level: Any) -> Any:
    numbers = {name: number for number, name in _NAMES.items()}
    return _NAMES.get(level) or numbers.get(level, f"Level {level}")


class LogRecord:
    def __init__(self, name: str, level: int, msg: Any, args: tuple, exc_text: str) -> None:
        import warnings

        self.name, self.levelno, self.levelname = name, level, getLevelName(level)
        self.msg, self.args, self.exc_text, self.created = msg, args, exc_text, time.time()
        self.pathname, self.lineno, _ = warnings._place() or ("", 0, "")
        self.filename = self.pathname.rpartition("/")[2]
        self.module, self.msecs = self.filename.removesuffix(".py"), self.created % 1 * 1000 // 1

    def getMessage(self) -> str:
        is_mapping = len(self.args) == 1 and isinstance(self.args[0], dict)
        args = self.args[0] if is_mapping else self.args
        return str(self.msg) % args if self.args else str(self.msg)


class Formatter:
    def __init__(self, fmt: str | None = None, datefmt: Any = None, style: str = "%") -> None:
        if style not in ("%", "{"):
            raise ValueError(f"a format's style must be '%' or '{{' in Lockstep, not {style!r}")
        self._format = fmt or ("{message}" if style == "{" else "%(message)s")
        self.datefmt, self._style = datefmt, style

    def format(self, record: LogRecord) -> str:
        fields = {**vars(record), "message": record.getMessage()}
        if "asctime" in self._format:
            layout = self.datefmt or f"%F %T,{int(record.msecs):03}"
            fields["asctime"] = time.strftime(layout, time.localtime(record.created))
        text = self._format.format(**fields) if self._style == "{" else self._format % fields
        return f"{text}\n{record.exc_text}" if record.exc_text else text


class _Levelled:
    level = NOTSET

    def setLevel(self, level: int | str) -> None:
        number = getLevelName(level) if isinstance(level, str) else level
        if not isinstance(number, int):
            raise ValueError(f"Unknown level: {level!r}")
        self.level = number


class Handler(_Levelled):
    formatter: Formatter | None = None

    def __init__(self, level: int = NOTSET) -> None:
        self.setLevel(level)

    def setFormatter(self, formatter: Formatter) -> None:
        self.formatter = formatter

    def format(self, record: LogRecord) -> str:
        return (self.formatter or Formatter()).format(record)

    def emit(self, record: LogRecord) -> None:
        pass

    def close(self) -> None:
        pass


class NullHandler(Handler):
    pass


class StreamHandler(Handler):
    terminator = "\n"

    def __init__(self, stream: Any = None) -> None:
        self.stream = sys.stderr if stream is None else stream

    def emit(self, record: LogRecord) -> None:
        print(self.format(record), end=self.terminator, file=self.stream, flush=True)


class FileHandler(StreamHandler):
    def __init__(self, filename: Any, mode: str = "a", encoding: str | None = None) -> None:
        super().__init__(open(filename, mode, encoding=encoding))


def _at_level(level: int, **defaults: Any) -> Callable:
    return lambda self, *args, **options: self.log(level, *args, **{**defaults, **options})


class Logger(_Levelled):
    propagate, disabled = True, False

    def __init__(self, name: str, parent: Logger | None) -> None:
        self.name, self.parent = name, parent
        self.handlers: list[Handler] = []

    def addHandler(self, handler: Handler) -> None:
        self.handlers += [handler] * (handler not in self.handlers)

    def removeHandler(self, handler: Handler) -> None:
        self.handlers = [it for it in self.handlers if it is not handler]

    def _all_handlers(self) -> list[Handler]:
        inherited = self.parent._all_handlers() if self.parent and self.propagate else []
        return self.handlers + inherited

    def hasHandlers(self) -> bool:
        return bool(self._all_handlers())

    def getEffectiveLevel(self) -> int:
        return self.level or (self.parent.getEffectiveLevel() if self.parent else NOTSET)

    def isEnabledFor(self, level: int) -> bool:
        return not self.disabled and level > _disabled and level >= self.getEffectiveLevel()

    def log(self, level: int, msg: Any, *args: Any, exc_info: Any = False) -> None:
        import traceback

        if self.isEnabledFor(level):
            error = exc_info if isinstance(exc_info, BaseException) else sys.exception()
            failure = "".join(traceback.format_exception(error)).rstrip() if exc_info else ""
            record = LogRecord(self.name, level, msg, args, failure)
            for handler in self._all_handlers() or [StreamHandler()] * (level >= WARNING):
                if level >= handler.level:
                    handler.emit(record)

    debug, info, warning, error, critical = map(_at_level, range(DEBUG, 60, 10))
    exception = _at_level(ERROR, exc_info=True)


root = Logger("root", None)
root.setLevel(WARNING)
_loggers = {"": root, "root": root}


def getLogger(name: str | None = None) -> Logger:
    name = name or ""
    if name not in _loggers:
        _loggers[name] = Logger(name, getLogger(name.rpartition(".")[0]))
    return _loggers[name]


def disable(level: int = CRITICAL) -> None:
    global _disabled
    _disabled = level


def basicConfig(
    *,
    level: Any = None,
    format: str | None = None,
    datefmt: str | None = None,
    style: str = "%",
    stream: Any = None,
    filename: Any = None,
    filemode: str = "a",
    encoding: str | None = None,
    handlers: list[Handler] | None = None,
    force: bool = False,
) -> None:
    if root.handlers and not force:
        return
    if handlers is None:
        handlers = [
            FileHandler(filename, filemode, encoding) if filename else StreamHandler(stream)
        ]
    root.handlers = list(handlers)
    if format is None:
        format = "{levelname}:{name}:{message}" if style == "{" else _BASIC_FORMAT
    for handler in handlers:
        handler.formatter = handler.formatter or Formatter(format, datefmt, style)
    if level is not None:
        root.setLevel(level)


def _on_root(method: Callable) -> Callable:
    def log(*args: Any, **options: Any) -> None:
        basicConfig()
        method(*args, **options)

    return log


for _name in "debug info warning error critical exception log".split():
    globals()[_name] = _on_root(getattr(root, _name))
