"""The families' tokenizers. Each takes its vocabulary from a file, and has its own stages."""

from __future__ import annotations

from typing import Any

from transformers.tokenization._tokenizer import TokenizersBackend

_END = "<|endoftext|>"
_ROBERTA_TOKENS = {
    "bos_token": "<s>",
    "eos_token": "</s>",
    "unk_token": "<unk>",
    "sep_token": "</s>",
    "pad_token": "<pad>",
    "cls_token": "<s>",
    "mask_token": "<mask>",
}
QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def byte_level(adds_space: Any, splits: bool = True) -> dict[str, Any]:
    flags = {"add_prefix_space": bool(adds_space), "trim_offsets": True, "use_regex": splits}
    return {"type": "ByteLevel", **flags}


def _marked_spaces(scheme: str, splits: bool) -> dict[str, Any]:
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": splits}


def in_turn(*pretokenizers: dict[str, Any]) -> dict[str, Any]:
    return {"type": "Sequence", "pretokenizers": pretokenizers}


def marked_decoder(adds_space: bool) -> dict[str, Any]:
    decoders = [
        {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
        *[{"type": "Strip", "content": " ", "start": 1, "stop": 0}] * adds_space,
    ]
    return {"type": "Sequence", "decoders": decoders}


def _unigram_parts(settings: dict[str, Any]) -> dict[str, Any]:
    spaces = _marked_spaces(
        "never" if settings.get("add_prefix_space") is False else "always", True
    )
    return {"pre_tokenizer": in_turn({"type": "WhitespaceSplit"}, spaces), "decoder": spaces}


class BertTokenizer(TokenizersBackend):
    model_input_names = ["input_ids", "token_type_ids", "attention_mask"]
    _older_files = ("vocab.txt",)
    _defaults = {
        **{f"{role}_token": f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")},
        "do_lower_case": True,
        "strip_accents": None,
        "tokenize_chinese_chars": True,
    }

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        normalizer = {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": settings["tokenize_chinese_chars"],
            "strip_accents": settings["strip_accents"],
            "lowercase": settings["do_lower_case"],
        }
        halves = [self.cls_token, 0, self.sep_token], [1, self.sep_token]
        return {
            "normalizer": normalizer,
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": self._template(*halves),
            "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        }


class DistilBertTokenizer(BertTokenizer):
    model_input_names = ["input_ids", "attention_mask"]


class GPT2Tokenizer(TokenizersBackend):
    _older_files = "vocab.json", "merges.txt"
    _defaults: dict[str, Any] = {"bos_token": _END, "eos_token": _END, "unk_token": _END}

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        words = byte_level(settings.get("add_prefix_space"))
        return {"normalizer": None, "pre_tokenizer": words, "decoder": byte_level(True)}


class RobertaTokenizer(GPT2Tokenizer):
    _defaults = _ROBERTA_TOKENS | {"trim_offsets": True}

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        around = {
            "type": "RobertaProcessing",
            "sep": [self.sep_token, self.sep_token_id],
            "cls": [self.cls_token, self.cls_token_id],
            "trim_offsets": settings["trim_offsets"],
            "add_prefix_space": bool(settings.get("add_prefix_space")),
        }
        return super()._parts(settings) | {"post_processor": around}


class Qwen2Tokenizer(GPT2Tokenizer):
    _defaults = {"eos_token": _END, "unk_token": _END, "pad_token": _END}

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        pattern = {"pattern": {"Regex": QWEN_WORDS}, "behavior": "Isolated", "invert": False}
        words = {"type": "Split", **pattern}, byte_level(settings.get("add_prefix_space"), False)
        own = {"normalizer": {"type": "NFC"}, "pre_tokenizer": in_turn(*words)}
        return super()._parts(settings) | own


class LlamaTokenizer(TokenizersBackend):
    padding_side = "left"
    _defaults = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        # Some checkpoints name this class for a vocabulary of bytes, which its stages would garble.
        if "ByteLevel" in str(self.backend_tokenizer._call({"part": "decoder"})):
            return {}
        adds_space = settings.get("add_prefix_space") is not False
        scheme = "never" if not adds_space else "always" if settings.get("legacy") else "first"
        return {
            "normalizer": None,
            "pre_tokenizer": _marked_spaces(scheme, False),
            "decoder": marked_decoder(adds_space),
        }


class T5Tokenizer(TokenizersBackend):
    _defaults = {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        around = self._template([0, self.eos_token], [1, self.eos_token], 0)
        return _unigram_parts({}) | {"post_processor": around}


class XLMRobertaTokenizer(TokenizersBackend):
    _defaults = _ROBERTA_TOKENS

    def _parts(self, settings: dict[str, Any]) -> dict[str, Any]:
        return _unigram_parts(settings)


PreTrainedTokenizer = TokenizersBackend
PreTrainedTokenizerBase = TokenizersBackend
