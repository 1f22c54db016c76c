"""What models return: records that are also dicts, and tuples, of the fields that are not None."""

from __future__ import annotations

from typing import Any


class ModelOutput(dict):
    _fields: tuple[str, ...] = ()

    def __init__(self, *values: Any, **named: Any) -> None:
        fields = dict.fromkeys(self._fields)
        fields.update(zip(self._fields, values))
        for name, value in named.items():
            if self._fields and _field(name) not in fields:
                raise TypeError(f"{type(self).__name__} has no field {name!r}")
            fields[_field(name)] = value
        self.__dict__.update(fields)
        super().__init__({name: value for name, value in fields.items() if value is not None})

    @property
    def past_key_values(self) -> Any:
        return self.cache

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(_field(key)) if isinstance(key, str) else self.to_tuple()[key]

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[_field(name)] = value
        if value is not None:
            super().__setitem__(_field(name), value)

    __setitem__ = __setattr__

    def to_tuple(self) -> tuple:
        return tuple(self.values())

    def __repr__(self) -> str:
        fields = ", ".join([f"{name}={value!r}" for name, value in self.__dict__.items()])
        return f"{type(self).__name__}({fields})"


def _field(name: str) -> str:
    return "cache" if name == "past_key_values" else name


def _define(names: str, fields: str) -> None:
    for name in names.split():
        members = {"_fields": tuple(fields.split()), "__module__": __name__}
        globals()[name] = type(name, (ModelOutput,), members)


_STATES = "hidden_states attentions"
_BOTH_HALVES = """cache decoder_hidden_states decoder_attentions cross_attentions
    encoder_last_hidden_state encoder_hidden_states encoder_attentions"""
_GENERATED_HALVES = """encoder_attentions encoder_hidden_states decoder_attentions cross_attentions
    decoder_hidden_states cache"""

_define("BaseModelOutput", f"last_hidden_state {_STATES}")
_define("BaseModelOutputWithPast", f"last_hidden_state cache {_STATES}")
_define("BaseModelOutputWithPooling", f"last_hidden_state pooler_output {_STATES}")
_define("BaseModelOutputWithPoolingAndNoAttention", "last_hidden_state pooler_output hidden_states")
_define(
    "BaseModelOutputWithPastAndCrossAttentions",
    f"last_hidden_state cache {_STATES} cross_attentions",
)
_define(
    "BaseModelOutputWithPoolingAndCrossAttentions",
    "last_hidden_state pooler_output hidden_states cache attentions cross_attentions",
)
_define(
    """CausalLMOutput ImageClassifierOutput MaskedLMOutput MultipleChoiceModelOutput
    SequenceClassifierOutput TokenClassifierOutput""",
    f"loss logits {_STATES}",
)
_define("CausalLMOutputWithPast SequenceClassifierOutputWithPast", f"loss logits cache {_STATES}")
_define("CausalLMOutputWithCrossAttentions", f"loss logits cache {_STATES} cross_attentions")
_define("ImageClassifierOutputWithNoAttention", "loss logits hidden_states")
_define("QuestionAnsweringModelOutput", f"loss start_logits end_logits {_STATES}")
_define("Seq2SeqModelOutput", f"last_hidden_state {_BOTH_HALVES}")
_define("Seq2SeqLMOutput", f"loss logits {_BOTH_HALVES}")
_define("GenerateDecoderOnlyOutput", "sequences scores logits attentions hidden_states cache")
_define("GenerateEncoderDecoderOutput", f"sequences scores logits {_GENERATED_HALVES}")
_define(
    "GenerateBeamDecoderOnlyOutput GenerateBeamEncoderDecoderOutput",
    "sequences sequences_scores scores beam_indices",
)
