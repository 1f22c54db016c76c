"""Backward passes, and functions that bring their own gradient."""

from __future__ import annotations

from torch._C import Backward, Tensor, record_custom
from torch.autograd.grad_mode import no_grad

TYPE_CHECKING = False
if TYPE_CHECKING:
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
            gradients = context._function.backward(context, *gradients)
        walk.resume(_listed(gradients))


def backward(
    tensors: Any,
    grad_tensors: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
) -> None:
    _run(tensors, grad_tensors, None, retain_graph, create_graph)


def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: bool | None = None,
) -> tuple[Tensor | None, ...]:
    gradients = _run(outputs, grad_outputs, _listed(inputs), retain_graph, create_graph)
    for position, gradient in enumerate(gradients):
        if gradient is None and not allow_unused:
            raise RuntimeError(f"input {position} was not used in the graph: set allow_unused=True")
    return gradients


def Variable(data: Tensor, requires_grad: bool = False) -> Tensor:
    return data.detach().requires_grad_(requires_grad)


class _Context:
    def __init__(self, function: type, inputs: tuple) -> None:
        self._function = function
        self.saved_tensors: tuple = ()
        self.needs_input_grad = tuple([isinstance(x, Tensor) and x.requires_grad for x in inputs])

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        # Copies are free, and keep the values from later changes in place.
        self.saved_tensors = tuple([None if x is None else x.clone() for x in tensors])


class Function:
    """A subclass defines the static methods `forward` and `backward`."""

    @classmethod
    def apply(cls, *inputs: Any) -> Any:
        context = _Context(cls, inputs)
        with no_grad():
            if hasattr(cls, "setup_context"):
                result = cls.forward(*inputs)
                cls.setup_context(context, inputs, result)
            else:
                result = cls.forward(context, *inputs)
        outputs = record_custom(f"{cls.__name__}Backward", inputs, _listed(result), context)
        return outputs[0] if isinstance(result, Tensor) else outputs
