"""The files of a tokenizer."""

from __future__ import annotations

from typing import Any

import tokenizers
from tokenizers import Tokenizer
from transformers._repository import Repository

SETTINGS, TEMPLATE, WHOLE = "tokenizer_config.json", "chat_template.jinja", "tokenizer.json"


def read_settings(repository: Repository) -> dict[str, Any]:
    """The class, the special tokens and the chat template, as `tokenizer_config.json` has them."""
    if repository.gguf_file:
        from transformers.gguf import _tokenizer

        return _tokenizer.settings(repository.gguf()) | _tokenizer.additions(repository.gguf())
    settings = repository.settings(SETTINGS, required=False)
    # Older versions wrote these in files of their own.
    if "added_tokens_decoder" not in settings and "backend" not in settings:
        settings |= repository.settings("special_tokens_map.json", required=False)
        if repository.find(WHOLE) is None:
            added = repository.settings("added_tokens.json", required=False)
            settings["added_tokens_decoder"] = {id: token for token, id in added.items()}
    if "max_len" in settings:
        settings.setdefault("model_max_length", settings.pop("max_len"))
    if repository.find(TEMPLATE):
        settings["chat_template"] = repository.text(TEMPLATE)
    return settings


def read_backend(repository: Repository, older: tuple, unknown: str) -> tuple[Tokenizer, bool]:
    """The tokenizer itself, and whether it is whole. The `older` files hold only a vocabulary."""
    if repository.gguf_file:
        from transformers.gguf._tokenizer import description

        file = repository.gguf()
        return tokenizers._load({"build": description(file)}, file.path), False
    if path := repository.find(WHOLE):
        return tokenizers._load({"load": repository.text(WHOLE)}, path), True
    if not older or repository.find(older[0]) is None:
        raise repository.lacks(WHOLE, *older[:1])
    tokens, *merges = map(repository.text, older)
    if merges:
        model = {"byte_pairs": {"tokens": tokens, "merges": merges[0]}}
    else:
        model = {"word_piece": {"tokens": tokens, "unknown": unknown}}
    return tokenizers._load({"load_vocabulary": model}, repository.path(older[0])), False
