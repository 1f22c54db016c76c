"""What tokenizers and image processors return: a dict of a model's inputs."""

from __future__ import annotations

from typing import Any


def as_tensor(values: Any, kind: str, name: str) -> Any:
    if kind not in ("pt", "np"):
        raise ValueError(f"return_tensors must be 'pt' or 'np', not {kind!r}")
    is_nested = isinstance(values, list) and values and isinstance(values[0], list)
    if is_nested and len(set(map(len, values))) > 1:
        raise ValueError(
            f"the rows of {name} differ in length, so they make no tensor: pass padding=True"
        )
    if kind == "np":
        import numpy

        return numpy.asarray(values)
    import torch

    return torch.as_tensor(values, dtype=torch.int64 if is_nested and not values[0] else None)


class BatchFeature(dict):
    def __init__(self, data: Any = None, tensor_type: str | None = None) -> None:
        super().__init__(data or {})
        self.convert_to_tensors(tensor_type)

    def convert_to_tensors(self, tensor_type: str | None = None) -> Any:
        if tensor_type is not None:
            self.update({name: as_tensor(it, tensor_type, name) for name, it in self.items()})
        return self

    @property
    def data(self) -> dict[str, Any]:
        return self

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return self[name]

    def to(self, *args: Any, **kwargs: Any) -> Any:
        """Integers are moved, but keep their type."""
        for name, value in list(self.items()):
            if hasattr(value, "is_floating_point"):
                moved = value.to(*args, **kwargs)
                self[name] = moved if value.is_floating_point() else value.to(moved.device)
        return self


class BatchEncoding(BatchFeature):
    def __init__(self, data: Any = None, encoding: Any = None, tensor_type: Any = None) -> None:
        super().__init__(data, tensor_type)
        self.encodings = encoding

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return super().__getitem__(key)
        if isinstance(key, slice) and self.encodings is None:
            return {name: values[key] for name, values in self.items()}
        return self.encodings[key]

    def tokens(self, batch_index: int = 0) -> list[str]:
        return self.encodings[batch_index].tokens

    def word_ids(self, batch_index: int = 0) -> list[int | None]:
        return self.encodings[batch_index].word_ids

    def sequence_ids(self, batch_index: int = 0) -> list[int | None]:
        return self.encodings[batch_index].sequence_ids

    def char_to_token(
        self, batch_or_char_index: int, char_index: int | None = None, sequence_index: int = 0
    ) -> int | None:
        row, at = (
            (0, batch_or_char_index) if char_index is None else (batch_or_char_index, char_index)
        )
        spans = zip(self.encodings[row].offsets, self.sequence_ids(row))
        for number, ((start, end), sequence) in enumerate(spans):
            if sequence == sequence_index and start <= at < end:
                return number
        return None
