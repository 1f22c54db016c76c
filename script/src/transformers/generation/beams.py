"""Beam search. The device finds each prompt's best continuations, and the host keeps the books."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from transformers.generation._decoding import Decoding

# The score of a beam that is not to be continued.
_HOPELESS = -1e9


class _Search:
    """The beams of one prompt: each a sum of log-probabilities and a list of steps.

    A step is a token, and the beam that it was added to.
    """

    def __init__(self, settings: Any, most: int) -> None:
        self._settings, self._most, self._width = settings, most, settings.num_beams
        self.running = [(_HOPELESS if number else 0.0, []) for number in range(self._width)]
        self.finished: list[tuple[float, list[tuple[int, int]]]] = []
        self.is_over = False

    def advance(self, candidates: list[tuple[float, int, int]]) -> list[int]:
        """Takes sums, beams and tokens, best first. Gives the beam that each new one grew from."""
        settings, running, parents = self._settings, [], []
        length = len(self.running[0][1]) + 1
        for rank, (total, beam, token) in enumerate(candidates):
            steps = [*self.running[beam][1], (token, beam)]
            is_end = token in settings.eos_token_id
            if (is_end or length == self._most) and rank < self._width and not self.is_over:
                self.finished.append((total / length**settings.length_penalty, steps))
            if not is_end and len(running) < self._width:
                running.append((total, steps))
                parents.append(beam)
        self.running = running
        self.finished = sorted(self.finished, key=lambda it: -it[0])[: self._width]
        if len(self.finished) == self._width:
            is_patient = settings.early_stopping == "never" and settings.length_penalty > 0
            hope = running[0][0] / (self._most if is_patient else length) ** settings.length_penalty
            self.is_over |= settings.early_stopping is True or hope <= self.finished[-1][0]
        return parents


def beam_search(decoding: Decoding, settings: Any, processors: Any) -> tuple[Tensor, dict]:
    """The best sequences for each prompt, which `decoding` has once for each beam, with scores."""
    width, prompts = settings.num_beams, decoding.tokens[:: settings.num_beams].clone()
    most = settings.max_length - decoding.length
    searches = [_Search(settings, most) for _ in prompts]
    # So many that enough go on even if every beam ends in every way.
    considered = width * max(2, 1 + len(settings.eos_token_id))
    kept = []
    while decoding.length < settings.max_length and not all(it.is_over for it in searches):
        scores = processors(decoding.tokens, decoding.logits().log_softmax(-1))
        if settings.output_scores:
            kept.append(scores)
        sums = torch.tensor([total for search in searches for total, _ in search.running])
        totals, places = (scores + sums[:, None]).reshape(len(searches), -1).topk(considered)
        rows = []
        for number, (best, chosen) in enumerate(zip(totals.tolist(), places.tolist())):
            candidates = [(it, *divmod(at, scores.shape[1])) for it, at in zip(best, chosen)]
            rows += [number * width + beam for beam in searches[number].advance(candidates)]
        decoding.reorder(torch.tensor(rows))
        decoding.append(
            torch.tensor([it[-1][0] for search in searches for _, it in search.running])
        )

    sequences, results = _best(searches, prompts, settings)
    return sequences, results | {"scores": tuple(kept) or None}


def _best(searches: list[_Search], prompts: Tensor, settings: Any) -> tuple[Tensor, dict]:
    count = settings.num_return_sequences
    best = [beam for search in searches for beam in search.finished[:count]]
    longest = max(len(steps) for _, steps in best)
    # As in the real library, the end stands in for padding whose id is 0.
    filler = settings.pad_token_id or next(iter(settings.eos_token_id), 0)
    tokens, rows = [], []
    for number, (_, steps) in enumerate(best):
        first, spare = number // count * settings.num_beams, longest - len(steps)
        tokens.append([token for token, _ in steps] + [filler] * spare)
        rows.append([first + beam for _, beam in steps] + [-1] * spare)
    results = {"beam_indices": prompts.new_tensor(rows).int()}
    if settings.output_scores:
        results["sequences_scores"] = torch.tensor([it for it, _ in best], device=prompts.device)
    return torch.cat([prompts.repeat_interleave(count, 0), prompts.new_tensor(tokens)], 1), results
