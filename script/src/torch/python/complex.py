"""Complex numbers, as far as rotary embeddings need: pairs of reals along a hidden last axis."""

from __future__ import annotations

import torch
from torch._C import Size, Tensor
from torch._tensor import function, method

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ComplexType:
    is_complex, is_floating_point = True, False

    def __init__(self, bits: int) -> None:
        self.itemsize = bits // 8

    def __repr__(self) -> str:
        return f"torch.complex{self.itemsize * 8}"


torch.complex64 = torch.cfloat = _ComplexType(64)
torch.complex128 = torch.cdouble = _ComplexType(128)


def _axis(dim: int) -> int:
    return dim - 1 if dim < 0 else dim


def _listed(items: tuple) -> tuple:
    return tuple(items[0]) if len(items) == 1 and isinstance(items[0], (tuple, list)) else items


def _parts(number: Any) -> tuple[Any, Any]:
    return number._pairs.unbind(-1) if isinstance(number, ComplexTensor) else (number, 0)


class ComplexTensor(Tensor):
    """It holds no elements of its own, so functions for real tensors refuse it, by this name."""

    _pairs: Tensor
    grad = None

    def __new__(cls, pairs: Tensor) -> ComplexTensor:
        self = torch._C.hollow(cls)
        self._pairs = pairs
        return self

    def _take_data(self, data: ComplexTensor) -> None:
        self._pairs = data._pairs

    shape = property(lambda self: self._pairs.shape[:-1])
    ndim = property(lambda self: self._pairs.ndim - 1)
    device = property(lambda self: self._pairs.device)
    is_cuda = property(lambda self: self._pairs.is_cuda)
    requires_grad = property(lambda self: self._pairs.requires_grad)
    real = property(lambda self: self._pairs[..., 0])
    imag = property(lambda self: self._pairs[..., 1])
    data = property(lambda self: self.detach(), _take_data)

    @property
    def dtype(self) -> _ComplexType:
        return torch.complex128 if self._pairs.dtype is torch.float64 else torch.complex64

    def __repr__(self) -> str:
        return f"torch.complex({self.real!r}, {self.imag!r})"

    def __len__(self) -> int:
        return self.shape[0]

    def __deepcopy__(self, memo: dict) -> ComplexTensor:
        return self.detach().clone()

    def dim(self) -> int:
        return self.ndim

    def size(self, dim: int | None = None) -> Size | int:
        return self.shape if dim is None else self.shape[dim]

    def numel(self) -> int:
        return self.shape.numel()

    def is_floating_point(self) -> bool:
        return False

    def to(self, *args: Any, **kwargs: Any) -> ComplexTensor:
        if self.dtype in args:
            return self.to(*[arg for arg in args if arg is not self.dtype], **kwargs)
        pairs = self._pairs.to(*args, **kwargs)
        if pairs.dtype is not self._pairs.dtype:
            raise NotImplementedError("a complex tensor cannot become real: take its .real")
        return ComplexTensor(pairs)

    def cpu(self) -> ComplexTensor:
        return self.to("cpu")

    def cuda(self) -> ComplexTensor:
        return self.to("cuda")

    def detach(self) -> ComplexTensor:
        return ComplexTensor(self._pairs.detach())

    def clone(self) -> ComplexTensor:
        return ComplexTensor(self._pairs.clone())

    def contiguous(self) -> ComplexTensor:
        return ComplexTensor(self._pairs.contiguous())

    def copy_(self, src: ComplexTensor) -> ComplexTensor:
        self._pairs.copy_(view_as_real(src))
        return self

    def __getitem__(self, index: Any) -> ComplexTensor:
        indices = index if isinstance(index, tuple) else (index,)
        return ComplexTensor(self._pairs[(*indices, slice(None))])

    def view(self, *shape: Any) -> ComplexTensor:
        return ComplexTensor(self._pairs.view(*_listed(shape), 2))

    def reshape(self, *shape: Any) -> ComplexTensor:
        return ComplexTensor(self._pairs.reshape(*_listed(shape), 2))

    def expand(self, *shape: Any) -> ComplexTensor:
        return ComplexTensor(self._pairs.expand(*_listed(shape), 2))

    def unsqueeze(self, dim: int) -> ComplexTensor:
        return ComplexTensor(self._pairs.unsqueeze(_axis(dim)))

    def transpose(self, dim0: int, dim1: int) -> ComplexTensor:
        return ComplexTensor(self._pairs.transpose(_axis(dim0), _axis(dim1)))

    def conj(self) -> ComplexTensor:
        return complex(self.real, -self.imag)

    def abs(self) -> Tensor:
        return self._pairs.norm(dim=-1)

    def angle(self) -> Tensor:
        return self.imag.atan2(self.real)

    def __neg__(self) -> ComplexTensor:
        return ComplexTensor(-self._pairs)

    def __add__(self, other: Any) -> ComplexTensor:
        real, imag = _parts(other)
        return complex(self.real + real, self.imag + imag)

    def __sub__(self, other: Any) -> ComplexTensor:
        return self + -other

    def __mul__(self, other: Any) -> ComplexTensor:
        a, b = _parts(self)
        if not isinstance(other, ComplexTensor):
            return complex(a * other, b * other)
        c, d = _parts(other)
        return complex(a * c - b * d, a * d + b * c)

    def __rsub__(self, other: Any) -> ComplexTensor:
        return -self + other

    def __iadd__(self, other: Any) -> ComplexTensor:
        return self.copy_(self + other)

    def __isub__(self, other: Any) -> ComplexTensor:
        return self.copy_(self - other)

    def __imul__(self, other: Any) -> ComplexTensor:
        return self.copy_(self * other)

    __radd__, __rmul__ = __add__, __mul__


@function
def view_as_complex(input: Tensor) -> ComplexTensor:
    if input.shape[-1:] != (2,) or input.dtype not in (torch.float32, torch.float64):
        raise RuntimeError("view_as_complex takes float32 or float64, with a last axis of size 2")
    return ComplexTensor(input)


@function
def view_as_real(input: Tensor) -> Tensor:
    if not isinstance(input, ComplexTensor):
        raise RuntimeError("view_as_real takes a complex tensor")
    return torch._C.named(input._pairs.view_as(input._pairs), "ViewAsRealBackward0")


@function
def complex(real: Tensor, imag: Tensor) -> ComplexTensor:
    return view_as_complex(torch.stack(torch.broadcast_tensors(real, imag), -1))


@function
def polar(abs: Tensor, angle: Tensor) -> ComplexTensor:
    return complex(abs * angle.cos(), abs * angle.sin())


@method
def is_complex(input: Tensor) -> bool:
    return isinstance(input, ComplexTensor)


@function
def real(input: Tensor) -> Tensor:
    return input.real


@function
def imag(input: Tensor) -> Tensor:
    return input.imag
