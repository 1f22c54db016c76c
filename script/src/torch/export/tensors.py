"""ATen's operators on tensors that have no twin in Python, by name or by name and overload."""

from __future__ import annotations

import operator

import torch
import torch.nn.functional as F
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _slice(x: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Tensor:
    return x[(slice(None),) * range(x.ndim)[dim] + (slice(start, end, step),)]


def _subscript(indices: list) -> tuple:
    return tuple([slice(None) if it is None else it for it in indices])


def _index_put_(x: Tensor, indices: list, values: Tensor, accumulate: bool = False) -> Tensor:
    if not accumulate:
        x[_subscript(indices)] = values
    elif any(it is None for it in indices):
        places = torch.arange(x.numel()).view(x.shape)[_subscript(indices)]
        x.copy_(x.flatten().index_put((places,), values, True).view(x.shape))
    else:
        x.index_put_(tuple(indices), values, True)
    return x


def _scattering(view: Callable) -> Callable:
    """Makes the operator that gives a copy of a tensor, with a view of it replaced."""

    def scatter(x: Tensor, source: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        copy = x.clone()
        view(copy, *args, **kwargs).copy_(source)
        return copy

    return scatter


def _reducing(reduce: Callable) -> Callable:
    """ATen's empty list of axes stands for all of them."""

    def over(x: Tensor, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
        x = x if dtype is None else x.to(dtype)
        result = reduce(x, list(range(x.ndim)) if dim is None or dim == [] else dim, keepdim)
        return result if dtype is None else result.to(dtype)

    return over


def _truth(reduce: Callable) -> Callable:
    def over(x: Tensor, dim: Any = None, keepdim: bool = False) -> Tensor:
        return x != 0 if dim == [] else _reducing(reduce)(x, dim, keepdim)

    return over


def _to(
    x: Tensor,
    dtype: Any = None,
    device: Any = None,
    copy: bool = False,
    memory_format: Any = None,
) -> Tensor:
    moved = x.to(device or x.device, dtype or x.dtype, copy=copy)
    is_laid_out = memory_format in (None, torch.preserve_format)
    return moved if is_laid_out else moved.contiguous(memory_format=memory_format)


def _require(condition: Any, message: str = "an assertion of the exported program failed") -> None:
    if not condition:
        raise RuntimeError(message)


def _require_form(
    x: Tensor, size: Any = None, stride: Any = None, dtype: Any = None, device: Any = None
) -> None:
    _require(dtype in (None, x.dtype), f"the program was exported for {dtype}, not {x.dtype}")


def _require_range(size: int, min: int | None = None, max: int | None = None) -> None:
    is_within = (min is None or size >= min) and (max is None or size <= max)
    _require(is_within, f"{size} is outside the range from {min} to {max}")


def _safe_softmax(x: Tensor, dim: int, dtype: Any = None) -> Tensor:
    return x.softmax(dim, dtype=dtype).masked_fill((x == -torch.inf).all(dim, True), 0)


def _grouped_mm(x: Tensor, weights: Tensor, offs: Any = None) -> Tensor:
    """`offs` has the row at which each group ends."""
    if offs is None:
        return x @ weights
    _require((x.ndim, weights.ndim) == (2, 3), "only the rows of a product can be in groups")
    ends = offs.tolist()
    parts = [x[start:end] @ weight for start, end, weight in zip([0, *ends], ends, weights)]
    return F.pad(torch.cat(parts), (0, 0, 0, len(x) - ends[-1]))


def as_strided_for(meta: Any) -> Callable | None:
    """`as_strided` of a tensor that PyTorch laid out as `meta` says, unless that has gaps."""

    def traced(size: dict) -> int:
        return size["as_int"] if "as_int" in size else size["as_expr"]["hint"]["as_int"]

    sizes, strides = [list(map(traced, meta[key])) for key in ("sizes", "strides")]
    order, span = sorted(range(len(sizes)), key=lambda axis: -strides[axis]), 1
    for axis in reversed(order):
        if sizes[axis] > 1 and strides[axis] != span:
            return None
        span *= sizes[axis]

    def as_strided(x: Tensor, size: list, stride: list, storage_offset: Any = None) -> Tensor:
        places = torch.tensor(storage_offset or 0)
        for count, step in zip(size, stride):
            places = places[..., None] + torch.arange(count) * step
        return x.permute(order).take(places)

    return None if traced(meta["storage_offset"]) else as_strided


OPERATORS: dict[str, Callable] = {
    "_assert_async": _require,
    "_assert_scalar": _require,
    "_assert_tensor_metadata": _require_form,
    "_cdist_forward": lambda x, y, p, compute_mode: torch.cdist(x, y, p),
    "_grouped_mm": _grouped_mm,
    "_log_softmax": lambda x, dim, to_float: (x.float() if to_float else x).log_softmax(dim),
    "_safe_softmax": _safe_softmax,
    "_softmax": lambda x, dim, to_float: (x.float() if to_float else x).softmax(dim),
    "_to_copy": lambda x, **options: _to(x, copy=True, **options),
    "_unique2": lambda x, *flags, **named: x.unique(return_inverse=True, return_counts=True),
    "alias": lambda x: x[...],
    "all": _truth(torch.all),
    "amax": _reducing(torch.amax),
    "amin": _reducing(torch.amin),
    "any": _truth(torch.any),
    "block_diag": lambda parts: torch.block_diag(*parts),
    "broadcast_tensors": lambda parts: torch.broadcast_tensors(*parts),
    "cartesian_prod": lambda parts: torch.cartesian_prod(*parts),
    "cdist": lambda x, y, p=2.0, compute_mode=None: torch.cdist(x, y, p),
    "constant_pad_nd": lambda x, pad, value=0: F.pad(x, pad, value=value),
    "copy": lambda x, source, non_blocking=False: x.clone().copy_(source),
    "copy_": lambda x, source, non_blocking=False: x.copy_(source),
    "diagonal_scatter": _scattering(torch.diagonal),
    "einsum": lambda equation, operands, path=None: torch.einsum(equation, *operands),
    "empty_permuted": lambda size, order, **options: torch.empty(size, **options),
    "empty_strided": lambda size, stride, **options: torch.empty(size, **options),
    "fill": lambda x, value: x.clone().fill_(value),
    "index": lambda x, indices: x[_subscript(indices)],
    "index_put": lambda x, *args, **kwargs: _index_put_(x.clone(), *args, **kwargs),
    "index_put_": _index_put_,
    "is_nonzero": bool,
    "mT": lambda x: x.mT,
    "mean": _reducing(torch.mean),
    "meshgrid": lambda lines, indexing="ij": torch.meshgrid(*lines, indexing=indexing),
    "new_empty_strided": lambda x, size, stride, **options: x.new_empty(size, **options),
    "nonzero_numpy": lambda x: x.nonzero(as_tuple=True),
    "numpy_T": lambda x: x.permute(list(range(x.ndim))[::-1]),
    "repeat_interleave.Tensor": lambda counts, output_size=None: torch.arange(
        len(counts)
    ).repeat_interleave(counts),
    "real": lambda x: x,
    "rsub": lambda x, other, alpha=1: other - (x if alpha == 1 else x * alpha),
    "scalar_tensor": lambda value, dtype=None, device=None: torch.full(
        (), value, dtype=dtype or torch.get_default_dtype(), device=device
    ),
    "select_scatter": _scattering(torch.select),
    "slice": _slice,
    "slice_scatter": _scattering(_slice),
    "sum": _reducing(torch.sum),
    "sym_constrain_range": _require_range,
    "sym_constrain_range_for_size": _require_range,
    "sym_numel": Tensor.numel,
    "sym_size": Tensor.size,
    "sym_storage_offset": Tensor.storage_offset,
    "sym_stride": Tensor.stride,
    "tensordot": lambda x, y, x_dims, y_dims: torch.tensordot(x, y, (x_dims, y_dims)),
    "to.device": lambda x, device, dtype, non_blocking=False, *more, **options: _to(
        x, dtype, device, *more, **options
    ),
    "to.dtype": lambda x, dtype, non_blocking=False, *more, **options: _to(
        x, dtype, None, *more, **options
    ),
    "to.dtype_layout": _to,
    # PyTorch has checked that it is a view, by strides that need not be ours.
    "view": torch.reshape,
    "view.dtype": Tensor.view,
    "zero": torch.zeros_like,
}

# As far as complex tensors go here.
COMPLEX: dict[str, Callable] = {
    name: getattr(torch, name)
    for name in "complex imag polar real view_as_complex view_as_real".split()
}
COMPLEX |= {name: getattr(operator, name) for name in ("add", "mul", "neg", "sub")}
COMPLEX |= {
    name: OPERATORS[name] for name in ("_assert_tensor_metadata", "alias", "index", "slice")
}
COMPLEX |= {
    "expand": lambda x, size: x.expand(size),
    "reshape": lambda x, size: x.reshape(size),
    "transpose": lambda x, first, second: x.transpose(first, second),
    "unsqueeze": lambda x, dim: x.unsqueeze(dim),
    "view": lambda x, size: x.reshape(size),
}
