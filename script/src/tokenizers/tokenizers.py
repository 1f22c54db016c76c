"""`tokenizers`: a handle on the real library's Rust, which the host loads at the first call."""

from __future__ import annotations

from operator import index

from tokenizers import _C

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The names that Python has for a setting's values, and those of `tokenizer.json`.
_DIRECTIONS = {"left": "Left", "right": "Right"}
_STRATEGIES = {
    "longest_first": "LongestFirst",
    "only_first": "OnlyFirst",
    "only_second": "OnlySecond",
}


class AddedToken:
    def __init__(
        self,
        content: str = "",
        single_word: bool = False,
        lstrip: bool = False,
        rstrip: bool = False,
        normalized: bool | None = None,
        special: bool = False,
    ) -> None:
        self.content, self.rstrip, self.lstrip = content, rstrip, lstrip
        self.single_word = single_word
        self.normalized = not special if normalized is None else normalized
        self.special = special

    def __str__(self) -> str:
        return self.content

    def __repr__(self) -> str:
        flags = [f"{name}={value}" for name, value in vars(self).items() if name != "content"]
        return f'AddedToken("{self.content}", {", ".join(flags)})'


class Encoding:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__.update(fields)
        self.offsets = [tuple(span) for span in fields["offsets"]]
        self.overflowing = [Encoding(part) for part in fields["overflowing"]]

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        names = "ids, type_ids, tokens, offsets, attention_mask, special_tokens_mask, overflowing"
        return f"Encoding(num_tokens={len(self)}, attributes=[{names}])"


