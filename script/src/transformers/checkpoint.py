"""The files of a model's weights, whole or in shards."""

from __future__ import annotations

import os
import os.path
import re
from collections.abc import Callable
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor
from transformers._repository import Repository, json_text, write_text

_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"
_FLOATS = {"F16": torch.float16, "BF16": torch.bfloat16, "F32": torch.float32, "F64": torch.float64}
_UNITS = {"KB": 10**3, "MB": 10**6, "GB": 10**9, "KIB": 2**10, "MIB": 2**20, "GIB": 2**30}


class StoredTensor:
    """A tensor in a file. `read` takes the element type that is wanted.

    `dtype` is the type that it is best loaded in, or None if its elements are not floats.
    """

    def __init__(self, shape: Any, dtype: Any, read: Callable[[Any], Tensor]) -> None:
        self.shape, self.dtype, self.read = torch.Size(shape), dtype, read


def stored_tensors(repository: Repository, use_safetensors: bool | None) -> dict[str, StoredTensor]:
    """A repository's weights, by the names that its model has for them."""
    if repository.gguf_file:
        return repository.gguf().tensors()
    formats = {} if use_safetensors is False else {_WEIGHTS: _in_safetensors}
    formats.update({} if use_safetensors else {"pytorch_model.bin": _in_pickle})
    for file, list_tensors in formats.items():
        if path := repository.find(file):
            return list_tensors(path)
        if repository.find(index := f"{file}.index.json"):
            return _in_shards(repository, index, list_tensors)
    raise repository.lacks(*formats)


def _in_shards(repository: Repository, index: str, list_tensors: Callable) -> dict:
    places = repository.settings(index).get("weight_map")
    if not isinstance(places, dict) or not all(isinstance(it, str) for it in places.values()):
        raise OSError(f"{index} of {repository.name} must have a weight_map from names to files")
    shards = {file: list_tensors(repository.path(file)) for file in sorted(set(places.values()))}
    for name, file in places.items():
        if name not in shards[file]:
            raise OSError(f"{file} of {repository.name} lacks {name}, which {index} says it has")
    return {name: shards[file][name] for name, file in places.items()}


def _in_safetensors(path: str) -> dict[str, StoredTensor]:
    file = safe_open(path, "pt")

    def stored(name: str) -> StoredTensor:
        layout = file.get_slice(name)
        own = _FLOATS.get(layout.get_dtype())
        return StoredTensor(layout.get_shape(), own, lambda to: file.get_tensor(name).to(to))

    return {name: stored(name) for name in file.offset_keys()}


def _in_pickle(path: str) -> dict[str, StoredTensor]:
    state = torch.load(path, map_location="cpu", weights_only=True)
    if not isinstance(state, dict) or not all(isinstance(it, Tensor) for it in state.values()):
        raise OSError(f"{path} must hold a dict of tensors")

    def stored(name: str, tensor: Tensor) -> StoredTensor:
        own = tensor.dtype if tensor.is_floating_point() else None
        return StoredTensor(tensor.shape, own, lambda to: state.pop(name).to(to))

    return {name: stored(name, tensor) for name, tensor in state.items()}


def save_tensors(tensors: dict[str, Tensor], folder: str, max_shard_size: int | str) -> None:
    limit, shards, used = _bytes(max_shard_size), [{}], 0
    for name, tensor in tensors.items():
        if shards[-1] and used + tensor.nbytes > limit:
            shards, used = [*shards, {}], 0
        shards[-1][name] = tensor.contiguous()
        used += tensor.nbytes
    count, places = len(shards), {}
    os.makedirs(folder, exist_ok=True)
    for number, shard in enumerate(shards, 1):
        file = _WEIGHTS if count == 1 else f"model-{number:05}-of-{count:05}.safetensors"
        save_file(shard, os.path.join(folder, file), {"format": "pt"})
        places.update(dict.fromkeys(shard, file))
    written = {_WEIGHTS} if count == 1 else {_INDEX, *places.values()}
    if count > 1:
        total = sum(tensor.nbytes for tensor in tensors.values())
        index = {"metadata": {"total_size": total}, "weight_map": places}
        write_text(folder, _INDEX, json_text(index))
    # What an earlier save left would be loaded in place of these.
    for file in set(os.listdir(folder)) - written:
        if file in (_WEIGHTS, _INDEX) or re.fullmatch(r"model-\d{5}-of-\d{5}\.safetensors", file):
            os.remove(os.path.join(folder, file))


def _bytes(size: int | str) -> int:
    if isinstance(size, int):
        return size
    number = size.upper().rstrip("KMGIB")
    if size.upper()[len(number) :] not in _UNITS:
        raise ValueError(f"max_shard_size must be a number of bytes, or like '5GB', not {size!r}")
    return int(float(number) * _UNITS[size.upper()[len(number) :]])
