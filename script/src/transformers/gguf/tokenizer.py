"""The tokenizer in a GGUF file, which has the tokens and only names the way that text is cut."""

from __future__ import annotations

from typing import Any

from transformers.gguf._file import GgufFile
from transformers.tokenization._families import QWEN_WORDS, byte_level, in_turn, marked_decoder

_UNKNOWN, _CONTROL, _USER_DEFINED = 2, 3, 4
_LLAMA_WORDS = QWEN_WORDS.replace(r"|\p{N}|", r"|\p{N}{1,3}|")


def settings(file: GgufFile) -> dict[str, Any]:
    """As `tokenizer_config.json` would have them."""
    tokens = file.field("tokenizer.ggml.tokens", [str])
    ids = file.token_ids()
    if any(not 0 <= id < len(tokens) for id in ids.values()):
        raise OSError(f"{file.path} names a special token that it does not have")
    named: dict[str, Any] = {f"{role}_token": tokens[id] for role, id in ids.items()}
    return named | {"chat_template": file.field("tokenizer.chat_template", str, None)}


def description(file: GgufFile) -> dict[str, Any]:
    """As `tokenizer.json` would have it."""
    tokens = file.field("tokenizer.ggml.tokens", [str])
    vocabulary = {token: id for id, token in enumerate(tokens)}
    match file.field("tokenizer.ggml.model", str):
        case "gpt2":
            parts = _of_bytes(file)
        case "llama":
            parts = _of_sentence_pieces(file, vocabulary)
        case other:
            raise NotImplementedError(f"{file.path} has a tokenizer of the kind {other!r}")
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    added = [
        {"id": id, "content": token, "special": kind != _USER_DEFINED, **plain}
        for id, (token, kind) in enumerate(
            zip(tokens, file.field("tokenizer.ggml.token_type", [int], ()))
        )
        if kind in (_UNKNOWN, _CONTROL, _USER_DEFINED)
    ]
    parts["model"].update(type="BPE", vocab=vocabulary)
    return parts | {"version": "1.0", "added_tokens": added}


def additions(file: GgufFile) -> dict[str, bool]:
    """Whether a text gets a token before it, and one after it."""
    usual = file.field("tokenizer.ggml.model", str) == "llama" or _way(file) == "llama-bpe"
    roles = file.token_ids()
    return {
        f"add_{role}_token": role in roles
        and file.field(f"tokenizer.ggml.add_{role}_token", bool, usual and role == "bos")
        for role in ("bos", "eos")
    }


def _way(file: GgufFile) -> str:
    return file.field("tokenizer.ggml.pre", str, "gpt-2")


def _of_bytes(file: GgufFile) -> dict[str, Any]:
    def split(words: str) -> dict[str, Any]:
        pattern = {"pattern": {"Regex": words}, "behavior": "Isolated", "invert": False}
        return in_turn({"type": "Split", **pattern}, byte_level(False, False))

    model = {"merges": file.field("tokenizer.ggml.merges", [str])}
    parts: dict[str, Any] = {"model": model, "decoder": byte_level(True)}
    match _way(file):
        case "gpt-2":
            return parts | {"pre_tokenizer": byte_level(False)}
        case "smollm":
            digits = {"type": "Digits", "individual_digits": True}
            return parts | {"pre_tokenizer": in_turn(digits, byte_level(False))}
        case "qwen2" | "deepseek-r1-qwen":
            return parts | {"pre_tokenizer": split(QWEN_WORDS), "normalizer": {"type": "NFC"}}
        case "llama-bpe" | "llama3":
            model["ignore_merges"] = True
            return parts | {"pre_tokenizer": split(_LLAMA_WORDS)}
        case other:
            raise NotImplementedError(
                f"{file.path} cuts text in the way {other!r}, which Lockstep lacks. Load the "
                "tokenizer from the model's own repository"
            )


def _of_sentence_pieces(file: GgufFile, vocabulary: dict[str, int]) -> dict[str, Any]:
    """SentencePiece joins whichever two pieces make the token with the best score."""
    scores = file.field("tokenizer.ggml.scores", [float])
    tokens = file.field("tokenizer.ggml.tokens", [str])
    if len(scores) != len(tokens):
        raise OSError(f"{file.path} has {len(scores)} scores for {len(tokens)} tokens")
    merges = [
        [token[:at], token[at:]]
        for token in sorted(vocabulary, key=lambda token: -scores[vocabulary[token]])
        for at in range(min(len(token), 256) - 1, 0, -1)
        if token[:at] in vocabulary and token[at:] in vocabulary
    ]
    adds_space = file.field("tokenizer.ggml.add_space_prefix", bool, True)
    marks = [
        *[{"type": "Prepend", "prepend": "▁"}] * adds_space,
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ]
    unknown = settings(file).get("unk_token")
    return {
        "model": {"merges": merges, "unk_token": unknown, "fuse_unk": True, "byte_fallback": True},
        "normalizer": {"type": "Sequence", "normalizers": marks},
        "decoder": marked_decoder(adds_space),
    }
