"""The heads that families put on their base models, each with its loss.

A model with a head inherits from one of these and from its family's `PreTrainedModel`, whose
`_base` makes the model without one.
"""

from __future__ import annotations

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import modeling_outputs as outputs
from transformers.modeling_utils import PreTrainedModel, model_forward


def token_loss(logits: Tensor, labels: Tensor | None) -> Tensor | None:
    """The mean over all tokens but those that are labelled -100."""
    if labels is None:
        return None
    return F.cross_entropy(logits.flatten(0, -2).float(), labels.flatten())


def classification_loss(config: Any, logits: Tensor, labels: Tensor | None) -> Tensor | None:
    """The first labels decide what kind of problem it is, unless the config says."""
    if labels is None:
        return None
    if config.problem_type is None:
        kind = "multi" if labels.is_floating_point() else "single"
        is_regression = config.num_labels == 1
        config.problem_type = "regression" if is_regression else f"{kind}_label_classification"
    if config.problem_type == "regression":
        return F.mse_loss(logits.squeeze(), labels.squeeze())
    if config.problem_type == "single_label_classification":
        return F.cross_entropy(logits, labels.flatten())
    return F.binary_cross_entropy_with_logits(logits, labels)


class Head(PreTrainedModel):
    # Whether the head reads the base model's `pooler_output`.
    _pools = False

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.num_labels = config.num_labels
        self.add_module(self.base_model_prefix, self._base(config))
        self._add_head(config)
        self.post_init()

    def _run_base(self, inputs: tuple, options: dict[str, Any]) -> Any:
        return self.base_model(*inputs, return_dict=True, **options)


class CausalLM(Head):
    _output_embeddings = "lm_head"
    _output = outputs.CausalLMOutputWithPast

    def _add_head(self, config: Any) -> None:
        self.lm_head = nn.Linear(config.hidden_size, config.vocab_size, bias=False)

    @model_forward
    def forward(
        self, *inputs: Any, labels: Any = None, logits_to_keep: Any = 0, **options: Any
    ) -> Any:
        base = self._run_base(inputs, options)
        kept = slice(-logits_to_keep, None) if isinstance(logits_to_keep, int) else logits_to_keep
        logits = self.lm_head(base.last_hidden_state[:, kept])
        following = None if labels is None else F.pad(labels[:, 1:], (0, 1), value=-100)
        loss = token_loss(logits, following)
        return self._output(loss, logits, base.cache, base.hidden_states)


class LastTokenClassification(Head):
    """A decoder has seen the whole text only at its last token."""

    def _add_head(self, config: Any) -> None:
        self.score = nn.Linear(config.hidden_size, config.num_labels, bias=False)

    @model_forward
    def forward(self, input_ids: Any = None, *more: Any, labels: Any = None, **options: Any) -> Any:
        base = self._run_base((input_ids, *more), options)
        states, padding = base.last_hidden_state, self.config.pad_token_id
        rows, places = (torch.arange(size, device=states.device) for size in states.shape[:2])
        if padding is None and len(rows) > 1:
            raise ValueError("a batch needs config.pad_token_id, to tell where each text ends")
        if padding is None or input_ids is None:
            logits = self.score(states[:, -1])
        else:
            logits = self.score(states[rows, (places * (input_ids != padding)).argmax(1)])
        loss = classification_loss(self.config, logits, labels)
        return outputs.SequenceClassifierOutputWithPast(
            loss, logits, base.cache, base.hidden_states
        )


class Classification(Head):
    """Of a whole text or picture. The family's `_classify` takes the base model's output."""

    _output = outputs.SequenceClassifierOutput

    @model_forward
    def forward(self, *inputs: Any, labels: Any = None, **options: Any) -> Any:
        base = self._run_base(inputs, options)
        logits = self._classify(base)
        loss = classification_loss(self.config, logits, labels)
        return self._output(loss, logits, base.hidden_states)


class MultipleChoice(Head):
    """Inputs are [batch, choices, tokens], and `_classify` gives one score to each choice."""

    @model_forward
    def forward(self, *inputs: Any, labels: Any = None, **options: Any) -> Any:
        def flat(value: Any) -> Any:
            return value.flatten(0, 1) if isinstance(value, Tensor) else value

        first = next(it for it in (*inputs, *options.values()) if isinstance(it, Tensor))
        options = {name: flat(value) for name, value in options.items()}
        base = self._run_base(tuple(map(flat, inputs)), options)
        logits = self._classify(base).view(first.shape[:2])
        loss = token_loss(logits, labels)
        return outputs.MultipleChoiceModelOutput(loss, logits, base.hidden_states)


class MaskedLM(Head):
    """The family's `_predict` scores the vocabulary at each token."""

    @model_forward
    def forward(self, *inputs: Any, labels: Any = None, **options: Any) -> Any:
        base = self._run_base(inputs, options)
        logits = self._predict(base.last_hidden_state)
        return outputs.MaskedLMOutput(token_loss(logits, labels), logits, base.hidden_states)


class TokenClassification(Head):
    _classifier = "classifier"

    def _add_head(self, config: Any) -> None:
        self.dropout = classifier_dropout(config)
        self.add_module(self._classifier, nn.Linear(config.hidden_size, config.num_labels))

    @model_forward
    def forward(self, *inputs: Any, labels: Any = None, **options: Any) -> Any:
        base = self._run_base(inputs, options)
        logits = getattr(self, self._classifier)(self.dropout(base.last_hidden_state))
        return outputs.TokenClassifierOutput(token_loss(logits, labels), logits, base.hidden_states)


class QuestionAnswering(Head):
    """Scores each token as the first and as the last of an answer."""

    def _add_head(self, config: Any) -> None:
        self.qa_outputs = nn.Linear(config.hidden_size, 2)

    @model_forward
    def forward(
        self, *inputs: Any, start_positions: Any = None, end_positions: Any = None, **options: Any
    ) -> Any:
        base = self._run_base(inputs, options)
        dropout = getattr(self.config, "qa_dropout", 0.0)
        states = F.dropout(base.last_hidden_state, dropout, self.training)
        starts, ends = (scores.contiguous() for scores in self.qa_outputs(states).unbind(-1))
        loss, outside = None, starts.shape[1]
        if start_positions is not None and end_positions is not None:
            first, last = (
                F.cross_entropy(scores, places.flatten().clamp(0, outside), ignore_index=outside)
                for scores, places in ((starts, start_positions), (ends, end_positions))
            )
            loss = (first + last) / 2
        return outputs.QuestionAnsweringModelOutput(loss, starts, ends, base.hidden_states)


def classifier_dropout(config: Any) -> nn.Dropout:
    names = "classifier_dropout", "hidden_dropout_prob", "hidden_dropout", "dropout"
    given = [getattr(config, name, None) for name in names]
    return nn.Dropout(next((chance for chance in given if chance is not None), 0.1))
