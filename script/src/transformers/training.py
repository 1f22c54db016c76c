"""What a loop that fine-tunes a model usually takes from the package."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from typing import Any

import torch
from torch.optim.lr_scheduler import LambdaLR


def set_seed(seed: int, deterministic: bool = False) -> None:
    import numpy

    random.seed(seed)
    numpy.random.seed(seed)
    torch.manual_seed(seed)


class DataCollatorWithPadding:
    def __init__(
        self,
        tokenizer: Any,
        padding: bool | str = True,
        max_length: int | None = None,
        pad_to_multiple_of: int | None = None,
        return_tensors: str = "pt",
    ) -> None:
        self.tokenizer, self.return_tensors = tokenizer, return_tensors
        self._padding = padding, max_length, pad_to_multiple_of

    def __call__(self, features: list[dict[str, Any]]) -> Any:
        batch = self.tokenizer.pad(features, *self._padding, return_tensors=self.return_tensors)
        for name in ("label", "label_ids"):
            if name in batch:
                batch["labels"] = batch.pop(name)
        return batch


def _after_warmup(
    optimizer: Any, warmup: int, total: int, last_epoch: int, decay: Callable[[float], float]
) -> LambdaLR:
    """The rate rises in a line, and then is `decay` of the share of the rest that has passed."""

    def factor(step: int) -> float:
        return step / warmup if step < warmup else decay((step - warmup) / max(total - warmup, 1))

    return LambdaLR(optimizer, factor, last_epoch)


def get_constant_schedule_with_warmup(
    optimizer: Any, num_warmup_steps: int, last_epoch: int = -1
) -> LambdaLR:
    return _after_warmup(optimizer, num_warmup_steps, 0, last_epoch, lambda share: 1.0)


def get_linear_schedule_with_warmup(
    optimizer: Any, num_warmup_steps: int, num_training_steps: int, last_epoch: int = -1
) -> LambdaLR:
    steps = num_warmup_steps, num_training_steps, last_epoch
    return _after_warmup(optimizer, *steps, lambda share: max(1 - share, 0.0))


def get_cosine_schedule_with_warmup(
    optimizer: Any,
    num_warmup_steps: int,
    num_training_steps: int,
    num_cycles: float = 0.5,
    last_epoch: int = -1,
) -> LambdaLR:
    steps = num_warmup_steps, num_training_steps, last_epoch
    return _after_warmup(optimizer, *steps, lambda it: math.cos(math.pi * num_cycles * it) ** 2)


def get_scheduler(
    name: str, optimizer: Any, num_warmup_steps: Any = None, num_training_steps: Any = None
) -> LambdaLR:
    decaying: dict[str, Callable] = {
        "linear": get_linear_schedule_with_warmup,
        "cosine": get_cosine_schedule_with_warmup,
    }
    if name == "constant":
        return get_constant_schedule_with_warmup(optimizer, 0)
    if name not in ("constant_with_warmup", *decaying):
        raise NotImplementedError(f"the scheduler {name!r} is not supported in Lockstep")
    if num_warmup_steps is None or (name in decaying and num_training_steps is None):
        raise ValueError(f"the scheduler {name!r} needs its numbers of steps")
    if name in decaying:
        return decaying[name](optimizer, num_warmup_steps, num_training_steps)
    return get_constant_schedule_with_warmup(optimizer, num_warmup_steps)
