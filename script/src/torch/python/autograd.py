"""Backward passes, and functions that bring their own gradient."""

from __future__ import annotations

import torch
from torch._C import Backward, Tensor, add_hook, assign, record_custom, synchronize
from torch._tensor import stand_in as _stand_in
from torch.autograd.grad_mode import enable_grad, no_grad, set_grad_enabled  # noqa: F401
from torch.utils.hooks import RemovableHandle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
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
    detects_nan = is_anomaly_enabled() and set_detect_anomaly.checks_nan
    walk = Backward(outputs, gradients, inputs, retain_graph, detects_nan)
    while True:
        context, gradients = walk.advance(outputs[0])
        if context is None:
            if detects_nan:
                synchronize()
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
    before = torch._C.before_backward()
    gradients = _run(tensors, grad_tensors, inputs, retain_graph, create_graph)
    for input, gradient in zip(inputs or (), gradients):
        if gradient is not None and input.grad is None:
            input.grad = gradient
        elif gradient is not None:
            input.grad.add_(gradient)
    torch._C.after_backward(before)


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


class set_detect_anomaly:
    """Makes a backward pass wait for its gradients, and raise at the first that holds NaN. It takes
    effect at once, since it is also called as a plain function."""

    enabled, checks_nan = False, True

    def __init__(self, mode: bool = True, check_nan: bool = True) -> None:
        self._outer = set_detect_anomaly.enabled, set_detect_anomaly.checks_nan
        set_detect_anomaly.enabled, set_detect_anomaly.checks_nan = mode, check_nan

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: Any) -> None:
        set_detect_anomaly(*self._outer)


class detect_anomaly:
    def __init__(self, check_nan: bool = True) -> None:
        self._check_nan = check_nan

    def __enter__(self) -> None:
        self._switch = set_detect_anomaly(True, self._check_nan)

    def __exit__(self, *exception: Any) -> None:
        self._switch.__exit__()


def is_anomaly_enabled() -> bool:
    return set_detect_anomaly.enabled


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
        measured = torch.stack([slope(x, nudge) for nudge in nudges], 1).reshape(exact.shape)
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


class _AccumulationHook(RemovableHandle):
    def __init__(self, leaf: Tensor, hook: Callable[[Tensor], None]) -> None:
        super().__init__({}, hook)
        self._leaf = leaf
        add_hook(leaf, self, True)

    def _backward(self) -> None:
        if self._hooks and self._hooks[self](self._leaf) is not None:
            raise RuntimeError("a hook that follows accumulation must return None")


def _is_among(tensor: Any, tensors: Sequence) -> bool:
    return any([tensor is it for it in tensors])


class FunctionCtx:
    def __init__(self, function: type, inputs: tuple) -> None:
        self._function, self._fills = function, True
        self._to_save: tuple = ()
        self._constants: tuple = ()
        self._dirty: tuple = ()
        self.saved_tensors: tuple = ()
        self.needs_input_grad = tuple([isinstance(x, Tensor) and x.requires_grad for x in inputs])
        # For each result, zeros like it if it is a tensor. They take no memory.
        self._zeros: list[Tensor | None] = []

    def _backward(self, *gradients: Tensor | None) -> Any:
        given, arguments = iter(gradients), []
        for zeros in self._zeros:
            gradient = None if zeros is None else next(given)
            if gradient is None and zeros is not None and self._fills:
                gradient = zeros.clone()
            arguments.append(gradient)
        return self._function.backward(self, *arguments)

    def _save(self, results: list, outputs: list) -> None:
        """Copies are free, and keep the values from later changes in place. They are leaves, so
        that the tape does not hold itself."""

        def saved(tensor: Tensor | None) -> Tensor | None:
            if tensor is None:
                return None
            tracked = [new for old, new in zip(results, outputs) if old is tensor] or [tensor]
            return tensor.detach().clone().requires_grad_(tracked[0].requires_grad)

        self.saved_tensors = tuple([saved(tensor) for tensor in self._to_save])
        self._to_save = self._constants = self._dirty = ()

    def mark_dirty(self, *inputs: Tensor) -> None:
        self._dirty = inputs

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        self._constants = outputs

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        self._to_save = tensors

    def set_materialize_grads(self, value: bool) -> None:
        self._fills = value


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
        if not all([_is_among(tensor, results) for tensor in context._dirty]):
            raise RuntimeError(f"{cls.__name__} must return each input that it marks as dirty")
        places = [at for at, it in enumerate(results) if isinstance(it, Tensor)]
        raw, outputs = [results[at] for at in places], list(results)
        context._zeros = [torch.zeros_like(it) if _is_among(it, raw) else None for it in results]
        tracked = record_custom(f"{cls.__name__}Backward", inputs, raw, context)
        for at, output in zip(places, tracked):
            if _is_among(results[at], context._constants):
                outputs[at] = results[at].detach()
            elif _is_among(results[at], context._dirty):
                assign(results[at], output)
            else:
                outputs[at] = output
        context._save(results, outputs)
        return tuple(outputs) if isinstance(result, tuple) else outputs[0]


def once_differentiable(backward: Callable) -> Callable:
    """No gradient is differentiated again."""
    return backward


_stand_in(__name__, __name__, "function")
