"""BERT."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from transformers import _heads
from transformers._layers import (
    Attended,
    Encoder,
    attend,
    check_length,
    embedded,
    get_activation,
    group,
)
from transformers.cache_utils import padding_mask
from transformers.configuration_utils import MAX_LAYERS, PreTrainedConfig
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions
from transformers.modeling_utils import PreTrainedModel, model_forward


class BertConfig(PreTrainedConfig):
    model_type = "bert"
    _defaults = {
        "vocab_size": 30522,
        "hidden_size": 768,
        "num_hidden_layers": 12,
        "num_attention_heads": 12,
        "intermediate_size": 3072,
        "hidden_act": "gelu",
        "hidden_dropout_prob": 0.1,
        "attention_probs_dropout_prob": 0.1,
        "max_position_embeddings": 512,
        "type_vocab_size": 2,
        "initializer_range": 0.02,
        "layer_norm_eps": 1e-12,
        "pad_token_id": 0,
        "bos_token_id": None,
        "eos_token_id": None,
        "use_cache": True,
        "classifier_dropout": None,
        "is_decoder": False,
        "add_cross_attention": False,
        "tie_word_embeddings": True,
    }

    def _complete(self) -> None:
        self._require("num_hidden_layers", 0, MAX_LAYERS)
        self._require_multiple("hidden_size", "num_attention_heads")


class BertEmbeddings(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.word_embeddings = nn.Embedding(config.vocab_size, width, config._padding_row())
        self._add_layers(config)

    def _add_layers(self, config: BertConfig) -> None:
        self.position_embeddings = nn.Embedding(config.max_position_embeddings, config.hidden_size)
        self._add_types_and_norm(config)

    def _add_types_and_norm(self, config: BertConfig) -> None:
        self.token_type_embeddings = nn.Embedding(config.type_vocab_size, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def _positions(self, x: Tensor, input_ids: Tensor | None) -> Tensor:
        check_length(x.shape[1], self.position_embeddings.num_embeddings)
        return torch.arange(x.shape[1], device=x.device)

    def forward(
        self,
        input_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
    ) -> Tensor:
        x = embedded(self.word_embeddings, input_ids, inputs_embeds)
        if token_type_ids is None:
            token_type_ids = torch.zeros(1, dtype=torch.int64, device=x.device)
        if position_ids is None:
            position_ids = self._positions(x, input_ids)
        x = x + self.token_type_embeddings(token_type_ids) + self.position_embeddings(position_ids)
        return self.dropout(self.LayerNorm(x))


class BertOutput(nn.Module):
    """Adds a sublayer's result to its input."""

    def __init__(self, config: BertConfig, inputs: int) -> None:
        super().__init__()
        self.dense = nn.Linear(inputs, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.dropout = nn.Dropout(config.hidden_dropout_prob)

    def forward(self, result: Tensor, x: Tensor) -> Tensor:
        return self.LayerNorm(self.dropout(self.dense(result)) + x)


class BertSelfAttention(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.attention_head_size = width // config.num_attention_heads
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.dropout = nn.Dropout(config.attention_probs_dropout_prob)

    def forward(self, x: Tensor, mask: Tensor | None) -> Attended:
        qkv = self.query(x), self.key(x), self.value(x)
        return attend(qkv, self.attention_head_size, mask, self.dropout.p * self.training), None


class BertAttention(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.self, self.output = BertSelfAttention(config), BertOutput(config, config.hidden_size)

    def forward(self, x: Tensor, mask: Tensor | None) -> Attended:
        return self.output(self.self(x, mask)[0], x), None


class BertDense(nn.Module):
    def __init__(self, inputs: int, outputs: int, activation: str) -> None:
        super().__init__()
        self.dense, self.activation = nn.Linear(inputs, outputs), get_activation(activation)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(self.dense(x))


class BertPooler(BertDense):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x[:, 0])


class BertLayer(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        width, inner = config.hidden_size, config.intermediate_size
        self.attention = BertAttention(config)
        self.intermediate = BertDense(width, inner, config.hidden_act)
        self.output = BertOutput(config, inner)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        x = self.attention(x, mask)[0]
        return self.output(self.intermediate(x), x)


class BertPreTrainedModel(PreTrainedModel):
    config_class: Any = BertConfig
    base_model_prefix = "bert"
    _input_embeddings = "embeddings.word_embeddings"

    def _base(self, config: BertConfig) -> nn.Module:
        return BertModel(config, self._pools)


class BertModel(BertPreTrainedModel):
    _embeddings: Any = BertEmbeddings

    def __init__(self, config: BertConfig, add_pooling_layer: bool = True) -> None:
        super().__init__(config)
        config._refuse_unless(
            is_decoder=False, add_cross_attention=False, position_embedding_type="absolute"
        )
        width, numbers = config.hidden_size, range(config.num_hidden_layers)
        self.embeddings = self._embeddings(config)
        self.encoder = Encoder([BertLayer(config) for _ in numbers])
        self.pooler = BertPooler(width, width, "tanh") if add_pooling_layer else None
        self.post_init()

    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        *,
        output_hidden_states: bool = False,
    ) -> Any:
        x = self.embeddings(input_ids, token_type_ids, position_ids, inputs_embeds)
        mask = padding_mask(attention_mask)
        encoded = self.encoder(x, mask, output_hidden_states=output_hidden_states)
        x, states = encoded.last_hidden_state, encoded.hidden_states
        pooled = None if self.pooler is None else self.pooler(x)
        return BaseModelOutputWithPoolingAndCrossAttentions(x, pooled, states)


class PooledClassifier(_heads.Head):
    _pools = True

    def _add_head(self, config: BertConfig) -> None:
        scores = 1 if isinstance(self, _heads.MultipleChoice) else config.num_labels
        self.dropout = _heads.classifier_dropout(config)
        self.classifier = nn.Linear(config.hidden_size, scores)

    def _classify(self, base: Any) -> Tensor:
        return self.classifier(self.dropout(base.pooler_output))


class BiasedMaskedLM(_heads.MaskedLM):
    """Checkpoints have the decoder's bias in the module around it."""

    def _ties(self) -> dict[str, str]:
        decoder, ties = self._output_embeddings, super()._ties()
        return ties and {**ties, f"{decoder}.bias": f"{decoder.removesuffix('.decoder')}.bias"}

    def _with_decoder(self, config: BertConfig, **layers: nn.Module) -> nn.Module:
        head = group(**layers, decoder=nn.Linear(config.hidden_size, config.vocab_size))
        head.bias = nn.Parameter(torch.zeros(config.vocab_size))
        return head


class BertForMaskedLM(BertPreTrainedModel, BiasedMaskedLM):
    _output_embeddings = "cls.predictions.decoder"

    def _add_head(self, config: BertConfig) -> None:
        transform = BertDense(config.hidden_size, config.hidden_size, config.hidden_act)
        transform.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
        self.cls = group(predictions=self._with_decoder(config, transform=transform))

    def _predict(self, x: Tensor) -> Tensor:
        head = self.cls.predictions
        return head.decoder(head.transform.LayerNorm(head.transform(x)))


class BertForSequenceClassification(BertPreTrainedModel, PooledClassifier, _heads.Classification):
    pass


class BertForMultipleChoice(BertPreTrainedModel, PooledClassifier, _heads.MultipleChoice):
    pass


class BertForTokenClassification(BertPreTrainedModel, _heads.TokenClassification):
    pass


class BertForQuestionAnswering(BertPreTrainedModel, _heads.QuestionAnswering):
    pass
