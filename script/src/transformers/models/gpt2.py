"""GPT-2."""

from __future__ import annotations

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import _heads, _loading
from transformers import modeling_outputs as outputs
from transformers._layers import (
    Attended,
    check_length,
    embedded,
    get_activation,
    join_heads,
    through,
)
from transformers.cache_utils import CausalSpan, DynamicCache
from transformers.configuration_utils import MAX_LAYERS, PreTrainedConfig
from transformers.generation import GenerationMixin
from transformers.modeling_utils import PreTrainedModel, model_forward


class GPT2Config(PreTrainedConfig):
    model_type = "gpt2"
    attribute_map = {
        "hidden_size": "n_embd",
        "max_position_embeddings": "n_positions",
        "num_attention_heads": "n_head",
        "num_hidden_layers": "n_layer",
    }
    _defaults = {
        "vocab_size": 50257,
        "n_positions": 1024,
        "n_embd": 768,
        "n_layer": 12,
        "n_head": 12,
        "n_inner": None,
        "activation_function": "gelu_new",
        "resid_pdrop": 0.1,
        "embd_pdrop": 0.1,
        "attn_pdrop": 0.1,
        "layer_norm_epsilon": 1e-5,
        "initializer_range": 0.02,
        "scale_attn_weights": True,
        "scale_attn_by_inverse_layer_idx": False,
        "use_cache": True,
        "bos_token_id": 50256,
        "eos_token_id": 50256,
        "pad_token_id": None,
        "add_cross_attention": False,
        "tie_word_embeddings": True,
    }

    def _complete(self) -> None:
        self._require("n_layer", 0, MAX_LAYERS)
        self._require_multiple("n_embd", "n_head")
        if self.n_inner is not None:
            self._require("n_inner")


class Conv1D(nn.Module):
    """A linear layer whose weight has a row for each input."""

    def __init__(self, nf: int, nx: int) -> None:
        super().__init__()
        self.nf, self.nx = nf, nx
        self.weight = nn.Parameter(torch.empty(nx, nf))
        self.bias = nn.Parameter(torch.zeros(nf))
        if _loading.draws_weights:
            nn.init.normal_(self.weight, std=0.02)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight.t(), self.bias)

    def extra_repr(self) -> str:
        return f"nf={self.nf}, nx={self.nx}"


class GPT2Attention(nn.Module):
    def __init__(self, config: GPT2Config, layer_idx: int) -> None:
        super().__init__()
        self.layer_idx, self.num_heads = layer_idx, config.n_head
        self.scale = math.sqrt(config.n_head / config.n_embd) if config.scale_attn_weights else 1.0
        if config.scale_attn_by_inverse_layer_idx:
            self.scale /= layer_idx + 1
        self.c_attn = Conv1D(3 * config.n_embd, config.n_embd)
        self.c_proj = Conv1D(config.n_embd, config.n_embd)
        self.attn_dropout = nn.Dropout(config.attn_pdrop)
        self.resid_dropout = nn.Dropout(config.resid_pdrop)

    def forward(self, x: Tensor, span: CausalSpan) -> Attended:
        heads = self.c_attn(x).unflatten(2, (3, self.num_heads, -1))
        q, k, v = heads.permute(2, 0, 3, 1, 4).unbind()
        k, v = span.remember(k, v)
        mask, is_causal = span.mask()
        dropout = self.attn_dropout.p if self.training else 0.0
        seen = F.scaled_dot_product_attention(q, k, v, mask, dropout, is_causal, scale=self.scale)
        return self.resid_dropout(self.c_proj(join_heads(seen))), None


class GPT2MLP(nn.Module):
    def __init__(self, config: GPT2Config) -> None:
        super().__init__()
        inner = config.n_inner or 4 * config.n_embd
        self.c_fc = Conv1D(inner, config.n_embd)
        self.c_proj = Conv1D(config.n_embd, inner)
        self.act = get_activation(config.activation_function)
        self.dropout = nn.Dropout(config.resid_pdrop)

    def forward(self, x: Tensor) -> Tensor:
        return self.dropout(self.c_proj(self.act(self.c_fc(x))))


class GPT2Block(nn.Module):
    def __init__(self, config: GPT2Config, layer_idx: int) -> None:
        super().__init__()
        self.ln_1 = nn.LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.attn = GPT2Attention(config, layer_idx)
        self.ln_2 = nn.LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.mlp = GPT2MLP(config)

    def forward(self, x: Tensor, span: CausalSpan) -> Tensor:
        x = x + self.attn(self.ln_1(x), span)[0]
        return x + self.mlp(self.ln_2(x))


class GPT2PreTrainedModel(PreTrainedModel):
    config_class = GPT2Config
    base_model_prefix = "transformer"
    _input_embeddings = "wte"

    def _base(self, config: GPT2Config) -> nn.Module:
        return GPT2Model(config)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        deviation = self.config.initializer_range
        if isinstance(module, Conv1D):
            nn.init.normal_(module.weight, std=deviation)
        elif isinstance(module, (GPT2Attention, GPT2MLP)):
            # What is added to the residual stream shrinks with the number of such terms.
            nn.init.normal_(
                module.c_proj.weight, std=deviation / math.sqrt(2 * self.config.n_layer)
            )


class GPT2Model(GPT2PreTrainedModel):
    def __init__(self, config: GPT2Config) -> None:
        super().__init__(config)
        config._refuse_unless(add_cross_attention=False)
        self.wte = nn.Embedding(config.vocab_size, config.n_embd)
        self.wpe = nn.Embedding(config.n_positions, config.n_embd)
        self.drop = nn.Dropout(config.embd_pdrop)
        self.h = nn.ModuleList([GPT2Block(config, number) for number in range(config.n_layer)])
        self.ln_f = nn.LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.post_init()

    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        cache: DynamicCache | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        *,
        use_cache: bool | None = None,
        output_hidden_states: bool = False,
    ) -> Any:
        x = embedded(self.wte, input_ids, inputs_embeds)
        if cache is None and (self.config.use_cache if use_cache is None else use_cache):
            cache = DynamicCache()
        span = CausalSpan(x, attention_mask, cache, position_ids)
        if position_ids is None:
            check_length(span.end, self.config.n_positions)
        x = x + self.wpe(span.places if position_ids is None else position_ids)
        if token_type_ids is not None:
            x = x + self.wte(token_type_ids)
        x, states = through(self.h, self.drop(x), (span,), output_hidden_states, self.ln_f)
        return outputs.BaseModelOutputWithPastAndCrossAttentions(x, cache, states)


class GPT2LMHeadModel(GPT2PreTrainedModel, _heads.CausalLM, GenerationMixin):
    _output = outputs.CausalLMOutputWithCrossAttentions


class GPT2ForSequenceClassification(GPT2PreTrainedModel, _heads.LastTokenClassification):
    pass


class GPT2ForTokenClassification(GPT2PreTrainedModel, _heads.TokenClassification):
    pass


class GPT2ForQuestionAnswering(GPT2PreTrainedModel, _heads.QuestionAnswering):
    pass
