"""Llama, and the families that differ from it in a few settings: Mistral, Qwen 2 and Qwen 3."""

from __future__ import annotations

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn
from transformers import _heads
from transformers._layers import (
    Attended,
    embedded,
    get_activation,
    join_heads,
    split_heads,
    through,
)
from transformers._rotary import RotaryEmbedding
from transformers.cache_utils import CausalSpan, DynamicCache
from transformers.configuration_utils import MAX_LAYERS, PreTrainedConfig
from transformers.generation import GenerationMixin
from transformers.modeling_outputs import BaseModelOutputWithPast
from transformers.modeling_utils import PreTrainedModel, model_forward

SHARED_DEFAULTS = {
    "vocab_size": 32000,
    "hidden_size": 4096,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": None,
    "hidden_act": "silu",
    "initializer_range": 0.02,
    "rms_norm_eps": 1e-6,
    "use_cache": True,
    "pad_token_id": None,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "tie_word_embeddings": False,
    "rope_parameters": None,
    "attention_dropout": 0.0,
}


class LlamaConfig(PreTrainedConfig):
    model_type = "llama"
    _defaults = SHARED_DEFAULTS | {
        "intermediate_size": 11008,
        "max_position_embeddings": 2048,
        "head_dim": None,
        "attention_bias": False,
        "mlp_bias": False,
        "pretraining_tp": 1,
    }
    # Whether each head's query and key are normalised.
    _has_head_norms = False

    def _complete(self) -> None:
        self._require("num_hidden_layers", 0, MAX_LAYERS)
        self._require("num_attention_heads")
        own = self.__dict__
        own["num_key_value_heads"] = own["num_key_value_heads"] or self.num_attention_heads
        own["head_dim"] = own.get("head_dim") or self.hidden_size // self.num_attention_heads
        self._require("head_dim", 2, 1 << 16)
        self._require_multiple("num_attention_heads", "num_key_value_heads")
        # Before version 5 these were two settings.
        rope = own.pop("rope_scaling", None) or own["rope_parameters"] or {}
        if not isinstance(rope, dict):
            raise ValueError(f"rope_parameters must be a dict, not {rope!r}")
        usual = {"rope_theta": own.pop("rope_theta", 1e4), "rope_type": rope.get("type", "default")}
        self.rope_parameters = usual | rope
        if rope.get("partial_rotary_factor", own.get("partial_rotary_factor")) not in (None, 1):
            raise NotImplementedError("partial_rotary_factor is not supported in Lockstep")

    def _biases(self) -> tuple[bool, bool, bool]:
        """Whether attention's inputs, its output and the MLP have them."""
        return self.attention_bias, self.attention_bias, self.mlp_bias

    def _window(self, layer: int) -> int | None:
        """How many tokens a layer sees, if not all."""
        return None


class LlamaAttention(nn.Module):
    def __init__(self, config: LlamaConfig, layer_idx: int) -> None:
        super().__init__()
        self.layer_idx, self.head_dim = layer_idx, config.head_dim
        self.window, self.attention_dropout = config._window(layer_idx), config.attention_dropout
        width, (bias, output_bias, _) = config.hidden_size, config._biases()
        queries = config.num_attention_heads * config.head_dim
        keys = config.num_key_value_heads * config.head_dim
        self.q_proj = nn.Linear(width, queries, bias)
        self.k_proj = nn.Linear(width, keys, bias)
        self.v_proj = nn.Linear(width, keys, bias)
        self.o_proj = nn.Linear(queries, width, output_bias)
        self.has_head_norms = config._has_head_norms
        if self.has_head_norms:
            self.q_norm = nn.RMSNorm(config.head_dim, config.rms_norm_eps)
            self.k_norm = nn.RMSNorm(config.head_dim, config.rms_norm_eps)

    def forward(self, x: Tensor, span: CausalSpan, cos: Tensor, sin: Tensor) -> Attended:
        width = self.head_dim
        q = split_heads(self.q_proj(x), width)
        k = split_heads(self.k_proj(x), width)
        v = split_heads(self.v_proj(x), width)
        if self.has_head_norms:
            q, k = self.q_norm(q), self.k_norm(k)
        q = q * cos + q.roll(width // 2, -1) * sin
        k = k * cos + k.roll(width // 2, -1) * sin
        k, v = span.remember(k, v)
        mask, is_causal = span.mask(self.window)
        dropout = self.attention_dropout if self.training else 0.0
        seen = F.scaled_dot_product_attention(q, k, v, mask, dropout, is_causal, enable_gqa=True)
        return self.o_proj(join_heads(seen)), None


class LlamaMLP(nn.Module):
    def __init__(self, config: LlamaConfig) -> None:
        super().__init__()
        width, inner, bias = config.hidden_size, config.intermediate_size, config._biases()[2]
        self.gate_proj = nn.Linear(width, inner, bias)
        self.up_proj = nn.Linear(width, inner, bias)
        self.down_proj = nn.Linear(inner, width, bias)
        self.act_fn = get_activation(config.hidden_act)

    def forward(self, x: Tensor) -> Tensor:
        return self.down_proj(self.act_fn(self.gate_proj(x)) * self.up_proj(x))


class LlamaDecoderLayer(nn.Module):
    def __init__(self, config: LlamaConfig, layer_idx: int) -> None:
        super().__init__()
        self.self_attn = LlamaAttention(config, layer_idx)
        self.mlp = LlamaMLP(config)
        self.input_layernorm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.post_attention_layernorm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)

    def forward(self, x: Tensor, span: CausalSpan, cos: Tensor, sin: Tensor) -> Tensor:
        x = x + self.self_attn(self.input_layernorm(x), span, cos, sin)[0]
        return x + self.mlp(self.post_attention_layernorm(x))


class LlamaPreTrainedModel(PreTrainedModel):
    config_class: Any = LlamaConfig
    base_model_prefix = "model"
    _input_embeddings = "embed_tokens"
    _classifier = "score"

    def _base(self, config: LlamaConfig) -> nn.Module:
        return LlamaModel(config)


class LlamaModel(LlamaPreTrainedModel):
    def __init__(self, config: LlamaConfig) -> None:
        super().__init__(config)
        padding = config._padding_row()
        self.embed_tokens = nn.Embedding(config.vocab_size, config.hidden_size, padding)
        numbers = range(config.num_hidden_layers)
        self.layers = nn.ModuleList([LlamaDecoderLayer(config, number) for number in numbers])
        self.norm = nn.RMSNorm(config.hidden_size, config.rms_norm_eps)
        self.rotary_emb = RotaryEmbedding(config)
        self.post_init()

    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        cache: DynamicCache | None = None,
        inputs_embeds: Tensor | None = None,
        *,
        use_cache: bool | None = None,
        token_type_ids: Tensor | None = None,
        output_hidden_states: bool = False,
    ) -> Any:
        x = embedded(self.embed_tokens, input_ids, inputs_embeds)
        if cache is None and (self.config.use_cache if use_cache is None else use_cache):
            cache = DynamicCache()
        span = CausalSpan(x, attention_mask, cache, position_ids)
        turns = self.rotary_emb(x, span.places[None] if position_ids is None else position_ids)
        x, states = through(self.layers, x, (span, *turns), output_hidden_states, self.norm)
        return BaseModelOutputWithPast(x, cache, states)


class LlamaForCausalLM(LlamaPreTrainedModel, _heads.CausalLM, GenerationMixin):
    pass


class LlamaForSequenceClassification(LlamaPreTrainedModel, _heads.LastTokenClassification):
    pass


class LlamaForTokenClassification(LlamaPreTrainedModel, _heads.TokenClassification):
    pass
