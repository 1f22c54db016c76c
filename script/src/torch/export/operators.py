"""Finds the function for a node's target.

PyTorch's Python functions take the arguments of their ATen operators, in the same order and for all
overloads, so most operators are only listed here. `tensors.py` and `layers.py` have the others.
"""

from __future__ import annotations

import math
import operator

import torch
import torch.nn.functional as F
from _torch_export import control, layers, tensors
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TORCH = """
    abs absolute acos acosh add addcdiv addcmul addmm addmv aminmax arange arccos arcsin arctan
    arctan2 argmax argmin argsort argwhere asin asinh atan atan2 atanh atleast_1d atleast_2d
    atleast_3d baddbmm bernoulli bincount bitwise_and bitwise_left_shift bitwise_not bitwise_or
    bitwise_right_shift bitwise_xor bmm broadcast_to bucketize cat ceil chunk clamp clamp_max
    clamp_min clip clone column_stack concat concatenate cos cosh cosine_similarity count_nonzero
    cross cummax cummin cumprod cumsum deg2rad detach diag diag_embed diagonal diff digamma dist div
    divide dot dstack empty empty_like eq equal erf erfc erfinv exp exp2 expm1 eye flatten flip
    fliplr flipud floor floor_divide fmax fmin fmod frac full full_like gather ge greater
    greater_equal gt heaviside histc hsplit hstack hypot index_add index_copy index_fill
    index_select inner isclose isfinite isin isinf isnan isneginf isposinf kron kthvalue le lerp
    less less_equal lgamma linspace log log10 log1p log2 log_softmax logaddexp logcumsumexp
    logical_and logical_not logical_or logical_xor logit logspace logsumexp lt masked_fill
    masked_scatter masked_select matmul max maximum median min minimum mm mode moveaxis movedim mul
    multinomial multiply mv nan_to_num nanmean nansum narrow ne neg negative nonzero not_equal ones
    ones_like outer pairwise_distance permute pow prod quantile rad2deg rand rand_like randint
    randint_like randn randn_like randperm ravel reciprocal relu remainder repeat_interleave reshape
    roll rot90 round rsqrt scatter scatter_add scatter_reduce searchsorted select sgn sigmoid sign
    sin sinc sinh softmax sort split sqrt square squeeze stack std std_mean sub subtract swapaxes
    swapdims t take take_along_dim tan tanh tensor_split tile topk trace transpose trapezoid trapz
    tril tril_indices triu triu_indices true_divide trunc unbind unflatten unsqueeze var var_mean
    vsplit vstack where xlogy zeros zeros_like
"""
_METHODS = """
    bernoulli_ contiguous copy_ detach_ expand expand_as exponential_ fill_ fill_diagonal_ item
    new_empty new_full new_ones new_zeros normal_ repeat reshape_as squeeze_ t_ transpose_ type_as
    unfold uniform_ unsqueeze_ zero_
"""
_FUNCTIONAL = """
    adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d bilinear celu conv1d conv2d conv3d
    conv_transpose1d conv_transpose2d conv_transpose3d gelu glu hardshrink hardsigmoid hardswish
    hardtanh leaky_relu linear mish one_hot pad pixel_shuffle pixel_unshuffle prelu relu6 rms_norm
    scaled_dot_product_attention selu silu softplus softshrink threshold
"""
_LINALG = "cross det inv matrix_norm matrix_power norm slogdet solve vector_norm"
# Operators that only differ from another in how PyTorch keeps track of memory.
_ALIASES = {
    "__and__": "bitwise_and",
    "__lshift__": "bitwise_left_shift",
    "__or__": "bitwise_or",
    "__rshift__": "bitwise_right_shift",
    "__xor__": "bitwise_xor",
    "__iand__": "bitwise_and_",
    "__ior__": "bitwise_or_",
    "__ixor__": "bitwise_xor_",
    "_adaptive_avg_pool2d": "adaptive_avg_pool2d",
    "_adaptive_avg_pool3d": "adaptive_avg_pool3d",
    "_embedding_bag_forward_only": "_embedding_bag",
    "_local_scalar_dense": "item",
    "_unsafe_index": "index",
    "_unsafe_index_put": "index_put",
    "_unsafe_view": "reshape",
    "lift_fresh_copy": "clone",
    "special_erf": "erf",
    "special_expit": "sigmoid",
    "split_with_sizes": "split",
    "unsafe_chunk": "chunk",
    "unsafe_split": "split",
    "view_as": "reshape_as",
}

