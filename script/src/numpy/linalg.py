"""`numpy.linalg`, as far as norms and small systems of equations."""

from __future__ import annotations

import torch
from numpy._array import alike, asarray, on_cpu, result_or_scalar
from numpy._dtypes import FLOAT
from numpy._reductions import reduced, remaining_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = asarray(x)
    is_vector = isinstance(axis, int) or (axis is None and x.ndim == 1)
    if ord not in (None, "fro") and not is_vector:
        raise NotImplementedError("the only norm of a matrix here is Frobenius's")
    power = 2 if ord in (None, "fro") else ord
    tensor = on_cpu(x, None if x.dtype.kind == "f" else FLOAT)
    answer = reduced(lambda rows: rows.norm(power, -1), tensor, axis, keepdims)
    return result_or_scalar(answer, None, remaining_order(x, axis, keepdims))


class LinAlgError(ValueError):
    pass


def _by(function: Callable, *arrays: Any) -> Any:
    """One of torch's, which computes on the script's back end."""
    common = alike(arrays)[1]
    tensors = [torch.tensor(asarray(a, common if common.kind == "f" else FLOAT)) for a in arrays]
    try:
        return result_or_scalar(on_cpu(function(*tensors)))
    except RuntimeError as error:
        raise LinAlgError(str(error)) from None


def det(a: Any) -> Any:
    return _by(torch.linalg.det, a)


def inv(a: Any) -> Any:
    return _by(torch.linalg.inv, a)


def solve(a: Any, b: Any) -> Any:
    a, b = asarray(a), asarray(b)
    # Torch would take this for a batch of vectors.
    is_ambiguous = b.ndim > 1 and b.shape == a.shape[:-1]
    return _by(torch.linalg.solve, a, b[None] if is_ambiguous else b)
