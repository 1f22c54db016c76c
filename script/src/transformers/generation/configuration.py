"""`GenerationConfig`: how `generate` chooses tokens, and when it stops."""

from __future__ import annotations

import copy
from typing import Any

import transformers
from transformers._repository import Repository, json_text, write_text

FILE = "generation_config.json"

# A setting that is None in a config has the value here.
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(
        """max_length max_new_tokens min_new_tokens max_time stop_strings min_p bad_words_ids
        forced_bos_token_id forced_eos_token_id suppress_tokens begin_suppress_tokens pad_token_id
        bos_token_id eos_token_id decoder_start_token_id""".split()
    ),
    **dict.fromkeys(
        """do_sample early_stopping renormalize_logits output_scores output_logits
        output_hidden_states return_dict_in_generate""".split(),
        False,
    ),
    **dict.fromkeys("temperature top_p typical_p repetition_penalty length_penalty".split(), 1.0),
    "min_length": 0,
    "no_repeat_ngram_size": 0,
    "num_beams": 1,
    "num_return_sequences": 1,
    "top_k": 50,
    "use_cache": True,
    # These choose among kernels, and cannot change a result.
    **dict.fromkeys("cache_implementation compile_config disable_compile".split()),
}
# What the real library can do and this one cannot, each with the value that turns it off.
_LACKING: dict[str, Any] = {
    **dict.fromkeys(
        """cache_config constraints diversity_penalty dola_layers encoder_no_repeat_ngram_size
        epsilon_cutoff eta_cutoff exponential_decay_length_penalty force_words_ids output_attentions
        penalty_alpha prompt_lookup_num_tokens remove_invalid_values sequence_bias token_healing
        top_h use_mtp watermarking_config""".split(),
        0,
    ),
    **dict.fromkeys("encoder_repetition_penalty guidance_scale num_beam_groups".split(), 1),
}
SETTINGS = {*_DEFAULTS, *_LACKING}


class GenerationConfig:
    def __init__(self, **settings: Any) -> None:
        self.__dict__.update(dict.fromkeys(SETTINGS))
        self.__dict__.update(settings)

    @classmethod
    def from_pretrained(cls, pretrained_model_name: Any, **options: Any) -> GenerationConfig:
        return cls(**Repository(pretrained_model_name, options).settings(FILE) | options)

    @classmethod
    def from_model_config(cls, model_config: Any) -> GenerationConfig:
        return cls(**{name: it for name, it in vars(model_config).items() if name in SETTINGS})

    def update(self, **settings: Any) -> dict[str, Any]:
        """Returns those that are not settings."""
        own = self.__dict__
        own.update({name: value for name, value in settings.items() if name in own})
        return {name: value for name, value in settings.items() if name not in own}

    def to_dict(self) -> dict[str, Any]:
        return copy.deepcopy(self.__dict__) | {"transformers_version": transformers.__version__}

    def to_diff_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self.to_dict().items() if value is not None}

    def save_pretrained(self, save_directory: Any) -> None:
        write_text(save_directory, FILE, json_text(self.to_diff_dict()))

    def __repr__(self) -> str:
        shown = self.to_diff_dict()
        for name in ("transformers_version", "_from_model_config"):
            shown.pop(name, None)
        return f"GenerationConfig {json_text(shown)}"


def resolved(configs: list[GenerationConfig | None], options: dict[str, Any]) -> GenerationConfig:
    """Every setting: from `options`, which lose it, or else the first config that has it."""
    settings = dict(_DEFAULTS)
    for config in filter(None, reversed(configs)):
        settings.update({name: it for name, it in vars(config).items() if it is not None})
    settings.update({name: options.pop(name) for name in SETTINGS & set(options)})
    for name in ("num_beams", "num_return_sequences"):
        settings[name] = 1 if settings[name] is None else settings[name]
        if type(settings[name]) is not int or settings[name] < 1:
            raise ValueError(f"{name} must be a positive integer, not {settings[name]!r}")
    lacking = [
        name for name, off in _LACKING.items() if settings.get(name) and settings[name] != off
    ]
    if settings["cache_implementation"] == "quantized":
        lacking.append("a quantized cache")
    if lacking:
        raise NotImplementedError(f"generate does not support {', '.join(lacking)} in Lockstep")
    return GenerationConfig(**settings)


def as_list(ids: Any) -> list[int]:
    """A setting that is None, one token or several."""
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    return [] if ids is None else list(ids) if isinstance(ids, (list, tuple)) else [ids]
