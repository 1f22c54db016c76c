"""Qwen 2: Llama with biases for queries, keys and values. Qwen 3 normalises each head instead."""

from __future__ import annotations

from torch import nn
from transformers import _heads
from transformers.generation import GenerationMixin
from transformers.models.llama import SHARED_DEFAULTS, LlamaConfig, LlamaModel, LlamaPreTrainedModel

_FULL, _SLIDING = "full_attention", "sliding_attention"


class Qwen2Config(LlamaConfig):
    model_type = "qwen2"
    _defaults = SHARED_DEFAULTS | {
        "vocab_size": 151936,
        "intermediate_size": 22016,
        "max_position_embeddings": 32768,
        "bos_token_id": None,
        "eos_token_id": None,
        "use_sliding_window": False,
        "max_window_layers": 28,
        "layer_types": None,
    }

    def __init__(self, **settings: object) -> None:
        super().__init__(**{"num_key_value_heads": 32, "sliding_window": 4096, **settings})
        own, count = self.__dict__, self.num_hidden_layers
        if not self.use_sliding_window:
            self.sliding_window = None
        elif self.sliding_window is not None:
            self._require("sliding_window")
        full = min(self.max_window_layers, count) if self.sliding_window else count
        own["layer_types"] = own["layer_types"] or [_FULL] * full + [_SLIDING] * (count - full)
        kinds = self.layer_types if isinstance(self.layer_types, list) else []
        if len(kinds) < count or any(kind not in (_FULL, _SLIDING) for kind in kinds):
            raise ValueError(f"layer_types must have {_FULL} or {_SLIDING} for each layer")

    def _biases(self) -> tuple[bool, bool, bool]:
        return True, False, False

    def _window(self, layer: int) -> int | None:
        return self.sliding_window if self.layer_types[layer] == _SLIDING else None


class Qwen3Config(Qwen2Config):
    model_type = "qwen3"
    _defaults = Qwen2Config._defaults | {"head_dim": 128, "attention_bias": False}
    _has_head_norms = True

    def _biases(self) -> tuple[bool, bool, bool]:
        return self.attention_bias, self.attention_bias, False


class Qwen2PreTrainedModel(LlamaPreTrainedModel):
    config_class = Qwen2Config

    def _base(self, config: Qwen2Config) -> nn.Module:
        return Qwen2Model(config)


class Qwen2Model(Qwen2PreTrainedModel, LlamaModel):
    pass


class Qwen2ForCausalLM(Qwen2PreTrainedModel, _heads.CausalLM, GenerationMixin):
    pass


class Qwen2ForSequenceClassification(Qwen2PreTrainedModel, _heads.LastTokenClassification):
    pass


class Qwen2ForTokenClassification(Qwen2PreTrainedModel, _heads.TokenClassification):
    pass


class Qwen3PreTrainedModel(LlamaPreTrainedModel):
    config_class = Qwen3Config

    def _base(self, config: Qwen3Config) -> nn.Module:
        return Qwen3Model(config)


class Qwen3Model(Qwen3PreTrainedModel, LlamaModel):
    pass


class Qwen3ForCausalLM(Qwen3PreTrainedModel, _heads.CausalLM, GenerationMixin):
    pass


class Qwen3ForSequenceClassification(Qwen3PreTrainedModel, _heads.LastTokenClassification):
    pass


class Qwen3ForTokenClassification(Qwen3PreTrainedModel, _heads.TokenClassification):
    pass
