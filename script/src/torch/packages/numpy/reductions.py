"""Functions that add up or otherwise combine elements along axes, products included."""

from __future__ import annotations

import math

import torch
from numpy._array import alike, asarray, ndarray, on_cpu, result, result_or_scalar
from numpy._dtypes import BOOL, FLOAT, INT, result_type
from numpy._dtypes import dtype as DType
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def reduced(apply: Callable, x: Tensor, axis: Any, keepdims: bool) -> Tensor:
    """`apply` is given the axes to reduce as the last one, in row-major order."""
    every = range(x.ndim)
    axes = list(every) if axis is None else list(axis) if isinstance(axis, tuple) else [axis]
    for it in axes:
        if not -x.ndim <= it < x.ndim:
            raise IndexError(f"axis {it} is out of bounds for array of dimension {x.ndim}")
    axes = [every[it] for it in axes]
    kept = [it for it in every if it not in axes]
    count = math.prod([x.shape[it] for it in axes])
    answer = apply(x.permute(kept + axes).reshape([x.shape[it] for it in kept] + [count]))
    return (
        answer.reshape([x.shape[it] if it in kept else 1 for it in every]) if keepdims else answer
    )


def _type_for(a: ndarray, dtype: Any, for_integers: DType) -> DType:
    return DType(dtype) if dtype is not None else a.dtype if a.dtype.kind == "f" else for_integers


def _accumulation(apply: Callable, for_integers: DType) -> Callable:
    def accumulate(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
        a = asarray(a)
        working = _type_for(a, dtype, for_integers)
        return result_or_scalar(reduced(apply, on_cpu(a, working), axis, keepdims), working)

    return accumulate


def _choice(name: str, apply: Callable, gives: DType | None = None) -> Callable:
    def checked(x: Tensor) -> Tensor:
        if x.shape[-1] == 0:
            raise ValueError(f"zero-size array to reduction operation {name} which has no identity")
        return apply(x.byte() if x.dtype is torch.bool else x, -1)

    def choose(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        a = asarray(a)
        return result_or_scalar(reduced(checked, on_cpu(a), axis, keepdims), gives or a.dtype)

    return choose


def _counting(apply: Callable) -> Callable:
    def count(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        return result_or_scalar(reduced(lambda x: apply(x, -1), on_cpu(a, BOOL), axis, keepdims))

    return count


def _spread(finish: Callable) -> Callable:
    def spread(
        a: Any, axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
    ) -> Any:
        variance = _accumulation(lambda x: finish(x.var(-1, correction=ddof)), FLOAT)
        return variance(a, axis, dtype, keepdims=keepdims)

    return spread


def _scan(apply: Callable) -> Callable:
    def scan(a: Any, axis: int | None = None, dtype: Any = None) -> ndarray:
        a = asarray(a)
        working = _type_for(a, dtype, INT)
        x = on_cpu(a, working)
        return result(apply(x.reshape(-1), 0) if axis is None else apply(x, axis), working)

    return scan


total, prod = _accumulation(lambda x: x.sum(-1), INT), _accumulation(lambda x: x.prod(-1), INT)
mean = _accumulation(lambda x: x.mean(-1), FLOAT)
var, std = _spread(lambda variance: variance), _spread(torch.sqrt)
amax, amin = _choice("maximum", torch.amax), _choice("minimum", torch.amin)
argmax, argmin = _choice("argmax", torch.argmax, INT), _choice("argmin", torch.argmin, INT)
every, some, count_nonzero = _counting(torch.all), _counting(torch.any), _counting(torch.sum)
cumsum, cumprod = _scan(torch.cumsum), _scan(torch.cumprod)


def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(a, axis)
    a, weights = asarray(a), asarray(weights)
    if weights.shape != a.shape:
        if axis is None or weights.shape != (a.shape[axis],):
            raise ValueError("the weights must have the shape of the array, or of its axis")
        weights = weights.reshape([-1 if it == axis % a.ndim else 1 for it in range(a.ndim)])
    weights = weights.astype(result_type(a, weights, _type_for(a, None, FLOAT)))
    whole = total(weights, axis)
    if some(whole == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return total(a * weights, axis) / whole


def diff(a: Any, n: int = 1, axis: int = -1) -> ndarray:
    a = asarray(a).swapaxes(axis, -1)
    for _ in range(n):
        later, earlier = a[..., 1:], a[..., :-1]
        a = later != earlier if a.dtype is BOOL else later - earlier
    return a.swapaxes(axis, -1)


def trace(a: Any, offset: int = 0) -> Any:
    return total(asarray(a).diagonal(offset), -1)


def matmul(x1: Any, x2: Any) -> Any:
    (a, b), common = alike([x1, x2])
    if a.ndim == 0 or b.ndim == 0 or a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise ValueError(f"matmul: shapes {tuple(a.shape)} and {tuple(b.shape)} are not aligned")
    return result_or_scalar(a @ b if common.kind == "f" else a.long() @ b.long(), common)


def dot(a: Any, b: Any) -> Any:
    a, b = asarray(a), asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    if b.ndim <= 2:
        return matmul(a, b)
    columns = b.swapaxes(-1, -2)
    products = matmul(a, columns.reshape(-1, b.shape[-2]).T)
    return products.reshape(a.shape[:-1] + columns.shape[:-1])


def outer(a: Any, b: Any) -> ndarray:
    return asarray(a).reshape(-1, 1) * asarray(b).reshape(1, -1)


def einsum(subscripts: str, *operands: Any) -> Any:
    tensors, common = alike(operands)
    return result_or_scalar(torch.einsum(subscripts, *tensors), common)


def convolve(a: Any, v: Any, mode: str = "full") -> ndarray:
    (long, short), common = alike(sorted([a, v], key=len, reverse=True))
    count = len(short)
    margins = {"full": (count - 1, count - 1), "same": (count // 2, (count - 1) // 2)}
    if mode not in ("full", "same", "valid") or count == 0:
        raise ValueError("convolve takes two vectors, and the mode 'full', 'same' or 'valid'")
    before, after = [on_cpu(0, common).expand(size) for size in margins.get(mode, (0, 0))]
    windows = torch.cat([before, long, after]).unfold(0, count, 1)
    return result((windows * short.flip(0)).sum(-1), common)
