"""The methods of `Tensor`, `Size` and the named pairs that call back into Python."""

from __future__ import annotations

import math

import torch
from torch._C import Pair, Parameter, Size, Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


def _extend(native: type) -> Callable[[type], None]:
    """Gives a native class the methods and properties of the class that this decorates."""

    def extend(methods: type) -> None:
        for name, method in methods.__dict__.items():
            if callable(method) or isinstance(method, property):
                setattr(native, name, method)

    return extend


@_extend(Tensor)
class _TensorMethods:
    def backward(
        self, gradient: Tensor | None = None, retain_graph: bool | None = None, **options: Any
    ) -> None:
        torch.autograd.backward([self], [gradient], retain_graph, **options)

    def __iter__(self) -> Iterator[Tensor]:
        if self.ndim == 0:
            raise TypeError("iteration over a 0-d tensor")
        return iter(self.unbind())

    def __reversed__(self) -> Tensor:
        return self.flip(0)

    def __contains__(self, element: Any) -> bool:
        return self.eq(element).any().item()

    def __deepcopy__(self, memo: dict) -> Tensor:
        if not self.is_leaf:
            raise RuntimeError("only leaves of the graph can be deep-copied: detach the tensor")
        twin = self.detach().clone().requires_grad_(self.requires_grad)
        if isinstance(self, Parameter):
            return type(self)(twin, self.requires_grad)
        twin.grad = None if self.grad is None else self.grad.clone()
        return twin

    def __format__(self, spec: str) -> str:
        if self.ndim == 0 and type(self) is Tensor:
            return format(self.item(), spec)
        if spec:
            raise TypeError(f"unsupported format string passed to {type(self).__name__}.__format__")
        return str(self)

    def type(self, dtype: Any) -> Tensor:
        return self.to(dtype=getattr(dtype, "dtype", dtype))

    def numpy(self, *, force: bool = False) -> Any:
        import numpy

        if self.requires_grad and torch.is_grad_enabled() and not force:
            raise RuntimeError(
                "Can't call numpy() on Tensor that requires grad."
                " Use tensor.detach().numpy() instead."
            )
        if self.dtype is torch.bfloat16:
            raise TypeError("numpy has no bfloat16")
        return numpy.ndarray(self)


@_extend(Parameter)
class _ParameterMethods:
    def __repr__(self) -> str:
        return "Parameter containing:\n" + Tensor.__repr__(self)


@_extend(Size)
class _SizeMethods:
    def __getitem__(self: Any, index: int | slice) -> int | Size:
        picked = tuple.__getitem__(self, index)
        return Size(picked) if type(index) is slice else picked

    def __add__(self: Any, other: tuple) -> Size:
        return Size((*self, *other)) if isinstance(other, tuple) else NotImplemented

    def __repr__(self: Any) -> str:
        return f"torch.Size({list(self)})"

    def numel(self: Any) -> int:
        return math.prod(self)


@_extend(Pair)
class _PairMethods:
    @property
    def values(self: Any) -> Tensor:
        return self[0]

    @property
    def indices(self: Any) -> Tensor:
        return self[1]

    def __repr__(self: Any) -> str:
        name = type(self).__name__
        return f"torch.return_types.{name}(\nvalues={self[0]!r},\nindices={self[1]!r})"
