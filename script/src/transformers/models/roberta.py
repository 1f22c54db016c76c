"""RoBERTa: BERT with other heads, whose positions skip padding. XLM-RoBERTa is the same model."""

from __future__ import annotations

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import _heads
from transformers._layers import check_length, group
from transformers.models import bert


class RobertaConfig(bert.BertConfig):
    model_type = "roberta"
    _defaults = bert.BertConfig._defaults | {
        "vocab_size": 50265,
        "bos_token_id": 0,
        "pad_token_id": 1,
        "eos_token_id": 2,
    }


class RobertaEmbeddings(bert.BertEmbeddings):
    def _add_layers(self, config: RobertaConfig) -> None:
        """In this order, by which an optimiser's saved state knows the parameters."""
        config._require("pad_token_id", 0, config.max_position_embeddings - 1)
        self._add_types_and_norm(config)
        sizes = config.max_position_embeddings, config.hidden_size
        self.position_embeddings = nn.Embedding(*sizes, config.pad_token_id)

    def _positions(self, x: Tensor, input_ids: Tensor | None) -> Tensor:
        """Padding's position is its id, and the tokens count on from there."""
        table = self.position_embeddings
        if input_ids is None:
            return torch.arange(x.shape[1], device=x.device) + table.padding_idx + 1
        check_length(x.shape[1], table.num_embeddings)
        is_token = input_ids != table.padding_idx
        return is_token.cumsum(1) * is_token + table.padding_idx


class RobertaPreTrainedModel(bert.BertPreTrainedModel):
    config_class: Any = RobertaConfig
    base_model_prefix = "roberta"

    def _base(self, config: RobertaConfig) -> nn.Module:
        return RobertaModel(config, self._pools)


class RobertaModel(RobertaPreTrainedModel, bert.BertModel):
    _embeddings = RobertaEmbeddings


class RobertaForMaskedLM(RobertaPreTrainedModel, bert.BiasedMaskedLM):
    _output_embeddings = "lm_head.decoder"

    def _add_head(self, config: RobertaConfig) -> None:
        width = config.hidden_size
        dense, norm = nn.Linear(width, width), nn.LayerNorm(width, config.layer_norm_eps)
        self.lm_head = self._with_decoder(config, dense=dense, layer_norm=norm)

    def _predict(self, x: Tensor) -> Tensor:
        head = self.lm_head
        return head.decoder(head.layer_norm(F.gelu(head.dense(x))))


class RobertaForSequenceClassification(RobertaPreTrainedModel, _heads.Classification):
    def _add_head(self, config: RobertaConfig) -> None:
        self.classifier = group(
            dense=nn.Linear(config.hidden_size, config.hidden_size),
            dropout=_heads.classifier_dropout(config),
            out_proj=nn.Linear(config.hidden_size, config.num_labels),
        )

    def _classify(self, base: Any) -> Tensor:
        head = self.classifier
        pooled = head.dense(head.dropout(base.last_hidden_state[:, 0])).tanh()
        return head.out_proj(head.dropout(pooled))


class RobertaForMultipleChoice(
    RobertaPreTrainedModel, bert.PooledClassifier, _heads.MultipleChoice
):
    pass


class RobertaForTokenClassification(RobertaPreTrainedModel, _heads.TokenClassification):
    pass


class RobertaForQuestionAnswering(RobertaPreTrainedModel, _heads.QuestionAnswering):
    pass


class XLMRobertaConfig(RobertaConfig):
    model_type = "xlm-roberta"
    _defaults = RobertaConfig._defaults | {"vocab_size": 30522}


for _name, _class in list(globals().items()):
    if _name.startswith(("RobertaModel", "RobertaFor")):
        _members = {"config_class": XLMRobertaConfig, "__module__": __name__}
        globals()[f"XLM{_name}"] = type(f"XLM{_name}", (_class,), _members)
