"""A tokenizer's tokens: the special ones by their roles, those that were added, and all by id."""

from __future__ import annotations

from typing import Any

from tokenizers import AddedToken

ROLES = "bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"
_FLAGS = "single_word", "lstrip", "rstrip", "normalized", "special"


def added_token(token: Any, special: bool) -> AddedToken:
    """From itself, from its text, or from what a file has for it."""
    if isinstance(token, AddedToken):
        token = vars(token)
    elif isinstance(token, str):
        token = {"content": token}
    if not isinstance(token, dict) or not isinstance(token.get("content"), str):
        raise TypeError(f"a token must be a str or an AddedToken, not {token!r}")
    flags = {name: token[name] for name in _FLAGS if name in token}
    return AddedToken(token["content"], **(flags | {"special": True} if special else flags))


def _id_of(role: str) -> property:
    def assign(self: Any, id: int | None) -> None:
        setattr(self, role, None if id is None else self.convert_ids_to_tokens(id))

    return property(lambda self: self.convert_tokens_to_ids(getattr(self, role)), assign)


class Vocabulary:
    backend_tokenizer: Any
    extra_special_tokens: list[str]

    bos_token = eos_token = unk_token = sep_token = pad_token = cls_token = mask_token = None
    bos_token_id, eos_token_id, unk_token_id, sep_token_id = map(_id_of, ROLES[:4])
    pad_token_id, cls_token_id, mask_token_id = map(_id_of, ROLES[4:])

    @property
    def special_tokens_map(self) -> dict[str, str]:
        return {role: str(getattr(self, role)) for role in ROLES if getattr(self, role) is not None}

    @property
    def all_special_tokens(self) -> list[str]:
        return list(dict.fromkeys([*self.special_tokens_map.values(), *self.extra_special_tokens]))

    @property
    def all_special_ids(self) -> list[int]:
        return self.convert_tokens_to_ids(self.all_special_tokens)

    @property
    def added_tokens_decoder(self) -> dict[int, AddedToken]:
        return self.backend_tokenizer.get_added_tokens_decoder()

    def get_added_vocab(self) -> dict[str, int]:
        return {token.content: id for id, token in self.added_tokens_decoder.items()}

    def get_vocab(self) -> dict[str, int]:
        return self.backend_tokenizer.get_vocab()

    vocab = property(get_vocab)

    @property
    def vocab_size(self) -> int:
        return self.backend_tokenizer.get_vocab_size(with_added_tokens=False)

    def __len__(self) -> int:
        return self.backend_tokenizer.get_vocab_size()

    def __bool__(self) -> bool:
        return True

    def convert_tokens_to_ids(self, tokens: Any) -> Any:
        if tokens is None:
            return None
        if not isinstance(tokens, (str, AddedToken)):
            return [self.convert_tokens_to_ids(token) for token in tokens]
        id = self.backend_tokenizer.token_to_id(str(tokens))
        if id is None and self.unk_token is not None:
            return self.backend_tokenizer.token_to_id(str(self.unk_token))
        return id

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        if isinstance(ids, int):
            return self.backend_tokenizer.id_to_token(ids)
        skipped = set(self.all_special_ids) if skip_special_tokens else ()
        return [self.backend_tokenizer.id_to_token(id) for id in ids if int(id) not in skipped]

    def add_tokens(self, new_tokens: Any, special_tokens: bool = False) -> int:
        tokens = new_tokens if isinstance(new_tokens, (list, tuple)) else [new_tokens]
        return self.backend_tokenizer.add_tokens([added_token(it, special_tokens) for it in tokens])

    def add_special_tokens(
        self, special_tokens_dict: dict[str, Any], replace_extra_special_tokens: bool = True
    ) -> int:
        tokens = []
        for role, value in special_tokens_dict.items():
            if role in ("extra_special_tokens", "additional_special_tokens"):
                kept = [] if replace_extra_special_tokens else self.extra_special_tokens
                self.extra_special_tokens = list(dict.fromkeys([*kept, *map(str, value)]))
                tokens += value
            elif role in ROLES:
                setattr(self, role, str(value))
                tokens.append(value)
            else:
                raise ValueError(f"{role} is not extra_special_tokens or one of {', '.join(ROLES)}")
        return self.add_tokens(tokens, special_tokens=True)
