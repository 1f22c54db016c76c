"""DistilBERT: BERT with no token types and no pooler, under other names."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from transformers import _heads
from transformers._layers import Attended, Encoder, attend, check_length, embedded, get_activation
from transformers.cache_utils import padding_mask
from transformers.configuration_utils import MAX_LAYERS, PreTrainedConfig
from transformers.modeling_utils import PreTrainedModel, model_forward

_EPSILON = 1e-12


class DistilBertConfig(PreTrainedConfig):
    model_type = "distilbert"
    attribute_map = {
        "hidden_size": "dim",
        "num_attention_heads": "n_heads",
        "num_hidden_layers": "n_layers",
    }
    _defaults = {
        "vocab_size": 30522,
        "max_position_embeddings": 512,
        "sinusoidal_pos_embds": False,
        "n_layers": 6,
        "n_heads": 12,
        "dim": 768,
        "hidden_dim": 3072,
        "dropout": 0.1,
        "attention_dropout": 0.1,
        "activation": "gelu",
        "initializer_range": 0.02,
        "qa_dropout": 0.1,
        "seq_classif_dropout": 0.2,
        "pad_token_id": 0,
        "bos_token_id": None,
        "eos_token_id": None,
        "tie_word_embeddings": True,
    }

    def _complete(self) -> None:
        self._require("n_layers", 0, MAX_LAYERS)
        self._require_multiple("dim", "n_heads")


class Embeddings(nn.Module):
    def __init__(self, config: DistilBertConfig) -> None:
        super().__init__()
        self.word_embeddings = nn.Embedding(config.vocab_size, config.dim, config._padding_row())
        self.position_embeddings = nn.Embedding(config.max_position_embeddings, config.dim)
        self.LayerNorm = nn.LayerNorm(config.dim, _EPSILON)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self, input_ids: Any, inputs_embeds: Any = None, position_ids: Any = None
    ) -> Tensor:
        x = embedded(self.word_embeddings, input_ids, inputs_embeds)
        if position_ids is None:
            check_length(x.shape[1], self.position_embeddings.num_embeddings)
            position_ids = torch.arange(x.shape[1], device=x.device)
        return self.dropout(self.LayerNorm(x + self.position_embeddings(position_ids)))


class DistilBertSelfAttention(nn.Module):
    def __init__(self, config: DistilBertConfig) -> None:
        super().__init__()
        self.attention_head_size = config.dim // config.n_heads
        layers = (nn.Linear(config.dim, config.dim) for _ in range(4))
        self.q_lin, self.k_lin, self.v_lin, self.out_lin = layers
        self.dropout = nn.Dropout(config.attention_dropout)

    def forward(self, x: Tensor, mask: Tensor | None) -> Attended:
        qkv, dropout = (self.q_lin(x), self.k_lin(x), self.v_lin(x)), self.dropout.p * self.training
        return self.out_lin(attend(qkv, self.attention_head_size, mask, dropout)), None


class FFN(nn.Module):
    def __init__(self, config: DistilBertConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.lin1 = nn.Linear(config.dim, config.hidden_dim)
        self.lin2 = nn.Linear(config.hidden_dim, config.dim)
        self.activation = get_activation(config.activation)

    def forward(self, x: Tensor) -> Tensor:
        return self.dropout(self.lin2(self.activation(self.lin1(x))))


class TransformerBlock(nn.Module):
    def __init__(self, config: DistilBertConfig) -> None:
        super().__init__()
        self.attention = DistilBertSelfAttention(config)
        self.sa_layer_norm = nn.LayerNorm(config.dim, _EPSILON)
        self.ffn = FFN(config)
        self.output_layer_norm = nn.LayerNorm(config.dim, _EPSILON)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        x = self.sa_layer_norm(self.attention(x, mask)[0] + x)
        return self.output_layer_norm(self.ffn(x) + x)


class DistilBertPreTrainedModel(PreTrainedModel):
    config_class = DistilBertConfig
    base_model_prefix = "distilbert"
    _input_embeddings = "embeddings.word_embeddings"

    def _base(self, config: DistilBertConfig) -> nn.Module:
        return DistilBertModel(config)

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, Embeddings) and self.config.sinusoidal_pos_embds:
            table = module.position_embeddings.weight
            places, features = (torch.arange(size) for size in table.shape)
            angles = places[:, None] / 10000 ** (features // 2 * 2 / len(features))
            table.copy_(torch.where(features % 2 == 0, angles.sin(), angles.cos()))


class DistilBertModel(DistilBertPreTrainedModel):
    def __init__(self, config: DistilBertConfig) -> None:
        super().__init__(config)
        self.embeddings = Embeddings(config)
        layers = [TransformerBlock(config) for _ in range(config.n_layers)]
        self.transformer = Encoder(layers)
        self.post_init()

    @model_forward
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        *,
        position_ids: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        output_hidden_states: bool = False,
    ) -> Any:
        """It shares BERT's tokenizer, and so takes token types, which it has no use for."""
        x = self.embeddings(input_ids, inputs_embeds, position_ids)
        return self.transformer(
            x, padding_mask(attention_mask), output_hidden_states=output_hidden_states
        )


class DistilBertForMaskedLM(DistilBertPreTrainedModel, _heads.MaskedLM):
    _output_embeddings = "vocab_projector"

    def _add_head(self, config: DistilBertConfig) -> None:
        self.activation = get_activation(config.activation)
        self.vocab_transform = nn.Linear(config.dim, config.dim)
        self.vocab_layer_norm = nn.LayerNorm(config.dim, _EPSILON)
        self.vocab_projector = nn.Linear(config.dim, config.vocab_size)

    def _predict(self, x: Tensor) -> Tensor:
        return self.vocab_projector(self.vocab_layer_norm(self.activation(self.vocab_transform(x))))


class _FirstTokenClassifier(DistilBertPreTrainedModel):
    def _add_head(self, config: DistilBertConfig) -> None:
        scores = 1 if isinstance(self, _heads.MultipleChoice) else config.num_labels
        self.pre_classifier = nn.Linear(config.dim, config.dim)
        self.classifier = nn.Linear(config.dim, scores)
        self.dropout = nn.Dropout(config.seq_classif_dropout)

    def _classify(self, base: Any) -> Tensor:
        pooled = self.pre_classifier(base.last_hidden_state[:, 0]).relu()
        return self.classifier(self.dropout(pooled))


class DistilBertForSequenceClassification(_FirstTokenClassifier, _heads.Classification):
    pass


class DistilBertForMultipleChoice(_FirstTokenClassifier, _heads.MultipleChoice):
    pass


class DistilBertForTokenClassification(DistilBertPreTrainedModel, _heads.TokenClassification):
    pass


class DistilBertForQuestionAnswering(DistilBertPreTrainedModel, _heads.QuestionAnswering):
    pass
