"""T5, with the gated variant that T5 1.1 and FLAN-T5 are."""

from __future__ import annotations

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import modeling_outputs as outputs
from transformers._heads import token_loss
from transformers._layers import (
    Attended,
    embedded,
    get_activation,
    group,
    join_heads,
    split_heads,
    through,
)
from transformers.cache_utils import (
    CacheLayer,
    CausalSpan,
    DynamicCache,
    EncoderDecoderCache,
    padding_mask,
)
from transformers.configuration_utils import MAX_LAYERS, PreTrainedConfig
from transformers.generation import GenerationMixin
from transformers.modeling_utils import PreTrainedModel, model_forward


class T5Config(PreTrainedConfig):
    model_type = "t5"
    attribute_map = {
        "hidden_size": "d_model",
        "num_attention_heads": "num_heads",
        "num_hidden_layers": "num_layers",
        "head_dim": "d_kv",
    }
    _defaults = {
        "vocab_size": 32128,
        "d_model": 512,
        "d_kv": 64,
        "d_ff": 2048,
        "num_layers": 6,
        "num_decoder_layers": None,
        "num_heads": 8,
        "relative_attention_num_buckets": 32,
        "relative_attention_max_distance": 128,
        "dropout_rate": 0.1,
        "layer_norm_epsilon": 1e-6,
        "initializer_factor": 1.0,
        "feed_forward_proj": "relu",
        "is_encoder_decoder": True,
        "use_cache": True,
        "pad_token_id": 0,
        "eos_token_id": 1,
        "tie_word_embeddings": True,
    }

    def _complete(self) -> None:
        own, activation = self.__dict__, self.feed_forward_proj.removeprefix("gated-")
        own["num_decoder_layers"] = own["num_decoder_layers"] or self.num_layers
        for name in ("num_layers", "num_decoder_layers"):
            self._require(name, 1, MAX_LAYERS)
        self._require("relative_attention_num_buckets", 4)
        exact = self.relative_attention_num_buckets // 2
        self._require("relative_attention_max_distance", exact + 1, 1 << 16)
        self.is_gated_act = activation != self.feed_forward_proj
        self.dense_act_fn = "gelu_new" if self.feed_forward_proj == "gated-gelu" else activation
        # The head is tied to the table unless a checkpoint has both.
        own.setdefault("scale_decoder_outputs", own["tie_word_embeddings"])
        self.tie_word_embeddings = True


class T5LayerNorm(nn.RMSNorm):
    def forward(self, x: Tensor) -> Tensor:
        scaled = F.rms_norm(x, self.normalized_shape, None, self.eps)
        return scaled.to(self.weight.dtype) * self.weight


def _linear(inputs: int, outputs: int, fan: int) -> nn.Linear:
    """Its first weights have a variance of one over `fan`."""
    layer = nn.Linear(inputs, outputs, bias=False)
    layer._fan = fan
    return layer


