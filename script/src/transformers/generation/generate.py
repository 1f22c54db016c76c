"""`generate`."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor
from transformers import modeling_outputs as outputs
from transformers._repository import Repository, refuse_unknown
from transformers.generation._configuration import FILE, GenerationConfig, as_list, resolved
from transformers.generation._decoding import Decoding
from transformers.generation.logits_process import (
    LogitsProcessor,
    LogitsProcessorList,
    processors_for,
)
from transformers.generation.stopping_criteria import (
    MaxTimeCriteria,
    StoppingCriteria,
    StoppingCriteriaList,
    StopStringCriteria,
)
from transformers.generation.streamers import BaseStreamer, TextIteratorStreamer, TextStreamer

__all__ = [
    "BaseStreamer",
    "GenerationConfig",
    "GenerationMixin",
    "LogitsProcessor",
    "LogitsProcessorList",
    "StoppingCriteria",
    "StoppingCriteriaList",
    "TextIteratorStreamer",
    "TextStreamer",
]

_DEFAULT_NEW_TOKENS = 20
# The device idles while the host waits for a read. So where a step too many could not be noticed,
# tokens are read several at a time, and those past the end are taken back.
_TOKENS_PER_READ = 4


class GenerationMixin:
    @property
    def generation_config(self) -> GenerationConfig:
        if self.__dict__.get("_generation_config") is None:
            self._generation_config = GenerationConfig.from_model_config(self.config)
        return self._generation_config

    @generation_config.setter
    def generation_config(self, config: GenerationConfig) -> None:
        self._generation_config = config

    def _load_generation_config(self, repository: Repository, given: Any) -> None:
        if given is None and not repository.gguf_file and repository.find(FILE):
            given = GenerationConfig(**repository.settings(FILE))
        self._generation_config = given

    @torch.no_grad()
    def generate(
        self,
        inputs: Tensor | None = None,
        generation_config: GenerationConfig | None = None,
        logits_processor: list | None = None,
        stopping_criteria: list | None = None,
        *,
        streamer: Any = None,
        tokenizer: Any = None,
        **options: Any,
    ) -> Any:
        settings = resolved([generation_config, self.generation_config], options)
        settings.eos_token_id = as_list(settings.eos_token_id)
        if settings.pad_token_id is None and settings.eos_token_id:
            settings.pad_token_id = settings.eos_token_id[0]
        criteria = StoppingCriteriaList(stopping_criteria or [])
        if settings.max_time is not None:
            criteria.append(MaxTimeCriteria(settings.max_time))
        if settings.stop_strings:
            criteria.append(StopStringCriteria(tokenizer, settings.stop_strings))
        _check_mode(settings, criteria, streamer)

        decoding, results = _begin(self, inputs, settings, options)
        _settle_lengths(settings, decoding.length, self.config)
        processors = processors_for(settings, decoding.length, logits_processor or [])
        kind = "EncoderDecoder" if self.config.is_encoder_decoder else "DecoderOnly"
        if settings.num_beams > 1:
            from transformers.generation._beams import beam_search

            kind = f"Beam{kind}"
            sequences, results = beam_search(decoding, settings, processors)
        else:
            is_watched = bool(logits_processor or criteria or settings.return_dict_in_generate)
            stride = 1 if is_watched or settings.do_sample else _TOKENS_PER_READ
            results |= _decode(decoding, settings, processors, criteria, streamer, stride)
            sequences = decoding.tokens.clone()
            states = "decoder_hidden_states" if self.config.is_encoder_decoder else "hidden_states"
            results[states] = tuple(decoding.hidden_states) or None
            results["cache"] = decoding.cache if settings.use_cache else None
        if not settings.return_dict_in_generate:
            return sequences
        return getattr(outputs, f"Generate{kind}Output")(sequences, **results)

    def compute_transition_scores(
        self,
        sequences: Tensor,
        scores: tuple[Tensor, ...],
        beam_indices: Tensor | None = None,
        normalize_logits: bool = False,
    ) -> Tensor:
        """The score that each new token had when it was chosen, and 0 past a beam's end."""
        table = torch.stack(scores).log_softmax(-1) if normalize_logits else torch.stack(scores)
        if beam_indices is None:
            beam_indices = torch.arange(len(sequences))[:, None].expand(-1, len(scores))
        steps, rows = torch.arange(beam_indices.shape[1]), beam_indices.long()
        return table[steps, rows, sequences[:, -len(steps) :]].masked_fill(rows < 0, 0)


def _check_mode(settings: Any, criteria: list, streamer: Any) -> None:
    if not settings.do_sample and settings.num_return_sequences > settings.num_beams:
        raise ValueError("num_return_sequences needs do_sample=True, or as many beams")
    beyond_beams = {
        "do_sample": settings.do_sample,
        "a streamer": streamer is not None,
        "stopping criteria": criteria,
        "output_logits": settings.output_logits,
        "output_hidden_states": settings.output_hidden_states,
    }
    if settings.num_beams > 1 and (wanted := [name for name, it in beyond_beams.items() if it]):
        raise NotImplementedError(f"beam search does not support {', '.join(wanted)} in Lockstep")


