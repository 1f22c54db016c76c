"""Gives the same results as recomputing would, but saves no memory."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def checkpoint(
    function: Callable,
    *args: Any,
    use_reentrant: Any = None,
    preserve_rng_state: bool = True,
    **kwargs: Any,
) -> Any:
    return function(*args, **kwargs)


def checkpoint_sequential(
    functions: Any, segments: int, input: Any, use_reentrant: Any = None
) -> Any:
    for function in functions:
        input = function(input)
    return input
