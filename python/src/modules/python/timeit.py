"""`timeit`."""

import textwrap
import time
from collections.abc import Callable
from typing import Any

default_timer = time.perf_counter


class Timer:
    def __init__(
        self,
        stmt: Any = "pass",
        setup: Any = "pass",
        timer: Callable = default_timer,
        globals: dict | None = None,
    ) -> None:
        def code(piece: Any, name: str, depth: int) -> str:
            text = f"{name}()" if callable(piece) else textwrap.dedent(piece)
            return textwrap.indent(text + "\npass", " " * depth)

        source = f"""def _timed(_count, _timer, _setup, _stmt):
{code(setup, "_setup", 1)}
 _start = _timer()
 for _ in range(_count):
{code(stmt, "_stmt", 2)}
 return _timer() - _start"""
        scope = dict(globals or {})
        exec(source, scope)
        self._run: Callable = lambda count: scope["_timed"](count, timer, setup, stmt)

    def timeit(self, number: int = 1_000_000) -> float:
        return self._run(number)

    def repeat(self, repeat: int = 5, number: int = 1_000_000) -> list[float]:
        return [self.timeit(number) for _ in range(repeat)]


def timeit(*args: Any, number: int = 1_000_000, **options: Any) -> float:
    return Timer(*args, **options).timeit(number)


def repeat(*args: Any, repeat: int = 5, number: int = 1_000_000, **options: Any) -> list[float]:
    return Timer(*args, **options).repeat(repeat, number)
