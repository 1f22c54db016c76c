"""The class of all tokenizers, over one from the package `tokenizers`."""

from __future__ import annotations

import copy
import os
from typing import Any

from tokenizers import Tokenizer
from transformers._repository import Repository, json_text, refuse_unknown, write_text
from transformers.tokenization import _files
from transformers.tokenization._codec import NO_LIMIT, Codec
from transformers.tokenization._vocabulary import ROLES, added_token

_ATTRIBUTES = (
    "chat_template",
    "clean_up_tokenization_spaces",
    "model_input_names",
    "model_max_length",
    "padding_side",
    "truncation_side",
)
# The other arguments of `from_pretrained`, beside the roles and a family's settings.
_OPTIONS = """add_bos_token add_eos_token add_prefix_space additional_special_tokens
    extra_special_tokens legacy use_fast""".split()


class TokenizersBackend(Codec):
    chat_template: Any = None
    is_fast = True
    # A family's special tokens and settings, and the files that it had before `tokenizer.json`.
    _defaults: dict[str, Any] = {}
    _older_files: tuple[str, ...] = ()

    def __init__(
        self, tokenizer_object: Any = None, tokenizer_file: Any = None, **options: Any
    ) -> None:
        if tokenizer_file is not None:
            tokenizer_object = Tokenizer.from_file(os.fspath(tokenizer_file))
        if not isinstance(tokenizer_object, Tokenizer):
            raise NotImplementedError(
                "Lockstep cannot build a tokenizer: use from_pretrained, or pass tokenizer_file"
            )
        self._set_up(copy.copy(tokenizer_object), {}, options, True)
        self.name_or_path = ""

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **options: Any) -> Any:
        repository = Repository(pretrained_model_name_or_path, options)
        return cls._load(repository, _files.read_settings(repository), options)

    @classmethod
    def _load(cls, repository: Repository, settings: dict[str, Any], options: dict) -> Any:
        unknown = (cls._defaults | settings | options).get("unk_token") or ""
        older = cls._older_files, added_token(unknown, True).content
        backend, is_whole = _files.read_backend(repository, *older)
        tokenizer = object.__new__(cls)
        tokenizer._set_up(backend, settings, options, is_whole)
        tokenizer.name_or_path = repository.name
        return tokenizer

    def _set_up(self, backend: Any, stored: dict, options: dict, is_whole: bool) -> None:
        known = {*ROLES, *_ATTRIBUTES, *_OPTIONS, *self._defaults}
        refuse_unknown(type(self).__name__, {it: None for it in options if it not in known})
        # A `tokenizer.json` says itself which tokens go around a text.
        overruled = ("add_bos_token", "add_eos_token") if is_whole else ()
        stored = {name: value for name, value in stored.items() if name not in overruled}
        sides = {"padding_side": backend.padding, "truncation_side": backend.truncation}
        settings = {name: setting["direction"] for name, setting in sides.items() if setting}
        settings |= self._defaults | stored | options
        self.backend_tokenizer, self._settings = backend, settings
        for name in _ATTRIBUTES:
            if settings.get(name) is not None:
                setattr(self, name, settings[name])
        self.model_max_length = int(min(settings.get("model_max_length") or NO_LIMIT, NO_LIMIT))
        self._add_known_tokens(settings)
        for part, json in self._parts(settings).items():
            backend._call({"set_part": [part, json]})
        if "add_bos_token" in settings or "add_eos_token" in settings:
            roles = [role for role in ROLES[:2] if settings.get(f"add_{role}")]
            before, after = ([getattr(self, it)] if it in roles else [] for it in ROLES[:2])
            pair = [*before, 0, *after], [*before, 1, *after]
            backend._call({"set_part": ["post_processor", self._template(*pair)]})

    def _add_known_tokens(self, settings: dict[str, Any]) -> None:
        extras = settings.get("extra_special_tokens") or settings.get("additional_special_tokens")
        extras = extras.values() if isinstance(extras, dict) else extras or ()
        special = [added_token(token, True) for token in extras]
        self.extra_special_tokens = [token.content for token in special]
        for role in reversed(ROLES):
            if settings.get(role) is not None:
                special.insert(0, added_token(settings[role], True))
                setattr(self, role, special[0].content)
        listed = settings.pop("added_tokens_decoder", {})
        tokens = [added_token(listed[id], False) for id in sorted(listed, key=int)]
        present = {token.content for token in (*tokens, *self.added_tokens_decoder.values())}
        self.add_tokens(tokens + [token for token in special if token.content not in present])

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The stages that a family has whatever its file says, as `tokenizer.json` spells them."""
        return {}

    def _template(self, first: list, second: list, second_type: int = 1) -> dict[str, Any]:
        """A post-processor. Each half has tokens, and 0 or 1 where that text of a pair goes."""

        def pieces(half: list, type_id: int) -> list[dict]:
            named = [
                ("Sequence", "AB"[it]) if it in (0, 1) else ("SpecialToken", it) for it in half
            ]
            return [{kind: {"id": id, "type_id": type_id}} for kind, id in named]

        if None in first + second:
            raise ValueError(f"{type(self).__name__} lacks a special token that it is to add")
        tokens = [it for it in first + second if isinstance(it, str)]
        ids = dict(zip(tokens, self.convert_tokens_to_ids(tokens)))
        return {
            "type": "TemplateProcessing",
            "single": pieces(first, 0),
            "pair": pieces(first, 0) + pieces(second, second_type),
            "special_tokens": {it: {"id": it, "ids": [ids[it]], "tokens": [it]} for it in ids},
        }

    def save_pretrained(self, save_directory: Any) -> tuple[str, ...]:
        left_out = "additional_special_tokens", "auto_map", "chat_template"
        settings = self._settings | {name: getattr(self, name) for name in (*ROLES, *_ATTRIBUTES)}
        settings = {name: value for name, value in settings.items() if name not in left_out}
        settings |= self.special_tokens_map | {"extra_special_tokens": self.extra_special_tokens}
        settings.update(backend="tokenizers", tokenizer_class=type(self).__name__)
        if self.model_max_length == NO_LIMIT:
            del settings["model_max_length"]
        self.backend_tokenizer.no_padding()
        self.backend_tokenizer.no_truncation()
        texts = {_files.WHOLE: self.backend_tokenizer.to_str(True)}
        if isinstance(self.chat_template, str):
            texts[_files.TEMPLATE] = self.chat_template
        elif self.chat_template is not None:
            settings["chat_template"] = self.chat_template
        texts[_files.SETTINGS] = json_text(settings)
        return tuple(write_text(save_directory, file, text) for file, text in texts.items())

    def apply_chat_template(
        self,
        conversation: list,
        tools: list | None = None,
        documents: list | None = None,
        chat_template: str | None = None,
        add_generation_prompt: bool = False,
        continue_final_message: bool = False,
        tokenize: bool = True,
        *,
        padding: bool | str = False,
        truncation: bool = False,
        max_length: int | None = None,
        return_tensors: str | None = None,
        return_dict: bool = True,
        tokenizer_kwargs: dict[str, Any] | None = None,
        **variables: Any,
    ) -> Any:
        from transformers.tokenization._chat import chosen_template, render

        lacking = "return_assistant_tokens_mask", "sanitize_control_tokens"
        refuse_unknown("apply_chat_template", {it: None for it in lacking if variables.get(it)})
        if continue_final_message and add_generation_prompt:
            raise ValueError("continue_final_message cannot go with add_generation_prompt")
        if not isinstance(conversation, (list, tuple)) or not conversation:
            raise ValueError("a conversation is a list of dicts, each with a role and content")
        template = chosen_template(self.chat_template, chat_template, tools is not None)
        variables = self.special_tokens_map | variables
        variables.update(
            tools=tools, documents=documents, add_generation_prompt=add_generation_prompt
        )
        is_batch = isinstance(conversation[0], (list, tuple))
        texts = [
            render(template, {**variables, "messages": messages}, continue_final_message)
            for messages in (conversation if is_batch else [conversation])
        ]
        if not tokenize:
            return texts if is_batch else texts[0]
        options = {"padding": padding, "truncation": truncation, "max_length": max_length}
        options.update(tokenizer_kwargs or {}, add_special_tokens=False)
        inputs = self(texts if is_batch else texts[0], return_tensors=return_tensors, **options)
        return inputs if return_dict else inputs["input_ids"]

    def __repr__(self) -> str:
        names = "name_or_path", "vocab_size", "model_max_length", "padding_side", "truncation_side"
        settings = ", ".join([f"{name}={getattr(self, name)!r}" for name in names])
        return f"{type(self).__name__}({settings}, special_tokens={self.special_tokens_map})"
