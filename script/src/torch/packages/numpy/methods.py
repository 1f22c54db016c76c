"""Gives arrays their operators and methods, and numpy's numbers their operators."""

from __future__ import annotations

import numpy
from numpy._array import array, asarray, ndarray
from numpy._dtypes import generic
from numpy._printing import array_repr, array_str, scalar_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ARITHMETIC = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "power",
    "matmul": "matmul",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "lshift": "left_shift",
    "rshift": "right_shift",
}
_COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
_UNARY = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}
_SHARED = """all any argmax argmin argsort clip cumprod cumsum diagonal dot max mean min nonzero
prod ravel repeat round searchsorted squeeze std sum swapaxes take trace var""".split()
_ARRAY_LIKE = ndarray, int, float, list, tuple, range


def _operator(function: Callable, is_reflected: bool, operands: tuple = _ARRAY_LIKE) -> Callable:
    """Any other class, `Tensor` included, gets its own turn."""

    def apply(this: Any, other: Any) -> Any:
        if not isinstance(other, operands):
            return NotImplemented
        return function(other, this) if is_reflected else function(this, other)

    return apply


def _install_operators(cls: type) -> None:
    for name, function in (_ARITHMETIC | _COMPARISONS).items():
        setattr(cls, f"__{name}__", _operator(getattr(numpy, function), False))
    for name, function in _ARITHMETIC.items():
        setattr(cls, f"__r{name}__", _operator(getattr(numpy, function), True))
    for name, function in _UNARY.items():
        apply = getattr(numpy, function)
        setattr(cls, f"__{name}__", lambda this, apply=apply: apply(this))


def _spread(arguments: tuple) -> Any:
    return arguments[0] if len(arguments) == 1 and not isinstance(arguments[0], int) else arguments


class _Methods:
    __hash__ = None  # type: ignore[assignment]
    __repr__, __str__ = array_repr, array_str

    @property
    def T(self) -> ndarray:
        return numpy.transpose(self)

    @property
    def flat(self) -> ndarray:
        elements = numpy.ravel(self)
        if not self._tensor.is_contiguous():
            elements._frozen = "flat is a copy here unless the array is contiguous"
        return elements

    def __imatmul__(self: Any, other: Any) -> ndarray:
        self[...] = self @ other
        return self

    def __format__(self: Any, spec: str) -> str:
        if self.ndim == 0:
            return format(self[()], spec)
        if spec:
            raise TypeError("unsupported format string passed to numpy.ndarray.__format__")
        return str(self)

    def __contains__(self, element: Any) -> bool:
        return bool(numpy.any(self == element))

    def __copy__(self) -> ndarray:
        return array(self)

    def __deepcopy__(self, memo: dict) -> ndarray:
        return array(self)

    def copy(self) -> ndarray:
        return array(self)

    def astype(self, dtype: Any, *, copy: bool = True) -> ndarray:
        converted = asarray(self, numpy.dtype(dtype))
        return array(self) if copy and converted is self else converted

    def reshape(self, *shape: Any) -> ndarray:
        return numpy.reshape(self, _spread(shape))

    def transpose(self, *axes: Any) -> ndarray:
        return numpy.transpose(self, _spread(axes) if axes else None)

    def flatten(self) -> ndarray:
        return numpy.ravel(array(self))

    def fill(self: Any, value: Any) -> None:
        self[...] = value

    def sort(self: Any, axis: int = -1, kind: str | None = None) -> None:
        self[...] = numpy.sort(self, axis, kind)

    def tobytes(self) -> bytes:
        return numpy._files.to_bytes(self)

    def tofile(self, file: Any) -> None:
        numpy._files.write(file, self.tobytes())


def install() -> None:
    _install_operators(ndarray)
    _install_operators(generic)
    # A list times one of these numbers is repeated, as in numpy.
    generic.__mul__ = generic.__rmul__ = _operator(numpy.multiply, False, (ndarray, int, float))
    for name, function in _ARITHMETIC.items():
        if isinstance(apply := getattr(numpy, function), numpy.ufunc):
            setattr(ndarray, f"__i{name}__", lambda a, b, apply=apply: apply(a, b, out=a))
    for name in _SHARED:
        setattr(ndarray, name, getattr(numpy, name))
    for name, member in _Methods.__dict__.items():
        if name not in ("__module__", "__doc__", "__qualname__"):
            setattr(ndarray, name, member)
    generic.__str__ = lambda this: scalar_text(this.item(), this.dtype)
    numpy.floating.__round__ = _round


def _round(number: Any, digits: int | None = None) -> Any:
    return round(number.item()) if digits is None else numpy.round(number, digits)