_ATEN: dict[str, Callable] = {name: getattr(torch, name) for name in _TORCH.split()}
_ATEN |= {name: getattr(Tensor, name) for name in _METHODS.split()}
_ATEN |= {name: getattr(F, name) for name in _FUNCTIONAL.split()}
_ATEN |= {f"linalg_{name}": getattr(torch.linalg, name) for name in _LINALG.split()}
_ATEN |= tensors.OPERATORS | layers.OPERATORS

_ARITHMETIC = """
    add and_ eq floordiv ge gt le lshift lt mod mul ne neg or_ pos pow rshift sub truediv
"""
# What works on sizes, which are Python's numbers.
_OTHERS: dict[str, Callable] = {
    f"_operator.{it}": getattr(operator, it) for it in _ARITHMETIC.split()
}
_OTHERS |= {f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "trunc")}
_OTHERS |= {
    "builtins.round": round,
    "torch._sym_sqrt": math.sqrt,
    "torch.sym_float": float,
    "torch.sym_int": int,
    "torch.sym_ite": lambda test, first, second: first if test else second,
    "torch.sym_max": max,
    "torch.sym_min": min,
    "torch.sym_not": operator.not_,
    "torch.sym_sum": sum,
    "torch.ops.transformers.grouped_mm_fallback.default": _ATEN["_grouped_mm"],
    "torch.ops.prims.convert_element_type.default": Tensor.to,
}
_OTHERS |= {f"torch.ops.higher_order.{name}": it for name, it in control.OPERATORS.items()}

# The values of arguments that the functions above would refuse only when they are called.
_REFUSED: dict[str, Callable[[str, Any], bool]] = {
    "divisor_override": lambda target, value: value is not None,
    "interpolation_mode": lambda target, value: value == 2,
    "mode": lambda target, value: "embedding_bag" in target and value == 2,
    "reduce": lambda target, value: ".scatter_reduce" not in target or value == "prod",
    "scale_grad_by_freq": lambda target, value: "embedding_bag" in target and value,
}


def is_refused(target: str, argument: str, value: Any) -> bool:
    return argument in _REFUSED and _REFUSED[argument](target, value)


def find(
    target: str, inputs: list[dict | None], is_complex: bool, only_first: bool
) -> tuple[Callable, bool]:
    """The function, and whether it gives only the first of several results.

    `inputs` describe the operands, and `only_first` says that no other result is read.
    """
    if target in _OTHERS:
        return _OTHERS[target], False
    missing = f"the operator {target.removeprefix('torch.ops.')}"
    name, _, overload = target.removeprefix("torch.ops.aten.").partition(".")
    if not target.startswith("torch.ops.aten.") or "out" in overload.split("_"):
        raise NotImplementedError(missing)
    name = _ALIASES.get(name, name)
    if is_complex:
        function = tensors.COMPLEX.get(name)
        missing += " on complex numbers"
    elif name == "as_strided":
        function = tensors.as_strided_for(inputs[0])
        missing += " of a tensor with gaps"
    elif only_first and name in layers.FIRST_RESULTS:
        return layers.FIRST_RESULTS[name], True
    else:
        function = _ATEN.get(f"{name}.{overload}") or _ATEN.get(name) or _derived(name)
        missing += ", beyond its first result" if name in layers.FIRST_RESULTS else ""
    if function is None:
        raise NotImplementedError(missing)
    return function, False


def _derived(name: str) -> Callable | None:
    """The form of an operator that works in place, or the form of a view that copies."""
    plain: Any = _ATEN.get(name.removesuffix("_copy").removesuffix("_"))
    if plain is None:
        return None
    if name.endswith("_copy"):
        return lambda *args, **kwargs: _cloned(plain(*args, **kwargs))
    if name[:-1] in _TORCH.split() and hasattr(Tensor, name):
        return getattr(Tensor, name)
    return lambda input, *args, **kwargs: input.copy_(plain(input, *args, **kwargs))


def _cloned(views: Any) -> Any:
    return views.clone() if isinstance(views, Tensor) else [it.clone() for it in views]
