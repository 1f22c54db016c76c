"""Logits processors, which change the scores of the next token. None reads from the device."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from transformers.generation._configuration import as_list


class LogitsProcessor:
    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define __call__")


class LogitsProcessorList(list):
    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        for processor in self:
            scores = processor(input_ids, scores)
        return scores


def _among(tokens: list[int], scores: Tensor) -> Tensor:
    """Which columns of `scores` are of these tokens."""
    vocabulary = torch.arange(scores.shape[-1], device=scores.device)
    return (vocabulary[:, None] == torch.tensor(tokens, dtype=torch.int64)).any(1)


def _checked(name: str, value: float, least: float, most: float = math.inf) -> Any:
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return value


class TemperatureLogitsWarper(LogitsProcessor):
    def __init__(self, temperature: float) -> None:
        if not temperature > 0:
            raise ValueError(
                f"temperature must be above 0, not {temperature}. For the likeliest token every "
                "time, pass do_sample=False"
            )
        self.temperature = temperature

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        return scores / self.temperature


class RepetitionPenaltyLogitsProcessor(LogitsProcessor):
    def __init__(self, penalty: float) -> None:
        if not penalty > 0:
            raise ValueError(f"repetition_penalty must be above 0, not {penalty}")
        self.penalty = penalty

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        seen = scores.gather(1, input_ids)
        lowered = torch.where(seen < 0, seen * self.penalty, seen / self.penalty)
        return scores.scatter(1, input_ids, lowered)


class NoRepeatNGramLogitsProcessor(LogitsProcessor):
    def __init__(self, ngram_size: int) -> None:
        self.ngram_size = _checked("no_repeat_ngram_size", ngram_size, 1)

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        size, length = self.ngram_size, input_ids.shape[1]
        if length < size:
            return scores
        ngrams, ending = input_ids.unfold(1, size, 1), input_ids[:, None, length - size + 1 :]
        would_repeat = (ngrams[..., :-1] == ending).all(-1).to(scores.dtype)
        repeats = torch.zeros_like(scores).scatter_add(1, ngrams[..., -1], would_repeat)
        return scores.masked_fill(repeats > 0, -math.inf)


class NoBadWordsLogitsProcessor(LogitsProcessor):
    def __init__(self, bad_words_ids: list[list[int]], eos_token_id: Any = None) -> None:
        if not all(isinstance(word, list) and word for word in bad_words_ids):
            raise ValueError("bad_words_ids must be a list with a list of tokens for each word")
        ends = as_list(eos_token_id)
        self._tokens = [word[0] for word in bad_words_ids if not word[1:] and word[0] not in ends]
        self._phrases = [word for word in bad_words_ids if word[1:]]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        is_bad = _among(self._tokens, scores)
        for *start, last in self._phrases:
            if len(start) < input_ids.shape[1]:
                has_started = (input_ids[:, -len(start) :] == torch.tensor(start)).all(1, True)
                is_bad = is_bad | (has_started & _among([last], scores))
        return scores.masked_fill(is_bad, -math.inf)


class SuppressTokensLogitsProcessor(LogitsProcessor):
    def __init__(self, suppress_tokens: Any, *, lengths: range | None = None) -> None:
        """It acts after texts of these `lengths`, or of all."""
        self._tokens, self._lengths = as_list(suppress_tokens), lengths

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        if self._lengths is not None and input_ids.shape[1] not in self._lengths:
            return scores
        return scores.masked_fill(_among(self._tokens, scores), -math.inf)


class MinLengthLogitsProcessor(SuppressTokensLogitsProcessor):
    def __init__(self, min_length: int, eos_token_id: Any, device: Any = None) -> None:
        super().__init__(eos_token_id, lengths=range(min_length))


class TopKLogitsWarper(LogitsProcessor):
    def __init__(self, top_k: int) -> None:
        self.top_k = _checked("top_k", top_k, 1)

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        least = scores.topk(min(self.top_k, scores.shape[-1])).values[..., -1:]
        return scores.masked_fill(scores < least, -math.inf)


class TopPLogitsWarper(LogitsProcessor):
    def __init__(self, top_p: float) -> None:
        self.top_p = _checked("top_p", top_p, 0, 1)

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        rising, tokens = scores.sort(-1)
        is_in_tail = rising.softmax(-1).cumsum(-1) <= 1 - self.top_p
        is_in_tail[:, -1] = False
        return scores.masked_fill(is_in_tail.scatter(1, tokens, is_in_tail), -math.inf)


class MinPLogitsWarper(LogitsProcessor):
    def __init__(self, min_p: float) -> None:
        self.min_p = _checked("min_p", min_p, 0, 1)

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        chances = scores.softmax(-1)
        return scores.masked_fill(chances < self.min_p * chances.amax(-1, True), -math.inf)


class TypicalLogitsWarper(LogitsProcessor):
    """Keeps the tokens whose surprise is nearest to the entropy, up to a total chance of `mass`."""

    def __init__(self, mass: float = 0.9) -> None:
        self.mass = _checked("typical_p", mass, 0, 1)

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        surprise, chances = -scores.log_softmax(-1), scores.softmax(-1)
        oddness = (surprise - (surprise * chances).nansum(-1, keepdim=True)).abs()
        rising, tokens = oddness.sort(-1)
        last = (chances.gather(1, tokens).cumsum(-1) < self.mass).sum(-1, keepdim=True)
        limit = rising.gather(1, last.clamp(max=scores.shape[-1] - 1))
        return scores.masked_fill(oddness > limit, -math.inf)


def _forcing(tokens: Any, length: int) -> Callable[[Tensor, Tensor], Tensor]:
    def force(input_ids: Tensor, scores: Tensor) -> Tensor:
        if input_ids.shape[1] != length:
            return scores
        return torch.zeros_like(scores).masked_fill(~_among(as_list(tokens), scores), -math.inf)

    return force


def processors_for(settings: Any, start: int, custom: list) -> LogitsProcessorList:
    """What the settings ask for after a prompt of `start` tokens, around the script's own."""
    chain, ends = LogitsProcessorList(), settings.eos_token_id
    if settings.repetition_penalty not in (None, 1):
        chain.append(RepetitionPenaltyLogitsProcessor(settings.repetition_penalty))
    if settings.no_repeat_ngram_size:
        chain.append(NoRepeatNGramLogitsProcessor(settings.no_repeat_ngram_size))
    if settings.bad_words_ids:
        chain.append(NoBadWordsLogitsProcessor(settings.bad_words_ids, ends))
    if settings.min_length and ends:
        chain.append(MinLengthLogitsProcessor(settings.min_length, ends))
    if settings.forced_bos_token_id is not None:
        chain.append(_forcing(settings.forced_bos_token_id, 1))
    if settings.forced_eos_token_id is not None:
        chain.append(_forcing(settings.forced_eos_token_id, settings.max_length - 1))
    if settings.suppress_tokens:
        chain.append(SuppressTokensLogitsProcessor(settings.suppress_tokens))
    if tokens := settings.begin_suppress_tokens:
        first = start + (start == 1 and settings.forced_bos_token_id is not None)
        chain.append(SuppressTokensLogitsProcessor(tokens, lengths=range(first, first + 1)))
    chain.extend(custom)
    if settings.do_sample:
        warpers = [
            (TemperatureLogitsWarper, settings.temperature, 1),
            (TopKLogitsWarper, settings.top_k, 0),
            (TopPLogitsWarper, settings.top_p, 1),
            (MinPLogitsWarper, settings.min_p, 0),
            (TypicalLogitsWarper, settings.typical_p, 1),
        ]
        chain.extend([warper(value) for warper, value, off in warpers if value not in (None, off)])
    if settings.renormalize_logits:
        chain.append(lambda input_ids, scores: scores.log_softmax(-1))
    return chain
