"""Arrays that carry data from files to tensors and back. They do no arithmetic."""

from __future__ import annotations

import os

import torch
from torch import _C, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class _DType:
    def __init__(self, name: str) -> None:
        self.name, self._torch = name, getattr(torch, name)
        self.itemsize = self._torch.itemsize
        _DTYPES[name] = _DTYPES[self._torch] = _DTYPES[self] = self

    def __eq__(self, other: Any) -> bool:
        return other is self or (isinstance(other, (str, type)) and _DTYPES.get(other) is self)

    def __hash__(self) -> int:
        return id(self)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"dtype('{self.name}')"


_DTYPES: dict = {}
bool_, uint8, int8, int16 = _DType("bool"), _DType("uint8"), _DType("int8"), _DType("int16")
int32, int64 = _DType("int32"), _DType("int64")
float16, float32, float64 = _DType("float16"), _DType("float32"), _DType("float64")
_DTYPES.update({bool: bool_, int: int64, float: float64})
newaxis = None


def dtype(name: Any) -> _DType:
    if name not in _DTYPES:
        raise TypeError(f"data type {name!r} not understood")
    return _DTYPES[name]


class ndarray(_C.Array):
    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._tensor.shape)

    @property
    def ndim(self) -> int:
        return self._tensor.ndim

    @property
    def size(self) -> int:
        return self._tensor.numel()

    @property
    def dtype(self) -> _DType:
        return _DTYPES[self._tensor.dtype]

    @property
    def T(self) -> ndarray:
        return ndarray(self._tensor.T)

    def __len__(self) -> int:
        return len(self._tensor)

    def __bool__(self) -> bool:
        return bool(self._tensor)

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        picked = self._tensor[_as_tuple(index)]
        return ndarray(picked) if picked.ndim else picked.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        target = self._tensor
        target[_as_tuple(index)] = torch.as_tensor(value, target.dtype)

    def __eq__(self, other: Any) -> Any:
        raise NotImplementedError("arrays cannot be compared: use torch.from_numpy first")

    def __repr__(self) -> str:
        return f"array({self.tolist()}, dtype={self.dtype})"

    def item(self) -> Any:
        return self._tensor.item()

    def tolist(self) -> Any:
        return self._tensor.tolist()

    def reshape(self, *shape: Any) -> ndarray:
        return ndarray(self._tensor.reshape(*shape))

    def astype(self, element_type: Any) -> ndarray:
        return ndarray(_C.convert_on_cpu(self._tensor, dtype(element_type)._torch))

    def copy(self) -> ndarray:
        return self.astype(self.dtype)


def _as_tuple(index: Any) -> tuple:
    """Unlike torch, numpy never reads a list as one index for each axis."""
    return index if isinstance(index, tuple) else (index,)


def array(data: Any, dtype: Any = None) -> ndarray:
    tensor: Tensor = torch.tensor(data)
    if tensor.dtype is torch.float32 and not _holds_arrays(data):
        tensor = torch.tensor(data, dtype=torch.float64)
    return ndarray(tensor) if dtype is None else ndarray(tensor).astype(dtype)


def _holds_arrays(data: Any) -> bool:
    while isinstance(data, (list, tuple)) and data:
        data = data[0]
    return isinstance(data, (ndarray, Tensor))


class _Archive(dict):
    @property
    def files(self) -> list[str]:
        return list(self)

    def close(self) -> None:
        """The whole file was read at once."""

    def __enter__(self) -> _Archive:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()


def load(file: Any, *, allow_pickle: bool = False) -> ndarray | _Archive:
    """Arrays of pickled objects are refused, whatever `allow_pickle` says."""
    kind, tensors = _C.read_tensors(os.fspath(file))
    if kind not in ("npy", "npz"):
        raise ValueError(f"{file} is a {kind} file, not an npy or npz file")
    arrays = _Archive([(name, ndarray(tensor)) for name, tensor in tensors])
    return arrays[""] if kind == "npy" else arrays
