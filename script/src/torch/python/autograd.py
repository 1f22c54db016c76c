"""Backward passes, and functions that bring their own gradient."""

from __future__ import annotations

import torch
from torch._C import Backward, Tensor, add_hook, record_custom
from torch._tensor import stand_in as _stand_in
from torch.autograd.grad_mode import enable_grad, no_grad, set_grad_enabled  # noqa: F401
from torch.utils.hooks import RemovableHandle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _listed(items: Any) -> list:
    return [items] if items is None or isinstance(items, Tensor) else list(items)


def _run(
    outputs: Any, gradients: Any, inputs: list | None, retain_graph: bool | None, create_graph: bool
) -> tuple[Tensor | None, ...]:
    if create_graph:
        raise NotImplementedError("gradients of gradients (create_graph=True) are not supported")
    outputs = _listed(outputs)
    gradients = [None] * len(outputs) if gradients is None else _listed(gradients)
    if len(gradients) != len(outputs):
        raise RuntimeError(f"got {len(outputs)} tensors and {len(gradients)} gradients")
    walk = Backward(outputs, gradients, inputs, retain_graph)
    while True:
        context, gradients = walk.advance()
        if context is None:
            return gradients
        with no_grad():
            gradients = context._backward(*gradients)
        walk.resume(_listed(gradients))


def backward(
    tensors: Any,
    grad_tensors: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    inputs: Any = None,
) -> None:
    inputs = None if inputs is None else _listed(inputs)
    gradients = _run(tensors, grad_tensors, inputs, retain_graph, create_graph)
    for input, gradient in zip(inputs or (), gradients):
        if gradient is not None:
            input.grad = gradient if input.grad is None else input.grad + gradient


def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    *,
    materialize_grads: bool = False,
) -> tuple[Tensor | None, ...]:
    inputs = _listed(inputs)
    gradients = _run(outputs, grad_outputs, inputs, retain_graph, create_graph)
    if materialize_grads:
        return tuple(
            [torch.zeros_like(x) if it is None else it for x, it in zip(inputs, gradients)]
        )
    for position, gradient in enumerate(gradients):
        if gradient is None and not allow_unused:
            raise RuntimeError(f"input {position} was not used in the graph: set allow_unused=True")
    return gradients


class _AnyTensor(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor)


class Variable(metaclass=_AnyTensor):
    """What a tensor had to be wrapped in before PyTorch 0.4. `volatile` has had no effect since."""

    def __new__(cls, data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Any:
        return data.detach().requires_grad_(requires_grad)


def set_detect_anomaly(mode: bool = True, check_nan: bool = True) -> Any:
    """An error in a gradient names its forward line regardless, and NaN is not looked for."""
    from contextlib import nullcontext

    return nullcontext()


def detect_anomaly(check_nan: bool = True) -> Any:
    return set_detect_anomaly(True)


def gradcheck(
    func: Callable,
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Compares each row of the Jacobian with central differences."""
    inputs = _listed(inputs)

    def evaluate() -> Tensor:
        return torch.cat([output.reshape(-1) for output in _listed(func(*inputs))])

    def slope(x: Tensor, nudge: Tensor) -> Tensor:
        original = x.data
        x.data = original + nudge
        above = evaluate().detach()
        x.data = original - nudge
        below = evaluate().detach()
        x.data = original
        return (above - below) / (2 * eps)

    for position, x in enumerate(inputs):
        if not (isinstance(x, Tensor) and x.requires_grad):
            continue
        rows = [grad(y, x, retain_graph=True, allow_unused=True)[0] for y in evaluate()]
        exact = torch.stack([torch.zeros_like(x) if row is None else row for row in rows])
        nudges = torch.eye(x.numel(), dtype=x.dtype, device=x.device).view(-1, *x.shape) * eps
        measured = torch.stack([slope(x, nudge) for nudge in nudges], 1).view(exact.shape)
        if not exact.allclose(measured.to(x.dtype), rtol, atol):
            if raise_exception:
                raise RuntimeError(f"Jacobian mismatch with respect to input {position}")
            return False
    return True


class _TensorHook(RemovableHandle):
    def __init__(self, tensor: Tensor, hook: Callable[[Tensor], Tensor | None]) -> None:
        super().__init__({}, hook)
        add_hook(tensor, self)

    def _backward(self, gradient: Tensor) -> Tensor:
        changed = self._hooks[self](gradient) if self._hooks else None
        return gradient if changed is None else changed


class FunctionCtx:
    def __init__(self, function: type, inputs: tuple) -> None:
        self._function = function
        self.saved_tensors: tuple = ()
        self._constants: tuple = ()
        self.needs_input_grad = tuple([isinstance(x, Tensor) and x.requires_grad for x in inputs])
        # For each of the results, whether it is a tensor.
        self._tensors: list[bool] = []

    def _backward(self, *gradients: Tensor) -> Any:
        given = iter(gradients)
        return self._function.backward(self, *[next(given) if it else None for it in self._tensors])

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        self._constants = outputs

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        # Copies are free, and keep the values from later changes in place.
        self.saved_tensors = tuple([None if x is None else x.clone() for x in tensors])


class Function:
    """A subclass defines the static methods `forward` and `backward`."""

    @classmethod
    def apply(cls, *inputs: Any) -> Any:
        context = FunctionCtx(cls, inputs)
        with no_grad():
            if hasattr(cls, "setup_context"):
                result = cls.forward(*inputs)
                cls.setup_context(context, inputs, result)
            else:
                result = cls.forward(context, *inputs)
        results = list(result) if isinstance(result, tuple) else [result]
        context._tensors = [isinstance(it, Tensor) for it in results]
        places = [at for at, is_tensor in enumerate(context._tensors) if is_tensor]
        raw = [results[at] for at in places]
        tracked = record_custom(f"{cls.__name__}Backward", inputs, raw, context)
        for at, output in zip(places, tracked):
            if not any([results[at] is constant for constant in context._constants]):
                results[at] = output
        return tuple(results) if isinstance(result, tuple) else results[0]


def once_differentiable(backward: Callable) -> Callable:
    """No gradient is differentiated again."""
    return backward


_stand_in(__name__, __name__, "function")
