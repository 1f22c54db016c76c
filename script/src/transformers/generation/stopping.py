"""Stopping criteria, which say of each row whether it has ended."""

from __future__ import annotations

import time
from typing import Any

import torch
from torch import Tensor


class StoppingCriteria:
    def __call__(self, input_ids: Tensor, scores: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __call__")


class StoppingCriteriaList(list):
    def __call__(self, input_ids: Tensor, scores: Any, **kwargs: Any) -> Tensor:
        has_ended = torch.zeros(len(input_ids), dtype=torch.bool, device=input_ids.device)
        for criterion in self:
            has_ended = has_ended | criterion(input_ids, scores, **kwargs)
        return has_ended


class MaxLengthCriteria(StoppingCriteria):
    def __init__(self, max_length: int) -> None:
        self.max_length = max_length

    def __call__(self, input_ids: Tensor, scores: Any, **kwargs: Any) -> Tensor:
        return torch.full((len(input_ids),), input_ids.shape[1] >= self.max_length)


class MaxTimeCriteria(StoppingCriteria):
    def __init__(self, max_time: float) -> None:
        self._deadline = time.time() + max_time

    def __call__(self, input_ids: Tensor, scores: Any, **kwargs: Any) -> Tensor:
        return torch.full((len(input_ids),), time.time() > self._deadline)


class StopStringCriteria(StoppingCriteria):
    """A row ends with the token that completes one of the strings."""

    def __init__(self, tokenizer: Any, stop_strings: str | list[str]) -> None:
        if tokenizer is None:
            raise ValueError("stop_strings needs the tokenizer: pass tokenizer= to generate")
        self._tokenizer = tokenizer
        self.stop_strings = [stop_strings] if isinstance(stop_strings, str) else list(stop_strings)
        # A token has at least a byte, and a decoder may drop the space before the first.
        self._reach = max(len(string.encode()) for string in self.stop_strings) + 2

    def __call__(self, input_ids: Tensor, scores: Any, **kwargs: Any) -> Tensor:
        return torch.tensor([self._ends(row) for row in input_ids[:, -self._reach :].tolist()])

    def _ends(self, tokens: list[int]) -> bool:
        texts = self._tokenizer.decode([tokens[:-1], tokens], clean_up_tokenization_spaces=False)
        # Part of a character decodes as U+FFFD.
        old = len(texts[0].rstrip("\ufffd"))
        return any(it in texts[1][max(old - len(it) + 1, 0) :] for it in self.stop_strings)