class T5Attention(nn.Module):
    def __init__(self, config: T5Config, has_position_bias: bool) -> None:
        super().__init__()
        width, inner = config.d_model, config.num_heads * config.d_kv
        self.head_dim, self.dropout = config.d_kv, config.dropout_rate
        self.q = _linear(width, inner, width * config.d_kv)
        self.k, self.v = _linear(width, inner, width), _linear(width, inner, width)
        self.o = _linear(inner, width, inner)
        if has_position_bias:
            buckets = config.relative_attention_num_buckets
            self.relative_attention_bias = nn.Embedding(buckets, config.num_heads)
            self.relative_attention_bias._fan = width

    def keys_and_values(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return split_heads(self.k(x), self.head_dim), split_heads(self.v(x), self.head_dim)

    def forward(self, x: Tensor, k: Tensor, v: Tensor, mask: Any, is_causal: bool) -> Attended:
        q, dropout = split_heads(self.q(x), self.head_dim), self.dropout * self.training
        seen = F.scaled_dot_product_attention(q, k, v, mask, dropout, is_causal, scale=1.0)
        return self.o(join_heads(seen)), None


class T5Dense(nn.Module):
    def __init__(self, config: T5Config) -> None:
        super().__init__()
        self.is_gated, self.act = config.is_gated_act, get_activation(config.dense_act_fn)
        for name in ("wi_0", "wi_1") if self.is_gated else ("wi",):
            self.add_module(name, _linear(config.d_model, config.d_ff, config.d_model))
        self.wo = _linear(config.d_ff, config.d_model, config.d_ff)
        if self.wo.weight.dtype == torch.float16:  # Its results would overflow.
            self.wo.float()
        self.dropout = nn.Dropout(config.dropout_rate)

    def forward(self, x: Tensor) -> Tensor:
        x = self.act(self.wi_0(x)) * self.wi_1(x) if self.is_gated else self.act(self.wi(x))
        return self.wo(self.dropout(x).to(self.wo.weight.dtype))


class T5Block(nn.Module):
    def __init__(self, config: T5Config, number: int, is_decoder: bool) -> None:
        super().__init__()
        self.number, self.dropout = number, nn.Dropout(config.dropout_rate)
        parts = {"SelfAttention": T5Attention(config, number == 0)}
        if is_decoder:
            parts["EncDecAttention"] = T5Attention(config, False)
        parts["DenseReluDense"] = T5Dense(config)
        norm = config.d_model, config.layer_norm_epsilon
        self.layer = nn.ModuleList(
            [group(**{name: part}, layer_norm=T5LayerNorm(*norm)) for name, part in parts.items()]
        )

    def forward(self, x: Tensor, mask: tuple, span: Any = None, source: Any = None) -> tuple:
        """A decoder's `source` has the encoder's states, their mask, and their keys and values."""
        own, *cross, dense = self.layer
        normal = own.layer_norm(x)
        k, v = own.SelfAttention.keys_and_values(normal)
        if span is not None:
            k, v = span.remember(k, v)
        x = x + self.dropout(own.SelfAttention(normal, k, v, *mask)[0])
        if cross:
            attention, (states, padding, known) = cross[0].EncDecAttention, source
            if self.number == len(known):
                known.append(CacheLayer(*attention.keys_and_values(states)))
            k, v = known[self.number].all_keys, known[self.number].all_values
            x = x + self.dropout(attention(cross[0].layer_norm(x), k, v, padding, False)[0])
        return (x + self.dropout(dense.DenseReluDense(dense.layer_norm(x))),)


def _buckets(config: T5Config, is_decoder: bool) -> list[int]:
    """One for each distance by which a key lies before its query, from the least to the greatest.

    Half of a direction's buckets hold one distance each, and the rest widen exponentially.
    """
    count = config.relative_attention_num_buckets // (1 if is_decoder else 2)
    exact, farthest = count // 2, config.relative_attention_max_distance

    def bucket(distance: int) -> int:
        if distance < exact:
            return distance
        share = math.log(distance / exact, farthest / exact)
        return min(exact + int(share * (count - exact) + 1e-9), count - 1)

    before = [bucket(distance) for distance in range(farthest + 1)]
    return [0 if is_decoder else count + it for it in before[:0:-1]] + before


class T5PreTrainedModel(PreTrainedModel):
    config_class = T5Config
    base_model_prefix = "transformer"

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        for child in module.children():
            if fan := getattr(child, "_fan", None):
                nn.init.normal_(child.weight, std=self.config.initializer_factor * fan**-0.5)


class T5Stack(T5PreTrainedModel):
    _input_embeddings = "embed_tokens"

    def __init__(self, config: T5Config, is_decoder: bool) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.d_model)
        numbers = range(config.num_decoder_layers if is_decoder else config.num_layers)
        self.block = nn.ModuleList([T5Block(config, number, is_decoder) for number in numbers])
        self.final_layer_norm = T5LayerNorm(config.d_model, config.layer_norm_epsilon)
        self.dropout = nn.Dropout(config.dropout_rate)
        self._buckets = torch.tensor(_buckets(config, is_decoder))
        self.post_init()

    def _biased(self, mask: Tensor | None, distances: Tensor) -> Tensor:
        """The first layer's bias for each distance serves all the layers."""
        farthest = self.config.relative_attention_max_distance
        buckets = self._buckets[distances.clamp(-farthest, farthest) + farthest]
        bias = self.block[0].layer[0].SelfAttention.relative_attention_bias(buckets)
        return bias.permute(2, 0, 1) if mask is None else bias.permute(2, 0, 1) + mask

    def _finish(self, x: Tensor) -> Tensor:
        return self.dropout(self.final_layer_norm(x))


class T5Encoder(T5Stack):
    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        *,
        inputs_embeds: Tensor | None = None,
        output_hidden_states: bool = False,
    ) -> Any:
        x = self.dropout(embedded(self.embed_tokens, input_ids, inputs_embeds))
        places = torch.arange(x.shape[1], device=x.device)
        mask = self._biased(padding_mask(attention_mask), places[:, None] - places), False
        x, states = through(self.block, x, (mask,), output_hidden_states, self._finish)
        return outputs.BaseModelOutputWithPastAndCrossAttentions(x, None, states)