def _begin(model: Any, ids: Any, settings: Any, options: dict) -> tuple[Decoding, dict[str, Any]]:
    """Takes the prompt, once for each sequence or beam. Also gives what an encoder reports."""
    ids = options.pop("input_ids", None) if ids is None else ids
    embeds, mask = options.pop("inputs_embeds", None), options.pop("attention_mask", None)
    cache = options.pop("past_key_values", options.pop("cache", None))
    if ids is None and embeds is None:
        if settings.bos_token_id is None:
            raise ValueError("generate needs input_ids, or a bos_token_id to start from")
        ids = torch.tensor([[settings.bos_token_id]], device=model.device)
    if ids is not None and not (isinstance(ids, Tensor) and ids.ndim == 2):
        raise ValueError(
            "generate takes input_ids of [batch, tokens]: call it as generate(**inputs), with "
            "inputs that the tokenizer made with return_tensors='pt'"
        )
    padding = settings.pad_token_id
    if mask is None and ids is not None and padding not in (None, *settings.eos_token_id):
        mask = (ids != padding).long()

    def copies(tensor: Any) -> Any:
        count = max(settings.num_beams, settings.num_return_sequences)
        return tensor if tensor is None or count == 1 else tensor.repeat_interleave(count, 0)

    keeps_states = bool(settings.output_hidden_states and settings.return_dict_in_generate)
    fixed: dict[str, Any] = {"output_hidden_states": keeps_states}
    reported = {}
    if model.config.is_encoder_decoder:
        read = options.pop("encoder_outputs", None)
        if read is None:
            read = model.get_encoder()(ids, mask, inputs_embeds=embeds, return_dict=True, **fixed)
        fixed |= {"encoder_outputs": (copies(read[0]),), "attention_mask": copies(mask)}
        reported["encoder_hidden_states"] = getattr(read, "hidden_states", None)
        ids, mask = _decoder_prompt(read[0], options.pop("decoder_input_ids", None), settings), None
    elif embeds is not None:
        fixed["inputs_embeds"] = copies(embeds)
        ids = embeds.new_zeros(len(embeds), 0).long() if ids is None else ids
    refuse_unknown("generate", options)
    return Decoding(model, copies(ids).long(), copies(mask), cache, fixed), reported


def _decoder_prompt(states: Tensor, given: Tensor | None, settings: Any) -> Tensor:
    first = settings.decoder_start_token_id
    first = settings.bos_token_id if first is None else first
    if first is None:
        raise ValueError("an encoder-decoder needs a decoder_start_token_id to generate")
    start = torch.full((len(states), 1), first, device=states.device)
    if given is None:
        return start
    return given if (given[:, 0] == first).any() else torch.cat([start, given], 1)


def _settle_lengths(settings: Any, start: int, config: Any) -> None:
    """Makes `min_length` and `max_length` say it all."""
    if settings.min_new_tokens is not None:
        settings.min_length = start + settings.min_new_tokens
    if settings.max_new_tokens is not None:
        settings.max_length = start + settings.max_new_tokens
    elif settings.max_length is None:
        usual = start + _DEFAULT_NEW_TOKENS
        settings.max_length = min(usual, getattr(config, "max_position_embeddings", usual))
    if settings.max_length <= start:
        raise ValueError(
            f"the prompt has {start} tokens, and the text may have {settings.max_length} in all: "
            "set max_new_tokens to 1 or more"
        )


def _decode(
    decoding: Decoding, settings: Any, processors: Any, criteria: Any, streamer: Any, stride: int
) -> dict[str, Any]:
    """Adds the likeliest token to each row, or a drawn one, until all have ended."""
    ends, padding, read = settings.eos_token_id, settings.pad_token_id, decoding.length
    if streamer is not None:
        streamer.put(decoding.tokens.cpu().clone())
    start, has_ended = read, [False] * len(decoding.tokens)
    end_ids, is_padded = torch.tensor(ends, dtype=torch.int64), torch.tensor(has_ended)
    pads = bool(ends) and len(has_ended) > 1
    kept = {name: [] for name in ("scores", "logits") if getattr(settings, f"output_{name}")}
    unread = []
    while not all(has_ended) and decoding.length < settings.max_length:
        logits = decoding.logits()
        scores = processors(decoding.tokens, logits.clone()) if processors else logits
        for name, steps in kept.items():
            steps.append(scores if name == "scores" else logits)
        tokens = (
            scores.softmax(-1).multinomial(1)[:, 0] if settings.do_sample else scores.argmax(-1)
        )
        if pads:
            tokens = tokens.masked_fill(is_padded, padding)
            is_padded = is_padded | (tokens[:, None] == end_ids).any(1)
        # What nothing holds need not be stored.
        del logits, scores
        decoding.append(tokens, is_last=decoding.length + 1 == settings.max_length)
        unread.append(tokens)
        if len(unread) < stride and start + 1 < decoding.length < settings.max_length:
            continue

        for column in torch.stack(unread).tolist():
            if not all(has_ended):
                read += 1
                has_ended = [was or token in ends for was, token in zip(has_ended, column)]
                if streamer is not None:
                    streamer.put(torch.tensor(column))
        unread.clear()
        if criteria:
            verdicts = criteria(decoding.tokens, tuple(kept.get("scores", ())) or None)
            has_ended = [was or now for was, now in zip(has_ended, verdicts.tolist())]
            is_padded = torch.tensor(has_ended)
    decoding.take_back(decoding.length - read)
    if streamer is not None:
        streamer.end()
    return {name: tuple(steps) for name, steps in kept.items()}
