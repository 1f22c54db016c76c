"""Arrays in binary files: npy, npz and bare elements."""

from __future__ import annotations

import math
import os

from numpy import _C
from numpy._array import asarray, ndarray, on_cpu, result
from numpy._creation import as_shape
from numpy._dtypes import dtype as DType
from torch import _files, serialization

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_READ_ONLY = "its file was mapped with mode 'r'"


class NpzFile(dict):
    @property
    def files(self) -> list[str]:
        return list(self)

    def close(self) -> None:
        """The whole file was read at once."""

    def __enter__(self) -> NpzFile:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()


def load(file: Any, mmap_mode: str | None = None, allow_pickle: bool = False) -> Any:
    """Arrays of pickled objects are refused, whatever `allow_pickle` says."""
    _check_mapping(mmap_mode or "c")
    loaded, _ = serialization._read(file, ("npy", "npz"), None, True)
    if isinstance(loaded, dict):
        return NpzFile({name: ndarray(tensor) for name, tensor in loaded.items()})
    array = ndarray(loaded)
    array._frozen = _READ_ONLY if mmap_mode == "r" else ""
    return array


def _with_extension(file: Any, extension: str) -> Any:
    return file if hasattr(file, "write") else os.fspath(file).removesuffix(extension) + extension


def save(file: Any, arr: Any, allow_pickle: bool = True) -> None:
    serialization._write(asarray(arr), _with_extension(file, ".npy"), "npy")


def _save_archive(file: Any, unnamed: tuple, named: dict, compressed: bool) -> None:
    for place, array in enumerate(unnamed):
        if named.setdefault(f"arr_{place}", array) is not array:
            raise ValueError(f"Cannot use un-named variables and keyword arr_{place}")
    arrays = {name: asarray(array) for name, array in named.items()}
    serialization._write(arrays, _with_extension(file, ".npz"), "npz", None, compressed)


def savez(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    _save_archive(file, args, kwds, False)


def savez_compressed(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    _save_archive(file, args, kwds, True)


def read(file: Any) -> Any:
    if hasattr(file, "read"):
        return file.read()
    with open(file, "rb") as opened:
        return opened.read()


def write(file: Any, contents: bytes) -> None:
    if hasattr(file, "write"):
        file.write(contents)
    else:
        _files.replace(os.fspath(file), contents)


def _same_bits(element_type: DType) -> DType:
    """The type of torch's that has the same bytes."""
    is_widened = element_type.itemsize != element_type._torch.itemsize
    return DType(f"i{element_type.itemsize}") if is_widened else element_type


def to_bytes(a: ndarray) -> bytes:
    return _C.to_bytes(on_cpu(a, _same_bits(a.dtype)))


def frombuffer(buffer: bytes, dtype: Any = float, count: int = -1, offset: int = 0) -> ndarray:
    element_type = DType(dtype)
    if count < 0:
        count, spare = divmod(len(buffer) - offset, element_type.itemsize)
        if spare or count < 0:
            raise ValueError("buffer size must be a multiple of element size")
    tensor = _C.from_bytes(bytes(buffer), _same_bits(element_type)._torch, offset, count)
    return result(tensor, element_type)


def fromfile(file: Any, dtype: Any = float, count: int = -1, *, offset: int = 0) -> ndarray:
    contents, width = read(file), DType(dtype).itemsize
    available = (len(contents) - offset) // width
    count = available if count < 0 else min(count, available)
    if hasattr(file, "seek"):
        file.seek(offset + count * width - len(contents), 1)
    return frombuffer(contents, dtype, count, offset)


def _check_mapping(mode: str) -> None:
    if mode not in ("r", "c"):
        raise NotImplementedError(f"a file can be mapped with mode 'r' or 'c', but not {mode!r}")


def memmap(
    filename: Any, dtype: Any = "uint8", mode: str = "r+", offset: int = 0, shape: Any = None
) -> ndarray:
    """The whole file is read at once."""
    _check_mapping(mode)
    count = -1 if shape is None else math.prod(as_shape(shape))
    mapped = frombuffer(read(filename), dtype, count, offset)
    mapped._frozen = _READ_ONLY if mode == "r" else ""
    return mapped if shape is None else mapped.reshape(shape)
