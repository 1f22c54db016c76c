"""Mistral: Llama whose tokens may see only a window of those before them."""

from __future__ import annotations

from torch import nn
from transformers import _heads
from transformers.generation import GenerationMixin
from transformers.models.llama import SHARED_DEFAULTS, LlamaConfig, LlamaModel, LlamaPreTrainedModel


class MistralConfig(LlamaConfig):
    model_type = "mistral"
    _defaults = SHARED_DEFAULTS | {
        "intermediate_size": 14336,
        "max_position_embeddings": 131072,
        "head_dim": None,
    }

    def __init__(self, **settings: object) -> None:
        super().__init__(**{"num_key_value_heads": 8, "sliding_window": 4096, **settings})
        if self.sliding_window is not None:
            self._require("sliding_window")

    def _biases(self) -> tuple[bool, bool, bool]:
        return False, False, False

    def _window(self, layer: int) -> int | None:
        return self.sliding_window


class MistralPreTrainedModel(LlamaPreTrainedModel):
    config_class = MistralConfig

    def _base(self, config: MistralConfig) -> nn.Module:
        return MistralModel(config)


class MistralModel(MistralPreTrainedModel, LlamaModel):
    pass


class MistralForCausalLM(MistralPreTrainedModel, _heads.CausalLM, GenerationMixin):
    pass


class MistralForSequenceClassification(MistralPreTrainedModel, _heads.LastTokenClassification):
    pass


class MistralForTokenClassification(MistralPreTrainedModel, _heads.TokenClassification):
    pass