class Tokenizer:
    def __init__(self, model: Any) -> None:
        raise NotImplementedError("Lockstep cannot build a tokenizer: use Tokenizer.from_file")

    @staticmethod
    def from_str(json: str) -> Tokenizer:
        return _load({"load": json}, "the text")

    @staticmethod
    def from_buffer(buffer: bytes) -> Tokenizer:
        return _load({"load": buffer.decode()}, "the buffer")

    @staticmethod
    def from_file(path: str) -> Tokenizer:
        with open(path, encoding="utf-8") as file:
            return _load({"load": file.read()}, path)

    @staticmethod
    def from_pretrained(identifier: str, revision: str = "main", token: Any = None) -> Tokenizer:
        from huggingface_hub import hf_hub_download

        path = hf_hub_download(identifier, "tokenizer.json", revision=revision, token=token)
        return Tokenizer.from_file(path)

    def to_str(self, pretty: bool = False) -> str:
        return self._call({"text": pretty})

    def save(self, path: str, pretty: bool = True) -> None:
        text = self.to_str(pretty)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)

    def __deepcopy__(self, memo: Any = None) -> Tokenizer:
        return Tokenizer.from_str(self.to_str())

    __copy__ = __deepcopy__

    def encode(
        self,
        sequence: Any,
        pair: Any = None,
        is_pretokenized: bool = False,
        add_special_tokens: bool = True,
    ) -> Encoding:
        return self._encode([(sequence, pair)], is_pretokenized, add_special_tokens)[0]

    def encode_batch(
        self, input: Any, is_pretokenized: bool = False, add_special_tokens: bool = True
    ) -> list[Encoding]:
        def with_pair(item: Any) -> tuple:
            is_two = isinstance(item, (list, tuple)) and len(item) == 2
            is_pair = is_two and isinstance(item[0], str) != is_pretokenized
            return tuple(item) if is_pair else (item, None)

        if isinstance(input, str):
            raise TypeError("encode_batch takes a list of texts, not one str")
        return self._encode(list(map(with_pair, input)), is_pretokenized, add_special_tokens)

    encode_batch_fast = encode_batch

    def _encode(self, inputs: list[tuple], is_split: bool, add_special: bool) -> list[Encoding]:
        for first, second in inputs:
            for sequence in [first] if second is None else [first, second]:
                words = sequence if is_split else [sequence]
                if not isinstance(words, (list, tuple)) or not all(map(_is_text, words)):
                    wanted = "a list of str, with is_pretokenized" if is_split else "a str"
                    raise TypeError(f"a sequence must be {wanted}, not {type(sequence).__name__}")
        encodings = self._call({"encode": {"inputs": inputs, "add_special_tokens": add_special}})
        return list(map(Encoding, encodings))

    def decode(self, ids: Any, skip_special_tokens: bool = True) -> str:
        return self.decode_batch([ids], skip_special_tokens)[0]

    def decode_batch(self, sequences: Any, skip_special_tokens: bool = True) -> list[str]:
        rows = (ids.tolist() if hasattr(ids, "tolist") else ids for ids in sequences)
        lists = [list(map(index, ids)) for ids in rows]
        request = {"sequences": lists, "skip_special_tokens": skip_special_tokens}
        return self._call({"decode": request})

    def token_to_id(self, token: str) -> int | None:
        return self._call({"token_to_id": token})

    def id_to_token(self, id: int) -> str | None:
        return self._call({"id_to_token": index(id)})

    def get_vocab(self, with_added_tokens: bool = True) -> dict[str, int]:
        return self._call({"vocabulary": with_added_tokens})

    def get_vocab_size(self, with_added_tokens: bool = True) -> int:
        return self._call({"vocabulary_size": with_added_tokens})

    def num_special_tokens_to_add(self, is_pair: bool) -> int:
        return self._call({"special_tokens_to_add": is_pair})

    def add_tokens(self, tokens: list[str | AddedToken]) -> int:
        added = [AddedToken(it) if isinstance(it, str) else it for it in tokens]
        return self._call({"add_tokens": list(map(vars, added))})

    def add_special_tokens(self, tokens: list[str | AddedToken]) -> int:
        added = [AddedToken(it, special=True) if isinstance(it, str) else it for it in tokens]
        return self._call({"add_tokens": [{**vars(it), "special": True} for it in added]})

    def get_added_tokens_decoder(self) -> dict[int, AddedToken]:
        return {id: AddedToken(**token) for id, token in sorted(self._call("added_tokens"))}

    def enable_padding(
        self,
        direction: str = "right",
        pad_id: int = 0,
        pad_type_id: int = 0,
        pad_token: str = "[PAD]",
        length: int | None = None,
        pad_to_multiple_of: int | None = None,
    ) -> None:
        padding = {
            "strategy": "BatchLongest" if length is None else {"Fixed": length},
            "direction": _choose("direction", _DIRECTIONS, direction),
            "pad_to_multiple_of": pad_to_multiple_of,
            "pad_id": pad_id,
            "pad_type_id": pad_type_id,
            "pad_token": pad_token,
        }
        self._call({"set_padding": padding})

    def no_padding(self) -> None:
        self._call({"set_padding": None})

    @property
    def padding(self) -> dict[str, Any] | None:
        if padding := self._call("padding"):
            strategy = padding.pop("strategy")
            padding["length"] = None if strategy == "BatchLongest" else strategy["Fixed"]
            padding["direction"] = padding["direction"].lower()
        return padding

    def enable_truncation(
        self,
        max_length: int,
        stride: int = 0,
        strategy: str = "longest_first",
        direction: str = "right",
    ) -> None:
        truncation = {
            "max_length": max_length,
            "stride": stride,
            "strategy": _choose("strategy", _STRATEGIES, strategy),
            "direction": _choose("direction", _DIRECTIONS, direction),
        }
        self._call({"set_truncation": truncation})

    def no_truncation(self) -> None:
        self._call({"set_truncation": None})

    @property
    def truncation(self) -> dict[str, Any] | None:
        if truncation := self._call("truncation"):
            names = {theirs: ours for ours, theirs in _STRATEGIES.items()}
            truncation["strategy"] = names[truncation["strategy"]]
            truncation["direction"] = truncation["direction"].lower()
        return truncation

    def _call(self, call: Any) -> Any:
        return _C.ask({"call": [self._number, call]})


def _load(request: dict[str, Any], origin: str) -> Tokenizer:
    tokenizer = object.__new__(Tokenizer)
    try:
        tokenizer._number = _C.ask(request)
    except ValueError as error:
        raise ValueError(f"cannot load a tokenizer from {origin}: {error}") from None
    return tokenizer


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _choose(setting: str, values: dict[str, str], name: str) -> str:
    if name not in values:
        raise ValueError(f"the {setting} must be one of {', '.join(values)}, not {name!r}")
    return values[name]
