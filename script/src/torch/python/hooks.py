"""`torch.utils.hooks`: handles, and how a module's hooks come to see its gradients."""

from __future__ import annotations

from torch._C import Tensor, record_custom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class RemovableHandle:
    """Keeps `hook` among `hooks` until it is removed."""

    def __init__(self, hooks: dict, hook: Callable) -> None:
        self._hooks = hooks
        hooks[self] = hook

    def remove(self) -> None:
        self._hooks.pop(self, None)

    def __enter__(self) -> RemovableHandle:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.remove()


class _Watch:
    """Passes `values` on unchanged. On the way back, `see` may replace their gradients."""

    def __init__(self, values: tuple, see: Callable[[tuple], tuple]) -> None:
        self._count, self._see = len(values), see
        self.places = [
            at for at, it in enumerate(values) if isinstance(it, Tensor) and it.requires_grad
        ]

    def through(self, values: tuple) -> tuple:
        tensors = [values[at] for at in self.places]
        watched = record_custom("BackwardHookFunctionBackward", tensors, tensors, self)
        return self._spread(watched, values)

    def _spread(self, tensors: tuple, others: tuple) -> tuple:
        placed = dict(zip(self.places, tensors))
        return tuple([placed.get(at, other) for at, other in enumerate(others)])

    def _backward(self, *gradients: Tensor) -> list:
        seen = self._see(self._spread(gradients, (None,) * self._count))
        if len(seen) != self._count:
            raise RuntimeError(f"a backward hook gave {len(seen)} gradients, not {self._count}")
        return [seen[at] for at in self.places]


class BackwardHook:
    """Serves one call of a module that has backward hooks."""

    def __init__(self, module: Any, pre_hooks: list[Callable], hooks: list[Callable]) -> None:
        self._module, self._pre_hooks, self._hooks = module, pre_hooks, hooks
        self._grad_output: tuple = ()
        # The inputs' gradients, if none of them has one.
        self._nothing: tuple | None = None

    def inputs(self, args: tuple) -> tuple:
        watch = _Watch(args, self._at_inputs)
        self._nothing = None if watch.places else (None,) * len(args)
        return watch.through(args)

    def output(self, result: Any) -> Any:
        values = result if isinstance(result, tuple) else (result,)
        watched = _Watch(values, self._at_output).through(values)
        if not isinstance(result, tuple):
            return watched[0]
        return type(result)(*watched) if hasattr(result, "_fields") else watched

    def _at_output(self, gradients: tuple) -> tuple:
        for hook in self._pre_hooks:
            gradients = hook(self._module, gradients) or gradients
        self._grad_output = gradients
        if self._nothing is not None:
            self._at_inputs(self._nothing)
        return gradients

    def _at_inputs(self, gradients: tuple) -> tuple:
        for hook in self._hooks:
            gradients = hook(self._module, gradients, self._grad_output) or gradients
        return gradients