class T5Decoder(T5Stack):
    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        encoder_hidden_states: Tensor | None = None,
        encoder_attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        *,
        cache: EncoderDecoderCache | None = None,
        use_cache: bool | None = None,
        output_hidden_states: bool = False,
    ) -> Any:
        x = self.dropout(embedded(self.embed_tokens, input_ids, inputs_embeds))
        if cache is None and (self.config.use_cache if use_cache is None else use_cache):
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        span = CausalSpan(x, attention_mask, None if cache is None else cache.self_attention_cache)
        mask, is_causal = span.mask()
        known = [] if cache is None else cache.cross_attention_cache.layers
        source = encoder_hidden_states, padding_mask(encoder_attention_mask), known
        context = (self._biased(mask, span.distances()), is_causal), span, source
        x, states = through(self.block, x, context, output_hidden_states, self._finish)
        return outputs.BaseModelOutputWithPastAndCrossAttentions(x, cache, states)


class _T5WithTable(T5PreTrainedModel):
    """Stacks that share a table of tokens."""

    _input_embeddings = "shared"
    _stacks: dict[str, type] = {}

    def __init__(self, config: T5Config) -> None:
        super().__init__(config)
        self.shared = nn.Embedding(config.vocab_size, config.d_model)
        self.shared._fan = 1
        for name, stack in self._stacks.items():
            self.add_module(name, stack(config, stack is T5Decoder))
        if self._output_embeddings:
            self.lm_head = nn.Linear(config.d_model, config.vocab_size, bias=False)
        self.post_init()

    def _ties(self) -> dict[str, str]:
        twins = [f"{name}.embed_tokens" for name in self._stacks] + [self._output_embeddings]
        return {f"{twin}.weight": "shared.weight" for twin in twins if twin}

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.shared = value
        for name in self._stacks:
            getattr(self, name).embed_tokens = value

    def get_encoder(self) -> nn.Module:
        return self.encoder


class T5EncoderModel(_T5WithTable):
    _stacks = {"encoder": T5Encoder}

    def forward(self, *inputs: Any, **options: Any) -> Any:
        return self.encoder(*inputs, **options)


class T5Model(_T5WithTable):
    _stacks = {"encoder": T5Encoder, "decoder": T5Decoder}

    def get_decoder(self) -> nn.Module:
        return self.decoder

    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        decoder_attention_mask: Tensor | None = None,
        encoder_outputs: Any = None,
        cache: EncoderDecoderCache | None = None,
        inputs_embeds: Tensor | None = None,
        decoder_inputs_embeds: Tensor | None = None,
        *,
        use_cache: bool | None = None,
        output_hidden_states: bool = False,
    ) -> Any:
        if decoder_input_ids is None and decoder_inputs_embeds is None:
            raise ValueError("T5's decoder needs decoder_input_ids. T5EncoderModel has no decoder")
        wanted = {"output_hidden_states": output_hidden_states, "return_dict": True}
        read = encoder_outputs
        if read is None:
            read = self.encoder(input_ids, attention_mask, inputs_embeds=inputs_embeds, **wanted)
        given = decoder_input_ids, decoder_attention_mask, read[0], attention_mask
        written = self.decoder(
            *given, decoder_inputs_embeds, cache=cache, use_cache=use_cache, **wanted
        )
        return outputs.Seq2SeqModelOutput(
            written.last_hidden_state,
            written.cache,
            written.hidden_states,
            encoder_last_hidden_state=read[0],
            encoder_hidden_states=getattr(read, "hidden_states", None),
        )


class T5ForConditionalGeneration(T5Model, GenerationMixin):
    _output_embeddings = "lm_head"

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        start = getattr(self.config, "decoder_start_token_id", None)
        if start is None:
            raise ValueError("labels need config.decoder_start_token_id, which is usually 0")
        shifted = F.pad(labels[:, :-1], (1, 0), value=start)
        return shifted.masked_fill(shifted == -100, self.config.pad_token_id)

    _shift_right = prepare_decoder_input_ids_from_labels

    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        *more: Any,
        labels: Tensor | None = None,
        **options: Any,
    ) -> Any:
        is_taught = decoder_input_ids is None and options.get("decoder_inputs_embeds") is None
        if is_taught and labels is not None:
            decoder_input_ids = self._shift_right(labels)
        inputs = input_ids, attention_mask, decoder_input_ids, *more
        base = dict(super().forward(*inputs, return_dict=True, **options))
        x = base.pop("last_hidden_state")
        logits = self.lm_head(x * x.shape[-1] ** -0.5 if self.config.scale_decoder_outputs else x)
        return outputs.Seq2SeqLMOutput(token_loss(logits, labels), logits, **base)
