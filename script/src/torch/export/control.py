"""The operators that run other graphs. Each takes a graph as a function that gives a list."""

from __future__ import annotations

import torch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from torch import Tensor


def _cond(test: Any, if_true: Callable, if_false: Callable, operands: list) -> list:
    return (if_true if test else if_false)(*operands)


def _while_loop(test: Callable, body: Callable, carried: list, others: list) -> list:
    while test(*carried, *others)[0]:
        carried = body(*carried, *others)
    return carried


def _scan(body: Callable, carried: list, sequences: list[Tensor], others: list) -> list:
    steps, count = [], len(carried)
    for items in zip(*sequences):
        results = body(*carried, *items, *others)
        carried = results[:count]
        steps.append(results[count:])
    return [*carried, *map(torch.stack, zip(*steps))]


def _with_grad(enabled: bool, body: Callable, *operands: Any) -> list:
    with torch.set_grad_enabled(enabled):
        return body(*operands)


def _with_autocast(
    device: str, dtype: Any, enabled: bool, cache: Any, body: Callable, *operands: Any
) -> list:
    with torch.autocast(device, dtype, enabled):
        return body(*operands)


OPERATORS: dict[str, Callable] = {
    "cond": _cond,
    "map_impl": lambda body, sequences, others: _scan(body, [], sequences, others),
    "scan": _scan,
    "while_loop": _while_loop,
    "wrap_with_autocast": _with_autocast,
    "wrap_with_set_grad_enabled": _with_grad,
}
